"""The remappings that lead a cell's nodes to its drivers."""

from strips_planner.model.errors import InputError
from strips_planner.motion.cell import read_cell
from strips_planner.motion.controllers import read_controllers

type Remappings = list[tuple[str, str]]
"""Of two rules for one name, the first counts. `NODE:NAME` is a rule for one node."""

MERGED = "merged_joint_states"


def listed(text: str) -> list[str]:
    return text.replace(",", " ").split()


def parse(text: str) -> Remappings:
    """Rules such as `from:=to`, joined by commas."""
    rules = [rule.partition(":=") for rule in listed(text)]
    for source, mark, target in rules:
        if not (source and target):
            raise InputError(f"'remap' needs rules such as from:=to, not '{source}{mark}{target}'")
    return [(source, target) for source, _, target in rules]


def to_drivers(cell: str, controllers: str, namespace: str, joint_states: str = "") -> Remappings:
    """Rules for drivers in another namespace, and for their topics of joint states."""
    layout, topics = read_cell(cell), sources(namespace, joint_states)
    settings = read_controllers(controllers, layout)
    actions = [name for arm in layout.arms for name in settings.actions(arm)[:2]]
    rules = [(name, _within(namespace, name)) for name in actions]
    rules.append(("joint_states", MERGED if topics[1:] else topics[0]))
    if topics[1:]:  # one of the relay's own sources may have the very name that is remapped
        rules.insert(0, ("joint_relay:joint_states", "joint_states"))
    return [(source, target) for source, target in rules if source != target]


def sources(namespace: str, joint_states: str) -> list[str]:
    """The drivers' topics of joint states."""
    return [_within(namespace, name) for name in listed(joint_states) or ["joint_states"]]


def _within(namespace: str, name: str) -> str:
    return f"{namespace.rstrip('/')}/{name}" if namespace and name[0] not in "/~" else name
