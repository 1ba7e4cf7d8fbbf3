import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from test_stored_world import DOMAIN

from strips_planner.execution.messages import Achieve, Cancel, CutOff, Mode, Pause, Resume
from strips_planner.model.errors import InputError
from strips_planner.model.world import NEVER
from strips_planner.pddl.reader import parse_domain
from strips_planner.perception.world import WorldModel
from strips_planner.store.database import Database
from strips_planner.store.goals import GoalStore
from strips_planner.store.world import StoredWorldModel

FIRST = Achieve("z", "(dosed s1)", plan="(dose s1) ; it's approved")
SECOND = Achieve("a", "(and (dosed s3) (shut))", Mode.JOIN, partial=True)


def after(file, *orders):
    """What a monitor inherits, once its forerunner has had these orders."""
    with closing(Database(file, "lab")) as database:
        store = GoalStore(database)
        for order in orders:
            store.note(order)
    with closing(Database(file, "lab")) as database:
        return GoalStore(database).inherited()


def test_open_goals_come_back_whole_and_in_order_but_no_dry_run_or_canceled_one(tmp_path):
    others = Achieve("dry", "(shut)", dry_run=True), Achieve("off", "(shut)"), Cancel("off")
    assert after(tmp_path / "lab.db", FIRST, *others, SECOND) == [CutOff((FIRST, SECOND))]


def test_a_pause_outlasts_a_restart_until_it_is_ended(tmp_path):
    assert after(tmp_path / "lab.db", Pause()) == [Pause()]
    assert after(tmp_path / "lab.db", Resume()) == []


def test_a_goal_that_makes_no_sense_refuses_the_store(tmp_path):
    after(file := tmp_path / "lab.db", FIRST)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute("UPDATE goals SET goal = replace(goal, 'replace', 'repl')")
    with pytest.raises(InputError, match=r"lab\.db: .* damaged"):
        after(file)


def test_a_store_of_version_1_opens(tmp_path):
    file = shutil.copy(Path(__file__).with_name("version-1.db"), tmp_path)
    assert after(file) == [CutOff((FIRST, SECOND)), Pause()]
    domain = parse_domain(DOMAIN)
    with closing(Database(file, "lab")) as database:
        world = StoredWorldModel(database, domain, WorldModel(domain, "")).state(0.0)
    assert (world.objects, world.gone) == ({"s1": "sample", "s3": "sample"}, {"s2"})
    assert (world.facts, world.values) == ({("dosed", "s1")}, {("stock",): 0.1 + 0.2})
    assert (world.in_doubt, world.receipt) == ({("dose", "s3")}, "tag attempt")
    assert world.sensed == {"shut": NEVER, "pressure": NEVER}
