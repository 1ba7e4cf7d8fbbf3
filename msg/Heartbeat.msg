# A performer or the planner is alive. It is sent on `heartbeats` about five times a second.

string name
# Differs for each start, and each time that a performer has lost its monitor.
string epoch
# A performer's echo of the latest monitor heartbeat that it obeys. The monitor ignores an old one.
string session
float64 beat
# The attempts, or plan requests, that it is working on.
string[] running
# Attempts that succeeded lately, in case their results were lost, and the step of each.
string[] finished
string[] finished_steps
# Likewise, attempts that someone else stopped, and the message of each.
string[] interrupted
string[] interrupted_messages

# The domain's actions that it can perform. Empty means any.
string[] actions
