# A goal that has not ended.

# Its id in `achieve_goal`, as 32 hex digits.
string id
string goal
# accepted, queued, active, waiting, stopping, or cut_off by a restart and held until a resume.
string state
# What it waits for.
string waiting
uint32 replans
