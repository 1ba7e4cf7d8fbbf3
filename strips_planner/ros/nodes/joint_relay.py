"""The `joint_relay` node: several drivers' joint states on `merged_joint_states`."""

from collections.abc import Callable

from sensor_msgs.msg import JointState

from strips_planner.ros.bringup.remapping import MERGED
from strips_planner.ros.conversions.fields import topic
from strips_planner.ros.managed import SENSORS, Managed


class RelayNode(Managed):
    """Passes each message on as it is, with its own stamp, whether it came reliably or not."""

    def load(self) -> None:
        about = "The drivers' topics of joint states, joined by commas."
        self._topics = [topic(name.strip()) for name in self.path("topics", about).split(",")]

    def start(self) -> None:
        self._sources: dict[str, str] = {}
        self._clash = ""
        self._joints = self.create_publisher(JointState, MERGED, 50)
        for name in self._topics:
            self.create_subscription(JointState, name, self._listener(name), SENSORS)

    def faults(self) -> list[str]:
        silent = [name for name in self._topics if name not in self._sources.values()]
        return [self._clash] if self._clash else [f"no joint states on '{n}'" for n in silent]

    def _listener(self, name: str) -> Callable[[JointState], None]:
        def hear(states: JointState) -> None:
            """Pass nothing on once two drivers share a joint's name, and so would be confused."""
            for joint in states.name:
                if (first := self._sources.setdefault(joint, name)) != name:
                    self._clash = f"'{first}' and '{name}' both have '{joint}'; give each a prefix"
            if not self._clash:
                self._joints.publish(states)

        return hear
