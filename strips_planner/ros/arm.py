"""An arm's node, which is named after the arm: steps in, trajectories and gripper goals out."""

from sensor_msgs.msg import JointState
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory

import strips_planner.msg as msg
from strips_planner.model.world import Ending, StepCommand
from strips_planner.motion.arm import Arm, Output
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.reservations import Grant
from strips_planner.perception.tracker import Tracker
from strips_planner.ros import convert_cell
from strips_planner.ros.managed import Managed
from strips_planner.ros.perception import SENSORS
from strips_planner.ros.steps import StepServer


class ArmNode(Managed):
    """The arm acts on each joint state, and on the steady tick in case those stop."""

    def load(self) -> None:
        self._cell, self._name = convert_cell.cell(self), self.get_name()
        self._arm, self._tracker = Arm(self._cell, self._name), Tracker(self._cell)
        about = "Tell the simulator when each joint state has been acted on, so that it can wait."
        self._lockstep = self.parameter("lockstep", False, about)

    def start(self) -> None:
        self._attempt = ""
        self._felt: float | None = None
        self._steps = StepServer(self, self._name, self._begin, lambda _: self._arm.cancel())
        self._trajectories = self.create_publisher(JointTrajectory, "~/joint_trajectory", 10)
        self._grips = self.create_publisher(JointState, "~/gripper_command", 10)
        self._claims = self.create_publisher(msg.SpaceClaim, "space_claims", 100)
        self._turns = self.create_publisher(Header, "lockstep", 10) if self._lockstep else None
        self.create_subscription(msg.SpaceGrant, "space_grants", self._on_grant, 100)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def tick(self) -> None:
        self._steps.tick(ready=not self._missing())
        self._act()

    def stop(self) -> None:
        self._steps.halt()

    def stopped(self) -> bool:
        return self._steps.idle and (self._felt is None or not self._arm.moving)

    def faults(self) -> list[str]:
        return self._missing() + self._steps.faults()

    def _missing(self) -> list[str]:
        needs = {
            "joint states": self._felt is not None,
            "detections": self._tracker.poses,
            "controller": self._trajectories.get_subscription_count(),
            "gripper controller": self._grips.get_subscription_count(),
            "reservations": self._claims.get_subscription_count(),
        }
        return [f"no {need}" for need, met in needs.items() if not met]

    def _begin(self, command: StepCommand) -> None:
        if self._arm.busy or self._attempt:
            self._steps.end(command.attempt, Ending.FAILED, f"{self._name} has another step")
            return
        self._attempt = command.attempt
        self._arm.start(command.call)

    def _on_grant(self, grant: msg.SpaceGrant) -> None:
        if grant.arm == self._name:
            fields = grant.ticket, grant.upto, grant.make_way, grant.others_yielding
            self._arm.receive(Grant(grant.arm, *fields))

    def _on_detections(self, detections: msg.Detections) -> None:
        self._tracker.see(*convert_cell.from_detections(detections))

    def _on_joints(self, joints: JointState) -> None:
        stamp, positions = convert_cell.from_joint_state(joints)
        self._tracker.feel(stamp, positions)
        self._arm.feel(stamp, positions)
        self._felt = stamp
        self._act()
        if self._turns:
            self._turns.publish(Header(stamp=joints.header.stamp, frame_id=self._name))

    def _act(self) -> None:
        if self._felt is None:
            return
        if self._arm.moving and not (self.active and self._steps.monitored):
            self._arm.cancel()  # with no step of its own, it may be making way for another's
        now = max(self.now(), self._felt)
        self._arm.see(self._tracker.poses, self._tracker.held)
        for output in self._arm.tick(now):
            self._deliver(output, now)

    def _deliver(self, output: Output, now: float) -> None:
        match output:
            case Trajectory():
                joints = self._cell.joints(self._name)
                self._trajectories.publish(convert_cell.to_trajectory(output, joints))
            case Grip(arm, position, effort):
                joint = self._cell.gripper_joint(arm)
                self._grips.publish(JointState(name=[joint], position=[position], effort=[effort]))
            case Outcome(_, ending, message):
                attempt, self._attempt = self._attempt, ""
                self._steps.end(attempt, ending, message, now)
            case _:
                self._claims.publish(convert_cell.to_claim(output))
