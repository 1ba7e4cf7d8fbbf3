"""The planner, the monitor and the performers on three hosts, which are network namespaces."""

import subprocess
from contextlib import ExitStack, closing, contextmanager

import pytest
from harness import HANDS, Hands, System, workshop_nodes
from scenarios import set_both_to_work

from strips_planner.execution.events import Code, Kind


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
        ip(f"link delete {link}")


@pytest.fixture
def system(tmp_path, monkeypatch):
    """The monitor, the world model and the test itself stay in this namespace."""
    alone = len(ip("-oneline link show up").splitlines()) == 1
    if not alone or subprocess.run(["unshare", "--net", "true"], check=False).returncode:
        pytest.skip("needs a network of its own to add links to: run it in scripts/loopback")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")
    monkeypatch.setenv("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")  # shared memory would bridge the cut
    with ExitStack() as stack:
        hosts = dict.fromkeys(HANDS, stack.enter_context(linked_host("arms", 0)))
        hosts["planner"] = stack.enter_context(linked_host("planner", 4))
        yield stack.enter_context(closing(System(workshop_nodes(), tmp_path, hosts)))


def test_a_cut_link_stops_the_arms_and_work_goes_on_after_it_heals(system):
    hands = Hands(system.folder)
    system.restore()
    key = set_both_to_work(system, hands)

    ip("link set arms down")
    system.until(lambda: hands.all_did("started", "braking", "stopped"))
    system.until(lambda: {event.performer for event in system.of_kind(Kind.LOST)} == set(HANDS))
    hands.release("work")
    assert len(system.of_kind(Kind.STARTED)) == 2

    ip("link set arms up")
    assert system.result(key).code is Code.SUCCEEDED
    assert hands.all_did("started", "braking", "stopped", *["started", "finished"] * 2)
