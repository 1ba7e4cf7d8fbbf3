# From an arm to the reservations. Its three kinds share a topic, so that they stay in order.

string arm
int64 ticket

# A request for a route: for each of `waypoints`, the spheres (x, y, z, radius) that cover the arm.
uint32 waypoints
float32[] spheres

# With no waypoints, a release: the arm was measured at or past `passed`, and would go on to `wanted`.
int32 passed
int32 wanted
# It is moving with no step of its own.
bool yielding

# Neither of those: someone has stopped the arm at its controller, so all arms must stop.
# With no `reason`, a step has ended for that, and new steps may move.
bool interruption
string reason
