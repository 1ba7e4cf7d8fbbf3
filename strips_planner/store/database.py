"""The state store's file: its format, and the checks that it passes before it is written."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from uuid import uuid4

from strips_planner.files.outputs import create
from strips_planner.files.text import FilePath
from strips_planner.model.errors import InputError
from strips_planner.model.task import BOTH

VERSION = 1

_APPLICATION = 0x53545250  # "STRP", in the header's field for this
_TABLES = """
CREATE TABLE store (domain TEXT NOT NULL, epoch TEXT NOT NULL, paused INTEGER NOT NULL) STRICT;
CREATE TABLE beliefs (kind TEXT, name TEXT, value ANY, PRIMARY KEY (kind, name)) STRICT;
CREATE TABLE goals (place INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, goal TEXT NOT NULL) STRICT;
"""


class Database:
    """An open store, made if there is none. One that is damaged or foreign is refused unchanged.

    It keeps SQLite's rollback journal, so that between writes the one file is the whole store.
    """

    def __init__(self, path: FilePath, domain: str) -> None:
        self.path = Path(path)
        if not self.path.exists():
            create(self.path.resolve(), _empty(domain))
        with self.reading():
            self._connection = sqlite3.connect(f"{self.path.resolve().as_uri()}?mode=rw", uri=True)
        try:
            with self.reading():
                self._check(domain)
        except InputError:
            self.close()
            raise

    def close(self) -> None:
        self._connection.close()

    def rows(self, query: str) -> list[sqlite3.Row]:
        return self._connection.execute(query).fetchall()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Refuse the store by name if what is read from it makes no sense."""
        try:
            yield
        except InputError as error:
            raise InputError(f"{self.path}: {error}; it is left as it is") from None
        except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
            cause = f"is not a state store, or is damaged ({error})"
            raise InputError(f"{self.path}: {cause}; it is left as it is") from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A transaction. It is on disk when the block ends, or else `InputError` is raised."""
        try:
            with self._connection:
                yield self._connection
        except sqlite3.Error as error:
            raise InputError(f"{self.path}: the state store cannot be written: {error}") from None

    def _check(self, domain: str) -> None:
        if self.rows("PRAGMA application_id")[0][0] != _APPLICATION:
            raise InputError("is not a state store")
        if (version := self.rows("PRAGMA user_version")[0][0]) != VERSION:
            raise InputError(f"the state store has format {version}, and this reads {VERSION}")
        if (verdict := self.rows("PRAGMA integrity_check(1)")[0][0]) != "ok":
            raise InputError(f"the state store is damaged ({' '.join(verdict.split())})")
        ((owner, self.epoch),) = self.rows("SELECT domain, epoch FROM store")
        if not set(owner.split(BOTH)) <= set(domain.split(BOTH)):  # it may have gained a file
            raise InputError(f"the state store is of the domain '{owner}', not '{domain}'")


def _empty(domain: str) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as database:
        database.execute(f"PRAGMA application_id = {_APPLICATION}")
        database.execute(f"PRAGMA user_version = {VERSION}")
        database.executescript(_TABLES)
        database.execute("INSERT INTO store VALUES (?, ?, 0)", (domain, uuid4().hex))
        return database.serialize()
