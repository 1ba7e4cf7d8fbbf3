# A step that is running, or that is next but is held up.

string step
string performer
string goal_id
bool running
# What it waits for.
string waiting
