import dataclasses
import math
import random
import subprocess
import sys

import pytest

from strips_planner.geometry.poses import level
from strips_planner.geometry.scene import Zone
from strips_planner.motion.cell import Block, read_cell
from strips_planner.perception.tracker import Tracker
from strips_planner.shipped import CONFIG

CELL = read_cell(CONFIG / "cell.yaml").with_blocks(3)
ON_B, ASIDE = level(0, 0, 0.06, 0), level(0, 0.3, 0.02, 0)


class Watch:
    """A tracker that watches a on b, and c on the left."""

    def __init__(self, cell=CELL, hidden=(), **poses):
        self.tracker, self.now, self.finger = Tracker(cell), 0.0, 0.04
        self.poses = poses or {"a": ON_B, "b": level(0, 0, 0.02, 0), "c": level(-0.5, 0.4, 0.02, 0)}
        self.poses |= {"left": level(-0.3, 0, 0.4, 0), "right": level(0.3, 0, 0.4, 0)}
        self.chance = random.Random(0)
        self.start = self.frames(5, hidden)[-1]

    def frames(self, count, hidden=(), noise=0.0, empty=()):
        observations = []
        for _ in range(count):
            self.now += 0.04
            fingers = {"left_panda_finger_joint1": self.finger, "right_panda_finger_joint1": 0.04}
            self.tracker.update_joints(self.now, fingers)
            detections = {
                name: tuple(value + self.chance.gauss(0, noise) for value in pose)
                for name, pose in self.poses.items()
                if name not in hidden
            }
            self.tracker.update_poses(self.now, detections, empty)
            observations.append(self.tracker.observe())
        return observations

    def grasp_a(self):
        self.poses["left"] = ON_B
        self.frames(5)
        self.finger = 0.02
        return self.frames(4)[-1]


def test_poses_become_facts():
    assert Watch().start.facts == {
        *[("on", "a", "b"), ("ontable", "b"), ("ontable", "c"), ("clear", "a"), ("clear", "c")],
        *[("in", "a", "shared"), ("in", "b", "shared"), ("in", "c", "left_zone")],
        *[("at", "a", "shared"), ("at", "b", "shared"), ("at", "c", "left_zone")],
        *[("handempty", "left"), ("handempty", "right")],
    }


def test_facts_do_not_flicker_in_noise_even_on_the_edge_of_a_zone():
    watch = Watch(a=level(0.019, 0, 0.06, 0), b=level(0, 0, 0.02, 0), c=level(0.099, 0.3, 0.02, 0))
    assert {seen.facts for seen in watch.frames(500, noise=0.003)} == {watch.start.facts}


def test_a_block_that_is_mistaken_for_another_for_two_frames_changes_nothing():
    watch = Watch()
    watch.poses["a"], watch.poses["c"] = watch.poses["c"], watch.poses["a"]
    seen = watch.frames(2)
    watch.poses["a"], watch.poses["c"] = watch.poses["c"], watch.poses["a"]
    assert {each.facts for each in seen + watch.frames(9)} == {watch.start.facts}


def test_late_frames_do_not_bring_back_the_past():
    watch = Watch()
    watch.poses["a"] = ASIDE
    facts = watch.frames(6)[-1].facts
    assert {("ontable", "a"), ("clear", "b")} <= facts
    for late in range(9):
        watch.tracker.update_poses(0.01 * late, {"a": ON_B})
        assert watch.tracker.observe() is None
    assert watch.frames(1)[0].facts == facts


def test_a_hidden_block_stays_where_it_was_for_good_and_is_unseen_once_that_is_no_flicker():
    watch = Watch()
    seen = watch.frames(1500, hidden="a", empty=[ASIDE[:3]])
    assert {(each.facts, each.gone) for each in seen} == {(watch.start.facts, frozenset())}
    assert [each.unseen for each in (seen[20], seen[30], seen[-1])] == [set(), {"a"}, {"a"}]
    assert watch.tracker.filter.poses["a"] == pytest.approx(ON_B)
    assert not watch.frames(1)[0].unseen


def test_a_block_whose_place_is_seen_empty_is_gone_unless_it_turns_up_and_may_come_back():
    watch = Watch()
    watch.frames(1, hidden="a", empty=[ON_B[:3]])
    seen = watch.frames(240, hidden="a")[-1]
    assert (seen.unseen, seen.gone) == ({"a"}, set())
    assert "a" not in watch.tracker.filter.poses
    seen = watch.frames(20, hidden="a")[-1]
    assert (seen.unseen, seen.gone) == (set(), {"a"})
    assert ("clear", "b") in seen.facts
    assert not any("a" in fact for fact in seen.facts)
    first, *_, last = watch.frames(5)
    assert (first.unseen, first.gone) == ({"a"}, set())
    assert (last.facts, last.unseen) == (watch.start.facts, set())


def test_a_place_that_was_empty_before_the_block_came_says_nothing():
    watch = Watch()
    watch.frames(3, hidden="a")
    watch.tracker.update_poses(0.05, {}, [ON_B[:3]])
    assert not watch.frames(300, hidden="a")[-1].gone


def test_a_block_is_gone_when_another_is_seen_in_its_place_but_not_when_one_is_mistaken_for_it():
    watch = Watch()
    home, watch.poses["c"] = watch.poses["c"], ON_B
    watch.frames(2, hidden="a")
    watch.poses["c"] = home
    assert not watch.frames(300, hidden="a")[-1].gone
    watch.poses["c"] = ON_B
    assert watch.frames(9, hidden="a")[-1].gone == {"a"}


def test_a_block_is_gone_when_a_hand_shuts_in_its_place_but_not_while_one_is_open_around_it():
    watch = Watch()
    watch.poses["left"] = ON_B
    assert not watch.frames(300, hidden="a")[-1].gone
    watch.finger = 0.0
    assert watch.frames(1, hidden="a")[0].gone == {"a"}


def test_a_person_can_say_that_an_unseen_block_has_gone_but_not_one_in_sight():
    watch = Watch()
    watch.frames(30, hidden="a")
    assert watch.tracker.dismiss(["a", "c", "cup"]) == [ON_B[:3]]
    assert watch.frames(1, hidden="a")[0].gone == {"a"}


def test_a_block_that_was_never_seen_is_unseen_and_not_gone():
    watch = Watch(hidden="c")
    assert watch.start is None
    seen = watch.frames(300, hidden="c")[-1]
    assert (seen.unseen, seen.gone) == ({"c"}, set())
    assert "c" in seen.objects


def test_nothing_is_lost_while_the_detector_is_silent():
    watch = Watch()
    watch.now += 600
    assert watch.frames(1, hidden=watch.poses)[0].facts == watch.start.facts


def test_a_grasped_block_is_held_even_if_the_hand_hides_it():
    watch = Watch()
    facts = watch.grasp_a().facts
    assert {("holding", "a", "left"), ("clear", "b")} <= facts
    assert not {("on", "a", "b"), ("clear", "a"), ("handempty", "left")} & facts
    watch.poses["left"] = level(-0.3, 0, 0.3, 0)
    seen = watch.frames(400, hidden="a")[-1]
    assert (seen.facts, seen.unseen) == (facts, set())


def test_a_grasp_of_a_hidden_block_shows_that_its_support_is_still_there():
    watch = Watch()
    watch.poses["left"] = ON_B
    assert watch.frames(50, hidden="ab")[-1].unseen == {"a", "b"}
    watch.finger = 0.02
    assert not watch.frames(4, hidden="ab")[-1].unseen


def test_a_block_that_is_seen_elsewhere_is_not_held_whatever_the_grippers_joint_states_repeat():
    watch = Watch()
    watch.grasp_a()
    watch.poses["a"] = ASIDE
    facts = watch.frames(12)[-1].facts
    assert ("ontable", "a") in facts
    assert not {("holding", "a", "left"), ("handempty", "left")} & facts


def test_an_arm_that_stops_reporting_its_tool_vouches_for_nothing():
    watch = Watch()
    watch.grasp_a()
    assert watch.frames(60, hidden=["a", "left"])[-1].unseen == {"a", "left"}


def test_a_hand_that_closes_on_nothing_holds_nothing():
    watch = Watch()
    watch.poses["left"] = ON_B
    for step in range(40, -1, -2):
        watch.finger = step / 1000
        assert ("handempty", "left") in watch.frames(1, hidden="a")[0].facts


def test_a_released_block_is_in_doubt_until_it_is_seen():
    watch = Watch()
    watch.grasp_a()
    watch.finger, watch.poses["a"] = 0.04, ASIDE
    assert all(seen.unseen == {"a"} for seen in watch.frames(10, hidden="a"))
    later = watch.frames(6)
    assert not any(("on", "a", "b") in seen.facts for seen in later)
    assert ("ontable", "a") in later[-1].facts
    assert not later[-1].unseen


def test_unknown_names_and_nan_are_ignored():
    watch = Watch()
    watch.poses |= {"a": level(math.nan, 0, 0), "cup": ASIDE}
    assert watch.frames(9)[-1].facts == watch.start.facts


def test_two_hundred_blocks_are_told_apart():
    poses = {f"b{i}": level(i // 4 * 0.05, 0, 0.02 + i % 4 * 0.04) for i in range(200)}
    zones = CELL.zones | {"shared": Zone((0, 0), (9, 0.2))}
    cell = dataclasses.replace(CELL, blocks=dict.fromkeys(poses, Block()), zones=zones)
    facts = Watch(cell, **poses).frames(5, noise=0.001)[-1].facts
    expected = {("on", f"b{i}", f"b{i - 1}") for i in range(200) if i % 4}
    assert {fact for fact in facts if fact[0] == "on"} == expected


def test_a_hand_is_empty_once_its_part_has_slipped_out_though_it_stops_at_the_width_it_asked_for():
    watch = Watch()
    watch.grasp_a()
    watch.poses["left"] = watch.poses["a"] = level(-0.2, 0, 0.3)
    watch.frames(5)
    watch.finger, watch.poses["a"] = 0.018, ASIDE
    assert {("handempty", "left"), ("ontable", "a")} <= watch.frames(9)[-1].facts


def test_an_open_hand_does_not_hold_a_cube_that_all_but_fills_it():
    big = {name: level(0, 0.2 * k, 0.0325) for k, name in enumerate("abc")}
    watch = Watch(dataclasses.replace(CELL, block_size=0.065), **big)
    watch.poses["left"] = big["a"]
    assert ("handempty", "left") in watch.frames(9)[-1].facts
    watch.finger = 0.0325
    assert ("holding", "a", "left") in watch.frames(4)[-1].facts


def test_all_that_a_real_arm_runs_needs_no_mujoco():
    modules = ["workcell.observer", "workcell.inspection", "motion.arm", "views.robots"]
    imports = "; ".join(f"import strips_planner.{module}" for module in modules)
    code = f"import sys; sys.modules['mujoco'] = None; {imports}"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_tools_alone_do_not_make_a_dead_camera_look_alive():
    watch = Watch()
    assert watch.frames(300, hidden="abc") == [None] * 300
    assert watch.frames(1)[0].facts == watch.start.facts


def test_blocks_under_one_that_is_in_sight_are_not_unseen():
    watch = Watch(a=level(0, 0, 0.1, 0), b=ON_B, c=level(0, 0, 0.02, 0))
    seen = watch.frames(400, hidden="bc")[-1]
    assert (seen.facts, seen.unseen) == (watch.start.facts, set())
    watch.poses["a"] = ASIDE
    assert watch.frames(400, hidden="bc")[-1].unseen == {"b", "c"}
