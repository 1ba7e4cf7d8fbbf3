"""How closely a timeline tells one timing from another."""

from enum import Enum, auto


class Rigor(Enum):
    """Each finds plans that the one before can miss, in a far larger search."""

    LOOSE = auto()
    """Only events that depend on each other are ordered. Of two ways to a state the sooner wins."""
    SERIAL = auto()
    """All events are in order, and states differ by the time that their running steps have left."""
    EXACT = auto()
    """Nothing is kept apart or merged: every valid plan is a sequence, unless it is `doubtful`."""
