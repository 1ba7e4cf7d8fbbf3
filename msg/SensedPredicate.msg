# A predicate or a function that a source senses, and the time of its latest observation.
string name
builtin_interfaces/Time stamp
# It has been announced, and not observed yet.
bool awaited
# The objects that its source does not see.
string[] unseen
