"""Each goal gets its own recording and its own file."""

import json
import re
import threading
import weakref
from dataclasses import replace

import pytest

from strips_planner.cli.main import main
from strips_planner.execution.events import EventKind, ResultCode
from strips_planner.execution.messages import Achieve
from strips_planner.execution.settings import MonitorSettings
from strips_planner.sim.loop import Loop
from strips_planner.sim.symbolic.robot import SymbolicRobot
from strips_planner.views import recording as recording_module
from strips_planner.views.archive import Archive
from strips_planner.views.curves import Curves
from strips_planner.views.recording import Recorder
from strips_planner.views.report import report


def kinds(recording):
    return [event.kind for moment in recording.moments for event in moment.events]


def data(page):
    return json.loads(re.search(r'"application/json">(.*?)</script>', page)[1])


def test_goals_that_overlap_keep_their_own_events_and_are_let_go(example_task):
    task, settings = example_task("blocks", "sussman"), MonitorSettings()
    loop, recorder = (
        Loop(task, SymbolicRobot(task), settings),
        Recorder(settings),
    )
    goals = {0: str(task.goal), 3: "(on a nothing)", 4: "(on c b)"}
    ended = []
    for turn in range(100):
        inputs = [Achieve(str(turn), goals[turn])] if turn in goals else []
        outputs, time = loop.turn(*inputs), loop.robot.time
        inputs.append(loop.world.state(time))
        ended += recorder.record(time, inputs, outputs, loop.monitor.progress())
    assert [each.result.code for each in ended] == [
        ResultCode.INVALID_GOAL,
        ResultCode.PREEMPTED,
        ResultCode.SUCCEEDED,
    ]
    assert kinds(ended[0]) == [EventKind.ACCEPTED, EventKind.ABORTED]
    assert kinds(ended[1])[-3:] == [EventKind.STOPPING, EventKind.STOPPED, EventKind.ABORTED]
    assert kinds(ended[2])[:3] == [EventKind.ACCEPTED, EventKind.PLANNING, EventKind.PLANNED]
    assert [data(report(each))["goal"] for each in ended] == [goals[3], goals[0], goals[4]]
    references = list(map(weakref.ref, ended))
    ended.clear()
    assert not any(reference() for reference in references)


def test_the_recorded_cut_is_the_kernel_that_the_monitor_acted_on(scenario):
    lines = 'disturbances: [{fail: "(pickup b)"}, {in_vain: "(stack a b)"}]'
    ahead, checked = set(), 0
    for moment in scenario(lines).recording.moments:
        ahead = (set(range(6)) if moment.plan else ahead) ^ set(moment.steps)
        for event in moment.events:
            if event.kind is EventKind.STARTED:
                assert (event.kernel, event.index in ahead) == (7 - len(ahead), True)
                checked += 1
    assert checked == 8


def test_a_recording_that_is_full_stops_growing_but_keeps_its_end(scenario, monkeypatch):
    monkeypatch.setattr(recording_module, "MAX_CHANGES", 30)
    recording = scenario().recording
    assert kinds(recording).count(EventKind.STARTED) < 3
    assert (kinds(recording)[-1], data(report(recording))["cutShort"]) == (
        EventKind.SUCCEEDED,
        True,
    )


def test_no_report_replaces_another_even_after_a_restart(scenario, tmp_path):
    recording, folder = scenario().recording, tmp_path / "reports"
    folder.mkdir()
    (folder / "run.html").write_text("earlier")
    written = threading.Semaphore(0)
    for _ in range(2):
        archive = Archive(folder / "run.html", lambda _: written.release(), print)
        for _ in range(2):
            archive.keep(recording)
            assert written.acquire(timeout=60)
    pages = {file.name: file.read_text() for file in folder.iterdir()}
    assert pages == {"run.html": "earlier"} | {
        f"run-{n}.html": report(recording) for n in range(2, 6)
    }


def test_a_stuck_writer_neither_blocks_nor_hoards_and_a_lost_report_is_named(scenario, tmp_path):
    recording, folder = scenario().recording, tmp_path / "reports"
    folder.mkdir()
    free, complaints = threading.Event(), []
    stuck = Archive(folder / "run.html", lambda _: free.wait(60), complaints.append)
    for _ in range(101):
        stuck.keep(recording)
    assert (stuck.idle, len(complaints)) == (False, 1)
    free.set()

    (gone := tmp_path / "gone").mkdir()
    lost = threading.Event()
    archive = Archive(gone / "run.html", print, lambda words: "gone" in words and lost.set())
    gone.rmdir()
    archive.keep(recording)
    assert lost.wait(60)


@pytest.mark.parametrize("name", ["missing/report.html", "missing/reports/"])
def test_a_file_that_cannot_be_written_is_refused_before_the_run(examples, tmp_path, capsys, name):
    assert main(["run", str(examples / "blocks/slip.yaml"), f"--report={tmp_path}/{name}"]) == 2
    out, err = capsys.readouterr()
    assert (out, "cannot be written" in err) == ("", True)


def test_a_running_goal_has_a_draft_that_its_report_takes_the_place_of(scenario, tmp_path):
    recording, folder = scenario().recording, tmp_path / "reports"
    folder.mkdir()
    (folder / "run.unfinished.html").write_text("an earlier crash")
    running = replace(recording, moments=recording.moments[:4], result=None)
    archive = Archive(folder / "run.html", print, print)
    archive.draft([running])
    archive._latest.result(60)
    draft = data((folder / "run.unfinished-2.html").read_text())
    assert (draft["status"], len(draft["moments"])) == ("unfinished", 4)
    archive.keep(recording)
    archive._latest.result(60)
    pages = {file.name: file.read_text() for file in folder.iterdir()}
    assert pages == {"run.unfinished.html": "an earlier crash", "run.html": report(recording)}


def test_a_long_curve_is_thinned_but_keeps_its_ends_and_its_peaks():
    curves = Curves()
    for tick in range(20_001):
        heat = 500 if tick == 7777 else tick % 7
        curves.observe(tick / 10, {("heat",): heat, ("size",): 3})
    ((term, points),) = curves.observed.items()
    assert (term, points[0], points[-1]) == (("heat",), (0, 0), (2000, 20_000 % 7))
    assert ((777.7, 500) in points, len(points) <= 2000) == (True, True)
