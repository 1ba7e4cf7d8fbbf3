"""PlanSys2's own Python action nodes, doing our steps through the bridge."""

from importlib.util import find_spec

import pytest
from harness import System, graph

if not find_spec("plansys2_support_py"):
    pytest.skip("needs plansys2_support_py, from PlanSys2", allow_module_level=True)

from strips_planner.execution.events import EventKind, ResultCode

DOMAIN = """(define (domain d) (:requirements :durative-actions) (:predicates (lit ?x))
  (:durative-action light :parameters (?x) :duration (= ?duration 1) :effect (at end (lit ?x))))"""
PROBLEM = "(define (problem p) (:domain d) (:objects a b c d e f) (:init) (:goal (lit a)))"
CONFIG = "plansys2: [robot]\nmonitor: {liveness_timeout: 5, patience: 120}"
NODES = "one", "two"


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plansys2")
    for name, text in {"d.pddl": DOMAIN, "nodes.yaml": CONFIG, "p.pddl": PROBLEM}.items():
        (folder / name).write_text(text)
    core = graph.core(*(str(folder / name) for name in ("d.pddl", "nodes.yaml", "p.pddl")))
    theirs = [graph.NodeSpec("plansys2", name, {"action_name": "light"}) for name in NODES]
    system = System([*graph.with_bridge(core), *theirs], folder)
    yield system
    system.close()


@pytest.fixture
def system(started):
    for name in started.specs.keys() - started.processes.keys():
        started.start(name)
    started.until_ready(*graph.CORE, graph.BRIDGE)
    (started.folder / "journal").write_text("")
    return started


def journal(system, word):
    lines = map(str.split, (system.folder / "journal").read_text().splitlines())
    return [tuple(rest) for first, *rest in lines if first == word]


def under_way(system, goal):
    """Returns the goal's key, and the node that has its step."""
    (system.folder / "hold").touch()
    key = system.send(goal)
    system.until(lambda: journal(system, "start"))
    return key, journal(system, "start")[0][0]


def test_two_nodes_share_three_steps_and_each_is_done_once(system):
    key, _ = under_way(system, "(and (lit a) (lit b) (lit c))")
    system.until(lambda: len(journal(system, "start")) == 2)
    (system.folder / "hold").unlink()
    assert system.result(key).code is ResultCode.SUCCEEDED
    nodes, lamps = zip(*journal(system, "start"), strict=True)
    assert (set(nodes), sorted(lamps)) == (set(NODES), ["a", "b", "c"])


def test_a_silent_node_is_lost_and_its_step_goes_to_no_other_until_it_is_back(system):
    key, node = under_way(system, "(lit d)")
    system.kill(node)
    system.until(lambda: system.of_kind(EventKind.LOST))
    assert f"'{node}' has gone silent" in system.health[graph.BRIDGE]
    assert len(journal(system, "start")) == 1
    (system.folder / "hold").unlink()
    system.start(node)
    assert system.result(key).code is ResultCode.SUCCEEDED


@pytest.fixture
def cancelable():
    with open(find_spec("plansys2_support_py.ActionExecutorClient").origin) as source:  # noqa: PTH123
        if "self.self." in source.read():
            pytest.skip("in this release of PlanSys2, a cancel crashes the Python client")


def test_a_cancel_ends_only_when_the_node_has_stopped(cancelable, system):
    key, node = under_way(system, "(lit e)")
    system.cancel(key)
    assert system.result(key).code is ResultCode.CANCELED
    assert journal(system, "end") == [(node, "e")]


def test_a_restarted_bridge_stops_the_step_before_it_is_started_again(cancelable, system):
    key, _ = under_way(system, "(lit f)")
    system.kill(graph.BRIDGE)
    system.start(graph.BRIDGE)
    system.until(lambda: len(journal(system, "start")) == 2)
    (system.folder / "hold").unlink()
    assert system.result(key).code is ResultCode.SUCCEEDED
    assert (system.folder / "journal").read_text().split()[::3] == ["start", "end"] * 2
