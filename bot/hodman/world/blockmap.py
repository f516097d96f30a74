"""Blocks by position, for when there are too many for a dict."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box

OUTSIDE = 0xFFFF


class BlockMap(Mapping[BlockPos, BlockState]):
    """`grid[y, z, x]` is an index into `palette`, or OUTSIDE. `low` is the grid's corner."""

    def __init__(self, low: BlockPos, grid: NDArray[np.uint16], palette: Sequence[BlockState]) -> None:
        self.low, self.grid, self.palette = low, grid, palette
        height, length, width = grid.shape
        self.box = Box.sized(low, (width, height, length))
        counts = np.zeros(len(palette), np.int64)
        for layer in grid:
            counts += np.bincount(layer[layer != OUTSIDE], minlength=len(palette))
        self.counts = +Counter(dict(zip(palette, counts.tolist(), strict=True)))

    @classmethod
    def of(cls, blocks: Mapping[BlockPos, BlockState]) -> BlockMap:
        cells = np.array(list(blocks) or [BlockPos(0, 0, 0)])
        low, palette = cells.min(axis=0), dict[BlockState, int]()
        x, y, z = (cells - low).T
        grid = np.full((y.max() + 1, z.max() + 1, x.max() + 1), OUTSIDE, np.uint16)
        grid[y, z, x] = [palette.setdefault(block, len(palette)) for block in blocks.values()] or OUTSIDE
        return cls(BlockPos(*low.tolist()), grid, list(palette))

    def without(self, cells: Iterable[BlockPos]) -> BlockMap:
        grid, low = self.grid.copy(), self.low
        for x, y, z in filter(self.box.__contains__, cells):
            grid[y - low.y, z - low.z, x - low.x] = OUTSIDE
        return BlockMap(low, grid, self.palette)

    def __getitem__(self, position: BlockPos) -> BlockState:
        (x, y, z), low = position, self.low
        index = self.grid.item(y - low.y, z - low.z, x - low.x) if position in self.box else OUTSIDE
        if index == OUTSIDE:
            raise KeyError(position)
        return self.palette[index]

    def __iter__(self) -> Iterator[BlockPos]:
        for y, layer in enumerate(self.grid):
            yield from (self.low.offset(x, y, z) for z, x in np.argwhere(layer != OUTSIDE).tolist())

    def __len__(self) -> int:
        return self.counts.total()
