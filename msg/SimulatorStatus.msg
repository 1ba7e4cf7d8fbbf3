# What the MuJoCo simulator itself knows, for judging a run. No node that acts reads it.

# The demo's goal, and whether it is true of the simulator's own poses.
string goal
bool tower_stands
# How often two arms have touched, and how many contacts there were in all that nobody intended.
uint32 arm_contacts
uint32 contacts
# For how long two arms have moved at the same time.
float64 overlap_seconds
# What the scripted person has done, and when.
string[] disturbances
float64[] disturbance_times
