# Steps in a valid order. Any timing that respects the constraints is valid too.

Step[] steps
# With no window, deadline or step inside another, these say no more than the steps' `after`.
TimeConstraint[] constraints
float64 makespan
float64 cost
# The value of the metric that it was planned for.
float64 metric
# The method that found it: "search" after a fallback.
string strategy
Level[] levels

# On the topic `plan`: the goals that it is for, and the time from which its times count.
string[] goal_ids
builtin_interfaces/Time origin
