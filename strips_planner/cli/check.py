"""`strips-planner check`: report the errors in PDDL files, or the faults of a cell."""

import argparse
import sys
from contextlib import suppress
from pathlib import Path

from strips_planner.cli.main import DONE
from strips_planner.model.errors import InputError
from strips_planner.pddl.reader import is_problem, read_domain, read_files


def main(args: argparse.Namespace) -> int:
    files, problem = [*args.domain, *filter(None, [args.problem])], None
    if len(files) == 1 and _is_cell(files[0]):
        return _check_cell(files[0])
    has_problem = len(files) > 1
    with suppress(InputError):  # reading it will say what is wrong, with the domain's errors
        has_problem = has_problem and is_problem(files[-1])
    if has_problem:
        problem = files.pop()
    task = None if problem is None else read_files(files, problem)
    domain = task.domain if task else read_domain(files)
    sizes = f"{len(domain.actions)} actions, {len(domain.predicates)} predicates"
    print(f"{', '.join(files)}: ok, {sizes}")
    if task:
        print(f"{problem}: ok, {len(task.objects)} objects, {len(task.facts)} facts")
    for error in () if task else domain.missing(domain.constants):
        print(f"warning, unless the problem declares it: {error}", file=sys.stderr)
    return DONE


def _is_cell(name: str) -> bool:
    """A YAML file, or a bare name that is no file, as those of the shipped cells are."""
    path = Path(name)
    return path.suffix.lower() in (".yaml", ".yml") or (name.isalpha() and not path.exists())


def _check_cell(name: str) -> int:
    from strips_planner.motion.cell import read_cell  # noqa: PLC0415 (PDDL needs no NumPy)

    cell = read_cell(name)
    try:
        from strips_planner.workcell.inspection import inspect  # noqa: PLC0415
    except ModuleNotFoundError as error:
        raise InputError(
            f"a cell needs {error.name}: pip install 'strips_planner[motion]', or use rosdep"
        ) from None
    faults, notes = inspect(cell)
    for note in notes:
        print(f"{name}: note: {note}", file=sys.stderr)
    if faults:
        raise InputError("\n".join(f"{name}: {fault}" for fault in faults))
    counts = len(cell.arms), len(cell.obstacles), len(cell.movables), len(cell.locations)
    print("{}: ok, {} arms, {} obstacles, {} parts, {} places and zones".format(name, *counts))
    return DONE
