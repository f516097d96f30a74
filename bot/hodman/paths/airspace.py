"""Where a flying body fits in and round a site, kept up to date as blocks are placed."""

from __future__ import annotations

from collections import deque
from collections.abc import Generator, Iterable

import numpy as np

from hodman.paths.goals import Mask
from hodman.paths.grid import Blocks, Grid, shifted
from hodman.paths.path import Path
from hodman.paths.profiles import DOOR, profiles_for
from hodman.paths.smoothing import is_clear_line, straightened
from hodman_protocol.geometry import BlockPos, Box

_FREE, _CARPET, _SOLID, _TALL = range(4)


class Airspace:
    """Cells are those of the feet. Doors, and anything else with a collision shape but a carpet, are walls.

    "Outside" is the sides and the top of the box, so give it a margin of two or more round the site.
    """

    def __init__(self, world: Blocks, box: Box) -> None:
        self.box = box
        self._grid = grid = Grid(box.grown(1))
        self._profiles = profiles_for(world.registry)
        top, _, edges, flags = self._profiles.look_up(world.read(grid.box))
        self._kinds = np.maximum(
            (top > 0).view(np.uint8) + (top > 1) + (top > 17),
            ((edges | flags & DOOR) > 0).view(np.uint8) * np.uint8(_SOLID),
        )
        self._inside = grid.interior()
        kinds = self._kinds
        fits = (kinds <= _CARPET) & (shifted(kinds, grid.layer) == _FREE)
        self._open: Mask = fits & (shifted(kinds, -grid.layer) != _TALL) & self._inside
        self._is_open = self._open.data
        border = np.ones(grid.shape, np.bool_)
        border[:-2, 2:-2, 2:-2] = False
        self._border = border.reshape(-1)
        self._steps = (1, -1, grid.row, -grid.row, grid.layer, -grid.layer)

    @property
    def open(self) -> Mask:
        """Where the body fits, as a live [y, z, x] view of the box."""
        return self._cropped(self._open)

    def is_open(self, cell: BlockPos) -> bool:
        return cell in self.box and bool(self._is_open[self._grid.index(cell)])

    def set_block(self, cell: BlockPos, state_id: int) -> None:
        if cell not in self._grid.box:
            return
        index, layer, kinds = self._grid.index(cell), self._grid.layer, self._kinds
        kinds[index] = self._kind(state_id)
        for feet in (index - layer, index, index + layer):
            if 0 <= feet < self._grid.size and self._inside[feet]:
                fits = kinds[feet] <= _CARPET and kinds[feet + layer] == _FREE
                self._open[feet] = fits and kinds[feet - layer] != _TALL

    def flood(self, start: BlockPos | None = None) -> Generator[None, None, Mask]:
        """The cells that can be flown to from `start`, or else from outside, as [y, z, x] of the box."""
        # One big integer holds a bit a cell, so that a step in any direction is one shift.
        space = _bits(self._open)
        if start is None:
            reached = _bits(self._border) & space
        else:
            reached = 1 << self._grid.index(start) & space if start in self.box else 0
        row, layer = self._grid.row, self._grid.layer
        rounds_a_slice = max(1, 2_000_000 // self._grid.size)
        front, rounds = reached, 0
        space ^= reached
        while front:
            flat = front << 1 | front >> 1 | front << row | front >> row
            front = (flat | front << layer | front >> layer) & space
            space ^= front
            reached |= front
            rounds += 1
            if rounds % rounds_a_slice == 0:
                yield
        packed = np.frombuffer(reached.to_bytes((self._grid.size + 7) // 8, "little"), np.uint8)
        return self._cropped(np.unpackbits(packed, count=self._grid.size, bitorder="little").view(np.bool_))

    def sealed_by(self, blocks: Iterable[tuple[BlockPos, int]], *, limit: int = 20_000) -> set[BlockPos]:
        """The cells that these blocks, each a cell and a state id, would cut off from outside.

        Nearly always there are none, and a few dozen look-ups show it. Past `limit` look-ups, the smallest of
        the parts that have not met is taken to be cut off.
        """
        lost = {feet for cell, state_id in blocks for feet in self._closed_by(cell, state_id)}
        is_open = self._is_open
        seeds = {index + step for index in lost for step in self._steps if is_open[index + step]} - lost
        return {self._grid.cell(index) for index in self._pockets(seeds, lost, limit)}

    def cuts_way_out(self, feet: BlockPos, blocks: Iterable[tuple[BlockPos, int]]) -> bool:
        """Whether these blocks would shut in, or fill the place of, a body that now has a way out."""
        blocks = list(blocks)
        index = self._grid.index(feet) if feet in self.box else None
        return any(index in self._closed_by(*block) for block in blocks) or feet in self.sealed_by(blocks)

    def is_clear_line(self, start: BlockPos, end: BlockPos) -> bool:
        return start in self.box and end in self.box and is_clear_line(self._grid, self._open, start, end)

    def path_through(self, cells: list[BlockPos]) -> Path:
        """A smooth flight along a chain of neighbouring open cells."""
        return Path.flight(straightened(self._grid, self._open, cells))

    def _kind(self, state_id: int) -> int:
        top, _, edges, flags = self._profiles.of(state_id)
        return max((top > 0) + (top > 1) + (top > 17), _SOLID if edges or flags & DOOR else _FREE)

    def _closed_by(self, cell: BlockPos, state_id: int) -> list[int]:
        heights = ((), (-1,), (-1, 0), (-1, 0, 1))[self._kind(state_id)]
        cells = [cell.offset(0, height, 0) for height in heights]
        return [self._grid.index(feet) for feet in cells if self.is_open(feet)]

    def _pockets(self, seeds: set[int], lost: set[int], limit: int) -> list[int]:
        """Grow a part from each seed in turn, so that the cost is that of the smaller side."""
        outside = _Part()
        owners: dict[int, _Part | None] = dict.fromkeys(lost)
        growing = []
        for seed in sorted(seeds):
            owners[seed] = part = _Part(seed)
            growing.append(part)
        sealed: list[int] = []
        is_open, is_border = self._is_open, self._border.data
        while growing and (len(growing) > 1 or outside.cells):
            if len(owners) > limit:
                return sealed + min((part.cells for part in growing), key=len)
            for part in growing:
                if not part.front:
                    continue
                index = part.front.popleft()
                for near in [index + step for step in self._steps]:
                    if not is_open[near]:
                        continue
                    if near not in owners:
                        owners[near] = part
                        part.cells.append(near)
                        part.front.append(near)
                    elif (other := owners[near]) and (other := other.root()) is not part:
                        part = part.join(other, outside)
                if is_border[index] and part is not outside:
                    part.join(outside, outside)
            sealed += [
                index for part in growing if not part.front and not part.parent for index in part.cells
            ]
            growing = [part for part in growing if part.front]
        return sealed

    def _cropped(self, flat: Mask) -> Mask:
        return flat.reshape(self._grid.shape)[1:-1, 1:-1, 1:-1]


class _Part:
    """Open cells that are known to be connected."""

    __slots__ = ("cells", "front", "parent")

    def __init__(self, *cells: int) -> None:
        self.cells = list(cells)
        self.front = deque(cells)
        self.parent: _Part | None = None

    def root(self) -> _Part:
        part = self
        while part.parent:
            part = part.parent
        return part

    def join(self, other: _Part, outside: _Part) -> _Part:
        keeper, leaver = (other, self) if other is outside else (self, other)
        keeper.cells += leaver.cells
        keeper.front += leaver.front
        leaver.front.clear()
        leaver.parent = keeper
        return keeper


def _bits(mask: Mask) -> int:
    return int.from_bytes(np.packbits(mask, bitorder="little").tobytes(), "little")
