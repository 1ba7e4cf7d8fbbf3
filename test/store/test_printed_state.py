import pytest
from test_stored_world import A_MORNING, DOMAIN, PROBLEM, door

from strips_planner.model.errors import InputError
from strips_planner.model.world import Observation
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.perception.world import WorldModel
from strips_planner.store.printed import difference, is_printed_state, parse_state
from strips_planner.views.world import world_text


def new_world():
    task = parse_task(parse_domain(DOMAIN), PROBLEM)
    return WorldModel(task.domain, "", task)


def test_a_printed_state_makes_another_world_believe_the_same_and_leaves_its_sensors_alone():
    first, second = new_world(), new_world()
    first.observe(A_MORNING, 1.0)
    first.observe(door(1.0, pressure=7), 1.0)
    first.observe(Observation("user", 1.0, values={("stock",): -2.5e-7}), 1.0)
    second.observe(door(0.0), 0.0)
    text = world_text(first.state(1.0))
    second.observe(difference(parse_state(text, "saved"), second.state(0.0)), 0.0)
    assert world_text(second.state(0.0)) == text.replace("(pressure) 7", "(pressure) 1")
    assert second.state(0.0).in_doubt == {("dose", "s3")}
    assert (is_printed_state(text), is_printed_state(PROBLEM)) == (True, False)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected the :objects and :init"),
        (PROBLEM, "expected the :objects and :init"),
        ("(:objects)\n(:init (= (stock) lots))", "saved:2:19: expected a number"),
        ("(:objects) (:init (not (shut)))", "found a list"),
        ("(:objects) (:init ())", "expected a name"),
    ],
)
def test_anything_else_is_refused_with_its_place(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_state(text, "saved")


def test_an_object_of_two_types_keeps_both(task_of):
    task = task_of("(:types cart shelf)", "(:objects x - shelf x - cart) (:goal (and))")
    text = world_text(WorldModel(task.domain, "", task).state(0.0))
    world = WorldModel(task.domain, "")
    world.observe(parse_state(text, "saved"), 0.0)
    assert world.state(0.0).objects == task.objects
