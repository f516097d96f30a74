"""The cells that the server would not let the body into, though the bot knows of nothing there."""

import math

from hodman_protocol.geometry import BlockPos, Vec3

_REMEMBERED_TICKS = 1200
# From further than this, the server has moved the bot for reasons of its own.
_LONGEST_SETBACK = 12.0


class Setbacks:
    def __init__(self) -> None:
        self._until: dict[BlockPos, int] = {}

    def note(self, got_to: Vec3, put_back_at: Vec3, tick: int) -> None:
        """The step that was refused began where the body is put back, and led towards where it had got to."""
        distance = math.dist(got_to, put_back_at)
        if not 0.01 < distance < _LONGEST_SETBACK:
            return
        start = put_back_at.offset(0, 0.01, 0)
        heading = [(there - here) / distance for there, here in zip(got_to, put_back_at, strict=True)]
        ahead = (start.offset(*(part * tenths / 10 for part in heading)).block for tenths in range(5, 19))
        self._until[next(cell for cell in ahead if cell != start.block)] = tick + _REMEMBERED_TICKS

    def cells(self, tick: int) -> set[BlockPos]:
        self._until = {cell: until for cell, until in self._until.items() if until > tick}
        return set(self._until)
