"""Many faults at once, in seeded random orders."""

import random
from collections import Counter

import pytest

from strips_planner.execution.events import GoalResult, ResultCode
from strips_planner.execution.messages import Achieve, Cancel, PlannerAlive, PlanReply
from strips_planner.model.world import Heartbeat, StepCommand, StepOutcome, WorldState
from strips_planner.perception.world import WorldModel


def tower(rng):
    top, middle, base = rng.sample("abcd", 3)
    return (
        f"(and (on {top} {middle}) (on {middle} {base}))",
        f"on {top} {middle}, on {middle} {base}",
    )


def misfortune(run, rng):
    seconds = rng.choice([0.3, 3, 15])
    match rng.randrange(8):
        case 0:
            run.disturb(kill=rng.choice(["left", "right"]), seconds=seconds)
        case 1:
            run.disturb(blind=True, seconds=seconds)
        case 2:
            run.disturb(hide=frozenset(rng.choice("abcd")), seconds=min(seconds, 3))
        case 3:
            kinds = tuple(
                rng.sample([Heartbeat, StepOutcome, WorldState, PlannerAlive, PlanReply], 2)
            )
            end = run.robot.time + seconds
            run.wires.cut = lambda message: isinstance(message, kinds) and run.robot.time < end
        case 4:
            run.loop.world = WorldModel(run.task.domain, str(rng.random()))
        case 5 if commands := run.sent(StepCommand):
            run.disturb(**{rng.choice(["fail", "in_vain"]): commands[-1].call})
        case _:
            run.robot.braking = rng.choice([0, 0.5])


@pytest.mark.parametrize("seed", range(20))
def test_every_goal_ends_once_and_truthfully_and_no_arm_gets_two_steps(two_arms, seed):
    rng = random.Random(seed)
    run = two_arms(robot={"latency": rng.choice([0, 0.5]), "jitter": 0.5}, sensed=("on",))
    start, goals = run.robot.start, {}

    def start_if_idle(command):
        assert not run.robot._running(command.performer)
        start(command)

    run.robot.start = start_if_idle
    for _ in range(300):
        inputs, seen = [], len(run.outputs)
        if rng.random() < 0.04:
            misfortune(run, rng)
        if rng.random() < 0.04:
            text, goals[str(len(goals))] = tower(rng)
            inputs.append(Achieve(str(len(goals) - 1), text))
        if goals and rng.random() < 0.01:
            inputs.append(Cancel(str(len(goals) - 1)))
        run.turn(*inputs)
        for output in run.outputs[seen:]:
            if isinstance(output, GoalResult) and output.code is ResultCode.SUCCEEDED:
                assert run.holds(goals[output.goal_id])
    run.until(lambda: run.wires.monitor.idle)
    assert Counter(result.goal_id for result in run.sent(GoalResult)) == Counter(goals.keys())
    run.wait(20)
    text, facts = tower(rng)
    assert run.achieve(text).finish().code is ResultCode.SUCCEEDED
    assert run.holds(facts)
