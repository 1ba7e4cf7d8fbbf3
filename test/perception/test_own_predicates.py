import math
import random
import re

import pytest

from strips_planner.files.yaml_reader import read_settings
from strips_planner.geometry.poses import to_matrix
from strips_planner.model.errors import InputError
from strips_planner.model.facts import show
from strips_planner.pddl.reader import parse_domain
from strips_planner.perception.declarations import Declarations, Reading
from strips_planner.perception.functions import Functions
from strips_planner.perception.predicates import Predicates
from strips_planner.perception.readings import Readings
from strips_planner.perception.world import WorldModel

DOMAIN = parse_domain("""(define (domain d) (:types room box)
  (:predicates (robot-in ?r - room) (in ?b - box ?r - room) (on ?a ?b - box) (close ?b - box)
               (upright ?b - box) (charged) (open ?r - room))
  (:functions (heat ?r - room)))""")
WORLD = """
objects:
  robot: {frame: base_link}
  x: {type: box, class_id: box, size: [0.1, 0.1, 0.1]}
  y: {type: box, class_id: box, size: [0.4, 0.2, 0.1]}
regions:
  a: {type: room, center: [0, 0], size: [2, 2]}
  b: {type: room, center: [2, 0], size: [2, 2]}
"""
FUNCTIONS = """
def upright(box):
    return box.rotation[2, 2]
def forgetful(box):
    pass
def broken(box):
    return 1 / 0
"""


class Sensors:
    def __init__(self, folder, predicates):
        (folder / "own.py").write_text(FUNCTIONS)
        (folder / "sensors.yaml").write_text(f"{WORLD}predicates: {{{predicates}}}")
        file = read_settings(folder / "sensors.yaml", Declarations)
        self.predicates = Predicates(file, DOMAIN, Functions(folder))
        self.world, self.now = WorldModel(DOMAIN, "test"), 0.0

    def update_poses(self, seconds=0.1, sought=("robot", "x", "y"), **poses):
        self.now += seconds
        matrices = {n: to_matrix((*p, 1, 0, 0, 0)[:7]) for n, p in poses.items()}
        self.predicates.update_poses(self.now, matrices, sought)
        for batch in self.predicates.observe("sensors"):
            self.world.observe(batch, self.now)
        self.state = self.world.state(self.now)
        return set(map(show, self.state.facts))


def test_a_robot_that_dithers_through_a_doorway_is_in_one_room_and_changes_once(tmp_path):
    sensors = Sensors(tmp_path, "robot-in: {relation: in_region, subject: robot, hysteresis: 0.1}")
    chance = random.Random(0)
    path = [step / 200 + chance.uniform(-0.09, 0.09) for step in range(400)]
    rooms = "".join(" ".join(sensors.update_poses(robot=(x, 0, 7))) for x in path)
    assert re.fullmatch(r"(\(robot-in a\)){150,}(\(robot-in b\)){150,}", rooms)
    assert rooms.count("robot-in") == 400


def test_near_has_hysteresis_both_ways(tmp_path):
    sensors = Sensors(
        tmp_path, "close: {relation: near, target: robot, distance: 1, hysteresis: 0.1}"
    )
    path = [1.05, 0.95, 0.85, 1.05, 1.15]
    near = [bool(sensors.update_poses(robot=(0, 0, 0), x=(0, 0, z))) for z in path]
    assert near == [False, False, True, True, False]


@pytest.mark.parametrize(
    ("x", "y", "facts"),
    [
        ((0.15, 0, 0.15), (0, 0, 0.05), {"(on x y)"}),
        ((0, 0.15, 0.15), (0, 0, 0.05), set()),
        ((0, 0.15, 0.15), (0, 0, 0.05, 1, 0, 0, 1), {"(on x y)"}),
        ((0, 0, 0.2), (0, 0, 0.05), set()),
        ((0, 0, 0.25), (0, 0, 0.1, 1, 1, 0, 0), {"(on x y)"}),
        ((0, 0, 0.05), (0, 0, 0.15), {"(on y x)"}),
    ],
    ids=["on", "beside", "turned", "hovering", "on its side", "under"],
)
def test_on_top_of_follows_sizes_and_turns(tmp_path, x, y, facts):
    assert Sensors(tmp_path, "on: {relation: on_top_of}").update_poses(x=x, y=y) == facts


def test_a_hidden_object_keeps_its_facts_and_is_unseen(tmp_path):
    sensors = Sensors(tmp_path, "in: {relation: in_region}")
    sensors.update_poses(x=(0, 0, 0), y=(0, 0, 0))
    assert sensors.update_poses(1, y=(2, 0, 0)) == {"(in x a)", "(in y b)"}
    assert (sensors.state.unseen, sensors.state.sensed) == ({"x"}, {"in": sensors.now})


def test_a_dead_sensor_makes_its_own_predicates_stale_and_no_others(tmp_path):
    both = "in: {relation: in_region}, robot-in: {relation: in_region, subject: robot}"
    sensors = Sensors(tmp_path, both)
    sensors.update_poses(1, robot=(0, 0, 0), x=(0, 0, 0), y=(0, 0, 0))
    sensors.update_poses(5, sought=["robot"], robot=(0, 0, 0))
    assert sensors.state.sensed == {"in": 1, "robot-in": 6}
    sensors.update_poses(5, x=(0, 0, 0))
    assert sensors.state.sensed == {"in": 11, "robot-in": 6}
    assert sensors.predicates.faults == {"robot-in": "robot-in: no recent pose of 'robot'"}


def test_poses_count_again_after_the_clock_is_set_back(tmp_path):
    sensors = Sensors(tmp_path, "in: {relation: in_region}")
    sensors.update_poses(100, x=(0, 0, 0))
    assert sensors.update_poses(-99, x=(2, 0, 0)) == {"(in x b)"}


def test_a_function_decides_and_its_faults_are_named(tmp_path):
    poses = {"x": (0, 0, 0), "y": (0, 0, 0, 1, 1, 0, 0)}
    upright = Sensors(tmp_path, "upright: {function: 'own.py:upright', above: 0.9}")
    assert upright.update_poses(**poses) == {"(upright x)"}
    for name, words in [("forgetful", "None is not true"), ("broken", "ZeroDivisionError")]:
        sensors = Sensors(tmp_path, f"upright: {{function: 'own.py:{name}'}}")
        sensors.update_poses(**poses)
        assert not sensors.state.sensed
        assert words in sensors.predicates.faults["upright"]


@pytest.mark.parametrize(
    ("predicates", "words"),
    [
        ("inn: {relation: in_region}", "did you mean 'in'"),
        ("robot-in: {relation: in_region}", "make 1"),
        ("robot-in: {relation: in_region, subject: robbot}", "did you mean 'robot'"),
        ("close: {relation: in_region, target: robot}", "'robot' needs a 'size'"),
        ("close: {relation: near, target: robot}", "needs a 'distance'"),
        ("in: {relation: on_top_of}", "needs a height"),
        ("in: {relation: in_region, hysteresis: 1}", "twice 'hysteresis'"),
        ("open: {relation: near, target: a, distance: 1}", "depends on an object"),
        ("upright: {function: 'own.py:uprigt'}", "did you mean 'upright'"),
        ("upright: {function: 'no_such.module:f'}", "cannot load"),
    ],
)
def test_a_mistake_is_named_at_the_start(tmp_path, predicates, words):
    with pytest.raises(InputError, match=words):
        Sensors(tmp_path, predicates)


def reading(**keys):
    return Reading(topic="t", type="p/T", field="data", **keys)


def test_a_threshold_has_hysteresis_and_a_bad_value_tells_nothing():
    readings = Readings({("charged",): reading(above=0.3, hysteresis=0.05)}, DOMAIN)
    charged = []
    for value in [0.31, 0.27, 0.24, 0.33, 0.36]:
        readings.read(("charged",), 1.0, value)
        charged += [bool(seen.facts) for seen in readings.observe("s", 2.0)]
    assert charged == [True, True, False, False, True]
    with pytest.raises(InputError, match="not a number"):
        readings.read(("charged",), 1.0, math.nan)


def test_a_predicate_waits_for_all_its_readings_and_is_as_old_as_the_oldest_that_ages():
    readings = Readings({("open", "a"): reading(latched=True), ("open", "b"): reading()}, DOMAIN)
    readings.read(("open", "a"), 1.0, True)
    assert list(readings.observe("s", 9.0)) == []
    readings.read(("open", "b"), 5.0, False)
    (seen,) = readings.observe("s", 9.0)
    assert (seen.stamp, seen.facts) == (5.0, {("open", "a")})


def test_each_value_of_a_function_is_reported_scaled_with_its_own_stamp():
    readings = Readings({("heat", "a"): reading(scale=100), ("heat", "b"): reading()}, DOMAIN)
    readings.read(("heat", "a"), 1.0, 0.25)
    (seen,) = readings.observe("s", 9.0)
    assert (seen.stamp, seen.senses, seen.values) == (1.0, {"heat"}, {("heat", "a"): 25})
    for measure in (math.inf, True, "warm"):
        with pytest.raises(InputError, match="not a number"):
            readings.read(("heat", "b"), 1.0, measure)
    with pytest.raises(InputError, match="a function takes no threshold"):
        Readings({("heat", "a"): reading(above=3)}, DOMAIN)
