"""A doser or a scale. Files in a folder hold it up or make it busy, and it keeps a journal."""

import sys
from pathlib import Path

from strips_planner.ros.performer import Impossible, TryLater, serve


def work(step, sample):
    name = Path(sys.argv[1]) / step.node.get_name()
    if name.with_suffix(".busy").exists():
        raise TryLater("it is warming up")
    with name.with_suffix(".journal").open("a") as journal:
        print(sample, file=journal)
    if sample == "stuck":
        raise Impossible("it is glued to the rack")
    while name.with_suffix(".hold").exists():
        step.sleep(0.05)


def weigh(step, sample):
    work(step, sample)
    step.report(facts=[f"(heavy {sample})"], values={f"(mass {sample})": 4.25})


sys.exit(serve("instrument", {"dose": work, "weigh": weigh}))
