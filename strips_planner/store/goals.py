"""The goals that have not ended, and whether the monitor is paused."""

import json
from dataclasses import asdict

from strips_planner.execution.messages import Achieve, Cancel, CutOff, Mode, Order, Pause, Resume
from strips_planner.store.database import Database


class GoalStore:
    """A monitor's orders, for its successor. A write that fails raises `InputError`."""

    def __init__(self, database: Database) -> None:
        self._database = database
        with database.reading():
            rows = database.rows("SELECT id, goal FROM goals ORDER BY place")
            self._goals = {key: _goal(key, **json.loads(fields)) for key, fields in rows}
            self._paused = bool(database.rows("SELECT paused FROM store")[0][0])

    def inherited(self) -> list[Order]:
        """What to tell a new monitor first."""
        held: list[Order] = [CutOff(tuple(self._goals.values()))] if self._goals else []
        return held + [Pause()] * self._paused

    def note(self, order: Order) -> None:
        """Keep an order, before the monitor is given it."""
        match order:
            case Achieve(dry_run=False):
                fields = asdict(order)
                del fields["goal_id"], fields["dry_run"]
                with self._database.writing() as database:
                    row = order.goal_id, json.dumps(fields)
                    database.execute("REPLACE INTO goals (id, goal) VALUES (?, ?)", row)
                self._goals[order.goal_id] = order
            case Cancel():
                self.drop(order.goal_id)
            case Pause() | Resume():
                with self._database.writing() as database:
                    database.execute("UPDATE store SET paused = ?", [isinstance(order, Pause)])
                self._paused = isinstance(order, Pause)

    def drop(self, *goal_ids: str) -> None:
        """Forget goals that have ended, or that are only waiting for their steps to stop."""
        if known := [key for key in goal_ids if self._goals.pop(key, None)]:
            with self._database.writing() as database:
                database.executemany("DELETE FROM goals WHERE id = ?", [[key] for key in known])


def _goal(key: str, text: str, mode: str, plan: str, partial: bool) -> Achieve:
    return Achieve(key, str(text), Mode(mode), str(plan), bool(partial))
