"""Keeping a demo and any other system on this machine out of each other's namespace and store.

Each node holds an abstract Unix socket, whose name says where it runs and for which tenant. Unlike
DDS discovery, that shows at once and goes with the process. It reaches as far as localhost does.
"""

import os
import socket
from hashlib import sha256
from pathlib import Path
from uuid import uuid4

from strips_planner.model.errors import InputError

DEMO = "STRIPS_PLANNER_DEMO"
"""An environment variable with the id that the nodes of one demo share. Other nodes have none."""


def occupy(namespace: str) -> socket.socket:
    """Hold a place until the socket is closed, or raise `InputError`."""
    demo, place = os.environ.get(DEMO, ""), socket.socket(socket.AF_UNIX)
    place.bind(f"\0{_address(namespace)}{demo}:{uuid4().hex}")
    try:
        require_vacancy(namespace, demo)  # after binding, so that two at once cannot both pass
    except InputError:
        place.close()
        raise
    return place


def require_vacancy(namespace: str, demo: str) -> None:
    """Raise `InputError` if the namespace has nodes of another tenant than this demo, or none."""
    sockets = Path("/proc/net/unix").read_text(errors="replace")
    tenants = {rest.partition(":")[0] for rest in sockets.split(f"@{_address(namespace)}")[1:]}
    others = tenants - {demo}
    if "" in others:
        raise InputError(
            f"the demo does not start: nodes that may drive a REAL ROBOT run in the namespace "
            f"{namespace}, and a goal sent there goes to them. Give the demo another, such as "
            "namespace:=demo, and send its goals to /demo/achieve_goal"
        )
    if others:
        raise InputError(
            f"a demo runs in the namespace {namespace}, and its goals would arrive here too. "
            "End it, or use another namespace"
        )


def claim(store: str, role: str) -> socket.socket:
    """Be the only node with this role to use a store, until the socket is closed."""
    name = sha256(os.fsencode(Path(store).resolve())).hexdigest()[:32]
    hold = socket.socket(socket.AF_UNIX)
    try:
        hold.bind(f"\0strips_planner_store:{name}:{role}")
    except OSError:
        hold.close()
        raise InputError(f"{store}: the state store is in use by another {role}") from None
    return hold


def _address(namespace: str) -> str:
    domain = os.environ.get("ROS_DOMAIN_ID", "").lstrip("0")
    return f"strips_planner:{sha256(f'{domain} {namespace}'.encode()).hexdigest()[:16]}:"
