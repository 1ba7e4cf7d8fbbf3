"""Real nodes in a namespace of their own, and a client that waits on conditions."""

import os
import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from uuid import uuid4

import pytest

if not (find_spec("rclpy") and find_spec("strips_planner.msg")):
    pytest.skip("needs rclpy and the built interfaces: make test-ros", allow_module_level=True)

import strips_planner.msg as msg
from strips_planner.srv import UpdateWorld

from strips_planner.execution.events import EventKind
from strips_planner.model.facts import show
from strips_planner.pddl.reader import read_files
from strips_planner.ros.bringup import graph, spawning
from strips_planner.ros.clients.goal_client import GoalClient
from strips_planner.ros.managed import FLEETING, LATCHED
from strips_planner.ros.runtime.actions import Client
from strips_planner.shipped import CONFIG

HERE = Path(__file__).parent
DOMAIN = CONFIG / "examples/two-hands/domain.pddl"
PROBLEM = HERE / "workshop.pddl"
SETTINGS = HERE / "workshop.yaml"
HANDS = "left", "right"

_SCRIPTS = {
    "worker": "worker.py",
    "instrument": "lab/instrument.py",
    "plansys2": "plansys2_node.py",
}

PATIENCE = 240  # seconds; only a failing test waits this long

needs_mujoco = pytest.mark.skipif(not find_spec("pinocchio"), reason="needs the sim extra")

os.environ.update(graph.LOCALHOST)


def new_namespace():
    return f"test_{uuid4().hex[:8]}"


class Probe(GoalClient):
    """What a test can see and do, however the nodes were started."""

    def check(self):
        """Fail early if waiting has become pointless."""

    def until(self, condition):
        held = self.wait(lambda: self.check() or condition(), PATIENCE)
        assert held, f"waited in vain; health: {self.health}; last events: {self.events[-8:]}"

    def until_ready(self, *nodes):
        self.health.clear()
        self.until(lambda: self.ready(*nodes))
        self.events.clear()

    def result(self, key):
        self.until(lambda: key in self.results)
        return self.results[key]

    def achieve(self, goal, **options):
        """The result, once the event that tells of it has arrived too."""
        known = len(self.events)
        result = self.result(self.send(goal, **options))
        self.until(lambda: any(e.kind is result.code.status for e in self.events[known:]))
        return result

    def of_kind(self, kind):
        return [event for event in self.events if event.kind is kind]

    def running(self):
        """The performers that the events say are at work."""
        turns = {EventKind.STARTED, EventKind.FINISHED, EventKind.FAILED, EventKind.STOPPED}
        last = {event.performer: event.kind for event in self.events if event.kind in turns}
        return {performer for performer, kind in last.items() if kind is EventKind.STARTED}

    def next_message(self, kind, topic, qos=LATCHED, count=1):
        """The last of the next `count` messages."""
        messages = []
        subscription = self.node.create_subscription(kind, topic, messages.append, qos)
        self.until(lambda: len(messages) >= count)
        self.node.destroy_subscription(subscription)
        return messages[-1]

    def follow(self, kind, topic, on_message):
        self.node.create_subscription(kind, topic, on_message, LATCHED)

    def facts(self):
        return set(self.next_message(msg.WorldState, "world_state").facts)

    def let_monitor_tick(self, count=3):
        self.next_message(msg.MonitorHeartbeat, "monitor_heartbeat", FLEETING, count)

    def call(self, kind, name, **fields):
        """Asks again if need be: the answer to a client that is not yet discovered is lost."""
        client = self.node.create_client(kind, name)
        self.until(client.service_is_ready)
        replies = [client.call_async(kind.Request(**fields))]
        while not self.wait(replies[-1].done, 15) and len(replies) < 8:
            replies.append(client.call_async(kind.Request(**fields)))
        self.node.destroy_client(client)
        return replies[-1].result()

    def ask(self, kind, name, goal, cancel=False):
        replies = []
        client = Client(self.node, kind, name, lambda _, *reply: replies.append(reply))
        self.until(client.server_is_ready)
        self.let_monitor_tick()  # the server has to discover the client too
        client.send("", goal)
        if cancel:
            client.cancel("")
        self.until(lambda: replies)
        client.destroy()
        return replies[0]

    def update(self, **fields):
        return self.call(UpdateWorld, "update_world", observation=msg.Observation(**fields))

    def reset_workshop(self):
        start = set(map(show, read_files(DOMAIN, PROBLEM).facts))
        assert self.update(facts=sorted(start), deleted=sorted(self.facts() - start)).success


class System(Probe):
    """Nodes as plain processes, which a test can kill. `prefixes` run some by another command."""

    def __init__(self, specs, folder, prefixes=None):
        self.namespace, self.folder = new_namespace(), folder
        self.specs = {spec.name: spec for spec in specs}
        self.processes = {}
        self._prefixes = prefixes or {}
        self._altered = set()
        super().__init__(self.namespace)
        for name in self.specs:
            self.start(name)

    def start(self, name, **parameters):
        spec = self.specs[name]
        spec = spec._replace(parameters={**spec.parameters, **parameters})
        program = spawning.command(spec)
        if script := _SCRIPTS.get(spec.executable):
            program = [sys.executable, str(HERE / script), str(self.folder)]
        with (self.folder / f"{name}.log").open("ab") as log:
            command = [*self._prefixes.get(name, []), *program]
            self.processes[name] = spawning.spawn(command, spec, self.namespace, log)
        if parameters:
            self._altered.add(name)

    def kill(self, name):
        process = self.processes.pop(name)
        process.kill()
        process.wait()
        self._altered.discard(name)

    def interrupt(self, *names):
        """Ctrl-C for these nodes, or for all. Returns their exit codes."""
        leaving = {name: self.processes.pop(name) for name in names or list(self.processes)}
        self._altered -= leaving.keys()
        for process in leaving.values():
            process.send_signal(signal.SIGINT)
        self.until(lambda: all(process.poll() is not None for process in leaving.values()))
        return {name: process.returncode for name, process in leaving.items()}

    def restore(self):
        """Undo what an earlier test did to the nodes, and wait until all are well."""
        for name in list(self._altered):
            self.interrupt(name)
        for name in self.specs.keys() - self.processes.keys():
            self.start(name)
        self.until_ready(*self.specs)

    def check(self):
        for name, process in self.processes.items():
            assert process.poll() is None, self.log(name)

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def close(self):
        for name in list(self.processes):
            self.kill(name)
        super().close()


def worker(folder):
    return [sys.executable, str(HERE / "worker.py"), str(folder)]


def workshop_nodes():
    """A user's own robot: the core nodes, two performers, and facts that are all believed."""
    hands = [graph.NodeSpec("worker", name, {}) for name in HANDS]
    return [*graph.core(str(DOMAIN), str(SETTINGS), str(PROBLEM)), *hands]


class Hands:
    """The test's side of worker.py."""

    def __init__(self, folder):
        self._folder = folder
        for name in HANDS:
            (folder / f"{name}.journal").write_text("")
        self.release("work")
        self.release("brake")

    def hold(self, phase):
        for name in HANDS:
            (self._folder / f"{name}.{phase}").touch()

    def release(self, phase, names=HANDS):
        for name in names:
            (self._folder / f"{name}.{phase}").unlink(missing_ok=True)

    def journal(self, name):
        return (self._folder / f"{name}.journal").read_text().split()

    def all_did(self, *entries):
        return all(self.journal(name) == list(entries) for name in HANDS)
