"""The `world_model` node: observations in, one stamped world state out."""

import math
from uuid import uuid4

import strips_planner.msg as msg
from strips_planner.files.text import read_text
from strips_planner.model.errors import InputError, within
from strips_planner.model.task import Domain
from strips_planner.pddl.reader import parse_task
from strips_planner.perception.world import WorldModel
from strips_planner.ros.conversions.convert import from_observation, to_world
from strips_planner.ros.managed import LATCHED, TICK, Managed
from strips_planner.ros.runtime import config
from strips_planner.srv import UpdateWorld
from strips_planner.store.printed import is_printed_state, parse_state
from strips_planner.store.world import StoredWorldModel

_COMPLAINT_LASTS = 5.0  # seconds that a refusal is a fault: more is seen, but outlives its cause


class WorldModelNode(Managed):
    """The `WorldModel` on topics. Its state is its heartbeat, so it is sent unchanged too."""

    def load(self) -> None:
        domain = config.domain(self)
        about = "A PDDL problem, or what 'strips-planner state' printed, to start from."
        first = _first_model(domain, self.parameter("problem", "", about))
        self._model: WorldModel | StoredWorldModel = first
        if database := config.store(self, domain, "world model"):
            self._model = StoredWorldModel(database, domain, first)
            if self._model.restored:
                self.get_logger().info(f"going on from {database.path}, and not from a problem")
        self._published = self._complained = -math.inf
        self._complaint = ""

    def start(self) -> None:
        self._states = self.create_publisher(msg.WorldState, "world_state", LATCHED)
        self.create_subscription(msg.Observation, "observations", self._on_observation, 100)
        self.create_service(UpdateWorld, "update_world", self._on_update)
        self._publish()

    def tick(self) -> None:
        if self.awake > self._published + 1.5 * TICK:
            self._publish()

    def faults(self) -> list[str]:
        return [self._complaint] if self.awake < self._complained + _COMPLAINT_LASTS else []

    def _on_observation(self, observation: msg.Observation) -> None:
        try:
            self._observe(observation)
        except InputError as error:
            self._complaint = f"refused an observation from '{observation.source}': {error}"
            self._complained = self.awake
            self.get_logger().warning(self._complaint, throttle_duration_sec=_COMPLAINT_LASTS)

    def _on_update(
        self, request: UpdateWorld.Request, response: UpdateWorld.Response
    ) -> UpdateWorld.Response:
        try:
            response.success = self._observe(request.observation)
            response.message = "" if response.success else "it is late, or a duplicate"
        except InputError as error:
            response.message = str(error)
        return response

    def _observe(self, observation: msg.Observation) -> bool:
        now = self.now()
        if applied := self._model.observe(from_observation(observation, now), now):
            self._publish()
        return applied

    def _publish(self) -> None:
        self._published = self.awake
        self._states.publish(to_world(self._model.state(self.now())))


def _first_model(domain: Domain, problem: str) -> WorldModel:
    text, epoch = problem and read_text(problem), uuid4().hex
    if not is_printed_state(text):
        return WorldModel(domain, epoch, parse_task(domain, text, problem) if problem else None)
    model, batch = WorldModel(domain, epoch), parse_state(text, problem)
    with within(problem):
        model.observe(batch, 0.0)
    return model
