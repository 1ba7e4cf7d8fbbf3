import random
from itertools import count

import pytest
from random_tasks import KINDS, NUMERIC_KINDS, random_task, random_walk

from strips_planner.model.errors import GaveUp
from strips_planner.model.formulas import TRUE
from strips_planner.model.limits import Deadline
from strips_planner.model.state import State
from strips_planner.model.transition import apply
from strips_planner.model.universe import Universe
from strips_planner.planner import Planner
from strips_planner.planning.dcomp import partial_order
from strips_planner.planning.sequence import apply_sequence


@pytest.mark.parametrize("kind", KINDS | NUMERIC_KINDS)
def test_a_sequence_has_the_steps_that_the_definition_gives(kind):
    taken = 0
    for seed in range(30):
        task = random_task(seed, kind)
        calls, _ = random_walk(task, random.Random(seed), 6)
        state = State.of(task)
        for number, step in enumerate(apply_sequence(state, calls, TRUE)[0]):
            defined, state = apply(state, step.call, number)
            assert (step, step.happenings) == (defined, defined.happenings)
            taken += 1
    assert taken > 30


@pytest.fixture(scope="module")
def jobs(task_of):
    names = [f"j{number}" for number in range(3000)]
    return task_of(
        """(:predicates (due ?j) (done ?j))
        (:action do :parameters (?j) :precondition (due ?j)
          :effect (and (done ?j) (not (due ?j))))""",
        f"""(:objects {" ".join(names)}) (:init {" ".join(f"(due {name})" for name in names)})
        (:goal (forall (?j) (done ?j)))""",
    )


def test_ordering_a_long_plan_sees_a_cancel(jobs):
    looks = count()
    start = State.of(jobs, Universe(jobs, Deadline(canceled=lambda: next(looks) > 250)))
    with pytest.raises(GaveUp, match="canceled"):
        partial_order(jobs, [("do", name) for name in jobs.objects], start)


def test_time_that_is_spent_already_counts_towards_the_limit(jobs):
    result = Planner().plan(jobs, time_limit=30, spent=31)
    assert (result.status, result.message) == ("gave_up", "the time limit of 30 s was reached")
