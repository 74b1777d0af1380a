"""A profile's SQLite file: opening it safely, and its transactions. docs/profile.md has its tables.

The rollback journal is used, not a write-ahead log, so that between writes the profile is one file
and no old page lies outside it.
"""

import os
import sqlite3
import stat
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from burstlm.base.errors import BurstlmError
from burstlm.base.files import PathLike, require_writable

OWNER_ONLY = 0o600

_APPLICATION_ID = int.from_bytes(b"blmp", "big")
_VERSION = 1
_PATIENCE = 120  # Seconds to wait for another writer, which may be importing a million words.
_TABLES = [
    "words (id INTEGER PRIMARY KEY, word TEXT NOT NULL UNIQUE, count INTEGER NOT NULL,"
    " revision INTEGER NOT NULL)",
    "spellings (id INTEGER, spelling TEXT, kind INTEGER, count INTEGER NOT NULL,"
    " PRIMARY KEY (id, spelling, kind)) WITHOUT ROWID",
    "contexts (context BLOB PRIMARY KEY, followers BLOB NOT NULL) WITHOUT ROWID",
    "blocked (word TEXT PRIMARY KEY) WITHOUT ROWID",
    "abbreviations (short TEXT PRIMARY KEY, expansion TEXT NOT NULL) WITHOUT ROWID",
    "state (revision INTEGER NOT NULL, last_removal INTEGER NOT NULL)",
]
_DAMAGED = "Restore it from a copy, or import an export into a new profile."
_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program is holding it. Close that, and try again.",
    sqlite3.SQLITE_FULL: "Nothing was changed. Free some space, and try again.",
    sqlite3.SQLITE_NOTADB: "It is not a burstlm profile. Check the path.",
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_ERROR: _DAMAGED,  # Such as a missing column.
}


class Database:
    """Threads can share it. Without a path it is held in memory."""

    def __init__(self, path: PathLike | None) -> None:
        self.path = None if path is None else Path(path)
        self._lock = threading.RLock()
        self._writes = 0
        self._closed = False
        if self.path is not None:
            _create_private(self.path)
        with self._explaining():
            self.connection = sqlite3.connect(
                ":memory:" if self.path is None else self.path.absolute(),
                timeout=_PATIENCE,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            with self._explaining():
                self._set_up()
        except BaseException:
            self.connection.close()
            raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self.connection.close()

    def version(self) -> tuple[int, int]:
        """Changes whenever any process has changed the profile."""
        others = self.query("PRAGMA data_version")[0][0] if self.path else 0
        return self._writes, others

    def query(self, statement: str, *values: object) -> list[Any]:
        with self._lock:
            try:
                return self.connection.execute(statement, values).fetchall()
            except (sqlite3.Error, UnicodeDecodeError) as error:
                raise self._explained(error) from None

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """Queries that must see one state of the profile."""
        with self._transaction("BEGIN"):
            try:
                yield self.connection
            except (LookupError, TypeError, ValueError) as error:  # SQLite has no checksums.
                raise self._explained(error) from None

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Changes that take effect together or not at all."""
        with self._transaction("BEGIN IMMEDIATE"):
            self.connection.execute("UPDATE state SET revision = revision + 1")
            yield self.connection
            self._writes += 1

    def scrub(self) -> None:
        """Write the file afresh. Deleting zeroes a row, but not copies left when it was moved."""
        self.query("VACUUM")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, self._explaining():
            self.connection.execute(begin)
            try:
                yield
                self.connection.execute("COMMIT")
            finally:
                self.connection.rollback()

    def _set_up(self) -> None:
        # A write that spilled from the cache would lock readers out until it ended.
        for setting in "secure_delete = ON", "temp_store = MEMORY", "cache_spill = OFF":
            self.connection.execute(f"PRAGMA {setting}")
        if self._is_empty():
            with self._transaction("BEGIN IMMEDIATE"):
                if self._is_empty():
                    self._create_tables()
        if self.query("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise BurstlmError(f"{self.path} is a database, but not a profile. Check the path.")
        if self.query("PRAGMA user_version")[0][0] > _VERSION:
            raise BurstlmError(f"{self.path} is from a newer burstlm. Upgrade to open it.")
        self._restrict()

    def _is_empty(self) -> bool:
        return not self.query("SELECT 1 FROM sqlite_master LIMIT 1")

    def _create_tables(self) -> None:
        self._restrict()
        for table in _TABLES:
            self.connection.execute(f"CREATE TABLE {table}")
        self.connection.execute("INSERT INTO state VALUES (0, 0)")
        self.connection.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        self.connection.execute(f"PRAGMA user_version = {_VERSION}")

    def _restrict(self) -> None:
        """A copy or a restored backup may have lost its mode. SQLite gives a journal the same."""
        if self.path and (mode := stat.S_IMODE(self.path.stat().st_mode)) & ~OWNER_ONLY:
            with suppress(OSError):
                self.path.chmod(mode & OWNER_ONLY)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, UnicodeDecodeError) as error:
            raise self._explained(error) from None

    def _explained(self, error: Exception) -> BurstlmError:
        name = self.path or "The profile"
        if self._closed:
            return BurstlmError(f"{name} has been closed. Open it again.")
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if not code:  # Python's own message would quote the person's words.
            return BurstlmError(f"{name} is damaged. {_DAMAGED}")
        remedy = _REMEDIES.get(code, "Check that you may read and write it and its folder.")
        return BurstlmError(f"{name}: {error}. {remedy}")


def _create_private(path: Path) -> None:
    if path.is_file():
        # SQLite would take a file of one byte for an empty database.
        if path.stat().st_size == 1:
            raise BurstlmError(f"{path} is not a burstlm profile. Check the path.")
        return
    require_writable(path)
    with suppress(FileExistsError):
        os.close(os.open(path.resolve(), os.O_CREAT | os.O_EXCL | os.O_WRONLY, OWNER_ONLY))
