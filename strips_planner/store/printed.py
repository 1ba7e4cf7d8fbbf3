"""Reading back what `strips-planner state` prints."""

import re
from collections import defaultdict
from dataclasses import replace

from strips_planner.model.facts import Fact
from strips_planner.model.task import BOTH
from strips_planner.model.world import Observation, WorldState
from strips_planner.pddl.conditions import number
from strips_planner.pddl.declarations import typed_list
from strips_planner.pddl.syntax import Group, Item, ParseError, Source, as_group, as_name, operands

_IN_DOUBT = re.compile(r"^; in doubt: \((.+)\)\s*$", re.MULTILINE)


def is_printed_state(text: str) -> bool:
    """Whether this is the sections of a problem, with no `define` around them."""
    return bool(re.match(r"\s*\(\s*:objects", re.sub(";.*", "", text), re.IGNORECASE))


def parse_state(text: str, name: str) -> Observation:
    """The state as a batch for the world model, which checks its names against the domain."""
    source = Source(text, name)
    root, facts, values, types = source.root, set(), {}, defaultdict[str, set[str]](set)
    with source.recovering():
        if [isinstance(each, Group) and each.head for each in root] != [":objects", ":init"]:
            raise ParseError("expected the :objects and :init that 'state' prints", root)
        declared, initial = (as_group(each, root, "a section") for each in root)
        for item, kinds in typed_list(declared, 1):
            types[as_name(item, declared, "an object")].update(kinds)
        for item in initial[1:]:
            if (group := as_group(item, initial, "a fact")).head == "=":
                term, figure = operands(group, 2)
                if (value := number(figure)) is None:
                    raise ParseError("expected a number", group, figure)
                values[_fact(term, group)] = value
            else:
                facts.add(_fact(group, initial))
    source.check()
    objects = {name: BOTH.join(sorted(kinds)) for name, kinds in types.items()}
    in_doubt = frozenset(tuple(step.lower().split()) for step in _IN_DOUBT.findall(text))
    batch = Observation("user", 0.0, frozenset(facts), objects=objects, values=values)
    return replace(batch, in_doubt=in_doubt)


def difference(wanted: Observation, world: WorldState) -> Observation:
    """The batch that makes a world believe just what is wanted. It ends no doubt about a step."""
    facts = frozenset(fact for fact in wanted.facts if fact[0] not in world.sensed)
    return replace(
        wanted,
        facts=facts,
        deleted=frozenset(fact for fact in world.facts - facts if fact[0] not in world.sensed),
        values={term: n for term, n in wanted.values.items() if term[0] not in world.sensed},
        gone=frozenset(world.objects.keys() - wanted.objects.keys()),
    )


def _fact(item: Item, parent: Group) -> Fact:
    group = as_group(item, parent, "a name and its arguments")
    if not group:
        raise ParseError("expected a name and its arguments", group)
    return tuple(as_name(word, group, "an object") for word in group)
