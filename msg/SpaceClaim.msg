# From an arm to the reservations. Its three kinds share a topic, so that they stay in order.

string arm
int64 ticket

# A new route: for each waypoint, about when it is passed, and the spheres (x, y, z, radius) that
# cover the arm.
float32[] times
float32[] spheres
# The step that it is for, and the waypoint of its work. A pose is x, y, z and a quaternion, w first.
string[] call
int32 work
# Where that step is to put its part, if anywhere.
float64[] intent
# The pose of a part that the spheres of one waypoint leave out, since two hands are on it.
float64[] handover
int32 handover_waypoint

# With no waypoints, a release: the arm was measured at or past `passed`, and would go on to `wanted`.
int32 passed
int32 wanted
# It is making way, with no step of its own.
bool yielding
# It needs no other arm's step to end, to get to the end of its route and move on.
bool committed
# The length of the plan's critical path from its step on.
float64 urgency
# It has found no way out.
bool cornered
# It is on a trajectory.
bool driving

# Neither of those: someone has stopped the arm at its controller, so all arms must stop.
# With no `reason`, a step has ended for that, and new steps may move.
bool interruption
string reason
