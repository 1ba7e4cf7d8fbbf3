"""The monitor's settings that follow from a cell file."""

from dataclasses import replace

from strips_planner.execution.settings import MonitorSettings, Performer
from strips_planner.files.yaml_reader import Name
from strips_planner.model.task import Domain
from strips_planner.motion.cell import Cell
from strips_planner.workcell.vocabulary import Vocabulary


def with_cell(
    settings: MonitorSettings, cell: Cell, domain: Domain | None = None
) -> MonitorSettings:
    """The settings with each machine and each arm as a performer, and the cell's predicates sensed.

    Performers that the settings list for particular actions or arguments come first. A step that
    names two arms is the first one's.
    """
    own = [each for each in settings.performers if each.actions or each.argument]
    machines = [Performer(name, actions) for name, actions in cell.machines.items()]
    arms = [
        Performer(arm, argument=arm, peers=tuple(cell.arms), prepares=True) for arm in cell.arms
    ]
    listed = {each.name for each in own}
    performers = *own, *(each for each in machines + arms if each.name not in listed)
    sensed = {*settings.sensed, *map(Name, Vocabulary(cell, domain).sensed), *cell.predicates}
    return replace(settings, performers=performers, sensed=tuple(sorted(sensed)))
