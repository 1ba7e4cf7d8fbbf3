# A performer or the planner is alive. It is sent on `heartbeats` about five times a second.

string name
# Differs for each start, and each time that a performer has lost its monitor.
string epoch
# A performer's echo of the latest monitor heartbeat that it obeys. The monitor ignores an old one.
string session
float64 beat
# The attempts, or plan requests, that it is working on.
string[] running
# Attempts that succeeded lately, in case their results were lost, and of each its step,
# the duration that it was sent with, and its findings.
string[] finished
string[] finished_steps
float64[] finished_durations
Findings[] finished_findings
# Likewise, attempts that someone else stopped, and the message of each.
string[] interrupted
string[] interrupted_messages

# It goes by a preview, or has yet to come to rest after one was withdrawn. A goal ends only after that.
bool preparing

# The domain's actions that it can perform. Empty means any.
string[] actions
