# What a performer found out in a step, such as a measurement. It is believed however the step
# ended, and overrules the step's effects. Facts are PDDL text: "(on a b)".
string[] facts
string[] deleted
Value[] values
