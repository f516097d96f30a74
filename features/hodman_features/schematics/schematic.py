"""A build as one palette and one grid, whatever file it came from."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics.furnishings import Furnishings
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages.display import SignText

OUTSIDE = 0xFFFF
# numpy widens indices to 64 bits, so whole-grid look-ups would take four times the grid's memory.
SLICE = 1 << 18

Grid = NDArray[np.uint16]


@dataclass(frozen=True, eq=False, repr=False)
class Schematic:
    """`grid[y, z, x]` is an index into `palette`, or `OUTSIDE` for a cell that is no part of the build.

    Positions are relative to the lowest north-west corner. `data_version` is 0 where it is not known.
    `entities` and `filled_containers` count what the file holds, and `furnishings` has them.
    `offset` is where that corner lies from a .litematic's own origin, before any turning.
    """

    palette: tuple[BlockState, ...]
    grid: Grid
    name: str = "schematic"
    format: str = "memory"
    regions: int = 1
    signs: Mapping[BlockPos, SignText] = field(default_factory=dict)
    data_version: int = 0
    entities: int = 0
    filled_containers: int = 0
    offset: BlockPos = BlockPos(0, 0, 0)
    file_sha256: str | None = None
    furnishings: Furnishings = field(default_factory=Furnishings)

    def __post_init__(self) -> None:
        # Jobs, threads and the cache share one grid.
        self.grid.setflags(write=False)

    @classmethod
    def from_blocks(
        cls,
        blocks: Mapping[BlockPos, BlockState],
        *,
        name: str = "schematic",
        signs: Mapping[BlockPos, SignText] | None = None,
        furnishings: Furnishings | None = None,
    ) -> Schematic:
        """The smallest box round `blocks`, wherever they are, with air in its other cells."""
        if not blocks:
            raise ValueError("A schematic needs at least one cell.")
        cells = np.array(list(blocks))
        low = cells.min(axis=0)
        x, y, z = (cells - low).T
        indices = {AIR: 0}
        grid = np.zeros((y.max() + 1, z.max() + 1, x.max() + 1), np.uint16)
        grid[y, z, x] = [indices.setdefault(state, len(indices)) for state in blocks.values()]
        moved = {at.offset(*(-low).tolist()): text for at, text in (signs or {}).items()}
        held = (furnishings or Furnishings()).shifted(BlockPos(*(-low).tolist()))
        return cls(tuple(indices), grid, name=name, signs=moved, furnishings=held)

    @classmethod
    def from_grid(
        cls,
        palette: Sequence[BlockState],
        grid: NDArray[np.integer[Any]],
        *,
        name: str = "schematic",
        signs: Mapping[BlockPos, SignText] | None = None,
        data_version: int = 0,
    ) -> Schematic:
        """A copy of `grid`, which is indexed `[y, z, x]`. Unused and repeated palette entries are dropped."""
        if grid.ndim != 3 or not grid.size:
            raise ValueError("A schematic's grid has three axes and at least one cell.")
        cells = np.array(grid, np.uint16, order="C")
        used = np.flatnonzero(count_indices(cells)[:OUTSIDE]).tolist()
        if used and used[-1] >= len(palette):
            raise ValueError(f"The grid refers to entry {used[-1]} of a palette of {len(palette)}.")
        indices: dict[BlockState, int] = {}
        table = np.full(OUTSIDE + 1, OUTSIDE, np.uint16)
        table[used] = [indices.setdefault(palette[index], len(indices)) for index in used]
        look_up(table, cells, out=cells)
        return cls(tuple(indices), cells, name=name, signs=dict(signs or {}), data_version=data_version)

    @property
    def size(self) -> tuple[int, int, int]:
        height, length, width = self.grid.shape
        return width, height, length

    @cached_property
    def sha256(self) -> str:
        """The digest of the file that this was read from, or else of the blocks."""
        if self.file_sha256 is not None:
            return self.file_sha256
        digest = hashlib.sha256(f"{self.size} {' '.join(map(str, self.palette))}".encode())
        digest.update(self.grid.astype("<u2").tobytes())
        return digest.hexdigest()

    @cached_property
    def counts(self) -> Mapping[BlockState, int]:
        """How many cells hold each state, without air."""
        counts: Counter[BlockState] = Counter()
        for state, count in zip(self.palette, count_indices(self.grid).tolist(), strict=False):
            if count and not state.is_air:
                counts[state] += count
        return counts

    @property
    def block_count(self) -> int:
        return sum(self.counts.values())

    def shifted(self, by: BlockPos) -> Schematic:
        """With all that it keeps by position moved, for a wider grid. The grid itself is as it was."""
        signs = {at.offset(*by): text for at, text in self.signs.items()}
        return replace(self, signs=signs, furnishings=self.furnishings.shifted(by))

    def block_at(self, relative: BlockPos) -> BlockState | None:
        """None for a cell that is no part of the build."""
        x, y, z = relative
        width, height, length = self.size
        if not (0 <= x < width and 0 <= y < height and 0 <= z < length):
            return None
        index = int(self.grid[y, z, x])
        return None if index == OUTSIDE else self.palette[index]

    def blocks(self) -> Iterator[tuple[BlockPos, BlockState]]:
        """Every cell that is not air, from the bottom layer up."""
        filled = np.zeros(OUTSIDE + 1, np.bool_)
        filled[: len(self.palette)] = [not state.is_air for state in self.palette]
        for y, layer in enumerate(self.grid):
            for z, x in np.argwhere(filled[layer]).tolist():
                yield BlockPos(x, y, z), self.palette[layer[z, x]]

    def cells_of(self, index: int) -> list[BlockPos]:
        """Those that hold this entry of the palette."""
        layers = (np.argwhere(layer == index).tolist() for layer in self.grid)
        return [BlockPos(x, y, z) for y, cells in enumerate(layers) for z, x in cells]

    def __repr__(self) -> str:
        return f"<Schematic {self.name!r} {'x'.join(map(str, self.size))}>"


def count_indices(grid: NDArray[Any]) -> NDArray[np.int64]:
    """How often each 16-bit value occurs."""
    cells = grid.reshape(-1)
    counts = np.zeros(OUTSIDE + 1, np.int64)
    for start in range(0, cells.size, SLICE):
        counts += np.bincount(cells[start : start + SLICE], minlength=OUTSIDE + 1)
    return counts


def look_up(table: NDArray[Any], grid: NDArray[Any], *, out: NDArray[Any] | None = None) -> NDArray[Any]:
    """`table[grid]`, a slice at a time. `out` is contiguous, and may be `grid` itself."""
    cells = grid.reshape(-1)
    result = np.empty(cells.size, table.dtype) if out is None else out.reshape(-1)
    for start in range(0, cells.size, SLICE):
        result[start : start + SLICE] = table.take(cells[start : start + SLICE])
    return result.reshape(grid.shape)
