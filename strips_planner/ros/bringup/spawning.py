"""Starting and ending nodes without launch."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import IO

from strips_planner.ros.bringup.graph import CLOCK, NodeSpec
from strips_planner.ros.runtime.launcher import PARENT

_EXIT = 10.0


def command(spec: NodeSpec) -> list[str]:
    """-P keeps a checkout, which has no generated interfaces, from hiding the installed package."""
    return [sys.executable, "-P", "-m", "strips_planner.ros.process", spec.executable]


def spawn(
    program: Sequence[str], spec: NodeSpec, namespace: str, log: IO[bytes]
) -> subprocess.Popen[bytes]:
    """The node hears no terminal's Ctrl-C, and ends with this process."""
    arguments = ["--ros-args"]
    for rule in (f"__node:={spec.name}", f"__ns:=/{namespace}", ":=".join(CLOCK)):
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
    """Ctrl-C for all at once, so that they can stop together. One that then hangs is killed."""
    for process in processes:
        process.send_signal(signal.SIGINT)
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(_EXIT)
        process.kill()
        process.wait()
