"""Starting and ending nodes without launch."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import IO

from strips_planner.ros.bringup.graph import NodeSpec
from strips_planner.ros.runtime.launcher import PARENT

_EXIT = 10.0  # seconds to exit in: less ends a hung node sooner, but may kill one that is braking
_OWN_CLOCK = "/clock:=clock"  # gives each namespace a simulated clock of its own


def command(spec: NodeSpec) -> list[str]:
    """A node's command. -P stops a checkout, which lacks the interfaces, hiding the package."""
    return [sys.executable, "-P", "-m", "strips_planner.ros.process", spec.executable]


def spawn(
    program: Sequence[str], spec: NodeSpec, namespace: str, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """Start a node that hears no terminal's Ctrl-C, and ends with this process."""
    arguments = ["--ros-args"]
    for rule in (f"__node:={spec.name}", f"__ns:=/{namespace}", _OWN_CLOCK):
        arguments += ["-r", rule]
    for name, value in spec.parameters.items():
        arguments += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    return subprocess.Popen(
        [*program, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        env={**os.environ, PARENT: str(os.getpid())},
        start_new_session=True,
    )


def end(processes: Collection[subprocess.Popen[bytes]]) -> None:
    """Send Ctrl-C to all at once, so that they stop together, and kill any that then hangs."""
    for process in processes:
        process.send_signal(signal.SIGINT)
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_EXIT)
        process.kill()
        process.wait()
