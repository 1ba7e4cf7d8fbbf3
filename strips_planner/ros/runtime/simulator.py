"""What the simulator nodes share: they own the clock, and can be paused."""

import math

from rclpy.clock import Clock, ClockType
from rosgraph_msgs.msg import Clock as ClockMessage
from std_srvs.srv import SetBool

from strips_planner.model.errors import InputError
from strips_planner.ros.conversions.convert import to_stamp
from strips_planner.ros.managed import Managed


class Simulator(Managed):
    """A node that calls `advance` for each frame of simulated time, as fast as `speed` allows."""

    frame = 0.1
    """Simulated seconds."""

    def load(self) -> None:
        self.paused = False
        self._speed = self.parameter("speed", 1.0, "Simulated seconds in a real second, at most.")
        if not 0 < self._speed < math.inf:
            raise InputError("'speed' must be above 0")

    def start(self) -> None:
        self._clock_out = self.create_publisher(ClockMessage, "/clock", 1)
        self.create_service(SetBool, "pause", self._on_pause)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(self.frame / self._speed, self.advance, clock=steady)

    def advance(self) -> None:
        raise NotImplementedError

    def publish_clock(self, time: float) -> None:
        self._clock_out.publish(ClockMessage(clock=to_stamp(time)))

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self.paused, response.success = request.data, True
        return response
