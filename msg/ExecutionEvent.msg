# A decision of the monitor.

builtin_interfaces/Time stamp
# accepted, waiting, planning, planned, replanned, started, finished, failed, unconfirmed, stopping,
# stopped, skipped, repeated, lost, recovered, paused, resumed, succeeded, aborted or canceled.
string kind
string message
# The goal's id in `achieve_goal`, as 32 hex digits. Of goals that are pursued together, the oldest.
string goal_id

# The step, such as "(stack b c)", its place in the plan or -1, and who performs it.
string step
int32 index -1
string performer

# The kernel that held, or -1, and the literal that decided it.
int32 kernel -1
string fact
