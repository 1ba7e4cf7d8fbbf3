"""`strips-planner run`: plan and execute a scenario in one process."""

import argparse
import json
from importlib.util import find_spec
from pathlib import Path

from strips_planner.cli.interruption import interruption
from strips_planner.files.outputs import HTML, Output
from strips_planner.importing import import_undisturbed
from strips_planner.model.errors import InputError
from strips_planner.sim.loop import run
from strips_planner.sim.scenario import read_scenario
from strips_planner.views.archive import Archive
from strips_planner.views.events import describe
from strips_planner.views.report import report


def main(args: argparse.Namespace) -> int:
    complaints: list[str] = []
    folder = bool(args.report) and Path(args.report).is_dir()
    archive = Archive(args.report, lambda _: None, complaints.append) if folder else None
    page = None if args.report is None or folder else Output(args.report, HTML)
    scenario = read_scenario(args.scenario)
    if scenario.cell and find_spec("mujoco"):
        import_undisturbed("mujoco")
    task, robot, settings = scenario.stage(args.seed or 0)
    tell = None if args.json else lambda event: print(describe(event), flush=True)
    with interruption() as interrupted:
        result = run(task, robot, settings, tell, interrupted)
    if page:
        page.write(report(result.recording))
    if archive:
        for recording in result.recordings:
            archive.keep(recording)
            archive.wait()
        archive.index(now=True)
        archive.wait()
    if complaints:
        raise InputError(complaints[0])
    if args.json:
        print(json.dumps(result.to_dict()))
    return result.exit_code
