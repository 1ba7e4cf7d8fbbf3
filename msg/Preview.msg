# The steps that are under way and those that come next, in an order that the plan allows. A performer
# may get ready for its next one. Each message replaces the last, and an empty one withdraws it.

# That of the monitor's heartbeats. A preview holds only while those are heard.
string session
Upcoming[] steps
