# Steps in a valid order. Any order or overlap that respects their `after` is valid too.

Step[] steps
float64 makespan
float64 cost
# The method that found it: "search" after a fallback.
string strategy
Level[] levels
