import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from strips_planner.model.errors import InputError
from strips_planner.model.world import NEVER, Observation
from strips_planner.pddl.reader import parse_domain, parse_task
from strips_planner.perception.world import WorldModel
from strips_planner.store.database import Database
from strips_planner.store.world import StoredWorldModel

DOMAIN = """(define (domain lab) (:types sample)
  (:predicates (dosed ?s - sample) (racked ?s - sample) (shut))
  (:functions (stock) (pressure))
  (:action dose :parameters (?s - sample) :effect (dosed ?s)))"""
PROBLEM = """(define (problem day) (:domain lab) (:objects s1 s2 - sample)
  (:init (racked s1) (racked s2) (= (stock) 3)) (:goal (dosed s1)))"""
A_MORNING = Observation(
    "execution_monitor",
    1.0,
    facts=frozenset({("dosed", "s1")}),
    deleted=frozenset({("racked", "s1")}),
    objects={"s3": "sample"},
    values={("stock",): 0.1 + 0.2},
    gone=frozenset({"s2"}),
    in_doubt=frozenset({("dose", "s3")}),
    receipt="tag attempt",
)


def door(stamp, pressure=1.0):
    senses = frozenset({"shut", "pressure"})
    values = {("pressure",): pressure}
    return Observation("door", stamp, frozenset({("shut",)}), senses, values=values)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "lab #1?.db"


@pytest.fixture
def start(file):
    """Starts a world model on the store. Earlier ones are not closed, as after a crash."""
    databases = []

    def start(domain=DOMAIN):
        first = parse_task(parse_domain(DOMAIN), PROBLEM)
        domain = parse_domain(domain)
        databases.append(Database(file, domain.name))
        return StoredWorldModel(databases[-1], domain, WorldModel(first.domain, "", first))

    yield start
    for database in databases:
        database.close()


def test_all_that_was_believed_is_back_after_a_restart_and_not_the_start_state(start):
    before = start()
    before.observe(A_MORNING, 1.0)
    after = start()
    assert (before.restored, after.restored) == (False, True)
    assert vars(after.state(2.0)) == vars(before.state(2.0)) | {"value_stamps": {}}
    assert after.state(2.0).facts == {("dosed", "s1")}


def test_a_batch_that_is_sent_again_after_a_restart_is_known_for_a_duplicate(start):
    start().observe(A_MORNING, 1.0)
    assert not start().observe(A_MORNING, 2.0)


def test_what_was_sensed_is_awaited_and_not_remembered(start):
    start().observe(door(1.0), 1.0)
    state = start().state(2.0)
    assert state.sensed == {"shut": NEVER, "pressure": NEVER}
    assert (("shut",) in state.facts, state.values) == (False, {("stock",): 3})


def test_the_predicate_of_a_retired_sensor_is_believed_once_a_person_sets_it(start):
    start().observe(door(1.0), 1.0)
    start().observe(Observation("user", 2.0, frozenset({("shut",)})), 2.0)
    state = start().state(3.0)
    assert (list(state.sensed), ("shut",) in state.facts) == (["pressure"], True)


def test_readings_do_not_wear_the_disk(start, file):
    world = start()
    world.observe(door(1.0), 1.0)
    before = file.read_bytes()
    assert world.observe(door(2.0, pressure=0.5), 2.0)
    assert file.read_bytes() == before


def test_a_batch_that_cannot_be_saved_is_refused_and_can_come_again(start, file):
    world = start()
    before = world.state(1.0)
    with closing(sqlite3.connect(file, isolation_level=None)) as other:
        full = "BEFORE INSERT ON beliefs BEGIN SELECT RAISE(ABORT, 'the disk is full'); END"
        other.execute(f"CREATE TRIGGER full {full}")
        with pytest.raises(InputError, match="cannot be written: the disk is full"):
            world.observe(A_MORNING, 1.0)
        assert world.state(1.0) == start().state(1.0) == before
        other.execute("DROP TRIGGER full")
    assert world.observe(A_MORNING, 1.0)
    assert start().state(1.0).in_doubt == {("dose", "s3")}


def run_sql(file, statement):
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        database.execute(statement)


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda file: file.write_text(DOMAIN), "is not a state store"),
        (lambda file: file.write_text(""), "is not a state store"),
        (lambda file: os.truncate(file, 9000), "damaged"),
        (lambda file: file.write_bytes(file.read_bytes().replace(b"s1", b"s9", 1)), "damaged"),
        (lambda file: run_sql(file, "DROP TABLE beliefs"), "damaged"),
        (lambda file: run_sql(file, "PRAGMA user_version = 2"), "has format 2"),
        (lambda file: run_sql(file, "UPDATE store SET domain = 'mill'"), "of the domain 'mill'"),
    ],
)
def test_a_damaged_or_foreign_store_is_refused_by_name_and_left_as_it_is(start, file, harm, cause):
    start()
    harm(file)
    before = file.read_bytes()
    with pytest.raises(InputError, match=cause) as refusal:
        start()
    assert str(file) in str(refusal.value)
    assert (file.read_bytes(), list(file.parent.iterdir())) == (before, [file])


def test_a_domain_may_grow_but_not_lose_what_the_store_has(start):
    start()
    assert start(DOMAIN.replace("(shut)", "(shut) (lit)")).restored
    with pytest.raises(InputError, match="does not fit the domain: unknown predicate 'racked'"):
        start(DOMAIN.replace("racked", "shelved"))


WRITER = """
import itertools, sys
from test_stored_world import *
domain = parse_domain(DOMAIN)
world = StoredWorldModel(Database(sys.argv[1], "lab"), domain, WorldModel(domain, ""))
for n in itertools.count(1):
    world.observe(Observation("", n, values={("stock",): n}, receipt=str(n)), n)
    print(n, flush=True)
"""


def test_kill_9_in_the_midst_of_writes_loses_nothing_that_was_acknowledged(start, file):
    command, here = [sys.executable, "-c", WRITER, file], Path(__file__).parent
    with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=here) as writer:
        heard = [writer.stdout.readline() for _ in range(20)]
        writer.send_signal(signal.SIGKILL)
        heard += writer.stdout.readlines()
    state = start().state(0.0)
    assert state.values[("stock",)] == int(state.receipt) >= int(heard[-1])
