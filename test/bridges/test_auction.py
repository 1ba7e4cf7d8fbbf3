"""The PlanSys2 bridge's rules, message by message."""

import pytest

from strips_planner.model.errors import InputError
from strips_planner.model.world import Ending, Retry, StepCommand, StepOutcome
from strips_planner.ros.bridges.auction import Auction, Feedback, HubMessage, Kind
from strips_planner.ros.runtime.config_file import read_config

MOVE = "move", "leia", "hall", "lab"


class Hub:
    """An auction, and nodes that send their status once a second while they are in `running`."""

    def __init__(self, ids, **running):
        self.auction, self.now, self.running = Auction("bridge", 0.0), 0, running
        self.ids, self.outputs = ids, []
        self.wait(3)

    def wait(self, seconds):
        for _ in range(5 * seconds):
            self.now += 1
            for name, running in self.running.items() if self.now % 5 == 0 else ():
                self.auction.status(name, running, "Move", ("Leia", ""))
            self.outputs += self.auction.tick(self.now / 5)

    def start(self, attempt="1", call=MOVE):
        self.auction.start(StepCommand("robot", attempt, call, 4.0))
        self.outputs += self.auction.tick(self.now / 5)

    def say(self, kind, node, attempt="1", call=MOVE, **fields):
        self.auction.hear(HubMessage(kind, node, call, attempt * self.ids, **fields))
        self.outputs += self.auction.tick(self.now / 5)

    def under_way(self):
        self.start()
        self.say(Kind.RESPONSE, "a")
        self.running["a"] = True
        self.wait(2)

    def sent(self, kind):
        return [m.node for m in self.outputs if isinstance(m, HubMessage) and m.kind is kind]

    @property
    def outcomes(self):
        return [each for each in self.outputs if isinstance(each, StepOutcome)]

    @property
    def endings(self):
        return [each.ending for each in self.outcomes]


@pytest.fixture(params=[False, True], ids=["jazzy", "rolling"])
def hub(request):
    return Hub(request.param, a=False, b=False)


def test_the_first_bid_wins_and_its_finish_ends_the_step(hub):
    hub.start()
    for node in "bab":
        hub.say(Kind.RESPONSE, node)
    assert (hub.sent(Kind.CONFIRM), hub.sent(Kind.REJECT)) == (["b"], ["a", "b"])
    assert HubMessage(Kind.CONFIRM, "b", MOVE, "1", 4.0) in hub.outputs
    for completion in (0.5, float("nan")):
        hub.say(Kind.FEEDBACK, "b", completion=completion)
    assert hub.outputs[-1] == Feedback("1", 0.5)
    hub.say(Kind.FINISH, "a", success=True)
    hub.say(Kind.FINISH, "b", call=("move", "leia", "lab", "hall"), success=True)
    hub.say(8, "b")
    assert not hub.outcomes
    for _ in range(2):
        hub.say(Kind.FINISH, "b", status="a wheel is off")
    assert hub.outcomes == [StepOutcome("1", Ending.FAILED, 0.0, "'b' failed: a wheel is off")]


def test_a_bid_for_an_earlier_request_is_rejected_by_its_own_id():
    hub = Hub(True, a=False)
    hub.start()
    hub.auction.stop("1")
    hub.start("2")
    hub.say(Kind.RESPONSE, "a", "1")
    assert hub.outputs[-1] == HubMessage(Kind.REJECT, "a", MOVE, "1")
    assert [(each.ending, each.refused) for each in hub.outcomes] == [(Ending.CANCELED, True)]


def test_a_step_waits_for_a_busy_node_and_says_so(hub):
    del hub.running["b"]
    hub.under_way()
    hub.start("2", other := ("move", "leia", "lab", "hall"))
    hub.say(Kind.RESPONSE, "a", "2", other)
    hub.wait(10)
    assert (hub.sent(Kind.CONFIRM), hub.outcomes) == (["a"], [])
    assert Feedback("2", 0.0, "'a' to be free") in hub.outputs


def test_a_step_that_no_node_serves_was_not_begun(hub):
    hub.start(call=("move", "luke", "hall", "lab"))
    hub.wait(5)
    assert [(each.refused, each.retry) for each in hub.outcomes] == [(True, Retry.LATER)]


def test_a_node_that_is_stuck_on_an_unanswered_bid_is_set_free(hub):
    hub.start()
    hub.wait(1)
    kinds = [each.kind for each in hub.outputs if isinstance(each, HubMessage)]
    assert kinds == [Kind.REQUEST, Kind.REJECT, Kind.REJECT, Kind.REQUEST]


def test_a_cancel_is_repeated_until_the_status_confirms_it(hub):
    hub.under_way()
    hub.auction.stop("1")
    hub.wait(4)
    assert (hub.sent(Kind.CANCEL), hub.outcomes) == (["a"] * 4, [])
    hub.running["a"] = False
    hub.wait(2)
    assert hub.endings == [Ending.CANCELED]


def test_a_finish_counts_though_a_cancel_and_the_status_were_ahead_of_it(hub):
    hub.under_way()
    hub.auction.stop("1")
    hub.running["a"] = False
    hub.wait(1)
    hub.say(Kind.FINISH, "a", success=True)
    assert hub.endings == [Ending.SUCCEEDED]


def test_a_silent_node_keeps_its_step_until_it_is_back(hub):
    hub.under_way()
    del hub.running["a"]
    hub.wait(60)
    assert (hub.auction.silent("robot"), hub.auction.silent("other")) == (["a"], [])
    assert (len(hub.sent(Kind.REQUEST)), hub.outcomes) == (1, [])
    hub.running["a"] = False
    hub.wait(2)
    assert [(each.ending, each.refused) for each in hub.outcomes] == [(Ending.FAILED, False)]


def test_a_confirmation_that_came_to_nothing_is_not_sent_again(hub):
    hub.start()
    hub.say(Kind.RESPONSE, "a")
    hub.wait(5)
    assert (hub.sent(Kind.CONFIRM), hub.endings) == (["a"], [Ending.FAILED])


def test_a_node_that_someone_else_stops_interrupts_the_step(hub):
    hub.under_way()
    hub.running["a"] = False
    hub.wait(2)
    assert hub.endings == [Ending.INTERRUPTED]


def test_work_from_before_a_restart_is_stopped_before_any_is_taken_on():
    hub = Hub(True, a=True)
    hub.say(Kind.FEEDBACK, "a", "old")
    hub.wait(1)
    assert hub.outputs[-1] == HubMessage(Kind.CANCEL, "a", MOVE, "old")
    assert "'a' is running" in hub.auction.obstacles()[0]
    hub.running["a"] = False
    hub.wait(1)
    assert hub.auction.obstacles() == []


def test_beside_plansys2s_executor_nothing_is_touched(hub):
    hub.auction.alone, hub.running["a"] = False, True
    hub.say(Kind.RESPONSE, "b")
    hub.wait(5)
    assert (hub.outputs, "executor" in hub.auction.obstacles()[0]) == ([], True)


def test_a_status_that_trails_a_finish_is_no_stray_work(hub):
    hub.under_way()
    hub.say(Kind.FINISH, "a", success=True)
    hub.wait(1)
    assert hub.auction.obstacles() == hub.sent(Kind.CANCEL) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [("plansys2: [robt]", "unknown performer 'robt'"), ("plansys2: [robot, robot]", "twice")],
)
def test_the_config_names_known_performers(tmp_path, text, message):
    (file := tmp_path / "nodes.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_config(file)
