"""What is wrong with a cell, before anything moves."""

import itertools
from collections.abc import Iterator, Mapping

import numpy as np

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell
from strips_planner.motion.grasps import is_too_heavy
from strips_planner.motion.reach import Reach
from strips_planner.motion.reservations import MARGIN
from strips_planner.motion.seats import seats
from strips_planner.pddl.reader import parse_goal
from strips_planner.workcell.survey import Survey
from strips_planner.workcell.vocabulary import Vocabulary


def require_apart(cell: Cell) -> None:
    """Raise `InputError` if an arm at its home touches anything."""
    for fault in _touches({arm: Reach(cell, arm) for arm in cell.arms}):
        raise InputError(fault)


def inspect(cell: Cell) -> tuple[list[str], list[str]]:
    """The cell's faults, and what is merely worth knowing. It raises `InputError` for bad files."""
    vocabulary = Vocabulary(cell)
    vocabulary.check_skills()
    vocabulary.own_predicates()
    if cell.goal:
        parse_goal(cell.goal, vocabulary.domain, vocabulary.objects)
    survey = Survey(cell, vocabulary)
    faults, notes = [*_touches(survey.arms), *_unheld(cell, survey.arms)], []
    for location in cell.locations:
        reached = {arm: survey.reached_spots(arm, location) for arm in survey.arms}
        allowed = [a for a in reached if location in (cell.mount(a).reaches or [location])]
        if not any(any(reached[arm]) for arm in allowed):
            faults.append(f"no arm reaches '{location}': {_why(cell, survey.arms, location)}")
        for arm in allowed:
            if not all(spots := reached[arm]) and (any(spots) or cell.mount(arm).reaches):
                notes.append(f"'{arm}' reaches {sum(spots)} of {len(spots)} spots in '{location}'")
    return faults, notes


def _touches(arms: Mapping[str, Reach]) -> Iterator[str]:
    for name, arm in arms.items():
        if not (checker := arm.collisions.checker()).is_free(arm.kinematics.home):
            link, thing = checker.link, _named(checker.culprit)
            yield f"at its home, the link '{link}' of '{name}' touches {thing}"
    spheres = {
        name: arm.collisions.spheres(arm.kinematics.home[None])[0] for name, arm in arms.items()
    }
    for (first, ours), (second, theirs) in itertools.combinations(spheres.items(), 2):
        gaps = (
            np.linalg.norm(ours[:, None, :3] - theirs[:, :3], axis=2) - ours[:, 3:] - theirs[:, 3]
        )
        if gaps.min() < MARGIN:
            row, column = np.unravel_index(gaps.argmin(), gaps.shape)
            one, other = arms[first].collisions.links[row], arms[second].collisions.links[column]
            yield (
                f"at their homes, the link '{one}' of '{first}' and the link '{other}'"
                f" of '{second}' touch, or all but do; move a base or change a 'home'"
            )


def _unheld(cell: Cell, arms: Mapping[str, Reach]) -> Iterator[str]:
    for name, part in cell.movables.items():
        if not any(len(arm.grasps(name).poses) for arm in arms.values()):
            if all(is_too_heavy(part, arm.kinematics.model) for arm in arms.values()):
                why = f"{part.mass:g} kg would slip at any gripper's 'effort'"
            else:
                size, span = (
                    " by ".join(f"{each:.3g}" for each in part.solid.size),
                    max(map(cell.span, arms)),
                )
                why = f"it is {size} m, and the widest hand opens {span:g} m"
            yield f"no hand can hold '{name}': {why}"


def _why(cell: Cell, arms: Mapping[str, Reach], location: str) -> str:
    """The reason of the nearest arm, for the first part that it can hold."""
    spot = cell.spots(location)[0]
    arm = min(
        arms.values(),
        key=lambda each: float(np.linalg.norm(each.kinematics.shoulder - spot.position)),
    )
    part = next((name for name in cell.movables if len(arm.grasps(name).poses)), None)
    if part is None:
        return f"'{arm.arm}' can hold no part"
    options = arm.around(part, seats(spot, cell.solid(part))[0])
    return f"for '{arm.arm}', {arm.excuse(options, (), 'it')}"


def _named(thing: str) -> str:
    return thing if " " in thing or thing == "itself" else f"'{thing}'"
