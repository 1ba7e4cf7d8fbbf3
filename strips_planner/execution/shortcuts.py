"""Leaving out steps in the middle of a plan, by goal regression (Waldinger, 1977).

A cut can only leave out a beginning. When a late goal is done early, or an early one is undone
late, the steps to leave out come after steps that are still needed.
"""

from collections.abc import Sequence

from strips_planner.execution.kernels import Agenda, Kernels

_EFFORT = 20
"""Regressions to try for each step of the plan, before replanning is the better bet."""


def has_surplus(kernels: Kernels, steps: Sequence[int], false: int) -> bool:
    """Whether one of the steps is to supply something that is true and will stay so."""
    supplied, spoiled = 0, false
    for step in steps:
        supplied |= kernels.supplies[step]
        spoiled |= kernels.deletes[step]
    return bool(supplied & ~spoiled)


def shortcut(kernels: Kernels, steps: Sequence[int], false: int) -> Agenda | None:
    """Some of `steps`, in their order, that reach the goal from here.

    Regresses the goal through them from last to first, depth first. A step that supplies nothing
    false is left out at first, and taken only if an earlier step turns out to need mending.
    """
    hopeless = [false]  # [i]: the false literals that none of the first i steps adds
    for step in steps:
        hopeless.append(hopeless[-1] & ~kernels.adds[step])
    stack: list[tuple[int, int, int]] = [(len(steps), kernels.needs[kernels.goal], 0)]
    seen: set[tuple[int, int]] = set()
    while stack and len(seen) < _EFFORT * (len(steps) + 50):
        count, wanted, taken = stack.pop()
        if not wanted & false:
            return _agenda(kernels, [step for step in steps if taken >> step & 1], false)
        if wanted & hopeless[count] or (count, wanted) in seen:
            continue
        seen.add((count, wanted))
        step = steps[count - 1]
        choices = [(count - 1, wanted, taken)]
        supplied = wanted & kernels.adds[step]
        if supplied and not wanted & kernels.deletes[step]:
            taking = count - 1, wanted & ~supplied | kernels.needs[step], taken | 1 << step
            choices.insert(1 if supplied & false else 0, taking)
        stack += choices
    return None


def _agenda(kernels: Kernels, steps: list[int], false: int) -> Agenda:
    """The agenda. A step is ready if its conditions hold and it commutes with all before it."""
    ready = []
    used = deleted = 0
    for step in steps:
        uses = kernels.needs[step] | kernels.adds[step]
        if not (kernels.needs[step] & false or uses & deleted or kernels.deletes[step] & used):
            ready.append(step)
        used |= uses
        deleted |= kernels.deletes[step]
    return Agenda(steps, ready)
