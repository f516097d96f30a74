"""How a building meets the ground: the columns that it covers, the walls that bear it and its ways in."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hodman_features.builder.model.blueprint import TABLE_SIZE
from hodman_features.builder.model.sifting import Mask
from hodman_features.builder.model.site import Site, positions_in
from hodman_protocol.geometry import BlockPos, Face

# A wall stands this high over the floor, and furniture does not.
_WALL = 3
_DOORSTEP = 2


class Door(NamedTuple):
    # Its lower half.
    at: BlockPos
    outwards: Face


class Footprint:
    """Of the whole schematic, whatever part of it is the job. Masks of columns are [z, x]."""

    def __init__(self, site: Site) -> None:
        self._site, self._grid = site, site.schematic.grid
        self._is_block = np.zeros(TABLE_SIZE, np.bool_)
        self._is_block[: len(site.palette)] = [not state.is_air for state in site.palette]
        # The lowest layer that has a block.
        self.base = next((y for y in range(len(self._grid)) if self.blocks(y).any()), 0)

    def blocks(self, layer: int) -> Mask:
        return np.asarray(self._is_block.take(self._grid[layer]))

    def has_block(self, cell: BlockPos) -> bool:
        return cell in self._site.box and bool(self._is_block[self._grid[self._site.cell_of(cell)]])

    def columns(self) -> Mask:
        """Those with a block in any layer, and the courtyards between them."""
        covered = np.zeros(self._grid.shape[1:], np.bool_)
        for layer in range(len(self._grid)):
            covered |= self.blocks(layer)
        is_open = np.pad(~covered, 1, constant_values=True)
        outside = np.pad(np.zeros_like(covered), 1, constant_values=True)
        while (more := _beside(np.pad(outside, 1)) & is_open & ~outside).any():
            outside |= more
        return ~outside[1:-1, 1:-1]

    def wells(self, columns: Mask) -> Iterator[BlockPos]:
        """The air under a block that hangs by itself. Dug out, that is a shaft which keeps its drops."""
        for z, x in np.argwhere(columns & ~_beside(np.pad(columns, 1))).tolist():
            lowest = int(self._is_block.take(self._grid[:, z, x]).argmax())
            yield from (self._site.origin.offset(x, y, z) for y in range(lowest))

    def bearing(self) -> Mask:
        """The columns of the lowest layer that are on its rim, or under a wall."""
        floor, over = self.blocks(self.base), range(self.base + 1, self.base + 1 + _WALL)
        is_rim = _beside(~np.pad(floor, 1), corners=True)
        if over.stop > len(self._grid):
            return floor & is_rim
        return np.asarray(floor & (is_rim | np.logical_and.reduce([self.blocks(y) for y in over])))

    def outer_doors(self) -> list[Door]:
        """Those with an open way straight out of the box, the lowest first."""
        site = self._site
        lower = [
            index
            for index, state in enumerate(site.palette)
            if state.name.endswith("_door") and state.get("half") != "upper"
        ]
        doors = []
        for cell in positions_in(np.isin(self._grid, lower), site.origin) if lower else ():
            facing = Face.named(site.palette[self._grid[site.cell_of(cell)]].get("facing") or "north")
            # Whoever places a door usually stands outside, and it faces away from them.
            sides = (side for side in (facing.opposite, facing) if self._leads_out(cell, side))
            if (side := next(sides, None)) is not None:
                doors.append(Door(cell, side))
        return doors

    def main_door(self) -> Door | None:
        """Of the lowest outer doors, a double one, and else the nearest to the middle of its side."""
        doors, box = self.outer_doors(), self._site.box

        def rank(door: Door) -> tuple[int, bool, int]:
            along = door.outwards.clockwise
            is_double = any(
                Door(door.at.step(side), door.outwards) in doors for side in (along, along.opposite)
            )
            axis = "xyz".index(along.axis)
            return door.at.y, not is_double, abs(2 * door.at[axis] - box.low[axis] - box.high[axis])

        return min(doors, key=rank, default=None)

    def doorsteps(self, columns: Mask) -> Iterator[BlockPos]:
        """The room to walk in, from each outer door to a little beyond `columns`."""
        site = self._site
        for cell, side in self.outer_doors():
            beyond = 0 if site.block_at(cell) else _DOORSTEP
            while beyond < _DOORSTEP:
                cell = cell.step(side)
                beyond += cell not in site.box or not columns[site.cell_of(cell)[1:]]
                yield from (each for each in (cell, cell.step(Face.UP)) if not self.has_block(each))

    def _leads_out(self, door: BlockPos, side: Face) -> bool:
        head = door.step(Face.UP).step(side)
        while head in self._site.box and not self.has_block(head):
            head = head.step(side)
        return head not in self._site.box


def _beside(mask: Mask, *, corners: bool = False) -> Mask:
    """The columns next to a marked one. The answer is a column smaller on every side."""
    found: Mask = mask[:-2, 1:-1] | mask[2:, 1:-1] | mask[1:-1, :-2] | mask[1:-1, 2:]
    return found | mask[:-2, :-2] | mask[:-2, 2:] | mask[2:, :-2] | mask[2:, 2:] if corners else found
