"""pytest fixtures for a user's own domain and nodes.

Nothing loads them but `pytest_plugins = ["strips_planner.testing"]`, in a test file or in the
top conftest.py. Paths are relative to the test's file.
"""

import os
import secrets
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import pytest

from strips_planner.files.text import FilePath
from strips_planner.testing.trials import Outcome, Trial

if TYPE_CHECKING:
    from strips_planner.testing.system import System


@pytest.fixture
def simulate(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory
) -> Callable[..., Outcome]:
    """simulate(domain, problem, *faults, goal=, config=, seed=) runs a goal with no ROS.

    Each fault is a scenario's disturbance, as a dict. Other keywords are keys of a scenario.
    """

    def run(
        domain: FilePath,
        problem: FilePath,
        *faults: Mapping[str, object],
        goal: str | None = None,
        seed: int = 0,
        **keys: Any,
    ) -> Outcome:
        folders = request.path.parent, tmp_path_factory.mktemp("trial")
        return Trial(*folders, domain, problem, faults, **keys).simulate(goal, seed)

    return run


@pytest.fixture
def start_system(
    request: pytest.FixtureRequest,
    tmp_path_factory: pytest.TempPathFactory,
    monkeypatch: pytest.MonkeyPatch,
) -> Iterator[Callable[..., "System"]]:
    """start_system(domain, problem, *faults, nodes=, config=) starts real nodes.

    They are yours, the core nodes, and the symbolic simulator in place of the other performers.
    They keep to this machine, in a ROS domain and a namespace of their own.
    """
    if not (find_spec("rclpy") and find_spec("strips_planner.msg")):
        pytest.skip("needs ROS, and strips_planner built by colcon")
    from strips_planner.ros.bringup.graph import LOCALHOST  # noqa: PLC0415 (needs ROS)
    from strips_planner.testing.system import System  # noqa: PLC0415

    others = [str(n) for n in range(1, 102) if str(n) != os.environ.get("ROS_DOMAIN_ID")]
    for name, value in {**LOCALHOST, "ROS_DOMAIN_ID": secrets.choice(others)}.items():
        monkeypatch.setenv(name, value)

    def start(
        domain: FilePath,
        problem: FilePath,
        *faults: Mapping[str, object],
        nodes: Mapping[str, Any] | None = None,
        timeout: float = 120.0,
        **keys: Any,
    ) -> System:
        folders = request.path.parent, tmp_path_factory.mktemp("trial")
        trial = Trial(*folders, domain, problem, faults, **keys)
        system = stack.enter_context(closing(System(trial, nodes or {}, timeout)))
        system.start()
        return system

    with ExitStack() as stack:
        yield start
