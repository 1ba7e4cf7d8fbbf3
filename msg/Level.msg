# The plan as it stood when ABSTRIPS had met every condition of this criticality or more.
int32 criticality
string[] steps
