"""A lock between processes that ends with its holder, however that ends."""

from pathlib import Path

import filelock

from hodman.storage.database import StorageError


class ProcessLock:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = filelock.FileLock(path, blocking=False, thread_local=False)

    def acquire(self) -> bool:
        """False if someone else holds it."""
        try:
            self._lock.acquire()
        except filelock.Timeout:
            return False
        except OSError as error:
            raise StorageError(f"Cannot write in {self._path.parent}: {error}.") from error
        return True

    def release(self) -> None:
        self._lock.release(force=True)
