# All that is sensed or believed. Facts are PDDL text, such as "(on a b)"; all others are false.

builtin_interfaces/Time stamp
# Differs for each start of the world model, unless it goes on from a state store.
string epoch

Object[] objects
string[] facts
Value[] values

# Predicates and functions that are not listed here are believed.
SensedPredicate[] sensed
string[] unseen
string[] gone
# The steps that are not repeatable, and were started but are not known to have succeeded.
string[] in_doubt

# The latest receipt that an observation asked for.
string receipt
