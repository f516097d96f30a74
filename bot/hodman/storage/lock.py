"""A lock between processes that ends with its holder, however that ends."""

import sqlite3
from pathlib import Path

from hodman.storage.database import StorageError


class ProcessLock:
    """SQLite's file lock, because it behaves the same on Windows, macOS and Linux."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: sqlite3.Connection | None = None

    def acquire(self) -> bool:
        """False if someone else holds it."""
        if self._connection is not None:
            return True
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            self._connection.execute("BEGIN EXCLUSIVE")
        except (OSError, sqlite3.Error) as error:
            self.release()
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                return False
            raise StorageError(f"Cannot write in {self._path.parent}: {error}.") from error
        return True

    def release(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
