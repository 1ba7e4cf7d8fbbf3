"""DCOMP keeps the orderings that a sequence needs, and no others."""

import pytest

from strips_planner.planning.dcomp import partial_order

LAMP = """(:predicates (lit) (read) (dusted))
  (:action switch-on :effect (lit)) (:action switch-off :effect (not (lit)))
  (:action read :precondition (lit) :effect (read)) (:action dust :effect (dusted))"""


@pytest.mark.parametrize(
    ("start", "steps", "orderings"),
    [
        ("", "switch-on dust read", [(0, 2)]),
        ("", "switch-on switch-on read", [(0, 2)]),
        ("(lit)", "switch-on read", []),
        ("(lit)", "read switch-off", [(0, 1)]),
        ("(lit)", "switch-off switch-on read", [(0, 1), (1, 2)]),
        ("", "switch-on read switch-off switch-on", [(0, 1), (1, 2), (2, 3)]),
    ],
    ids=[
        "a supplier comes first",
        "the first adder supplies",
        "the start supplies what it has",
        "a deleter comes after the consumer",
        "an adder comes between",
        "none follows from others",
    ],
)
def test_the_orderings_of_a_sequence(task_of, start, steps, orderings):
    task = task_of(LAMP, f"(:init {start}) (:goal (read))")
    assert list(partial_order(task, [(name,) for name in steps.split()]).orderings) == orderings
