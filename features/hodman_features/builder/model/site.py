"""A schematic at its place in the world, narrowed to what the owner wants of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.world import cells_where
from hodman_features.schematics import OUTSIDE, Grid, Schematic, count_indices
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.messages import SignText


class Part(NamedTuple):
    """One of `of` disjoint slices of a build, counted from 1."""

    number: int
    of: int

    @classmethod
    def parse(cls, text: str) -> Part:
        match = re.fullmatch(r"\s*(\d{1,4})\s*/\s*(\d{1,4})\s*", text)
        if match is None or not 1 <= int(match[1]) <= int(match[2]):
            raise UsageError(f"{text[:20]!r} is not a part. Write I/N with I from 1 to N, such as 2/4.")
        return cls(int(match[1]), int(match[2]))


@dataclass(frozen=True, eq=False)
class Site:
    """`schematic` is adapted to the game version and turned. `origin` is its lowest north-west corner.

    `skipped` and the keys of `replaced` are block names. `layers` are the first and last, counted from 1.
    Cells outside `layers`, `part` and `scope` are no part of the job: they are neither touched nor counted.
    A site that was widened for trees or a foundation has the original `within`, and its foundation comes last
    in the palette.
    """

    schematic: Schematic
    origin: BlockPos
    skipped: frozenset[str] = field(default=frozenset(), kw_only=True)
    replaced: Mapping[str, BlockState] = field(default_factory=dict, kw_only=True)
    layers: tuple[int, int] | None = field(default=None, kw_only=True)
    part: Part | None = field(default=None, kw_only=True)
    scope: NDArray[np.bool_] | None = field(default=None, kw_only=True)
    within: Site | None = field(default=None, kw_only=True)

    @classmethod
    def filled(cls, box: Box, block: BlockState | str) -> Site:
        state = BlockState.parse(block) if isinstance(block, str) else block
        width, height, length = box.size
        grid = np.zeros((height, length, width), np.uint16)
        return cls(Schematic.from_grid([state], grid, name=state.name), box.low)

    @classmethod
    def scattered(cls, blocks: Mapping[BlockPos, BlockState], box: Box) -> Site:
        """The other cells of the box are no part of it."""
        width, height, length = box.size
        grid, palette = np.full((height, length, width), OUTSIDE, np.uint16), dict[BlockState, int]()
        for cell, state in blocks.items():
            grid[box.slices_of(Box(cell, cell))] = palette.setdefault(state, len(palette))
        return cls(Schematic.from_grid(list(palette), grid), box.low)

    @cached_property
    def box(self) -> Box:
        return Box.sized(self.origin, self.schematic.size)

    @property
    def design(self) -> Site:
        return self.within or self

    def encloses(self, position: BlockPos) -> bool:
        """Whether it is in the schematic's own box, or among the cells that were added to the job."""
        return position in self.design.box or self.index_at(position) != OUTSIDE

    @cached_property
    def palette(self) -> tuple[BlockState, ...]:
        """With replacements made. These keep the facing and other properties of what they replace."""
        return tuple(_replace(state, self.replaced.get(state.name)) for state in self.schematic.palette)

    @cached_property
    def grid(self) -> Grid:
        if self.layers is None and self.part is None and self.scope is None:
            return self.schematic.grid
        grid = self.schematic.grid.copy()
        if self.scope is not None:
            grid[~self.scope] = OUTSIDE
        if self.part is not None:
            grid[~_slice_of(self.schematic, self.part)] = OUTSIDE
        if self.layers is not None:
            grid[: max(self.layers[0] - 1, 0)] = OUTSIDE
            grid[max(self.layers[1], 0) :] = OUTSIDE
        return grid

    @cached_property
    def counts(self) -> tuple[int, ...]:
        """How many cells hold each entry of the palette."""
        return tuple(count_indices(self.grid)[: len(self.palette)].tolist())

    @property
    def block_count(self) -> int:
        return sum(count for state, count in zip(self.palette, self.counts, strict=True) if not state.is_air)

    def index_at(self, position: BlockPos) -> int:
        if position not in self.box:
            return OUTSIDE
        return self.grid.item(self.cell_of(position))

    def block_at(self, position: BlockPos) -> BlockState | None:
        """None for a cell that is no part of the job."""
        index = self.index_at(position)
        return None if index == OUTSIDE else self.palette[index]

    def sign_at(self, position: BlockPos) -> SignText | None:
        y, z, x = self.cell_of(position)
        return self.schematic.signs.get(BlockPos(x, y, z))

    def cell_of(self, position: BlockPos) -> tuple[int, int, int]:
        """The position as an index into the grid."""
        origin = self.origin
        return position[1] - origin[1], position[2] - origin[2], position[0] - origin[0]

    def slices_of(self, box: Box) -> tuple[slice, slice, slice]:
        """A box inside the site, as an index into the grid."""
        (y0, z0, x0), (y1, z1, x1) = self.cell_of(box.low), self.cell_of(box.high)
        return slice(y0, y1 + 1), slice(z0, z1 + 1), slice(x0, x1 + 1)


def positions_in(mask: NDArray[np.bool_], low: BlockPos) -> list[BlockPos]:
    """The marked cells of a [y, z, x] grid whose corner is `low`, from the bottom up."""
    return list(cells_where(mask, low))


def _replace(state: BlockState, substitute: BlockState | None) -> BlockState:
    if substitute is None:
        return state
    if substitute.is_air:
        return substitute
    return BlockState(substitute.name, {**state.properties, **substitute.properties})


def _slice_of(schematic: Schematic, part: Part) -> NDArray[np.bool_]:
    """Upright slices across the longer side, with about as many blocks in each."""
    grid = schematic.grid
    filled = np.zeros(OUTSIDE + 1, np.bool_)
    filled[: len(schematic.palette)] = [not state.is_air for state in schematic.palette]
    along_x = grid.shape[2] >= grid.shape[1]
    blocks = sum(filled[layer].sum(axis=0 if along_x else 1) for layer in grid)
    before = np.cumsum(blocks) - blocks
    numbers = np.minimum(before * part.of // max(int(np.sum(blocks)), 1), part.of - 1) + 1
    slices = np.broadcast_to((numbers == part.number).reshape((1, -1) if along_x else (-1, 1)), grid.shape)
    mine = slices.copy()
    # What hangs on a neighbour, or is its other half, goes with it, so that no slice waits for another.
    for index, state in enumerate(schematic.palette):
        side = _leans_towards(state)
        if side is not None and side.axis == ("x" if along_x else "z"):
            cells = grid == index
            shift, axis = (side.vector.x, 2) if along_x else (side.vector.z, 1)
            neighbours = np.clip(np.arange(grid.shape[axis]) + shift, 0, grid.shape[axis] - 1)
            mine[cells] = slices.take(neighbours, axis)[cells]
    return mine


def _leans_towards(state: BlockState) -> Face | None:
    facing = state.get("facing")
    if facing not in ("north", "south", "west", "east"):
        return None
    if state.name.endswith("chest") and state.get("type") == "left":
        return Face.named(facing).clockwise
    hangs = "wall_" in state.name or state.get("face") == "wall"
    if hangs or state.get("part") == "head" or state.name in ("ladder", "tripwire_hook", "piston_head"):
        return Face.named(facing).opposite
    return None
