# An arm may go along the route of `ticket` as far as the waypoint `upto`. -1 refuses the route.

string arm
int64 ticket
int32 upto
# Another arm is waiting for it to go further.
bool make_way
bool others_yielding
# Another arm has yet to go where it both wants to and may.
bool others_driving
# Why an arm was stopped at its controller, until a step has ended for that.
string interruption
