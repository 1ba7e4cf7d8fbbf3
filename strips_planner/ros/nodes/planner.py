"""The `planner` node: serves `make_plan`, searching on a thread that can be stopped."""

import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from uuid import uuid4

from rclpy.serialization import deserialize_message

import strips_planner.msg as msg
from strips_planner.action import MakePlan
from strips_planner.api import configured_planner
from strips_planner.model.errors import InputError
from strips_planner.model.plan import PlanResult, Status
from strips_planner.model.task import Task
from strips_planner.model.world import Ending, Observation
from strips_planner.perception.world import WorldModel
from strips_planner.ros.conversions.convert import from_world, to_plan
from strips_planner.ros.conversions.plan_requests import avoided, to_task
from strips_planner.ros.managed import FLEETING, LATCHED, TICK, Managed
from strips_planner.ros.runtime import config
from strips_planner.ros.runtime.actions import Server


@dataclass
class _Job:
    request: MakePlan.Goal
    world: bytes | None
    """The latest world state when it arrived, still serialised: most are never read."""
    arrived: float = field(default_factory=time.monotonic)
    canceled: bool = False


class PlannerNode(Managed):
    """The `Planner` as a server that takes requests one at a time, in order of arrival."""

    def load(self) -> None:
        self._domain, self._settings = config.domain(self), config.planner_settings(self)
        files = self._settings.criticality, self._settings.advice
        self._planner = configured_planner(self._domain, *files)
        borrowed = [msg.Object(name=b.name, type=b.types[0]) for b in self._domain.borrowed]
        start = msg.WorldState(objects=borrowed)
        trial = self._search(_Job(MakePlan.Goal(goal="(and)", use_start=True, start=start), None))
        if trial.status is Status.INVALID_INPUT:  # so that bad settings do not wait for a goal
            raise InputError(trial.message)
        self._thread = ThreadPoolExecutor(1)

    def start(self) -> None:
        self._epoch = uuid4().hex
        self._beat, self._beaten = Event(), time.monotonic()
        self._jobs: dict[str, _Job] = {}
        self._world: bytes | None = None
        self._server = Server(self, MakePlan, "make_plan", self._on_goal, self._on_cancel)
        self._heartbeats = self.create_publisher(msg.Heartbeat, "heartbeats", FLEETING)
        self.create_subscription(msg.WorldState, "world_state", self._on_world, LATCHED, raw=True)

    def tick(self) -> None:
        self._beaten = time.monotonic()
        if self.active:
            running = [job.request.request for job in self._jobs.values()]
            heartbeat = msg.Heartbeat(name=config.PLANNER, epoch=self._epoch, running=running)
            self._heartbeats.publish(heartbeat)
        for key, job in self._jobs.items():
            self._server.feedback(key, MakePlan.Feedback(elapsed=time.monotonic() - job.arrived))
        self._beat.set()

    def stop(self) -> None:
        for job in self._jobs.values():
            job.canceled = True

    def stopped(self) -> bool:
        return not self._jobs

    def _on_world(self, world: bytes) -> None:
        self._world = world

    def _on_goal(self, key: str, request: MakePlan.Goal) -> None:
        job = self._jobs[key] = _Job(request, self._world, canceled=not self.active)
        search = self._thread.submit(self._search, job)
        search.add_done_callback(
            lambda done: self.executor.create_task(self._reply, key, done.result())
        )

    def _on_cancel(self, key: str) -> None:
        self._jobs[key].canceled = True

    def _reply(self, key: str, result: PlanResult) -> None:
        if self._jobs.pop(key).canceled:
            reply = MakePlan.Result(code=MakePlan.Result.CANCELED, message="planning was canceled")
            self._server.end(key, Ending.CANCELED, reply)
            return
        code = getattr(MakePlan.Result, result.status.name)
        reply = MakePlan.Result(code=code, message=result.message, plan=to_plan(result))
        self._server.end(key, Ending.SUCCEEDED if result.plan else Ending.FAILED, reply)

    def _search(self, job: _Job) -> PlanResult:
        """Plan, on the search thread. Whatever happens, the request gets an answer."""
        try:
            task = self._task(job)
            return self._planner.plan(
                task,
                strategy=job.request.strategy or self._settings.strategy,
                improve=self._settings.improve,
                time_limit=self._settings.time_limit,
                avoid=avoided(job.request, task),
                canceled=partial(self._poll, job),
            )
        except InputError as error:
            return PlanResult(Status.INVALID_INPUT, str(error))
        except Exception as error:
            self.get_logger().error(traceback.format_exc())
            return PlanResult(Status.GAVE_UP, f"the planner failed: {error!r}")

    def _poll(self, job: _Job) -> bool:
        """Whether to stop. Compiled search keeps the GIL, so it waits here for a late tick."""
        if self.serving and time.monotonic() > self._beaten + 2 * TICK:
            self._beat.clear()
            self._beat.wait(5 * TICK)
        return job.canceled

    def _task(self, job: _Job) -> Task:
        if job.request.use_start:
            given = from_world(job.request.start)
            model = WorldModel(self._domain, "")  # it checks every name against the domain
            batch = Observation("", 0.0, given.facts, objects=given.objects, values=given.values)
            model.observe(batch, 0.0)
            world = model.state(0.0)
        elif job.world:
            world = from_world(deserialize_message(job.world, msg.WorldState))
        else:
            raise InputError("no world state has arrived; start the world model, or give a start")
        return to_task(job.request, self._domain, world, self._settings.minimize_cost)
