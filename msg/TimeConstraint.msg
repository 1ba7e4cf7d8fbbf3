# From one event to another there are at least `least` seconds, and at most `most`, which may be infinite.
# An event is the start or the end of a step, by its place in the plan. -1 is the plan's own start.
int32 earlier
bool earlier_end
int32 later
bool later_end
float64 least
float64 most
