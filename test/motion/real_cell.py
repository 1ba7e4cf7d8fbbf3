"""Two UR5s behind stand-in controllers, wired as the arms' nodes wire them."""

from functools import partial

import numpy as np
import pytest
from stand_ins import GripperController, TrajectoryController

from strips_planner.geometry.poses import level
from strips_planner.model.world import Ending
from strips_planner.motion.arm import Arm
from strips_planner.motion.cell import read_cell
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.controllers import Controllers
from strips_planner.motion.goals import Goals
from strips_planner.motion.reservations import Reservations
from strips_planner.perception.tracker import Tracker
from strips_planner.shipped import CONFIG
from strips_planner.sim.mujoco.simulator import Simulator

START = {
    "a": level(-0.3, 0.44, 0.02, 0.2),
    "b": level(0, 0.085, 0.02, 0),
    "c": level(0, -0.085, 0.02, 0),
}


class RealCell:
    """Goals, cancels and results each take `delay`. `frozen` has joints that are only restamped."""

    def __init__(self, file="ur5/cell.yaml", delay=0.03, **settings):
        self.cell = cell = read_cell(CONFIG / file).with_blocks(len(START))
        self.rig, self.tracker = Simulator(cell, START), Tracker(cell)
        self.reservations, self.delay = Reservations(cell.arms), delay
        self.arms = {name: Arm(cell, name, Controllers(**settings)) for name in cell.arms}
        self.goals, self.controllers, self.grippers = {}, {}, {}
        for name, arm in self.arms.items():
            self.goals[name] = goals = Goals(
                arm, ("arm", "hand"), partial(self.later, self.serve), partial(self.cancel, name)
            )
            followed, gripped = (partial(self.later, f) for f in (goals.followed, goals.gripped))
            self.controllers[name] = TrajectoryController(self.rig, cell, name, followed)
            self.grippers[name] = GripperController(self.rig, cell, name, gripped)
        self.under_way, self.sent, self.outcomes, self.frozen = [], [], {}, {}
        self.wait(0.5)

    def later(self, function, *args):
        self.under_way.append((self.rig.time + self.delay, partial(function, *args)))

    def cancel(self, name, tag):
        self.later(self.controllers[name].cancel, tag)

    def serve(self, tag, command):
        self.sent.append(command)
        controller, settings = self.controllers[command.arm], self.arms[command.arm].controllers
        if isinstance(command, Grip):
            self.grippers[command.arm].accept(tag, command)
        elif controller.active:
            tolerances = settings.path_tolerance, settings.goal_tolerance, settings.goal_time
            controller.accept(tag, command, *tolerances)
        else:
            controller.on_end(tag, Ending.FAILED, None)

    def step(self):
        while self.under_way and self.under_way[0][0] <= self.rig.time:
            self.under_way.pop(0)[1]()
        for controller in (*self.controllers.values(), *self.grippers.values()):
            controller.update()
        frames = self.rig.step()
        now, truth = self.rig.time, self.rig.joint_positions()
        self.tracker.update_joints(now, truth | self.frozen)
        for frame in frames:
            self.tracker.update_poses(*frame)
        for name, arm in self.arms.items():
            arm.update_joints(now, truth | self.frozen)
            if self.controllers[name].key:
                self.later(arm.witness, now, truth)
            arm.see(self.tracker.sight)
            for output in arm.tick(now):
                self.deliver(output)

    def deliver(self, output):
        if isinstance(output, Outcome):
            self.outcomes[output.arm] = output
        elif isinstance(output, Trajectory | Grip):
            self.goals[output.arm].send(output)
        else:
            self.reservations.receive(output)
            grants = self.reservations.grants()
            for arm in self.arms.values():
                arm.overhear(output)
                for grant in grants:
                    arm.receive(grant)

    def until(self, condition, seconds=90):
        deadline = self.rig.time + seconds
        while not condition():
            if self.rig.time > deadline:
                pytest.fail("it never happened")
            self.step()

    def wait(self, seconds):
        end = self.rig.time + seconds
        self.until(lambda: self.rig.time >= end, seconds + 1)

    def start(self, *steps):
        for call in map(str.split, steps):
            self.outcomes.pop(call[-1], None)
            self.arms[call[-1]].start(tuple(call))

    def outcome(self, arm):
        self.until(lambda: arm in self.outcomes)
        return self.outcomes[arm]

    def do(self, *steps):
        self.start(*steps)
        for step in steps:
            assert self.outcome(step.split()[-1]).ending is Ending.SUCCEEDED, self.outcomes

    def until_moved(self, arm, radians=0.1):
        controller = self.controllers[arm]
        start = controller.measured()
        self.until(lambda: np.abs(controller.measured() - start).max() > radians)
        return controller

    def freeze(self, joints):
        self.frozen = {joint: self.rig.joint_positions()[joint] for joint in joints}

    def assert_stopped(self):
        """No goal is open, none is sent, and nothing moves even with the sliders at 100%."""
        assert not any(each.key for each in (*self.controllers.values(), *self.grippers.values()))
        for controller in self.controllers.values():
            controller.scaling = 1.0
        sent, before = len(self.sent), self.rig.joint_positions()
        self.wait(2)
        assert len(self.sent) == sent
        assert self.rig.joint_positions() == pytest.approx(before, abs=0.002)
