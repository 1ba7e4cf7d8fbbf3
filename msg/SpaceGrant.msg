# An arm may go along the route of `ticket` as far as the waypoint `upto`. The ticket 0 asks it to
# stop, and to say where it is.

string arm
int64 ticket
int32 upto
# The arm that keeps it from going further.
string waits_for
# Another arm is waiting for it to go on.
bool awaited
# An arm that it has to find a way out for.
string make_way
bool others_yielding
bool others_driving
# Why an arm was stopped at its controller, until a step has ended for that.
string interruption
