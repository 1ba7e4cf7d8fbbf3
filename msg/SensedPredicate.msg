# A predicate that a source senses, and the time of its latest observation.
string name
builtin_interfaces/Time stamp
