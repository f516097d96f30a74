"""A box of cells laid out flat, so that a neighbour is an index away."""

from __future__ import annotations

from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from hodman.world.views import UNKNOWN, Bounds, barriers_in
from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.registry import Registry

_GRAZE = 0.01
_Scalar = TypeVar("_Scalar", bound=np.generic)


class Blocks(Protocol):
    """The part of the world that a search reads."""

    @property
    def registry(self) -> Registry: ...

    def state_id(self, x: int, y: int, z: int) -> int: ...

    def read(self, box: Box) -> NDArray[np.uint16]: ...


def read_for_body(
    world: Blocks, box: Box, start: BlockPos | None = None, *, least_height: float = 0
) -> NDArray[np.uint16]:
    """State ids, with a wall wherever a boat, a shulker or the border is, unless `start` is in it."""
    state_ids = world.read(box)
    for barrier in barriers_in(world, (*box.low, *box.high.offset(1, 1, 1))):
        barred = cells_touched(barrier)
        is_wall = barrier[4] - barrier[1] > least_height + _GRAZE and not (start and start in barred)
        if is_wall and (part := box.overlap(barred)):
            state_ids[box.slices_of(part)] = UNKNOWN
    return state_ids


def cells_touched(barrier: Bounds) -> Box:
    low, high = Vec3(*barrier[:3]), Vec3(*barrier[3:])
    return Box.between(low.offset(_GRAZE, _GRAZE, _GRAZE).block, high.offset(-_GRAZE, -_GRAZE, -_GRAZE).block)


class Grid:
    def __init__(self, box: Box) -> None:
        self.box = box
        width, height, depth = box.size
        self.shape = (height, depth, width)
        self.row = width
        self.layer = width * depth
        self.size = self.layer * height

    def index(self, cell: BlockPos) -> int:
        x, y, z = self.box.low
        return (cell[1] - y) * self.layer + (cell[2] - z) * self.row + cell[0] - x

    def cell(self, index: int) -> BlockPos:
        x, y, z = self.box.low
        up, rest = divmod(index, self.layer)
        south, east = divmod(rest, self.row)
        return BlockPos(x + east, y + up, z + south)

    def interior(self, below: int = 1, above: int = 1) -> NDArray[np.bool_]:
        """All but a rim. Searches keep to it, so they never check an index against the bounds."""
        inside = np.zeros(self.shape, np.bool_)
        inside[below:-above, 1:-1, 1:-1] = True
        return inside.reshape(-1)


def shifted(array: NDArray[_Scalar], offset: int) -> NDArray[_Scalar]:
    """For each cell, the value of the cell `offset` further on. What wraps round lands in the rim."""
    return np.concatenate((array[offset:], array[:offset]))
