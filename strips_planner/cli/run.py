"""`strips-planner run`: plan and execute a scenario in one process."""

import argparse
import json
from importlib.util import find_spec

from strips_planner.cli.interruption import interruption
from strips_planner.files.outputs import HTML, Output
from strips_planner.importing import import_undisturbed
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario
from strips_planner.views.events import describe
from strips_planner.views.report import report


def main(args: argparse.Namespace) -> int:
    page = None if args.report is None else Output(args.report, HTML)
    scenario = read_scenario(args.scenario)
    if scenario.cell and find_spec("mujoco"):
        import_undisturbed("mujoco")
    task, robot, settings = scenario.stage(args.seed or 0)
    tell = None if args.json else lambda event: print(describe(event), flush=True)
    with interruption() as interrupted:
        result = run(task, robot, settings, tell, interrupted)
    if page:
        page.write(report(result.recording))
    if args.json:
        print(json.dumps(result.to_dict()))
    return result.exit_code
