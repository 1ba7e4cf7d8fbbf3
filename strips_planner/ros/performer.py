"""Serving a domain's actions with plain Python functions."""

import inspect
import math
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from threading import Event as Flag
from threading import Thread
from typing import Any

from strips_planner.model.errors import InputError, suggestion
from strips_planner.model.facts import Fact
from strips_planner.model.world import Ending, Retry, StepCommand, StepOutcome
from strips_planner.ros.bridges import results
from strips_planner.ros.bridges.action_calls import ActionCall, RemoteServer
from strips_planner.ros.conversions.convert import from_text
from strips_planner.ros.conversions.fields import Field
from strips_planner.ros.managed import Managed
from strips_planner.ros.process import spin
from strips_planner.ros.steps import StepServer

_DISCOVERY = 2.0  # seconds before a server is logged as missing: less warns of ones about to show


class Failed(Exception):
    """A step's failure, for its function to raise. The message says why."""


class TryLater(Failed):
    """Word that a step cannot be begun just now. It comes again, no sooner than `seconds` later."""

    def __init__(self, message: str = "", seconds: float = 0.0) -> None:
        super().__init__(message)
        self.seconds = float(seconds)


class Impossible(Failed):
    """A failure that no repeat can mend, so that the monitor plans around the step at once."""


class Interrupted(Failed):
    """A stop of the robot by someone else. Raising it ends the goal, and nothing is retried."""


class Canceled(BaseException):
    """The demand that a step stop. Halt the robot in a `finally` block, and let this pass."""


class Step:
    """The first argument of an action's function."""

    def __init__(self, node: "FunctionNode", command: StepCommand) -> None:
        self.node = node
        """For the function's own publishers and clients. It is being spun on another thread."""
        self.duration = command.duration
        self.interruption = ""
        """Set once a `call` was stopped from outside. The step then ends so, and sends no more."""
        self._outcome = StepOutcome(command.attempt, Ending.FAILED, 0.0)
        self._begun = False
        self._feedback = 0.0, ""
        self._canceled = Flag()

    def sleep(self, seconds: float = 0.0) -> None:
        """Wait on steady time, or raise `Canceled` as soon as the step must stop."""
        if self._canceled.wait(seconds):
            raise Canceled

    def progress(self, fraction: float) -> None:
        self._begun |= fraction > 0
        self._feed_back(float(fraction), self._feedback[1])

    @contextmanager
    def waiting(self, reason: str) -> Iterator[None]:
        """Within this block the status and the report show that the step waits for `reason`."""
        fraction, outer = self._feedback
        self._feed_back(fraction, str(reason))
        try:
            yield
        finally:
            self._feed_back(self._feedback[0], outer)

    def report(
        self,
        facts: Iterable[str] = (),
        deleted: Iterable[str] = (),
        values: Mapping[str, float] | None = None,
    ) -> None:
        """Return findings with the result, however the step ends. They overrule its effects."""
        true, false = _facts(facts), _facts(deleted)
        measured = {from_text(term): float(value) for term, value in (values or {}).items()}
        if not all(map(math.isfinite, measured.values())):
            raise Failed(f"a value is not a finite number: {values}")
        known = self._outcome
        self._outcome = replace(
            known,
            facts=known.facts - false | true,
            deleted=(known.deleted | false) - true,
            values={**known.values, **measured},
        )

    def call(
        self,
        kind: Any,
        server: str,
        goal: Any,
        expect: Mapping[str, object] | None = None,
        may_abort: bool = False,
    ) -> Any:
        """Send a goal to an action server and return its result, or raise `Failed`.

        A cancel is passed on, and `Canceled` is raised only once the server has ended the goal.
        `expect` gives the values that fields of the result must have. With `may_abort` they alone
        decide, even if the server aborted the goal. A stop from outside raises `Interrupted`.
        """
        if self.interruption:
            raise Interrupted(self.interruption)
        if not isinstance(goal, kind.Goal):
            raise Failed(f"the goal for '{server}' is not a {kind.__name__}.Goal")
        if may_abort and not expect:
            raise Failed("'may_abort' needs 'expect', or every failure would count as success")
        for path in expect or ():
            Field(kind.Result, path)  # a mistake must show before anything moves
        call, self._begun = ActionCall(goal, self._canceled.is_set), True
        self.node.executor.create_task(self.node.send, kind, server, call)
        call.done.wait()
        ending, result = call.ending, call.result
        wrong = [] if result is None else results.complaints(result, expect)
        verdict = call.trouble or _VERDICTS[ending]
        if displaced := call.overtaken and ending is Ending.FAILED:
            verdict = "dropped the goal for someone else's"
        outside = displaced or results.stopped_from_outside(ending, result)
        excused = may_abort and ending is Ending.FAILED and not (outside or self._canceled.is_set())
        if result is not None and not wrong and (ending is Ending.SUCCEEDED or excused):
            return result
        self.sleep()
        details = "; ".join(wrong + results.explanation(result))
        message = f"the action server '{server}' {verdict}{details and ': '}{details}"
        if outside and not call.doubted:
            self.interruption = message
            raise Interrupted(message)
        raise Failed(message)

    def cancel(self) -> None:
        self._canceled.set()

    def outcome(self, error: BaseException | None) -> StepOutcome:
        """How the step ended, given what its function raised."""
        if self.interruption:  # whatever its function made of that
            error = Interrupted(self.interruption)
        failed = replace(self._outcome, message=str(error))
        match error:
            case None:
                return replace(self._outcome, ending=Ending.SUCCEEDED)
            case Canceled():
                return replace(self._outcome, ending=Ending.CANCELED)
            case Interrupted():
                return replace(failed, ending=Ending.INTERRUPTED)
            case TryLater(seconds=wait):
                return replace(failed, retry=Retry.LATER, retry_after=wait, refused=not self._begun)
            case Impossible():
                return replace(failed, retry=Retry.NEVER)
        return failed

    def _feed_back(self, fraction: float, waiting: str) -> None:
        """rclpy may run tasks newest first, so each sends the latest feedback, and not its own."""
        self._feedback, attempt = (fraction, waiting), self._outcome.attempt
        self.node.executor.create_task(lambda: self.node.steps.progress(attempt, *self._feedback))


def _facts(texts: Iterable[str]) -> frozenset[Fact]:
    return frozenset(map(from_text, [texts] if isinstance(texts, str) else texts))


_VERDICTS = {
    Ending.SUCCEEDED: "did not give the expected result",
    Ending.FAILED: "aborted the goal",
    Ending.CANCELED: "had the goal canceled by someone else",
}

Actions = Mapping[str, Callable[..., object]]


class FunctionNode(Managed):
    """A performer that runs each step's function on a thread. It has stopped when that ends."""

    def __init__(
        self,
        name: str,
        actions: Actions | None = None,
        setup: Callable[[Any], object] | None = None,
    ) -> None:
        super().__init__(name)
        self.actions = {action.lower(): function for action, function in (actions or {}).items()}
        self._setup = setup
        self._running: dict[str, Step] = {}

    def load(self) -> None:
        for action, function in self.actions.items():
            lazy = inspect.iscoroutinefunction(function) or inspect.isgeneratorfunction(function)
            if lazy or not callable(function):
                raise InputError(f"'{action}' needs a plain function, with no async and no yield")

    def start(self) -> None:
        self._servers: dict[tuple[Any, str], RemoteServer] = {}
        self._told: list[str] = []
        self._started = self.awake
        self.steps = StepServer(self, self.get_name(), self._begin, self._cancel, self.actions)
        if self._setup:
            self._setup(self)

    def tick(self) -> None:
        for server in self._servers.values():
            server.review()
        self.steps.tick(accountable=all(each.accountable for each in self._servers.values()))
        discovered = self.active and self.awake > self._started + _DISCOVERY
        faults = self._server_faults() if discovered else []
        for fault in set(faults).difference(self._told):
            self.get_logger().warning(fault)
        self._told = faults

    def stop(self) -> None:
        self.steps.halt()

    def stopped(self) -> bool:
        return self.steps.idle

    def faults(self) -> list[str]:
        return self._server_faults() + self.steps.faults()

    def server(self, kind: Any, name: str) -> RemoteServer:
        """The client of an action server. One named in `setup` is reported while it is missing."""
        if (kind, name) not in self._servers:
            self._servers[kind, name] = RemoteServer(self, kind, name)
        return self._servers[kind, name]

    def send(self, kind: Any, name: str, call: ActionCall) -> None:
        try:
            server = self.server(kind, name)
        except InputError as error:
            call.trouble = f"cannot be called: {error}"
            call.done.set()
        else:
            server.add(call)

    def _server_faults(self) -> list[str]:
        return [fault for server in self._servers.values() for fault in server.faults()]

    def _begin(self, command: StepCommand) -> None:
        step = self._running[command.attempt] = Step(self, command)
        Thread(target=self._perform, args=(step, command), daemon=True).start()

    def _cancel(self, attempt: str) -> None:
        self._running[attempt].cancel()
        for server in self._servers.values():
            server.review()

    def _perform(self, step: Step, command: StepCommand) -> None:
        action, *args = command.call
        error: BaseException | None = Failed("its function exited")
        try:
            if action not in self.actions:
                raise Failed(f"no function serves '{action}'{suggestion(action, self.actions)}")
            if self.actions[action](step, *args) is False:
                raise Failed("its function returned False")
            error = None
        except (Canceled, Failed, InputError) as raised:
            error = raised
        except Exception as crash:
            self.get_logger().error(traceback.format_exc())
            error = Failed(repr(crash))
        finally:
            self.executor.create_task(self._end, step.outcome(error))

    def _end(self, outcome: StepOutcome) -> None:
        del self._running[outcome.attempt]
        self.steps.conclude(outcome)


def serve(name: str, actions: Actions, setup: Callable[[Any], object] | None = None) -> int:
    """Run the performer `name` until Ctrl-C, and return the exit code.

    Each function gets a `Step` and the action's arguments, and succeeds by returning. `setup`
    gets the node before the first step, to create publishers and subscriptions on it.
    """
    return spin(lambda: FunctionNode(name, actions, setup))
