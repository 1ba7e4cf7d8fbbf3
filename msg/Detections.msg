# The poses of the things in sight, in the cell's frame: parts, and each arm's tool by the arm's name.
std_msgs/Header header
string[] ids
geometry_msgs/Pose[] poses
# The centres of places in plain view that have no part in them. A part that is merely missing from
# `ids` counts as hidden where it was, however long that lasts.
geometry_msgs/Point[] empty
