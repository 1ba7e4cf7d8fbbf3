"""A lab with a doser and a scale, and a test's side of it."""

import json
import sys
from contextlib import redirect_stdout
from io import StringIO

import strips_planner.msg as msg
from harness import HERE, PATIENCE

from strips_planner.cli.main import main

FILES = HERE / "lab"
DOMAIN = f"{FILES / 'dosing.pddl'}:{FILES / 'weighing.pddl'}"
PROBLEM, SETTINGS = str(FILES / "morning.pddl"), str(FILES / "nodes.yaml")
INSTRUMENTS = "doser", "scale"


def instrument(folder):
    return [sys.executable, str(FILES / "instrument.py"), str(folder)]


class Lab:
    """The instruments' files, the latest status and world state, and the commands."""

    def __init__(self, probe, namespace, folder):
        self._probe, self._namespace, self._folder = probe, namespace, folder
        self.status, self.world = msg.MonitorStatus(), msg.WorldState()
        probe.follow(msg.MonitorStatus, "monitor_status", lambda m: setattr(self, "status", m))
        probe.follow(msg.WorldState, "world_state", lambda m: setattr(self, "world", m))
        self.tidy()

    def tidy(self):
        for name in INSTRUMENTS:
            self.file(name, "journal").write_text("")
            self.file(name, "hold").unlink(missing_ok=True)
            self.file(name, "busy").unlink(missing_ok=True)

    def file(self, name, kind):
        return self._folder / f"{name}.{kind}"

    def did(self, name):
        return self.file(name, "journal").read_text().split()

    def goals(self):
        return {goal.id: goal.state for goal in self.status.goals}

    def values(self):
        return {each.term: each.value for each in self.world.values}

    def start_holding(self, name, goal, **options):
        """Send a goal, and wait until this instrument is held up in a step of it."""
        self.file(name, "hold").touch()
        before, key = self.did(name), self._probe.send(goal, **options)
        self._probe.until(lambda: self.did(name) != before)
        return key

    def command(self, name, *words, code=0):
        """What it prints, which is parsed if it is JSON."""
        with redirect_stdout(StringIO()) as out:
            assert main([name, "-n", self._namespace, "--wait", str(PATIENCE), *words]) == code
        return json.loads(out.getvalue()) if "--json" in words else out.getvalue()
