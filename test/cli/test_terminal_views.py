"""What only a terminal is shown, and the commands for running nodes where there is no ROS."""

import os
import pty
import select
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout

import pytest

from strips_planner.cli.main import main
from strips_planner.cli.waiting import waiting
from strips_planner.execution.events import Event, EventKind


@pytest.fixture
def terminal(monkeypatch):
    """A file that is a terminal, and a function that reads it until some words have shown."""
    screen, device = pty.openpty()
    monkeypatch.setenv("TERM", "xterm")

    def read_until(words):
        seen = b""
        while words.encode() not in seen:
            assert select.select([screen], [], [], 60)[0], seen
            seen += os.read(screen, 1 << 16)
        return seen.decode(errors="replace")

    with os.fdopen(device, "w") as file:
        yield file, read_until
    os.close(screen)


def test_long_work_shows_its_stage_and_time_and_leaves_no_trace(terminal):
    file, read_until = terminal
    with redirect_stderr(file):
        with waiting("planning", 60) as say:
            assert "planning: " in read_until("s of at most 60")
            say("improving")
            read_until("improving: ")
        print("next", file=file, flush=True)
    assert "\r\x1b[Knext" in read_until("next")


def test_the_board_writes_names_as_they_are_and_no_escape_of_theirs(terminal):
    from strips_planner.views.live_view import LiveView  # noqa: PLC0415

    file, read_until = terminal
    with redirect_stdout(file), LiveView() as board:
        board.event(
            Event(5, EventKind.STARTED, step=("[red]go", ":smile:", "\x1bc"), performer="[/b]")
        )
        board.plan(3, 8, 1)
        board.step("[/b]", 0.5)
        seen = read_until("2 of 8 steps behind, replans: 1")
    assert "   0.00  started      ([red]go :smile: c) by [/b]" in seen
    assert "\x1bc" not in seen


@pytest.mark.parametrize("words", [["goal", "(on a b)"], ["state"]])
def test_without_ros_the_commands_for_nodes_say_so(words, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert main(words) == 2
    assert "there is no ROS here" in capsys.readouterr().err


def test_a_quick_plan_imports_no_view(examples):
    files = [str(examples / "blocks" / name) for name in ("domain.pddl", "sussman.pddl")]
    command = [sys.executable, "-P", "-X", "importtime", "-m", "strips_planner", "plan", *files]
    errors = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    modules = {line.split("|")[-1].strip() for line in errors.splitlines()}
    assert "strips_planner.cli.waiting" in modules
    assert not modules & {"rich", "strips_planner.views", "concurrent", "numpy"}
