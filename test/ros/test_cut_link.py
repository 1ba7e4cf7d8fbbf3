"""The planner, the monitor and the performers on three hosts, which are network namespaces."""

import os
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from harness import HANDS, Hands, System, workshop_nodes
from scenarios import set_both_to_work

from strips_planner.execution.events import EventKind, ResultCode


def ip(words, host=()):
    command = [*host, "ip", *words.split()]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@contextmanager
def linked_host(link, subnet):
    """A namespace at the far end of a veth pair. Gives the prefix that runs a command there."""
    holder = ["unshare", "--net", "sh", "-c", "echo && read -r _"]
    with subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        host = ["nsenter", f"--net=/proc/{process.pid}/ns/net"]
        ip(f"link add {link} type veth peer name uplink netns {process.pid}")
        for place, device, number in [((), link, 1), (host, "uplink", 2)]:
            ip(f"address add 192.0.2.{subnet + number}/30 dev {device}", place)
            ip(f"link set {device} up", place)
        ip("link set lo up", host)
        yield host


def cut_and_heal(system):
    hands = Hands(system.folder)
    system.restore()
    key = set_both_to_work(system, hands)

    ip("link set arms down")
    system.until(lambda: hands.all_did("started", "braking", "stopped"))
    system.until(
        lambda: {event.performer for event in system.of_kind(EventKind.LOST)} == set(HANDS)
    )
    hands.release("work")
    assert len(system.of_kind(EventKind.STARTED)) == 2

    ip("link set arms up")
    assert system.result(key).code is ResultCode.SUCCEEDED
    assert hands.all_did("started", "braking", "stopped", *["started", "finished"] * 2)


def main(folder):
    """The monitor, the world model and the client stay in this process's namespace."""
    assert len(ip("-oneline link show up").splitlines()) == 0, "this is not a new namespace"
    ip("link set lo up")
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "SUBNET"
    os.environ["FASTDDS_BUILTIN_TRANSPORTS"] = "UDPv4"  # shared memory would bridge the cut
    with linked_host("arms", 0) as arms, linked_host("planner", 4) as planner:
        hosts = {"planner": planner, **dict.fromkeys(HANDS, arms)}
        with closing(System(workshop_nodes(), folder, hosts)) as system:
            cut_and_heal(system)


def test_a_cut_link_stops_the_arms_and_work_goes_on_after_it_heals(tmp_path):
    """It has a process of its own, as Fast DDS reads the network's interfaces only once."""
    private = ["unshare", "--user", "--map-root-user", "--net"]
    if subprocess.run([*private, "ip", "link", "add", "type", "veth"], check=False).returncode:
        pytest.skip("this user cannot make network namespaces with veth links")
    subprocess.run([*private, sys.executable, __file__, tmp_path], check=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
