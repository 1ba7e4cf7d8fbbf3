"""An arm's node, which is named after the arm: steps in, trajectories and gripper goals out."""

import math
from typing import TYPE_CHECKING

from sensor_msgs.msg import JointState
from std_msgs.msg import Header

import strips_planner.msg as msg
from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending, Preview, StepCommand, StepOutcome
from strips_planner.motion.arm import STALE, Arm, Output
from strips_planner.motion.commands import Grip, Outcome, Trajectory
from strips_planner.motion.controllers import read_controllers
from strips_planner.motion.reservations import Interruption
from strips_planner.perception.tracker import Tracker
from strips_planner.ros.bridges.arm_topics import ArmTopics
from strips_planner.ros.conversions import convert_cell, outcomes
from strips_planner.ros.managed import LATCHED, SENSORS, Managed
from strips_planner.ros.runtime.worker import Worker
from strips_planner.ros.steps import StepServer
from strips_planner.workcell.vocabulary import Vocabulary

if TYPE_CHECKING:
    from strips_planner.ros.bridges.ros2_control import Ros2Control

_TOOL_PERIOD = 0.035  # least seconds between reports of the tool: less is fresher, for more traffic


class ArmNode(Managed):
    """One arm's performer. It acts on joint states, and on the steady tick in case those stop."""

    def load(self) -> None:
        self._cell, self._name = convert_cell.cell(self), self.get_name()
        about = "The controllers file, for ros2_control. With none, commands go out on topics."
        path = self.parameter("controllers", "", about)
        asked = read_controllers(path, self._cell) if path else None
        self._arm = Arm(self._cell, self._name, asked, Worker(self, self._act).submit)
        self._vocabulary = Vocabulary(self._cell)
        self._controllers = self._arm.controllers
        if self._controllers and self._controllers != asked:
            self.get_logger().info(
                f"the arms have room for a path tolerance of {self._controllers.path_tolerance:.4f}"
                " rad only; for more, set them further apart"
            )
        self._tracker = Tracker(self._cell)
        about = "Tell the simulator when each joint state has been acted on, so that it can wait."
        self._lockstep = self.parameter("lockstep", False, about)
        about = "Publish the tool's pose on 'detections', as the joint states give it."
        self._report_tool = self.parameter("report_tool", True, about)

    def start(self) -> None:
        self._attempt, self._preparing = "", False
        self._preview, self._session = Preview(), ""
        self._turn: Header | None = None
        self._unheard = [*self._cell.joints(self._name), self._cell.gripper_joint(self._name)]
        self._tool_sent = -math.inf
        self._link = self._connect()
        self._steps = StepServer(self, self._name, self._begin, lambda _: self._arm.cancel())
        self._claims = self.create_publisher(msg.SpaceClaim, "space_claims", 100)
        self._tools = self.create_publisher(msg.Detections, "detections", 10)
        self._turns = self.create_publisher(Header, "lockstep", 10) if self._lockstep else None
        self._grants = self.create_subscription(msg.SpaceGrant, "space_grants", self._on_grant, 100)
        self.create_subscription(msg.SpaceClaim, "space_claims", self._on_claim, 100)
        self.create_subscription(msg.Preview, "preview", self._on_preview, LATCHED)
        self.create_subscription(JointState, "joint_states", self._on_joints, SENSORS)
        self.create_subscription(msg.Detections, "detections", self._on_detections, SENSORS)

    def tick(self) -> None:
        self._beat()
        self._steps.progress(self._attempt, self._arm.progress, self._arm.waiting)
        self._link.tick()
        self._act()

    def stop(self) -> None:
        self._steps.halt()

    def stopped(self) -> bool:
        return self._steps.idle and (bool(self._unheard) or not self._arm.moving)

    def faults(self) -> list[str]:
        stale = not self._unheard and self._age > STALE
        return self._missing() + ["the joint states are stale"] * stale + self._steps.faults()

    @property
    def _age(self) -> float:
        return self.now() - self._arm.sensed

    def _connect(self) -> "ArmTopics | Ros2Control":
        if self._controllers is None:
            return ArmTopics(self, self._cell)
        try:
            from strips_planner.ros.bridges.ros2_control import Ros2Control  # noqa: PLC0415
        except ImportError as error:
            raise InputError(f"{error}; real arms need control_msgs, from rosdep") from None
        return Ros2Control(self, self._cell, self._arm, self._controllers)

    def _missing(self) -> list[str]:
        needs = [f"joint states of '{joint}'" for joint in self._unheard[:1]] + self._link.missing()
        needs += ["detections"] * (not self._tracker.filter.poses)
        needs += ["reservations"] * (not self._grants.get_publisher_count())
        return [f"no {need}" for need in needs]

    def _begin(self, command: StepCommand) -> None:
        if self._arm.busy or self._attempt:
            self._steps.end(command.attempt, Ending.FAILED, f"{self._name} has another step")
            return
        self._attempt = command.attempt
        self._arm.start(command.call)

    def _on_grant(self, grant: msg.SpaceGrant) -> None:
        self._arm.receive(convert_cell.from_grant(grant))

    def _on_claim(self, claim: msg.SpaceClaim) -> None:
        if claim.arm != self._name:
            self._arm.overhear(convert_cell.from_claim(claim))

    def _on_preview(self, preview: msg.Preview) -> None:
        self._preview, self._session = outcomes.from_preview(preview), preview.session

    def _beat(self) -> None:
        self._preparing = self._arm.preparing
        self._steps.tick(ready=not self._missing(), preparing=self._preparing)

    def _on_detections(self, detections: msg.Detections) -> None:
        self._tracker.update_poses(*convert_cell.from_detections(detections))

    def _on_joints(self, joints: JointState) -> None:
        stamp, positions = convert_cell.from_joint_state(joints)
        if self._controllers and (ahead := stamp - self.now()) > STALE:
            raise InputError(f"joint states are {ahead:.1f} s ahead; synchronise the clocks")
        self._unheard = [joint for joint in self._unheard if joint not in positions]
        before = self._arm.measured
        self._tracker.update_joints(stamp, positions)
        self._arm.update_joints(stamp, positions)
        if self._arm.measured > before:
            self._act()
            due = self._tool_sent + _TOOL_PERIOD <= stamp <= self._arm.sensed + STALE
            if self._report_tool and due:  # its silence tells perception not to trust the gripper
                self._tool_sent = stamp
                self._tools.publish(convert_cell.to_detections(stamp, {self._name: self._arm.tool}))
        self._turn = Header(stamp=joints.header.stamp, frame_id=self._name)
        self._pass_turn()

    def _pass_turn(self) -> None:
        """Simulated time waits for a path too."""
        if self._turns and self._turn and not self._arm.thinking:
            self._turns.publish(self._turn)
            self._turn = None

    def _act(self) -> None:
        if self._unheard:
            return
        monitored = self.active and self._steps.monitored
        if self._arm.moving and not monitored:
            self._arm.cancel()  # with no step of its own, it may be making way for another's
        now = max(self.now(), self._arm.measured)
        self._arm.foresee(
            self._preview if monitored and self._session == self._steps.session else Preview()
        )
        self._arm.see(self._tracker.sight)
        for output in self._arm.tick(now):
            self._deliver(output, now)
        if self._arm.preparing != self._preparing:
            self._beat()
        self._pass_turn()

    def _deliver(self, output: Output, now: float) -> None:
        match output:
            case Trajectory() | Grip():
                self._link.send(output)
            case Outcome(_, ending, message, facts):
                attempt, self._attempt = self._attempt, ""
                self._steps.conclude(
                    StepOutcome(attempt, ending, now, message, facts=self._vocabulary.keep(facts))
                )
            case _:
                if isinstance(output, Interruption) and output.reason:
                    self.get_logger().error(output.reason)
                self._claims.publish(convert_cell.to_claim(output))
