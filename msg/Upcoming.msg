# A step in a preview. One that is NEAR or READY may be prepared for.

uint8 DUE = 0
# It is its performer's next, and waits only for steps that are under way or next.
uint8 NEAR = 1
# It waits for no other performer.
uint8 READY = 2
uint8 UNDER_WAY = 3

string performer
# The action, and then its arguments.
string[] call
uint8 stage
# The planned seconds from its start to the plan's end, along its critical path.
float64 tail
