"""Serving a domain's actions with plain Python functions."""

import traceback
from collections.abc import Callable, Mapping
from threading import Event as Flag
from threading import Thread

from strips_planner.model.errors import suggestion
from strips_planner.model.world import Ending, StepCommand
from strips_planner.ros.managed import Managed
from strips_planner.ros.process import spin
from strips_planner.ros.steps import StepServer


class Failed(Exception):
    """Raise it to fail a step. The message says why."""


class Canceled(BaseException):
    """The step must stop. Halt the robot in a `finally` block, and let this pass."""


class Step:
    """The first argument of an action's function."""

    def __init__(self, node: "FunctionNode", command: StepCommand) -> None:
        self.node = node
        """For the function's own publishers and clients. It is being spun on another thread."""
        self.duration = command.duration
        self._attempt = command.attempt
        self._canceled = Flag()

    def sleep(self, seconds: float = 0.0) -> None:
        """Wait on steady time, or raise `Canceled` as soon as the step must stop."""
        if self._canceled.wait(seconds):
            raise Canceled

    def progress(self, fraction: float) -> None:
        self.node.executor.create_task(self.node.steps.progress, self._attempt, fraction)

    def cancel(self) -> None:
        self._canceled.set()


Actions = Mapping[str, Callable[..., object]]


class FunctionNode(Managed):
    """Runs each step on a thread of its own. The step has stopped when its function has ended."""

    def __init__(self, name: str, actions: Actions) -> None:
        super().__init__(name)
        self._actions = {action.lower(): function for action, function in actions.items()}
        self._running: dict[str, Step] = {}

    def start(self) -> None:
        self.steps = StepServer(self, self.get_name(), self._begin, self._cancel)

    def tick(self) -> None:
        self.steps.tick()

    def stop(self) -> None:
        self.steps.halt()

    def stopped(self) -> bool:
        return self.steps.idle

    def faults(self) -> list[str]:
        return self.steps.faults()

    def _begin(self, command: StepCommand) -> None:
        step = self._running[command.attempt] = Step(self, command)
        Thread(target=self._perform, args=(step, command), daemon=True).start()

    def _cancel(self, attempt: str) -> None:
        self._running[attempt].cancel()

    def _perform(self, step: Step, command: StepCommand) -> None:
        action, *args = command.call
        ending, message = Ending.FAILED, "its function exited"
        try:
            if action not in self._actions:
                raise Failed(f"no function serves '{action}'{suggestion(action, self._actions)}")
            self._actions[action](step, *args)
            ending, message = Ending.SUCCEEDED, ""
        except Canceled:
            ending, message = Ending.CANCELED, ""
        except Failed as failure:
            message = str(failure)
        except Exception as error:
            self.get_logger().error(traceback.format_exc())
            message = repr(error)
        finally:
            self.executor.create_task(self._end, command.attempt, ending, message)

    def _end(self, attempt: str, ending: Ending, message: str) -> None:
        del self._running[attempt]
        self.steps.end(attempt, ending, message)


def serve(name: str, actions: Actions) -> int:
    """Run the performer `name` until Ctrl-C, and return the exit code.

    Each function gets a `Step` and the action's arguments, and succeeds by returning.
    """
    return spin(lambda: FunctionNode(name, actions))
