"""Paces a connection's chunks by the client's answers, as servers do from 1.20.2."""

import math
import struct
from collections.abc import Callable

from hodman_protocol.geometry import ChunkPos
from hodman_protocol.transport import Link
from hodman_protocol.wire.varint import varint

_FIRST_RATE, _SLOWEST_RATE = 9.0, 0.01
# The game allows 64. A lower bound keeps this server's ticks short.
_FASTEST_RATE = 25.0
_MOST_OPEN = 10


class ChunkBatches:
    """A client that does not answer gets one batch and no more. `link` is None where there are no batches."""

    def __init__(self, link: Link | None) -> None:
        self._link = link
        self._rate = _FIRST_RATE if link else _FASTEST_RATE
        self._quota = 0.0
        self._open, self._most_open = 0, 1

    def send(self, waiting: list[ChunkPos], send_chunk: Callable[[ChunkPos], None]) -> None:
        """Take as many from the end of `waiting` as this tick allows."""
        if self._open >= self._most_open:
            return
        self._quota = min(self._quota + self._rate, max(self._rate, 1.0))
        if not (count := min(int(self._quota), len(waiting))):
            return
        self._quota -= count
        if self._link:
            self._open += 1
            self._link.send_raw("chunk_batch_start", b"")
        for _ in range(count):
            send_chunk(waiting.pop())
        if self._link:
            self._link.send_raw("chunk_batch_finished", varint(count))

    def hear_answer(self, payload: bytes) -> None:
        rate = struct.unpack(">f", payload)[0] if len(payload) == 4 else math.nan
        self._rate = _SLOWEST_RATE if math.isnan(rate) else min(max(rate, _SLOWEST_RATE), _FASTEST_RATE)
        self._open, self._most_open = max(self._open - 1, 0), _MOST_OPEN
