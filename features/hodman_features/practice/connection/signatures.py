"""Checks a client's chat: its key, its chain of signatures, and what it says that it has seen."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from uuid import UUID

from hodman_features.practice.state.game import PlayerState
from hodman_protocol import messages as m
from hodman_protocol.identity import offline_uuid

_WINDOW = 20
_MOST_TRACKED = 4096


class ChatFault(Exception):
    """Grounds for a kick. Its text ends the translation key."""


@dataclass
class _Tracked:
    signature: bytes
    is_acknowledged: bool = False


@dataclass
class _Chain:
    session_id: UUID
    public_key: bytes
    expires_ms: int
    index: int = 0


class SignatureChecks:
    """One for each time that a client enters play. Where later versions only break the chain, this kicks."""

    def __init__(self, player: PlayerState) -> None:
        self._player = player
        self._tracked: list[_Tracked | None] = [None] * _WINDOW
        self._last_delivered: bytes | None = None
        self._chain: _Chain | None = None
        self._timestamp_ms = 0

    @property
    def has_key(self) -> bool:
        return self._chain is not None

    def start(self, message: m.StartChatSession) -> None:
        player, authority = self._player, self._player.game.rules.chat_authority
        if message.expires_ms < max(self._now_ms(), self._chain.expires_ms if self._chain else 0):
            raise ChatFault("expired_public_key")
        certified = player.uuid.bytes + struct.pack(">q", message.expires_ms) + message.public_key
        is_forged = authority and not _is_signed(certified, message.key_signature, authority, by_service=True)
        # No service vouches for the UUID that an offline server makes up.
        if is_forged or player.uuid == offline_uuid(player.name):
            raise ChatFault("invalid_public_key_signature")
        self._chain = _Chain(message.session_id, message.public_key, message.expires_ms)

    def track(self, signature: bytes) -> None:
        """A signed message has been sent to this client."""
        if signature != self._last_delivered:
            self._last_delivered = signature
            self._tracked.append(_Tracked(signature))
        if len(self._tracked) > _MOST_TRACKED:
            raise ChatFault("too_many_pending_chats")

    def advance(self, offset: int) -> None:
        if not 0 <= offset <= len(self._tracked) - _WINDOW:
            raise ChatFault("chat_validation_failed")
        del self._tracked[:offset]

    def check(self, message: m.SendChat | m.SendCommand, text: str | None, signature: bytes | None) -> None:
        """`text` is the part of the message that must be signed, if there is one."""
        seen = []
        if message.last_seen is not None:
            seen = self._acknowledged(message.last_seen)
            if message.timestamp_ms < self._timestamp_ms:
                raise ChatFault("out_of_order_chat")
            self._timestamp_ms = message.timestamp_ms
        if (chain := self._chain) is None or text is None:
            return
        if chain.expires_ms < self._now_ms():
            raise ChatFault("expired_public_key")
        content = text.encode()
        signed = [
            *(struct.pack(">i", 1), self._player.uuid.bytes, chain.session_id.bytes),
            struct.pack(">iqqi", chain.index, message.salt, message.timestamp_ms // 1000, len(content)),
            *(content, struct.pack(">i", len(seen)), *seen),
        ]
        if signature is None or not _is_signed(b"".join(signed), signature, chain.public_key):
            raise ChatFault("unsigned_chat")
        chain.index += 1

    def _acknowledged(self, report: m.LastSeen) -> list[bytes]:
        self.advance(report.offset)
        if report.acknowledged >> _WINDOW:
            raise ChatFault("chat_validation_failed")
        seen = []
        for slot, entry in enumerate(self._tracked[:_WINDOW]):
            if report.acknowledged >> slot & 1:
                if entry is None:
                    raise ChatFault("chat_validation_failed")
                entry.is_acknowledged = True
                seen.append(entry.signature)
            elif entry is not None and entry.is_acknowledged:
                raise ChatFault("chat_validation_failed")
            else:
                self._tracked[slot] = None
        if report.checksum and report.checksum != _checksum(seen):
            raise ChatFault("chat_validation_failed")
        return seen

    def _now_ms(self) -> float:
        return self._player.game.clock.seconds() * 1000


def _checksum(signatures: Sequence[bytes]) -> int:
    hashes = [_array_hash(struct.unpack(f"{len(each)}b", each)) for each in signatures]
    return _array_hash(hashes) % 256 or 1


def _array_hash(values: Sequence[int]) -> int:
    return reduce(lambda total, value: (31 * total + value) % 2**32, values, 1)


def _is_signed(content: bytes, signature: bytes, public_key: bytes, *, by_service: bool = False) -> bool:
    # It is slow to import, and most practice servers never meet a key.
    from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import padding, rsa

    try:
        key = serialization.load_der_public_key(public_key)
        if not isinstance(key, rsa.RSAPublicKey):
            return False
        key.verify(signature, content, padding.PKCS1v15(), hashes.SHA1() if by_service else hashes.SHA256())
    except (InvalidSignature, UnsupportedAlgorithm, ValueError):
        return False
    return True
