"""Regions into one palette and one grid."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.layout import VOID, Compound, Region
from hodman_features.schematics.limits import Limits, check_size, check_states, past_limit
from hodman_features.schematics.schematic import OUTSIDE, Grid, look_up
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box


@dataclass
class Draft:
    """A schematic that can still be changed."""

    limits: Limits
    offset: BlockPos
    grid: Grid = field(default_factory=lambda: np.empty((0, 0, 0), np.uint16))
    palette: list[BlockState] = field(default_factory=list)
    block_entities: dict[BlockPos, Compound] = field(default_factory=dict)
    _indices: dict[BlockState, int] = field(default_factory=dict)

    def index(self, state: BlockState) -> int:
        if state == VOID:
            return OUTSIDE
        if state.is_air:
            state = AIR
        if (index := self._indices.get(state)) is None:
            check_states(len(self.palette) + 1, self.limits)
            index = self._indices[state] = len(self.palette)
            self.palette.append(state)
        return index

    def translate(self, palette: Sequence[BlockState], cells: Grid) -> None:
        """Make `cells`, which index `palette`, index the draft's own."""
        table = np.full(OUTSIDE + 1, OUTSIDE, np.uint16)
        table[: len(palette)] = [self.index(state) for state in palette]
        if (table[: len(palette)] != np.arange(len(palette))).any():
            look_up(table, cells, out=cells)

    def replace_palette(self, palette: Sequence[BlockState]) -> None:
        self.palette, self._indices = [], {}
        self.translate(palette, self.grid)

    def block_at(self, at: BlockPos) -> BlockState:
        height, length, width = self.grid.shape
        inside = 0 <= at.x < width and 0 <= at.y < height and 0 <= at.z < length
        index = int(self.grid[at.y, at.z, at.x]) if inside else OUTSIDE
        return VOID if index == OUTSIDE else self.palette[index]

    def set_block(self, at: BlockPos, state: BlockState) -> None:
        self.grid[at.y, at.z, at.x] = self.index(state)


def merge(regions: Sequence[Region], limits: Limits) -> Draft:
    """A later region wins where they overlap, but its air erases nothing."""
    if any(min(region.size) < 0 for region in regions):
        raise damaged("its size is negative")
    regions = [region for region in regions if min(region.size)]
    box = _enclose(regions, limits)
    draft = Draft(limits, box.low)
    if len(regions) > 1:
        width, height, length = box.size
        draft.grid = np.full((height, length, width), OUTSIDE, np.uint16)
    for region in regions:
        corner = region.low.offset(-box.low.x, -box.low.y, -box.low.z)
        cells = _unpack(region, draft)
        if len(regions) > 1:
            _overlay(draft, cells, corner)
        else:
            draft.grid = cells
        own = Box.sized(BlockPos(0, 0, 0), region.size)
        draft.block_entities |= {
            at.offset(*corner): v for at, v in region.block_entities.items() if at in own
        }
    return draft


def _enclose(regions: Sequence[Region], limits: Limits) -> Box:
    if not regions:
        raise SchematicError("The schematic is empty: it has no cells.")
    boxes = [Box.sized(region.low, region.size) for region in regions]
    low = BlockPos(*(min(box.low[axis] for box in boxes) for axis in range(3)))
    whole = Box(low, BlockPos(*(max(box.high[axis] for box in boxes) for axis in range(3))))
    check_size(whole.size, limits)
    # Regions may overlap, but each is unpacked in full.
    total = sum(math.prod(region.size) for region in regions)
    if total > 2 * limits.max_cells:
        what = f"The build is too large: its overlapping regions hold {total:,} cells"
        raise past_limit(what, f"twice {limits.max_cells:,}", "max_cells")
    return whole


def _unpack(region: Region, draft: Draft) -> Grid:
    palette, cells = region.unpack()
    if cells.max() >= len(palette):
        raise damaged("a cell refers to a block that its palette lacks")
    draft.translate(palette, cells)
    width, height, length = region.size
    return cells.reshape(height, length, width)


def _overlay(draft: Draft, cells: Grid, corner: BlockPos) -> None:
    air = draft.index(AIR)
    height, length, width = cells.shape
    x, y, z = corner
    for below, above in zip(draft.grid[y : y + height, z : z + length, x : x + width], cells, strict=True):
        np.copyto(below, above, where=(below == OUTSIDE) | ((above != air) & (above != OUTSIDE)))
