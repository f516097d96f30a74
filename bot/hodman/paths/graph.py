"""The moves from every cell of a box, worked out for all cells at once. Costs are in ticks."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from hodman.paths.goals import AnyOf, Mask
from hodman.paths.grid import Grid
from hodman.paths.profiles import BAD_FLOOR, DOOR, profiles_for
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.registry import Registry

Move = tuple[int, float]
Indices = NDArray[np.intp]


class Graph(Grid):
    """Each cell has a bit for each kind of move that can start there, and a toll for entering it."""

    # The least that a block's progress costs: sideways, on the diagonal, up and down.
    least_costs: tuple[float, float, float, float]
    flying: bool

    def __init__(self, registry: Registry, box: Box, state_ids: NDArray[np.uint16]) -> None:
        super().__init__(box)
        top, bottom, self.edges, self.flags = profiles_for(registry).look_up(state_ids)
        self.top, self.bottom = top.view(np.int8), bottom.view(np.int8)
        self.doors: Mask = self.flagged(DOOR)
        self.fits: Mask = np.zeros(self.size, np.bool_)
        self.tolls = np.zeros(self.size, np.uint8)
        self.move_bits = np.zeros(self.size, np.uint32)
        self.moves = _MovesByBits()

    def flagged(self, flag: int) -> Mask:
        return np.asarray(self.flags & np.uint8(flag), np.bool_)

    def point(self, index: int) -> Vec3:
        """Where the feet are in that cell."""
        raise NotImplementedError

    def forbid(self, cells: Collection[BlockPos]) -> None:
        """Keep the body out of these cells, and off them. Call it before the moves are worked out."""
        if cells:
            mask = AnyOf(cells).mask(self.box).reshape(-1)
            self.top[mask], self.bottom[mask] = 16, 0
            self.flags[mask] = BAD_FLOOR

    def _add(self, offset: int, cost: float, starts: Indices) -> None:
        self.move_bits[starts] |= np.uint32(1 << len(self.moves.kinds))
        self.moves.kinds.append((offset, cost))


class _MovesByBits(dict[int, tuple[Move, ...]]):
    def __init__(self) -> None:
        self.kinds: list[Move] = []

    def __missing__(self, bits: int) -> tuple[Move, ...]:
        moves = self[bits] = tuple(move for bit, move in enumerate(self.kinds) if bits >> bit & 1)
        return moves
