"""Who the bot is to a server."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol
from uuid import UUID

from hodman_protocol.errors import JoinError, UsageError

# All that a vanilla server asks of a name at login.
LOGIN_NAME = re.compile(r"[!-~]{1,16}")


@dataclass(frozen=True, slots=True)
class Profile:
    name: str
    uuid: UUID


@dataclass(frozen=True, slots=True)
class ChatKeys:
    """A player certificate: the key that signs chat, and the account service's signature on it."""

    # DER, as SubjectPublicKeyInfo.
    public_key: bytes = field(repr=False)
    key_signature: bytes = field(repr=False)
    expires_ms: int
    # From this time the service hands out a new certificate.
    refresh_ms: int
    sign: Callable[[bytes], bytes] = field(repr=False, compare=False)


class Identity(Protocol):
    @property
    def profile(self) -> Profile: ...

    async def join_server(self, server_hash: str) -> None:
        """Tell the session service that this account is joining. Raises JoinError if that is refused."""

    async def chat_keys(self) -> ChatKeys | None:
        """A certificate that is valid now, or None if this account cannot sign chat."""


def offline_uuid(name: str) -> UUID:
    """The UUID that an offline-mode server gives to this name."""
    digest = hashlib.md5(f"OfflinePlayer:{name}".encode(), usedforsecurity=False).digest()
    return UUID(bytes=digest, version=3)


class OfflineIdentity:
    """A bare name, for servers that do not check accounts."""

    def __init__(self, name: str) -> None:
        if not LOGIN_NAME.fullmatch(name):
            raise UsageError(
                f"{name[:40]!r} cannot be a player's name: use 1 to 16 letters, digits or underscores."
            )
        self.profile = Profile(name, offline_uuid(name))

    async def join_server(self, server_hash: str) -> None:
        raise JoinError(
            "The server is in online mode, so it needs a real account. "
            "Sign in with `hodman login`, then join with --account."
        )

    async def chat_keys(self) -> ChatKeys | None:
        return None
