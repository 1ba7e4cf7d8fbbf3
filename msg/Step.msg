# A step of a plan. Times are in the domain's seconds.

# It stays the same when a repair keeps the step.
int32 id
string action
string[] args
# The earliest time at which it can start.
float64 start
float64 duration
# The steps, by their place in the plan, that end before this one starts.
uint32[] after
