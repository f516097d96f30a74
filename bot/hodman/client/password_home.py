"""The settings name no server, so this keeps a file's password from going to any but the first it went to."""

from pathlib import Path

from hodman.storage import Database, Store, stored
from hodman_protocol.errors import UsageError
from hodman_protocol.hosts import is_this_computer


class PasswordHome:
    def __init__(self, database: Database, settings_file: Path, host: str) -> None:
        self._store = Store(database, "hodman.on_join", "")
        self._file = settings_file.resolve()
        self._key = self._file.as_uri()
        self._host = host.lower().rstrip(".")

    def check(self) -> None:
        first = stored(self._store, self._key, str, self._host)
        if first != self._host and not is_this_computer(self._host):
            raise UsageError(
                f"on_join in {self._file} holds the password for {first}, and I do not send it to "
                f"{self._host}. Give that server a file of its own, and name it with --config."
            )

    def settle(self) -> None:
        """Only once the server has let the bot in, so that a mistyped address is not remembered."""
        if not is_this_computer(self._host) and self._key not in self._store:
            self._store[self._key] = self._host
