"""A world model whose beliefs are on disk before anyone hears of them."""

from collections import defaultdict
from copy import copy
from dataclasses import replace
from typing import Any

from strips_planner.model.errors import within
from strips_planner.model.facts import Fact
from strips_planner.model.task import Domain
from strips_planner.model.world import NEVER, Observation, WorldState
from strips_planner.perception.world import WorldModel
from strips_planner.store.database import Database

type _Rows = dict[tuple[str, Fact], str | float | None]


class StoredWorldModel:
    """The `WorldModel` that a store has, or else `first`. What is sensed is not kept.

    The receipt is saved with the batch that it came on, so one that is echoed has lasted. The epoch
    is the store's, since a restart loses nothing that the monitor would have to give back.
    """

    def __init__(self, database: Database, domain: Domain, first: WorldModel) -> None:
        self._database = database
        self._written: _Rows = {}
        with database.reading(), within("the state store does not fit the domain"):
            for kind, name, value in database.rows("SELECT kind, name, value FROM beliefs"):
                self._written[kind, tuple(name.split())] = value
            self.restored = bool(self._written)
            rows = self._written or _rows(first.state(0.0))
            self._model = WorldModel.restored(domain, _state(rows, database.epoch))
        self._saved = WorldState("", 0.0)
        self._save(self._model.state(0.0))

    def state(self, now: float) -> WorldState:
        return self._model.state(now)

    def observe(self, batch: Observation, now: float) -> bool:
        """As for `WorldModel`. A batch that cannot be saved is refused too."""
        trial = copy(self._model)
        if applied := trial.observe(batch, now):
            self._save(trial.state(now))
            self._model = trial
        return applied

    def _save(self, world: WorldState) -> None:
        """Write the rows that differ. Most batches are of sensors, and change none."""
        timeless = replace(world, stamp=0.0, sensed=dict.fromkeys(world.sensed, NEVER))
        if timeless == self._saved:
            return
        rows, old = _rows(world), self._written
        with self._database.writing() as database:
            database.executemany(
                "DELETE FROM beliefs WHERE kind = ? AND name = ?",
                [(kind, " ".join(name)) for kind, name in old.keys() - rows.keys()],
            )
            database.executemany(
                "REPLACE INTO beliefs VALUES (?, ?, ?)",
                [
                    (kind, " ".join(name), value)
                    for (kind, name), value in rows.items() - old.items()
                ],
            )
        self._saved, self._written = timeless, rows


def _rows(world: WorldState) -> _Rows:
    sensed = world.sensed
    return {
        ("receipt", ()): world.receipt,
        **{("object", (name,)): kind for name, kind in world.objects.items()},
        **{("fact", fact): None for fact in world.facts if fact[0] not in sensed},
        **{("value", term): n for term, n in world.values.items() if term[0] not in sensed},
        **{("in doubt", call): None for call in world.in_doubt},
        **{("sensed", (name,)): None for name in sensed},
        **{("gone", (name,)): None for name in world.gone},
    }


def _state(rows: _Rows, epoch: str) -> WorldState:
    kinds: dict[str, dict[Fact, Any]] = defaultdict(dict)
    for (kind, name), value in rows.items():
        kinds[kind][name] = value
    return WorldState(
        epoch,
        0.0,
        objects={name: kind for (name,), kind in sorted(kinds["object"].items())},
        facts=frozenset(kinds["fact"]),
        values=kinds["value"],
        sensed={name: NEVER for (name,) in kinds["sensed"]},
        gone=frozenset(name for (name,) in kinds["gone"]),
        receipt=kinds["receipt"][()],
        in_doubt=frozenset(kinds["in doubt"]),
    )
