# A performer, and the steps that it serves.
string name
StepPattern serves
bool absent
