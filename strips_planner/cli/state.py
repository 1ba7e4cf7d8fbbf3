"""`strips-planner state`: print the world state of running nodes, after any edits."""

import argparse
import json
from contextlib import closing

from strips_planner.cli.main import DONE
from strips_planner.cli.nodes import require_ros
from strips_planner.files.text import read_text
from strips_planner.model.errors import InputError, require_known
from strips_planner.model.facts import show
from strips_planner.model.world import Observation
from strips_planner.store.printed import difference, parse_state
from strips_planner.views.world import world_dict, world_text


def main(args: argparse.Namespace) -> int:
    require_ros(args)
    from strips_planner.ros.clients.world_client import WorldClient  # noqa: PLC0415
    from strips_planner.ros.conversions.convert import from_text  # noqa: PLC0415 (needs ROS)

    edits = Observation(
        "user",
        0.0,
        facts=frozenset(map(from_text, args.add)),
        deleted=frozenset(map(from_text, args.delete)),
        objects=dict(map(_object, args.object)),
        values={from_text(term): number for term, number in map(_value, args.set)},
        gone=frozenset(name.lower() for name in args.remove),
        happened=frozenset(map(from_text, args.happened)),
        cleared=frozenset(map(from_text, args.not_happened)),
    )
    edited = edits != Observation("user", 0.0)
    if args.load and edited:
        raise InputError("--load sets the whole state, and goes with no other edit")
    loaded = parse_state(read_text(args.load), args.load) if args.load else None
    with closing(WorldClient(args.namespace, args.wait)) as client:
        world = client.read()
        for name in sorted(edits.gone):
            require_known("object", name, world.objects)
        for call in sorted(edits.happened | edits.cleared):
            require_known("step in doubt", show(call), list(map(show, world.in_doubt)))
        if loaded or edited:
            client.update(difference(loaded, world) if loaded else edits)
        world = client.read()
    print(json.dumps(world_dict(world)) if args.json else world_text(world))
    return DONE


def _object(text: str) -> tuple[str, str]:
    name, _, kind = text.lower().partition(":")
    return name, kind or "object"


def _value(text: str) -> tuple[str, float]:
    term, _, number = text.rpartition("=")
    try:
        return term, float(number)
    except ValueError:
        raise InputError(f'expected a value such as "(distance a b)=2.5", not {text!r}') from None
