"""A repair is planned and spliced in while the work that the break does not touch goes on."""

import pytest
from farm import FARM, TRACTORS, TWO_VALLEYS, farm

from strips_planner.execution.events import ResultCode
from strips_planner.execution.messages import Avoid
from strips_planner.execution.settings import Performer

DETOUR = f"{TWO_VALLEYS}, y w, w z"
TWO = {"monitor": {"performers": TRACTORS}}


def idle_time(run, tractor):
    starts, ends = (
        [e.time for e in run.events(k) if e.performer == tractor] for k in ("started", "finished")
    )
    return sum(start - end for start, end in zip(starts[1:], ends, strict=False))


@pytest.mark.parametrize("moment", [9, 12, 16, 18])
def test_a_tractor_whose_work_is_untouched_never_pauses_for_the_planner(play, moment):
    cut = {"at": moment, "delete": ["(track y z)"]}
    run = play(FARM, farm("b c d z", DETOUR), planning_time=8, disturbances=[cut], **TWO)
    assert (run.succeeded, run.replans, idle_time(run, "t1")) == (True, 1, 0)
    assert "(drive t2 w z)" in run.steps("finished")


def test_a_running_step_keeps_its_id_and_its_events_point_into_the_new_plan(play):
    cut = {"at": 3, "delete": ["(track y z)"]}
    run = play(FARM, farm("b z", DETOUR), disturbances=[cut], **TWO)
    old, new = ({s.call: s.id for s in result.plan.steps} for result in run.run.plans)
    assert all(old[call] == new[call] for call in old.keys() & new.keys())
    assert {("drive", "t1", "a", "b"), ("drive", "t2", "x", "y")} <= new.keys()
    for event in run.events("finished"):
        assert run.run.plans[1].plan.steps[event.index].call == event.step


def test_a_repair_that_the_world_has_overtaken_is_not_started(play):
    cuts = [{"at": 9, "delete": ["(track y z)"]}, {"at": 14, "delete": ["(track w z)"]}]
    run = play(
        FARM, farm("d z", f"{DETOUR}, y v, v u, u z"), planning_time=8, disturbances=cuts, **TWO
    )
    assert (run.succeeded, run.steps("failed"), idle_time(run, "t1")) == (True, [], 0)
    assert "(drive t2 y w)" not in run.steps("started")


def test_the_old_plan_goes_on_if_it_holds_again_before_the_repair_is_there(play):
    blink = [{"at": 9, "delete": ["(track y z)"]}, {"at": 11, "add": ["(track y z)"]}]
    run = play(FARM, farm("z", DETOUR), planning_time=8, disturbances=blink, **TWO)
    assert (run.succeeded, len(run.run.plans), idle_time(run, "t2")) == (True, 1, 0)


def test_a_new_plan_replaces_the_old_steps_if_it_is_clearly_better(play):
    """The seed in the first field washes out. To sow it again last would mean the way back."""
    problem = farm("a e", "a b, b c, c d, d e", "t1 a").replace("(:init", "(:init (sown a)")
    run = play(FARM, problem, disturbances=[{"at": 6, "delete": ["(sown a)"]}])
    assert run.steps("finished")[:3] == ["(drive t1 a b)", "(drive t1 b a)", "(sow t1 a)"]
    assert run.succeeded


@pytest.mark.parametrize("planning_time", [0, 4])
def test_an_old_step_that_would_make_the_repair_impossible_is_held_back(play, planning_time):
    domain = """(:predicates (soaked) (filled) (labelled) (corked))
      (:durative-action soak :duration (= ?duration 5) :condition () :effect (at end (soaked)))
      (:action fill :precondition (not (corked)) :effect (filled))
      (:action cork :precondition (soaked) :effect (corked))"""
    keys = {"disturbances": [{"at": planning_time + 4, "delete": ["(filled)"]}]}
    problem = "(:init (filled)) (:goal (and (filled) (corked)))"
    run = play(domain, problem, planning_time=planning_time, **keys)
    assert (run.succeeded, run.steps("started")) == (True, ["(soak)", "(fill)", "(cork)"])


def test_the_first_plan_does_without_a_tractor_that_is_known_to_be_missing(bench, task_of):
    task = task_of(FARM, farm("c", "a b, b c", "t1 b, t2 a"))
    run = bench(task, performers=tuple(Performer(**each) for each in TRACTORS))
    run.wait(1)
    run.disturb(kill="t1")
    run.wait(3)
    result = run.achieve().finish()
    assert (result.code, result.replans) == (ResultCode.SUCCEEDED, 0)
    assert run.events("started")[0].time < 5


@pytest.mark.parametrize("dead", ["t1", "t2"])
def test_a_tractor_that_dies_before_its_first_step_is_sent_none_and_is_replaced(play, dead):
    run = play(FARM, farm("a", "a b", "t1 a, t2 a"), disturbances=[{"kill": dead}], **TWO)
    assert (run.succeeded, len(run.steps("started"))) == (True, 1)


def test_one_dead_tractor_does_not_end_the_others_work(play):
    tracks = "a b, b c, c d, d e, e f, f g, x y"
    run = play(FARM, farm("b c d e f g y", tracks), disturbances=[{"at": 1, "kill": "t2"}], **TWO)
    assert (run.code, idle_time(run, "t1")) == (ResultCode.PERFORMER_LOST, 0)
    assert run.message.startswith("performer 't2' has gone silent")
    assert {f"(sown {field})" for field in "bcdefg"} <= run.truth


def test_a_goal_waits_for_its_only_tractor_to_come_back(play):
    run = play(FARM, farm("z"), disturbances=[{"at": 1, "kill": "t2", "seconds": 45}], **TWO)
    assert run.succeeded
    assert "'t2'" in run.events("waiting")[0].message


def test_losing_a_catch_all_performer_bans_only_the_steps_that_would_go_to_it():
    avoid = Avoid(
        roster=(Performer("t1", argument="t1"), Performer("rest")), absent=frozenset({"rest"})
    )
    assert (avoid(("sow", "t1", "a")), avoid(("sow", "t2", "a"))) == (False, True)


def test_the_work_of_a_lost_catch_all_performer_goes_to_a_healthy_one(play):
    performers = [TRACTORS[0], {"name": "rest"}]
    problem = farm("c", "a b, b c", "t1 a, t2 b")
    run = play(FARM, problem, monitor={"performers": performers}, disturbances=[{"kill": "rest"}])
    assert (run.succeeded, run.steps("finished")[-1]) == (True, "(sow t1 c)")
