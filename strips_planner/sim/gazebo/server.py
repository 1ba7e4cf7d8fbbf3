"""A Gazebo server of our own, stepped over Gazebo's Python transport."""

import os
import re
import shutil
import subprocess
import time
import weakref
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Condition
from typing import Any
from uuid import uuid4

from strips_planner.geometry.poses import Pose
from strips_planner.model.errors import InputError
from strips_planner.motion.cell import Cell
from strips_planner.sim.gazebo.world import STEP, WORLD, write_world

_RELEASES = {
    "": "",
    "14": "11",
    "13": "10",
}  # of the transport and its messages; none from Jetty on
_PATIENCE = 180.0  # steady seconds for a start or a step: more is slower to tell of a hang
_STATES_A_SECOND = 200  # a paused server repeats them without end: fewer save CPU, but delay a step


class GazeboLost(Exception):
    """The server has ended or stopped answering. The message says which."""


class GazeboReset(Exception):
    """Someone has reset the world, so its time has gone back."""


def bindings() -> tuple[Any, Callable[[str], Any]]:
    """Gazebo's transport module, and a function that finds a message class by its name."""
    for release, messages in _RELEASES.items():
        if find_spec("gz") and find_spec(f"gz.transport{release}") and shutil.which("gz"):
            return import_module(f"gz.transport{release}"), partial(_message, messages)
    raise InputError("Gazebo or its Python transport is missing; see docs/hardware.md")


def _message(release: str, name: str) -> Any:
    file = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    return getattr(import_module(f"gz.msgs{release}.{file}_pb2"), name)


class Gazebo:
    """A server whose world stands still but for `advance`, so a slow machine makes the same run.

    It has a partition of its own, unless `GZ_PARTITION` is set, and ends with this process.
    """

    def __init__(self, cell: Cell, blocks: Mapping[str, Pose], gui: bool = False) -> None:
        transport, self._kind = bindings()
        os.environ["GZ_IP"] = "127.0.0.1"
        self.partition = os.environ.get("GZ_PARTITION") or f"cell_{uuid4().hex[:8]}"
        options = transport.NodeOptions()
        options.partition = self.partition
        self._node, folder = transport.Node(options), TemporaryDirectory(prefix="strips_planner_")
        world = write_world(cell, blocks, Path(folder.name), visuals=gui)
        self._processes = [self._run("-s", str(world)), *([self._run("-g")] if gui else [])]
        self.close = weakref.finalize(self, _close, self._node, self._processes, folder)
        self._heard = Condition()
        self._states: dict[str, bytes] = {}
        self._models = [*cell.arms, *blocks]
        self._commands = {
            str(arm): self._node.advertise(f"/model/{arm}/command", self._kind("Actuators"))
            for arm in cell.arms
        }
        throttle = transport.SubscribeOptions()
        throttle.msgs_per_sec = _STATES_A_SECOND
        for name in self._models:
            hear = partial(_hear, self._heard, self._states, name)
            self._node.subscribe_raw(f"/model/{name}/state", hear, "gz.msgs.Model", throttle)
        self.steps = 0
        self.models: dict[str, Any] = {}
        """The latest `gz.msgs.Model` of each arm and block."""
        self._await(lambda: all(each.has_connections() for each in self._commands.values()))
        self._await(self._caught_up)

    def command(self, arm: str, velocities: Iterable[float], fingers: Iterable[float]) -> None:
        self._commands[arm].publish(self._kind("Actuators")(velocity=velocities, position=fingers))

    def advance(self, steps: int) -> None:
        """Take physics steps. Someone who presses play in the window adds a few."""
        self.steps += steps
        self._ask("control", self._kind("WorldControl")(pause=True, multi_step=steps))
        self._await(self._caught_up)

    def move(self, name: str, pose: Pose) -> None:
        position = dict(zip("xyz", pose, strict=False))
        turn = dict(zip("wxyz", pose[3:], strict=True))
        self._ask("set_pose", self._kind("Pose")(name=name, position=position, orientation=turn))

    def _ask(self, service: str, request: Any) -> None:
        """Call a service, and await no answer: the bindings hear none while subscribed."""
        reply = self._kind("Boolean")
        self._node.request(f"/world/{WORLD}/{service}", request, type(request), reply, 0)

    def _caught_up(self) -> bool:
        for name, state in list(self._states.items()):
            model = self._kind("Model").FromString(state)
            if _steps(model) < _steps(self.models.get(name, model)):
                raise GazeboReset
            self.models[name] = model
            del self._states[name]
        steps = min(map(_steps, self.models.values()), default=0)
        if len(self.models) < len(self._models) or steps < self.steps:
            return False
        self.steps = steps
        return True

    def _await(self, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE
        with self._heard:
            while not condition():
                if (code := self._processes[0].poll()) is not None:
                    raise GazeboLost(f"Gazebo has ended with the code {code}")
                if time.monotonic() > deadline:
                    raise GazeboLost(f"Gazebo has not answered for {_PATIENCE:g} s")
                self._heard.wait(0.2)

    def _run(self, *arguments: str) -> subprocess.Popen[bytes]:
        """Start Gazebo deaf to Ctrl-C, since the arms need a running world to brake in."""
        return subprocess.Popen(
            ["setpriv", "--pdeathsig", "KILL", "gz", "sim", *arguments],
            stdin=subprocess.DEVNULL,
            env={**os.environ, "GZ_PARTITION": self.partition},
            start_new_session=True,
        )


def _steps(model: Any) -> int:
    seconds: float = model.header.stamp.sec + model.header.stamp.nsec / 1e9
    return round(seconds / STEP)


def _hear(heard: Condition, states: dict[str, bytes], name: str, state: bytes, _: object) -> None:
    with heard:
        states[name] = state
        heard.notify()


def _close(
    node: Any, processes: list[subprocess.Popen[bytes]], folder: TemporaryDirectory[str]
) -> None:
    for process in processes:
        process.kill()
        process.wait()
    for topic in node.subscribed_topics():  # or the process may abort as it exits
        node.unsubscribe(topic)
    folder.cleanup()
