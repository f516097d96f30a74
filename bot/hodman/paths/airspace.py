"""Where a flying body fits in and round a site."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman.paths.goals import Mask
from hodman.paths.grid import Blocks, Grid, read_for_body, shifted
from hodman.paths.profiles import CLIMB, DOOR, WATER, profiles_for
from hodman_protocol.geometry import BlockPos, Box

_FREE, _CARPET, _SOLID, _TALL = range(4)


class Airspace:
    """Cells are those of the feet. Doors, and anything else with a collision shape but a carpet, are walls.

    "Outside" is the sides and the top of the box, so give it a margin of two or more round the site.
    """

    def __init__(self, world: Blocks, box: Box) -> None:
        self.box = box
        self._grid = grid = Grid(box.grown(1))
        top, _, edges, flags = profiles_for(world.registry).look_up(read_for_body(world, grid.box))
        kinds = np.maximum(
            (top > 0).view(np.uint8) + (top > 1) + (top > 17),
            ((edges | flags & DOOR) > 0).view(np.uint8) * np.uint8(_SOLID),
        )
        fits = (kinds <= _CARPET) & (shifted(kinds, grid.layer) == _FREE)
        self._open: Mask = fits & (shifted(kinds, -grid.layer) != _TALL) & grid.interior()
        self._has_floor: Mask = shifted(top > 0, -grid.layer)
        self._holds_up: Mask = flags & (CLIMB | WATER) > 0
        border = np.ones(grid.shape, np.bool_)
        border[:-2, 2:-2, 2:-2] = False
        self._border = border.reshape(-1)

    @property
    def open(self) -> Mask:
        """Where the body fits, as a live [y, z, x] view of the box."""
        return self._cropped(self._open)

    def flood(self, start: BlockPos | None = None, *, on_foot: bool = False) -> Generator[None, None, Mask]:
        """The cells that can be flown to from `start`, or else from outside, as [y, z, x] of the box.

        `on_foot` leaves out what lies down more than a step, as no pillar out of there can be had back whole.
        """
        # One big integer holds a bit a cell, so that a step in any direction is one shift.
        space = fits = _bits(self._open)
        if start is None:
            reached = _bits(self._border) & space
        else:
            reached = 1 << self._grid.index(start) & space if start in self.box else 0
        row, layer = self._grid.row, self._grid.layer
        floored, held = (_bits(self._has_floor), _bits(self._holds_up)) if on_foot else (0, 0)
        rounds_a_slice = max(1, 2_000_000 // self._grid.size)
        front, rounds = reached, 0
        space ^= reached
        while front:
            down = front >> layer
            if on_foot:
                down = down & held | (_beside(front & (floored | held), row) & fits) >> layer & floored
            front = (_beside(front, row) | front << layer | down) & space
            space ^= front
            reached |= front
            rounds += 1
            if rounds % rounds_a_slice == 0:
                yield
        packed = np.frombuffer(reached.to_bytes((self._grid.size + 7) // 8, "little"), np.uint8)
        return self._cropped(np.unpackbits(packed, count=self._grid.size, bitorder="little").view(np.bool_))

    def _cropped(self, flat: Mask) -> Mask:
        return flat.reshape(self._grid.shape)[1:-1, 1:-1, 1:-1]


def _beside(cells: int, row: int) -> int:
    return cells << 1 | cells >> 1 | cells << row | cells >> row


def _bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
