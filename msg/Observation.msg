# A batch from one source, which is applied whole or not at all. Facts are PDDL text: "(on a b)".

string source
# When the world was like this. Zero means now.
builtin_interfaces/Time stamp

# For a predicate in `senses`, `facts` has all that is true, and the source becomes its only owner.
# Any other predicate is believed: `facts` adds to it and `deleted` takes from it.
# A function in `senses` may have several sources, each with its own `values`.
string[] senses
string[] facts
string[] deleted
Value[] values
# What the source senses, but cannot tell yet. No step starts until it can.
string[] announces

# Objects to add. Each stays until it is `gone`.
Object[] objects
# Objects that are out of sight. The sensed facts that name them stay as they were.
string[] unseen
# Objects that have left for good, and take their facts with them.
string[] gone

# Steps that are not repeatable, such as "(dose s1)". The monitor puts one in doubt as it starts it.
# A person ends the doubt: a step that `happened` gets its believed effects, a `cleared` one none.
string[] in_doubt
string[] happened
string[] cleared

# A tag for the world state to echo, so that the sender can tell when it has been heard.
string receipt
