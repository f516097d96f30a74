"""The window of signed messages that a client acknowledges."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from hodman_protocol.messages.chat import LastSeen

_WINDOW = 20


class LastSeenWindow:
    def __init__(self) -> None:
        self._slots: deque[bytes | None] = deque([None] * _WINDOW, maxlen=_WINDOW)
        self.unreported = 0

    def add(self, signature: bytes) -> None:
        # The server too counts once a message that it delivers twice running, as a whisper to oneself.
        if signature != self._slots[-1]:
            self._slots.append(signature)
            self.unreported += 1

    def take_offset(self) -> int:
        offset, self.unreported = self.unreported, 0
        return offset

    def report(self) -> tuple[LastSeen, list[bytes]]:
        """The acknowledgement for the next packet, and the signatures that it stands for, oldest first."""
        signatures = [signature for signature in self._slots if signature is not None]
        bits = sum(1 << slot for slot, signature in enumerate(self._slots) if signature is not None)
        return LastSeen(self.take_offset(), bits, _checksum(signatures)), signatures


def _checksum(signatures: Iterable[bytes]) -> int:
    # Zero would tell the server to skip the check.
    return _java_hash(map(_java_hash, signatures)) or 1


def _java_hash(values: Iterable[int]) -> int:
    """The low byte of Java's array hash. Signed and unsigned bytes agree on it."""
    result = 1
    for value in values:
        result = (31 * result + value) & 0xFF
    return result
