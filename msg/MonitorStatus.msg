# What the monitor is doing. It is sent whenever it changes.

builtin_interfaces/Time stamp
# idle, planning, executing, waiting, paused or stopping.
string state
# The goals that have not ended, in order of arrival.
GoalStatus[] goals
# The steps that are running, and those that are next but are held up.
StepStatus[] steps
