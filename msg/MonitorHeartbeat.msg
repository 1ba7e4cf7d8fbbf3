# The monitor is alive. Performers stop when it is silent for `timeout` seconds of steady time,
# and when `session`, which differs for each start, changes.
string session
float64 timeout
# The monitor's own steady time, for performers to echo.
float64 beat
