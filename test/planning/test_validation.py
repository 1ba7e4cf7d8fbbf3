import json

import pytest

from strips_planner.model.errors import InputError, InvalidPlan
from strips_planner.pddl.plan_file import plan_text, read_plan
from strips_planner.planner import Planner
from strips_planner.planning.validation import validate

EASY = ["unstack c a", "stack c b", "pickup a", "stack a c"]
LAMP = """(:predicates (unused) (light) (mended))
  (:durative-action burn :duration (= ?duration 5) :condition (at start (unused))
    :effect (and (at start (and (not (unused)) (light))) (at end (not (light)))))
  (:durative-action mend :duration (= ?duration 2) :condition (over all (light))
    :effect (at end (mended)))"""

HANDOVER = """(:predicates (ready) (used))
  (:durative-action prepare :duration (= ?duration 2) :condition () :effect (at end (ready)))
  (:durative-action use :duration (= ?duration 1) :condition (at start (ready))
    :effect (at end (used)))"""


@pytest.fixture
def judge(tmp_path):
    def judge(task, text):
        (tmp_path / "plan").write_bytes(text.encode())
        try:
            validate(task, read_plan(tmp_path / "plan"))
        except InvalidPlan as error:
            return str(error)
        return "valid"

    return judge


@pytest.mark.parametrize(
    "line",
    [
        "({1})\n",
        "({1}) ",
        "{0}: ({1})\r\n",
        "{0}.001: ({1})  [1.000]\n",
        "step {0}: {1}\n",
        "{0}: ({1}) [D:1.0; C:1.0]\n",
    ],
)
def test_the_plan_text_of_other_planners_is_read(judge, example_task, line):
    text = "".join(line.format(*pair) for pair in enumerate(EASY)).upper() + "; cost = 4\n"
    assert judge(example_task("blocks", "easy"), "\ufeff" + text) == "valid"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (EASY[::2], "step 2 (pickup a): the condition (handempty) does not hold"),
        (EASY[:3], "the goal (on a c) does not hold"),
        (["unstak c a"], "step 1 (unstak c a): unknown action 'unstak'; did you mean 'unstack'?"),
        (["unstack c"], "step 1 (unstack c): 'unstack' takes 2 arguments"),
    ],
)
def test_the_first_step_and_condition_that_fail_are_named(judge, example_task, steps, message):
    assert judge(example_task("blocks", "easy"), "\n".join(f"({s})" for s in steps)) == message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0: (burn) [5]\n0.01: (mend) [2]", "valid"),
        ("3: (mend) [2]\n0: (burn) [5]", "valid"),
        ("0: (burn) [5]\n4: (mend) [2]", "step 2 (mend) at time 5: the over all condition (light)"),
        ("0: (burn) [9]\n4: (mend) [2]", "step 1 (burn) at time 0: it lasts 5, not 9"),
        ("0: (burn) [5]\n0: (burn) [5]", "step 2 (burn) at time 0: step 1 (burn) uses (unused)"),
    ],
)
def test_overlapping_steps_are_judged_by_their_times(judge, task_of, text, message):
    assert judge(task_of(LAMP, "(:init (unused)) (:goal (mended))"), text).startswith(message)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (2, "step 2 (use) at time 2: the condition (ready) does not hold"),
        (2.001, "valid"),
    ],
)
def test_a_step_may_not_start_at_the_moment_at_which_it_is_supplied(judge, task_of, start, message):
    task = task_of(HANDOVER, "(:goal (used))")
    assert judge(task, f"0: (prepare) [2]\n{start}: (use) [1]") == message


def test_a_step_may_not_read_what_another_writes_at_that_moment_though_it_is_true(judge, task_of):
    task = task_of(HANDOVER, "(:init (ready)) (:goal (used))")
    message = "step 2 (use) at time 2: step 1 (prepare) uses (ready) at the same moment"
    assert judge(task, "0: (prepare) [2]\n2: (use) [1]") == message


def test_our_own_plans_are_valid_as_text_and_as_json(judge, example_task):
    for task in (example_task("two-hands", "easy"), example_task("kitting", "problem")):
        result = Planner().plan(task, improve=0)
        assert judge(task, plan_text(result.plan)) == "valid"
        assert judge(task, json.dumps(result.to_dict())) == "valid"


def test_json_is_invalid_without_any_one_ordering_or_with_an_early_start(judge, example_task):
    task = example_task("two-hands", "easy")
    plan = Planner().plan(task).to_dict()
    for dropped in plan["orderings"]:
        looser = plan | {"orderings": [pair for pair in plan["orderings"] if pair != dropped]}
        assert "nothing orders" in judge(task, json.dumps(looser))
    assert "before itself" in judge(task, json.dumps(plan | {"orderings": [[0, 1], [1, 0]]}))
    plan["steps"][3]["start"] = 1.5
    assert "starts before" in judge(task, json.dumps(plan))


def partial_order(steps, orderings):
    steps = [{"action": action, "args": []} for action in steps.split()]
    return json.dumps({"steps": steps, "orderings": orderings})


VALVE = """(:predicates (open) (primed) (filled) (sealed))
  (:action open :effect (open)) (:action prime :effect (primed))
  (:action fill :precondition (or (open) (primed)) :effect (filled))
  (:action close :precondition (filled) :effect (and (not (open)) (sealed)))"""


@pytest.mark.parametrize(
    ("steps", "orderings", "message"),
    [
        ("open open fill close", [[1, 2], [2, 3]], "nothing orders step 1 (open) before step 4"),
        ("open open fill close", [[0, 3], [1, 2], [2, 3]], "valid"),
        ("open prime fill close", [[0, 3], [1, 2], [2, 3]], "valid"),
        ("open prime fill close", [[0, 3], [2, 3]], "(fill) may lack (open)"),
    ],
)
def test_a_partial_order_is_valid_only_if_every_order_is(judge, task_of, steps, orderings, message):
    task = task_of(VALVE, "(:init) (:goal (and (sealed) (not (open))))")
    assert message in judge(task, partial_order(steps, orderings))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(pickup a)\nno plan found", "plan:2: expected"),
        ("0: (pickup a)\n(putdown a)", "some steps have a start time"),
        ('{"steps": [', "not valid JSON"),
        ('{"status": "gave_up"}', "the key 'steps' is missing"),
        ('{"steps": [1]}', "not a plan"),
        ('{"steps": [], "orderings": [[0, 1]]}', "names step 0"),
    ],
)
def test_a_file_that_is_no_plan_is_bad_input(judge, example_task, text, message):
    with pytest.raises(InputError, match=message):
        judge(example_task("blocks", "easy"), text)
