"""A connection whose failures are sentences, and whose tables are migrated part by part."""

from __future__ import annotations

import logging
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.wording import counted

log = logging.getLogger(__name__)

_Value = TypeVar("_Value")

# What reading a row's contents raises when they are not what was written.
_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error, UsageError)

# The tick waits while another process writes, so this is short.
BUSY_SECONDS = 3.0

_REMEDIES = {
    sqlite3.SQLITE_BUSY: "Another program has it locked. Close that, and try again.",
    sqlite3.SQLITE_LOCKED: "Another program has it locked. Close that, and try again.",
    sqlite3.SQLITE_FULL: "The disk is full. Free some space; what was stored is kept.",
    sqlite3.SQLITE_IOERR: "The disk failed or is full; what was stored is kept.",
    sqlite3.SQLITE_READONLY: "It is read-only. Allow writing there, or set HODMAN_HOME to another folder.",
    sqlite3.SQLITE_CANTOPEN: "Allow writing there, or set HODMAN_HOME to another folder.",
    sqlite3.SQLITE_CORRUPT: "It is damaged, and untouched. Restore a copy, or move it away to start anew.",
    sqlite3.SQLITE_NOTADB: "It is damaged, and untouched. Restore a copy, or move it away to start anew.",
}


class StorageError(HodmanError):
    """The database cannot be read or written."""

    def __init__(self, message: str, *, remedy: str = "My terminal has the details.") -> None:
        super().__init__(message)
        # Other players need not learn where the bot keeps its files.
        self.for_chat = f"I can't use my database. {remedy}"


class Database:
    """With no path it lives in memory. Use it from the reactor's thread only."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        with self._explaining():
            if path is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(path or ":memory:", timeout=BUSY_SECONDS, isolation_level=None)
        self._connection.text_factory = partial(str, encoding="utf-8", errors="replace")
        try:
            self.query("PRAGMA journal_mode = WAL")
            # With WAL this survives a killed process, and a power cut loses only the last moments.
            self.execute("PRAGMA synchronous = NORMAL")
            self.execute("PRAGMA foreign_keys = ON")
            self.execute(
                "CREATE TABLE IF NOT EXISTS versions (part TEXT PRIMARY KEY, version INTEGER NOT NULL)"
            )
        except StorageError:
            self.close()
            raise

    def migrate(self, part: str, migrations: Sequence[str | Callable[[Database], None]]) -> None:
        """Run the SQL scripts and functions that this part has not had. Released ones are never edited."""
        if self._version_of(part) == len(migrations):
            return
        with self.transaction():
            version = self._version_of(part)
            if version > len(migrations):
                raise StorageError(f"{self.path} was written by a later hodman. Upgrade to open it.")
            for script in migrations[version:]:
                if callable(script):
                    script(self)
                else:
                    for statement in _statements(script):
                        self.execute(statement)
            self.execute("INSERT OR REPLACE INTO versions VALUES (?, ?)", (part, len(migrations)))

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> int:
        """The id of the last row inserted."""
        with self._explaining():
            return self._connection.execute(sql, parameters).lastrowid or 0

    def execute_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.transaction(), self._explaining():
            self._connection.executemany(sql, rows)

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._explaining():
            return self._connection.execute(sql, parameters).fetchall()

    def read(
        self, sql: str, parameters: Sequence[object], parse: Callable[..., _Value], what: str
    ) -> list[_Value]:
        """`parse(*row)` for each row. Damaged rows are passed over with a warning, and left as they are."""
        rows, values = self.query(sql, parameters), []
        for row in rows:
            try:
                values.append(parse(*row))
            except _DAMAGE as error:
                log.debug("A damaged row: %r", error)
        if damaged := len(rows) - len(values):
            log.warning("I do without %s of %s.", counted(damaged, "damaged record"), what)
        return values

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of it or none. Never await inside one."""
        if self._connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.execute("COMMIT")
        except BaseException:
            self._connection.rollback()
            raise

    def close(self) -> None:
        self._connection.close()

    def _version_of(self, part: str) -> int:
        rows = self.query("SELECT version FROM versions WHERE part = ?", (part,))
        if rows and not isinstance(rows[0][0], int):
            remedy = _REMEDIES[sqlite3.SQLITE_CORRUPT]
            raise StorageError(f"Cannot use the database {self.path}. {remedy}", remedy=remedy)
        return rows[0][0] if rows else 0

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            remedy = _REMEDIES[sqlite3.SQLITE_CANTOPEN]
            raise StorageError(f"Cannot use the database {self.path}: {error.strerror}. {remedy}") from error
        except sqlite3.Error as error:
            known = _REMEDIES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            if known is None:
                raise
            raise StorageError(f"Cannot use the database {self.path}. {known}", remedy=known) from error


def _statements(script: str) -> Iterator[str]:
    # `executescript` would commit the transaction that makes a migration atomic.
    pending = ""
    for piece in script.split(";"):
        pending += piece + ";"
        if sqlite3.complete_statement(pending):
            yield pending
            pending = ""
