"""The token file: readable by its owner only, and replaced whole or not at all."""

from __future__ import annotations

import contextlib
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from uuid import UUID

import filelock
import msgspec

from hodman_protocol.errors import UsageError
from hodman_protocol.replacing import move_over

FORMAT = 1
# A writer holds the lock for one small write, so a blocking wait is brief.
_LOCK_SECONDS = 2.0


class Secret(msgspec.Struct, frozen=True):
    """A record that no log or traceback shows the inside of."""

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return []


class Certificate(Secret, frozen=True, kw_only=True):
    # Both keys are DER.
    private_key: bytes
    public_key: bytes
    signature: bytes
    expires_ms: int
    refresh_ms: int


class Credentials(Secret, frozen=True, kw_only=True):
    name: str
    uuid: UUID
    # The one service that these tokens may go to. Empty means Microsoft's.
    service_url: str = ""
    # The address that the user typed, which may only have pointed to that service.
    given_url: str = ""
    # A refresh token works only with the application that it was issued to.
    application_id: str = ""
    # Microsoft's refresh token, or another service's client token.
    renewal_token: str = ""
    game_token: str
    # Seconds since 1970, if the service said.
    game_token_expires: float | None = None
    certificate: Certificate | None = None

    def is_same_account(self, other: Credentials) -> bool:
        return (self.service_url, self.uuid) == (other.service_url, other.uuid)


class _Header(msgspec.Struct):
    format: int


class _File(_Header):
    accounts: list[Credentials]


class TokenStore:
    """Nothing is kept in memory, because the other processes of a crew write the same file."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[Credentials]:
        try:
            content = self.path.read_bytes()
            if os.name == "posix" and self.path.stat().st_mode & 0o077:
                self.path.chmod(0o600)
        except FileNotFoundError:
            return []
        except OSError as error:
            raise UsageError(f"Cannot read {self.path}: {error.strerror}.") from None
        try:
            if msgspec.json.decode(content, type=_Header).format > FORMAT:
                raise UsageError(f"{self.path} was written by a newer hodman. Upgrade to use its accounts.")
            return msgspec.json.decode(content, type=_File).accounts
        except (ValueError, RecursionError):
            raise UsageError(
                f"{self.path} is damaged. Delete it, and sign in again with `hodman login`."
            ) from None

    def latest(self, credentials: Credentials) -> Credentials | None:
        return next(filter(credentials.is_same_account, self.read()), None)

    def add(self, credentials: Credentials) -> None:
        with self._editing() as accounts:
            accounts[:] = [*(each for each in accounts if not each.is_same_account(credentials)), credentials]

    def update(self, credentials: Credentials) -> None:
        """An account that was signed out meanwhile stays out."""
        with self._editing() as accounts:
            accounts[:] = [credentials if each.is_same_account(credentials) else each for each in accounts]

    def remove(self, credentials: Credentials) -> None:
        with self._editing() as accounts:
            accounts[:] = [each for each in accounts if not each.is_same_account(credentials)]

    @contextlib.contextmanager
    def _editing(self) -> Iterator[list[Credentials]]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # The system lets go of it when its holder dies.
            with filelock.FileLock(self.path.with_name(f".{self.path.name}.lock"), _LOCK_SECONDS):
                accounts = self.read()
                yield accounts
                self._replace(msgspec.json.format(msgspec.json.encode(_File(FORMAT, accounts))))
        except filelock.Timeout:
            raise UsageError(
                f"Another hodman is writing {self.path}, and has not finished. Try again."
            ) from None
        except OSError as error:
            raise UsageError(f"Cannot write {self.path}: {error.strerror}.") from None

    def _replace(self, content: bytes) -> None:
        target = self.path.resolve()
        # mkstemp makes the file owner-only before anything is in it.
        descriptor, name = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            move_over(draft, target)
        finally:
            draft.unlink(missing_ok=True)
