"""The one SQLite file, and what is kept in or beside it."""

from hodman.storage.database import Database, StorageError
from hodman.storage.lock import ProcessLock
from hodman.storage.store import Store, stored

__all__ = ["Database", "ProcessLock", "StorageError", "Store", "stored"]
