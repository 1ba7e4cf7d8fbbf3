import pytest

from strips_planner.model.facts import Literal
from strips_planner.model.step import Step

LIT = Literal(("lit",))
READER = Step(0, ("read",), frozenset({LIT}), frozenset())
ADDER = Step(1, ("switch-on",), frozenset(), frozenset({LIT}))
DELETER = Step(2, ("switch-off",), frozenset(), frozenset({LIT.negated()}))
HOLDER = Step(3, ("change-bulb",), frozenset(), frozenset({LIT}), frozenset({LIT.fact}))


@pytest.mark.parametrize(
    ("one", "other"),
    [(READER, DELETER), (ADDER, DELETER), (HOLDER, READER), (HOLDER, ADDER)],
    ids=str,
)
def test_a_deleter_and_a_user_interfere_whichever_is_under_way(one, other):
    assert LIT in one.interference(other) & other.interference(one)


def test_a_consumer_waits_for_its_supplier_and_not_the_other_way_round():
    assert (ADDER.interference(READER), READER.interference(ADDER)) == ({LIT}, set())


def test_two_readers_or_two_adders_may_overlap():
    assert not READER.interference(READER) | ADDER.interference(ADDER)
