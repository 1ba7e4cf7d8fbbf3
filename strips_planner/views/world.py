"""A world state as it is printed."""

from collections import defaultdict
from typing import Any

from strips_planner.model.facts import show
from strips_planner.model.task import BOTH
from strips_planner.model.world import WorldState
from strips_planner.views.text import printable


def world_text(world: WorldState) -> str:
    """The two sections of a PDDL problem, so that a state can be pasted into one."""
    kinds = defaultdict(list)
    for name, types in sorted(world.objects.items()):
        for kind in types.split(BOTH):
            kinds[kind].append(name)
    lines = ["(:objects", *(f"  {' '.join(kinds[kind])} - {kind}" for kind in sorted(kinds)), ")"]
    lines.append("(:init")
    for note, sensed in (("sensed", True), ("believed", False)):
        if facts := sorted(fact for fact in world.facts if (fact[0] in world.sensed) == sensed):
            lines += [f"  ; {note}", *(f"  {show(fact)}" for fact in facts)]
    lines += [f"  (= {show(term)} {value:.15g})" for term, value in sorted(world.values.items())]
    lines.append(")")
    for note, names in (("out of sight", world.unseen), ("gone", world.gone)):
        if names:
            lines.append(f"; {note}: {' '.join(sorted(names))}")
    lines += [f"; in doubt: {show(call)}" for call in sorted(world.in_doubt)]
    return "\n".join(map(printable, lines))


def world_dict(world: WorldState) -> dict[str, Any]:
    return {
        "stamp": world.stamp,
        "objects": dict(world.objects),
        "facts": sorted(map(show, world.facts)),
        "values": {show(term): value for term, value in sorted(world.values.items())},
        "sensed": sorted(world.sensed),
        "unseen": sorted(world.unseen),
        "gone": sorted(world.gone),
        "in_doubt": sorted(map(show, world.in_doubt)),
    }
