"""`goal`, `state` and the monitor's reports, as a user runs them against real nodes."""

import json
import os
import pty
import re
import shlex
import signal
import socket
import subprocess
import sys
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest
from harness import DOMAIN, HANDS, PATIENCE, PROBLEM, SETTINGS, Hands, System, graph

from strips_planner.cli.main import main
from strips_planner.execution.events import EventKind
from strips_planner.pddl.reader import parse_task, read_domain

GOAL = "(and (on a b) (on c d))"


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    folder = tmp_path_factory.mktemp("views")
    domain, weight = folder / "domain.pddl", "(:functions (weight ?x - block)) (:action"
    domain.write_text(DOMAIN.read_text().replace("(:action", weight, 1))
    core = graph.core(str(domain), str(SETTINGS), str(PROBLEM), report=str(folder / "run.html"))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    core = graph.with_parameters(core, ["execution_monitor"], {"page": port})
    nodes = System([*core, *(graph.NodeSpec("worker", name, {}) for name in HANDS)], folder)
    nodes.port = port
    yield nodes
    nodes.close()


@pytest.fixture
def hands(system):
    hands = Hands(system.folder)
    system.restore()
    system.reset_workshop()
    return hands


@pytest.fixture
def command(system, capsys):
    """Gives the exit code, the output and the errors."""
    place = ["--namespace", system.namespace, "--wait", str(PATIENCE)]
    return lambda name, *words: (main([name, *place, *words]), *capsys.readouterr())


@contextmanager
def launch(system, output):
    words = ["goal", GOAL, "-n", system.namespace, "--wait", str(PATIENCE)]
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "strips_planner", *words],
        stdout=output,
        stderr=subprocess.PIPE,
        env={**os.environ, "TERM": "xterm", "COLUMNS": "100"},
        text=True,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_piped_output_is_plain_and_each_goal_gets_a_report(system, hands, command):
    code, out, _ = command("goal", GOAL)
    lines = [line.split() for line in out.splitlines()]
    assert (code, lines[0][:2], lines[-1][1]) == (0, ["0.00", "accepted"], "succeeded")
    assert [line[1] for line in lines].count("finished") == 4
    assert "\x1b" not in out

    code, out, _ = command("goal", "(on a nothing)", "--json")
    assert (code, json.loads(out)["code"]) == (2, "invalid_goal")

    system.until(lambda: "run-2.html" in system.log("execution_monitor"))
    first, second = (
        json.loads(re.search(r'json">(.*?)</script>', (system.folder / name).read_text())[1])
        for name in ("run.html", "run-2.html")
    )
    assert (first["goal"], first["status"], second["status"]) == (GOAL, "succeeded", "aborted")
    assert sorted(step for moment in first["moments"] for step in moment["steps"]) == [0, 1, 2, 3]


def test_the_live_page_says_what_each_performer_waits_for_and_the_reports_get_an_index(
    system, hands
):
    def feed():
        with closing(HTTPConnection("127.0.0.1", system.port)) as connection:
            connection.request("GET", "/feed")
            return json.load(connection.getresponse())

    hands.hold("work")
    key, waiting = system.send(GOAL), "waiting for the test"
    system.until(lambda: hands.all_did("started"))
    system.until(lambda: [s["waiting"] for s in feed()["now"]["steps"]].count(waiting) == 2)
    hands.release("work")
    system.result(key)
    system.until(lambda: feed()["run"]["status"] == "succeeded")
    waits = {(each["performer"], each["cause"], "end" in each) for each in feed()["run"]["waits"]}
    assert waits == {(name, waiting, True) for name in HANDS}
    system.until((system.folder / "index.html").exists)


def test_a_terminal_shows_each_arm_and_ctrl_c_waits_for_the_stop(system, hands):
    hands.hold("work")
    hands.hold("brake")
    screen, terminal = pty.openpty()
    os.set_blocking(screen, False)
    seen = bytearray()

    def shows(*patterns):
        with suppress(BlockingIOError):
            seen.extend(os.read(screen, 1 << 16))
        text = re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", seen.decode(errors="replace"))
        return all(re.search(pattern, text) for pattern in patterns)

    with launch(system, terminal) as process:
        try:
            system.until(
                lambda: shows("0 of 4 steps", *(rf"{h} .* \(pickup . {h}\)" for h in HANDS))
            )
            process.send_signal(signal.SIGINT)
            system.until(
                lambda: shows("canceling") and len(system.of_kind(EventKind.STOPPING)) == 2
            )
            process.send_signal(signal.SIGINT)
            system.let_monitor_tick()
            assert process.poll() is None
        finally:
            hands.release("brake")
            hands.release("work")
        system.until(lambda: shows(r"canceled +the goal") and process.poll() is not None)
        assert (process.returncode, process.stderr.read()) == (1, "")
    os.close(screen)
    os.close(terminal)


def test_state_edits_all_or_nothing_and_prints_a_problems_sections(system, hands, command):
    facts = "(ontable z)", "(Clear Z)"
    code, out, _ = command("state", "--object", "z:block", "--add", *facts, "--delete", "(clear a)")
    task = parse_task(
        read_domain(DOMAIN), f"(define (problem p) (:domain two-hands) {out} (:goal (and)))"
    )
    assert (code, task.objects["z"]) == (0, "block")
    assert task.facts & {("clear", "z"), ("clear", "a")} == {("clear", "z")}

    code, _, err = command("state", "--add", "(clear a)", "(claer b)")
    assert (code, "did you mean 'clear'" in err) == (2, True)

    world = json.loads(command("state", "--remove", "z", "--json")[1])
    assert (world["gone"], {"(clear z)", "(clear a)"} & set(world["facts"])) == (["z"], set())


def test_the_manuals_commands_work(hands, command):
    docs = Path(__file__).parents[2] / "docs"
    manual = (docs / "views.md").read_text() + (docs / "plansys2.md").read_text()
    commands = re.findall(
        r"strips-planner ((?:goal|state|status|pause|resume|cancel)[^`\n]*)", manual
    )
    results = [command(*shlex.split(words)) for words in commands]
    assert [code for code, _, _ in results] == [0] * 16
    assert "(= (weight e) 0.2)" in results[2][1]


@pytest.mark.parametrize("words", [["goal", GOAL], ["state"]])
def test_a_wrong_namespace_is_named(system, capsys, words):
    assert main([*words, "-n", "nobody", "--wait", "0.2"]) == 3
    assert "answered in the namespace /nobody" in capsys.readouterr().err
    assert main([*words, "-n", "no body"]) == 2


def test_a_goal_does_not_wait_for_a_monitor_that_has_died(system, hands):
    hands.hold("work")
    with launch(system, subprocess.DEVNULL) as process:
        system.until(lambda: hands.journal("left") or process.poll() is not None)
        assert process.poll() is None, process.stderr.read()
        system.kill("execution_monitor")
        assert process.wait(PATIENCE) == 3
        assert "the monitor has fallen silent" in process.stderr.read()
