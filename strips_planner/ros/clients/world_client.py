"""Reading and editing the world state of running nodes."""

import strips_planner.msg as msg
from strips_planner.model.errors import InputError
from strips_planner.model.world import Observation, WorldState
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.conversions.convert import from_world, to_observation
from strips_planner.ros.managed import LATCHED
from strips_planner.srv import UpdateWorld

_NODE = "world_model"


class WorldClient(GoalClient):
    """A client of the world model. Each call waits up to `seconds`, then raises `GaveUp`."""

    def __init__(self, namespace: str, seconds: float) -> None:
        super().__init__(namespace)
        self._seconds = seconds
        self._world = msg.WorldState()
        self._updates = self.node.create_client(UpdateWorld, "update_world")
        self.node.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED)

    def read(self) -> WorldState:
        self.expect(_NODE, lambda: self._world.epoch, self._seconds)
        return from_world(self._world)

    def update(self, batch: Observation) -> None:
        """Apply a batch, so that the next `read` has it, or raise `InputError` if refused."""
        self.read()
        self.expect(_NODE, self._updates.service_is_ready, self._seconds)
        reply = self._updates.call_async(UpdateWorld.Request(observation=to_observation(batch)))
        self.expect(_NODE, reply.done, self._seconds)
        if not reply.result().success:
            raise InputError(f"nothing was changed: {reply.result().message}")
        for _ in range(2):  # the first may have been on its way
            self._world = msg.WorldState()
            self.read()

    def _on_world(self, world: msg.WorldState) -> None:
        self._world = world
