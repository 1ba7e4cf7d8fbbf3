"""The arguments of every subcommand. Each is imported only when it runs, to start quickly."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from importlib import import_module

from strips_planner.cli import streams
from strips_planner.model.errors import GaveUp, InputError

DONE, FAILED, BAD_INPUT, GAVE_UP, BROKEN, INTERRUPTED = 0, 1, 2, 3, 4, 130

_ORDERS = "pause", "resume", "cancel"


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A crash gives `BROKEN`, since Python's own 1 is a verdict on the task."""
    try:
        try:
            return _run(_parser().parse_args(argv))
        finally:
            streams.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if cause := streams.lost_output(error):
            streams.last_words(f"strips-planner: cannot write the output: {cause}")
        else:
            streams.last_words(import_module("traceback").format_exc().rstrip())
        return BROKEN


def _run(args: argparse.Namespace) -> int:
    try:
        module = "status" if args.command in _ORDERS else args.command
        code: int = import_module(f"strips_planner.cli.{module}").main(args)
    except (InputError, GaveUp) as error:
        bad = isinstance(error, InputError)
        status, code = ("invalid_input", BAD_INPUT) if bad else ("gave_up", GAVE_UP)
        print(error, file=sys.stderr)
        if getattr(args, "json", False):
            print(json.dumps({"status": status, "message": str(error)}))
    return code


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="strips-planner",
        description="Plan PDDL tasks for arms that work in parallel, and carry the plans out.",
        epilog="Exit codes: 0 done; 1 impossible, invalid or aborted; 2 bad input; 3 gave up; "
        "4 lost output or a crash.",
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, *files: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=purpose, description=purpose)
        for file in files:
            sub.add_argument(file, metavar=file.upper(), nargs="+" if file == "domain" else None)
        return sub

    plan = command("plan", "find a plan", "domain", "problem")
    plan.add_argument("--improve", type=float, metavar="S", help="seconds' work on a better plan")
    explain = command("explain", "show how a method reaches its plan", "domain", "problem")
    explain.add_argument("--dot", action="store_true", help="print the graphs as DOT")
    for sub in (plan, explain):
        sub.add_argument("--strategy", metavar="NAME", help="the method (default: abstrips)")
        sub.add_argument("--criticality", metavar="FILE", help="a YAML map of predicate to number")
        sub.add_argument("--advice", metavar="FILE", help="GPS differences, postponements, macros")
        sub.add_argument("--time-limit", type=float, metavar="S", help="give up after this long")

    check = command("check", "report every error in PDDL files, or in a cell", "domain")
    check.add_argument("problem", metavar="PROBLEM", nargs="?")

    command("validate", "judge a plan, ours or another planner's", "domain", "problem", "plan")

    run = command("run", "plan and execute a scenario in one process", "scenario")
    demo = command("demo", "run a cell in MuJoCo; by default two Pandas build a tower")
    demo.add_argument("--blocks", type=int, metavar="N", help="how many blocks")
    demo.add_argument("--disturb", type=int, metavar="N", help="how many random disturbances")
    demo.add_argument("--serial", action="store_true", help="one step at a time, as a baseline")
    demo.add_argument("--no-ros", action="store_true", help="run in one process, without ROS")
    demo.add_argument(
        "--cell", metavar="CELL", help="a cell file, or tower, shelf, wall, machine or sorting"
    )
    demo.add_argument("--video", metavar="FILE", help="record the run as .mp4 or .gif")
    demo.add_argument(
        "--viewer",
        action=argparse.BooleanOptionalAction,
        help="open MuJoCo's viewer (default: where there is a display, unless --json)",
    )
    demo.add_argument("--report", metavar="FILE", help="write the run as one HTML page")
    run.add_argument(
        "--report", metavar="PATH", help="write an HTML page; in a folder, one for each goal"
    )
    for sub in (run, demo):
        sub.add_argument("--seed", type=int, metavar="N", help="the seed of all that is random")

    for sub in (plan, run, demo, *_add_node_commands(command)):
        sub.add_argument("--json", action="store_true", help="print JSON")
    return parser


def _add_node_commands(
    command: Callable[..., argparse.ArgumentParser],
) -> list[argparse.ArgumentParser]:
    """The commands that talk to running nodes."""
    goal = command("goal", "send a goal to running nodes, and follow it; Ctrl-C cancels it")
    goal.add_argument("goal", metavar="FORMULA", help='such as "(on a b)"')
    goal.add_argument(
        "--mode",
        choices=("replace", "queue", "join"),
        default="replace",
        help="preempt the other goals (the default), come after them, or be pursued with them",
    )
    goal.add_argument("--plan", metavar="FILE", help="run this plan, for as long as it can work")
    goal.add_argument("--partial", action="store_true", help="reach what can be reached of it")
    goal.add_argument("--dry-run", action="store_true", help="print its plan, and move nothing")
    cancel = command("cancel", "cancel goals, and wait until their steps have stopped")
    cancel.add_argument("ids", metavar="ID", nargs="*", help="as 'status' prints it (default: all)")
    state = command("state", "print or edit the world state of running nodes")
    for option, metavar, purpose in (
        ("--add", "FACT", 'make facts true, such as "(on a b)"'),
        ("--delete", "FACT", "make facts false"),
        ("--object", "NAME:TYPE", "add objects"),
        ("--remove", "NAME", "remove objects, with their facts"),
        ("--happened", "STEP", 'say that steps in doubt did their work, such as "(dose s1)"'),
        ("--not-happened", "STEP", "say that they did not, so that they may be started again"),
        ("--set", "TERM=NUMBER", 'set functions, such as "(distance a b)=2.5"'),
    ):
        state.add_argument(
            option, metavar=metavar, help=purpose, nargs="+", action="extend", default=[]
        )
    state.add_argument("--load", metavar="FILE", help="believe just what 'state' once printed")
    subs = [
        goal,
        cancel,
        state,
        command("status", "print the goals and steps of running nodes, and what each waits for"),
        command("watch", "print the status, and then each event until Ctrl-C"),
        command("pause", "start no more steps, and keep the goals"),
        command("resume", "end a pause, and take up the goals that a restart cut off"),
    ]
    for sub in subs:
        sub.add_argument("-n", "--namespace", default="", metavar="NAME", help="that of the nodes")
        sub.add_argument(
            "--wait", type=float, default=10, metavar="S", help="for the nodes (default: 10)"
        )
    return subs
