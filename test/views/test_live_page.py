"""The live page, fed by the real monitor, and read by browsers and by plain sockets."""

import json
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from threading import Event, Lock, Thread
from urllib.parse import urlsplit

import pytest

from strips_planner.execution.messages import Achieve
from strips_planner.execution.settings import MonitorSettings
from strips_planner.model.errors import InputError
from strips_planner.model.world import StepCommand, StepWaiting
from strips_planner.sim.loop import Loop
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views.live_page import LivePage
from strips_planner.views.recording import Recorder


class Shift:
    """A monitor whose time passes only when the test says so, though it ticks like a node."""

    def __init__(self, task):
        settings = MonitorSettings()
        self.goal, self.loop = str(task.goal), Loop(task, SymbolicRobot(task), settings)
        self.recorder, self.page = Recorder(settings), LivePage("127.0.0.1", 0)
        self.port, self.attempt = urlsplit(self.page.url).port, ""
        self._lock, self._over = Lock(), Event()
        Thread(target=self._tick).start()

    def turn(self, *inputs):
        with self._lock:
            loop = self.loop
            outputs, now = loop.turn(*inputs), loop.robot.time
            heard, progress = [loop.world.state(now), *inputs], loop.monitor.progress()
            self.page.note(outputs, self.recorder.record(now, heard, outputs, progress))
        for output in outputs:
            self.attempt = output.attempt if isinstance(output, StepCommand) else self.attempt

    def finish(self):
        while not self.loop.monitor.idle:
            self.turn()

    def ask(self, path, method="GET", **headers):
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request(method, path, headers=headers)
            answer = connection.getresponse()
            return answer.status, answer.read()

    def close(self):
        if not self._over.is_set():
            self._over.set()
            self.page.close()

    def _tick(self):
        monitor = self.loop.monitor
        while not self._over.wait(0.02):
            with self._lock:
                if self.page.wanted:
                    now = self.loop.robot.time
                    self.page.show(now, monitor.status(), monitor.faults(), self.recorder)


@pytest.fixture
def shift(example_task):
    with closing(Shift(example_task("rover", "problem"))) as running:
        yield running


def test_it_follows_a_run_holds_still_when_asked_and_says_when_it_is_cut_off(page, shift):
    page.visit(shift.page.url)
    page.until(lambda: page.text("#state") == "idle")
    shift.turn(Achieve("first", shift.goal))
    while not shift.attempt:
        shift.turn()
    robot = shift.loop.robot
    robot.advance = lambda: robot.advance_to(robot.time + 0.25)
    shift.turn(StepWaiting(shift.attempt, "<b>the gate</b>"))
    del robot.advance
    page.until(lambda: page.texts(".bar.waiting") == ["waiting for <b>the gate</b>"])
    assert page.texts("#performers .cause")[0] == "waiting for <b>the gate</b>"
    assert (page.text("#state"), page.text("#goals code")) == ("executing", shift.goal)
    assert page.texts("#order .running") == page.texts("#performers code")[:1]
    assert any(text.startswith("(charge scout) = ") for text in page.texts("#readings code"))

    page.find("#follow").click()
    shift.finish()
    page.until(lambda: page.text("#latest .badge") == "succeeded")
    assert page.text("#status") == "running"
    page.find("#follow").click()
    page.until(lambda: page.text("#status") == "succeeded")
    assert page.texts("#order .behind") == page.texts("#order .step")
    assert page.complaints() == []

    assert not page.find("#no-answer").is_displayed()
    shift.close()
    page.until(page.find("#no-answer").is_displayed)
    page.visit("about:blank")
    assert all("/feed" in each["message"] for each in page.complaints())


def test_readers_that_stall_hold_up_neither_the_monitor_nor_each_other(shift):
    with ExitStack() as stack:
        for request in (b"", b"GET /feed HTTP/1.0\r\nHost: localhost\r\n\r\n") * 4:
            stack.enter_context(socket.create_connection(("127.0.0.1", shift.port))).send(request)
        shift.turn(Achieve("first", shift.goal))
        shift.finish()
        assert json.loads(shift.ask("/feed")[1])["now"]["events"][-1]["kind"] == "succeeded"


def test_a_run_that_has_not_changed_is_not_sent_again(shift):
    shift.turn(Achieve("first", shift.goal))
    first = json.loads(shift.ask("/feed")[1])
    again = json.loads(shift.ask(f"/feed?seen={first['now']['version']}")[1])
    assert (first["run"]["goal"], again["run"]) == (shift.goal, None)


def test_it_serves_nothing_else_and_no_one_under_a_foreign_name(shift):
    assert shift.ask("/", Host=f"localhost:{shift.port}")[0] == 200
    assert shift.ask("/feed", Host="elsewhere.invalid")[0] == 403
    assert shift.ask("/report.css")[0] == 404
    assert shift.ask("/feed", "POST")[0] == 501


def test_a_port_that_cannot_be_had_is_named(shift):
    for host, port in ("127.0.0.1", shift.port), ("127.0.0.1", 70_000), ("", 0):
        with pytest.raises(InputError, match=f"cannot listen on {host}:{port}"):
            LivePage(host, port)
