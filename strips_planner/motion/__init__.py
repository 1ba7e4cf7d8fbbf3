"""The cell, kinematics, trajectories, space reservations and skills."""
