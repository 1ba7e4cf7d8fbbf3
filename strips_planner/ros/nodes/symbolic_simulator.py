"""The `symbolic_simulator` node: the performers and the perception of a scenario, in any domain."""

import strips_planner.msg as msg
from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending, Heartbeat, Observation, StepCommand, StepOutcome
from strips_planner.ros.conversions.convert import from_event
from strips_planner.ros.runtime.reporter import Reporter
from strips_planner.ros.runtime.simulator import Simulator
from strips_planner.ros.steps import StepServer
from strips_planner.sim.scenario import read_scenario


class SymbolicNode(Simulator):
    """A `SymbolicRobot`, with a step server for each of its performers."""

    def load(self) -> None:
        super().load()
        path = self.path("scenario", "A scenario file, as for 'strips-planner run'.")
        scenario = read_scenario(path)
        if scenario.cell:
            raise InputError(f"{path}: a scenario with a cell is not for the symbolic simulator")
        self._robot = scenario.symbolic_robot(self.parameter("seed", 0, "Seeds the jitter."))
        self._names = [performer.name for performer in scenario.monitor.performers]

    def start(self) -> None:
        super().start()
        self._servers = {
            name: StepServer(self, name, self._begin, self._robot.stop) for name in self._names
        }
        self._attempts: dict[str, StepServer] = {}
        self._alive: set[str] = set()
        self._reporter = Reporter(self)
        self.create_subscription(msg.ExecutionEvent, "execution_events", self._on_event, 100)

    def tick(self) -> None:
        for name in self._alive:
            self._servers[name].tick()

    def stop(self) -> None:
        for server in self._servers.values():
            server.halt()

    def stopped(self) -> bool:
        return not self._attempts

    def advance(self) -> None:
        reports = self._robot.advance_to(self._robot.time + self.frame * (not self.paused))
        self.publish_clock(self._robot.time)
        beats = {each.performer: each.running for each in reports if isinstance(each, Heartbeat)}
        self._alive = set(beats)
        for report in reports:
            if isinstance(report, StepOutcome):
                self._attempts.pop(report.attempt).conclude(report)
            elif isinstance(report, Observation):
                self._reporter.report(report)
        for attempt, server in list(self._attempts.items()):
            if attempt not in (beats.get(server.name) or ()) and server.name in beats:
                self._attempts.pop(attempt).end(attempt, Ending.FAILED, "the performer was killed")

    def _begin(self, command: StepCommand) -> None:
        self._attempts[command.attempt] = self._servers[command.performer]
        self._robot.start(command)

    def _on_event(self, event: msg.ExecutionEvent) -> None:
        self._robot.notice(from_event(event))
