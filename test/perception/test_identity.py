import math
import random

import pytest

from strips_planner.geometry.poses import transform
from strips_planner.model.errors import InputError
from strips_planner.perception.identity import Identities, Sighting, Thing


def cups(**starts):
    return Identities({n: Thing(class_id="cup", start=(x, 0, 0)) for n, x in starts.items()})


def look(identities, *xs, ids=None, kind="cup"):
    ids = ids or [""] * len(xs)
    seen = [Sighting(id_, kind, transform((x, 0, 0))) for id_, x in zip(ids, xs, strict=True)]
    return {name: pose[0, 3] for name, pose in identities.name(seen).items()}


@pytest.mark.parametrize("ids", [None, ["0", "1"]], ids=["no ids", "numbered afresh"])
def test_two_of_a_class_keep_their_names_in_any_order_as_they_move(ids):
    identities, chance = cups(first=0, second=0.1), random.Random(0)
    for frame in range(200):
        places = {"first": frame * 0.02, "second": frame * 0.02 + 0.1}
        assert look(identities, *chance.sample(list(places.values()), 2), ids=ids) == places


def test_a_hidden_one_does_not_take_its_neighbours_place():
    assert look(cups(first=0, second=0.04), 0.039) == {"second": 0.039}


def test_one_that_turns_up_far_away_is_named_only_when_no_other_is_missing():
    identities = cups(first=0, second=1)
    assert look(identities, 5) == {}
    assert look(identities, 5, 0) == {"first": 0, "second": 5}


def test_the_detectors_own_track_or_a_carrier_tells_which_one_turned_up():
    identities = cups(first=0, second=1)
    look(identities, 0, 1, ids=["7", "8"])
    assert look(identities, 5, ids=["7"]) == {"first": 5}
    identities.expect("second", (9, 0, 0))
    assert look(identities, 9) == {"second": 9}


def test_newcomers_get_the_free_names_and_extras_none():
    identities = Identities(dict.fromkeys(["first", "second"], Thing(class_id="cup")))
    assert look(identities, 3) == {"first": 3}
    assert look(identities, 1, 3, 2) == {"first": 3, "second": 1}
    assert look(identities, 3, kind="plate") == look(identities, math.nan) == {}


def test_a_declared_id_outranks_class_and_place():
    identities = Identities({"mine": Thing(id="4"), "other": Thing(class_id="cup")})
    assert look(identities, 1, 2, ids=["", "4"]) == {"other": 1, "mine": 2}
    with pytest.raises(InputError, match="same 'id'"):
        Identities(dict.fromkeys("ab", Thing(id="4")))
