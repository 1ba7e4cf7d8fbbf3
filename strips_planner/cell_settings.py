"""The monitor's settings that follow from a cell file."""

from dataclasses import replace

from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.files.yaml_reader import Name
from strips_planner.motion.cell import Cell
from strips_planner.perception.tracker import SENSED


def with_cell(settings: MonitorSettings, cell: Cell) -> MonitorSettings:
    """The settings with each arm as a performer, and the tracker's predicates as sensed.

    Performers that the settings list for particular actions or arguments come before the arms.
    """
    own = [each for each in settings.performers if each.actions or each.argument]
    listed = {each.name for each in own}
    arms = [Performer(arm, argument=arm) for arm in cell.arms if arm not in listed]
    sensed = sorted({*settings.sensed, *map(Name, SENSED)})
    return replace(settings, performers=(*own, *arms), sensed=tuple(sensed))
