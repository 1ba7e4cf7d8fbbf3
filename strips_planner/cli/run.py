"""`strips-planner run`: plan and execute a scenario in one process."""

import argparse
import json
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event as Flag

from strips_planner.execution.events import Event
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario
from strips_planner.views.events import describe


def main(args: argparse.Namespace) -> int:
    def tell(event: Event) -> None:
        if not args.json:
            print(describe(event), flush=True)

    task, robot, settings = read_scenario(args.scenario).stage(args.seed or 0)
    with interruption() as interrupted:
        result = run(task, robot, settings, tell, interrupted)
    if args.json:
        print(json.dumps(result.to_dict()))
    return result.exit_code


@contextmanager
def interruption() -> Iterator[Callable[[], bool]]:
    """Turn Ctrl-C into a flag, so that a goal can be canceled in good order."""
    flag = Flag()
    previous = signal.signal(signal.SIGINT, lambda *_: flag.set())
    try:
        yield flag.is_set
    finally:
        signal.signal(signal.SIGINT, previous)
