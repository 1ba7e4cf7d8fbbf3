"""A user's performer. Files in a folder hold up its work or its braking, and it keeps a journal."""

import sys
import time
from pathlib import Path

from strips_planner.ros.performer import Canceled, Failed, serve


def perform(step, block, *others):
    name = Path(sys.argv[1]) / step.node.get_name()

    def note(entry):
        with name.with_suffix(".journal").open("a") as journal:
            print(entry, file=journal)

    if block == "anvil":
        raise Failed("it is too heavy")
    note("started")
    try:
        step.progress(0.5)
        while name.with_suffix(".work").exists():
            with step.waiting("the test"):
                while name.with_suffix(".work").exists():
                    step.sleep(0.05)
    except Canceled:
        note("braking")
        while name.with_suffix(".brake").exists():
            time.sleep(0.05)
        note("stopped")
        raise
    note("finished")


sys.exit(serve("hand", dict.fromkeys(["pickup", "putdown", "stack", "unstack"], perform)))
