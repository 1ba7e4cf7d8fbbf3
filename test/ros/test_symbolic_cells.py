"""Two symbolic cells side by side, each with its own simulated clock."""

import pytest
from harness import HANDS, System, graph
from scenarios import TOWER, the_symbolic_cell_builds_its_tower
from std_srvs.srv import SetBool

from strips_planner.execution.events import EventKind, ResultCode


@pytest.fixture
def cells(tmp_path_factory):
    """Every timeout that runs on simulated time is far shorter than a tower takes."""
    short = {"patience": 5.0, "step_timeout": 5.0, "improve": 0}
    specs = [
        spec._replace(parameters={**spec.parameters, **short}) for spec in graph.symbolic_demo()
    ]
    systems = [System(specs, tmp_path_factory.mktemp("cell")) for _ in range(2)]
    yield systems
    for system in systems:
        system.close()


def test_a_paused_cell_trips_no_timeout_and_hears_nothing_of_its_neighbour(cells):
    paused, other = cells
    for cell in cells:
        cell.restore()
    key = paused.send(TOWER)
    paused.until(lambda: paused.running() == set(HANDS))
    paused.call(SetBool, "pause", data=True)
    paused.let_monitor_tick(5)
    before = paused.facts(), len(paused.events)

    the_symbolic_cell_builds_its_tower(other)

    assert (paused.facts(), len(paused.events)) == before
    paused.call(SetBool, "pause", data=False)
    assert paused.result(key).code is ResultCode.SUCCEEDED
    assert not {EventKind.LOST, EventKind.STOPPING, EventKind.FAILED} & {
        event.kind for event in paused.events
    }
    for cell in cells:
        assert cell.interrupt() == dict.fromkeys(cell.specs, 0)
