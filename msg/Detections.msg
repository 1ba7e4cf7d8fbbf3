# The poses of the things in sight, in the cell's frame: blocks, and each arm's tool by the arm's name.
std_msgs/Header header
string[] ids
geometry_msgs/Pose[] poses
