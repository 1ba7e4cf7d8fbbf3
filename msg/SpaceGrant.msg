# An arm may go along the route of `ticket` as far as the waypoint `upto`. -1 refuses the route.

string arm
int64 ticket
int32 upto
# Another arm is waiting for it to go further.
bool make_way
bool others_yielding
