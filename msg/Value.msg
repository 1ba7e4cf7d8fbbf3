# The value of a ground function term, such as "(distance a b)".
string term
float64 value
# When it was measured. It replaces no value that is newer. In an observation, zero means the
# observation's own stamp. In a world state, it means that the value is the start state's.
builtin_interfaces/Time stamp
