"""The blocks round a walker, with those that are still to be placed drawn in.

Each of those is one bit of a number, so that any stage of the work is the number of those still `pending`,
and every question about it is a mask.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Grid, read_for_body
from hodman.world import UNKNOWN, World
from hodman_features.builder.plan.sheets import Sheet
from hodman_features.builder.run.walk.terrain import Situation
from hodman_protocol.geometry import BlockPos, Box, Vec3

# How far from the middle the feet may go, sideways and up or down, and the rim that a click from there needs.
RANGE, CLIMB_RANGE = 12, 4
_RIM, _RIM_BELOW, _RIM_ABOVE = 7, 7, 8
_LOW = BlockPos(-RANGE - _RIM, -CLIMB_RANGE - _RIM_BELOW, -RANGE - _RIM)
_HIGH = BlockPos(RANGE + _RIM, CLIMB_RANGE + _RIM_ABOVE, RANGE + _RIM)
# Every chart has this shape, so that the steps from a cell to its neighbours are the same in all.
LAYOUT = Grid(Box(_LOW, _HIGH))


def box_round(middle: BlockPos) -> Box:
    return Box(middle.offset(*_LOW), middle.offset(*_HIGH))


def offset_of(step: BlockPos) -> int:
    return step.x + step.z * LAYOUT.row + step.y * LAYOUT.layer


@dataclass(slots=True, eq=False)
class Block:
    position: BlockPos
    index: int
    bit: int
    # The state to place, or None for a cell that is left to others and only holds back what is above.
    wanted: int | None
    # Its own bit, and those of the blocks that go first.
    gate: int = 0


class Work(NamedTuple):
    # The cells that each click fills, or none for a click that is no part of the tour.
    fills: Mapping[BlockPos, Mapping[BlockPos, int]]
    # These wait for the block above, so they hold nothing back.
    hanging: Collection[BlockPos] = ()
    # Where the items lie that are to be picked up on the way.
    drops: Sequence[Vec3] = ()
    sheet: Sheet | None = None


class Chart(Grid):
    def __init__(self, world: World, middle: BlockPos, work: Work, situation: Situation) -> None:
        super().__init__(box_round(middle))
        self.registry, self.middle, self.fills = world.registry, middle, work.fills
        self.standing: NDArray[np.uint16] = read_for_body(world, self.box).reshape(-1)
        for cell in filter(self.box.__contains__, situation.changes):
            self.standing[self.index(cell)] = situation.changes[cell]
        # As things stand, and with all of the work done.
        self.now: list[int] = self.standing.tolist()
        self.finished = self.now.copy()
        self.bits: dict[int, int] = {}
        self.blocks: list[Block] = []
        # No body is to be in these cells or on them.
        self.shunned = {self.index(cell) for cell in situation.shunned if cell in self.box}
        height, depth, width = self.shape
        layers, rows, columns = [0] * height, [0] * depth, [0] * width
        west, bottom, north = self.box.low
        holding = 0
        for number, position in enumerate(sorted(work.fills, key=lambda cell: cell.y)):
            bit, cells = 1 << number, work.fills[position]
            self.blocks.append(Block(position, self.index(position), bit, cells.get(position)))
            layers[max(position.y - bottom, 0)] |= bit
            rows[position.z - north] |= bit
            columns[position.x - west] |= bit
            holding |= 0 if position in work.hanging else bit
            for cell, state_id in cells.items():
                self._draw(self.index(cell), state_id, bit)
        # A drop is pending until it is picked up.
        self.drops = [
            (Block(at.block, 0, 1 << number, None), at)
            for number, at in enumerate(work.drops, len(self.blocks))
        ]
        self.pending = (1 << len(self.blocks) + len(self.drops)) - 1
        # By axis and coordinate: the blocks before it.
        self._before = [list(accumulate(each, or_, initial=0)) for each in (columns, layers, rows)]
        self._ranges: dict[tuple[int, int, int], int] = {}
        for block in self.blocks:
            if block.wanted is not None:
                block.gate = block.bit | self._under(block.position, work.sheet) & holding

    def state_id(self, x: int, y: int, z: int) -> int:
        """With all of the work done."""
        cell = BlockPos(x, y, z)
        return self.finished[self.index(cell)] if cell in self.box else UNKNOWN

    def between(self, axis: int, first: int, last: int) -> int:
        """The blocks with a coordinate in this range."""
        if (blocks := self._ranges.get((axis, first, last))) is None:
            before, low = self._before[axis], self.box.low[axis]
            blocks = before[max(min(last + 1 - low, len(before) - 1), 0)] & ~before[max(first - low, 0)]
            self._ranges[axis, first, last] = blocks
        return blocks

    def round(self, cell: BlockPos, radius: int) -> int:
        """The blocks in the columns near a cell."""
        x, _, z = cell
        return self.between(0, x - radius, x + radius) & self.between(2, z - radius, z + radius)

    def _under(self, position: BlockPos, sheet: Sheet | None) -> int:
        """A block waits for those under it and beside them, which keeps each open to the sky.

        In a sheet it waits for its own column, and for the step before it.
        """
        under = self.round(position, 0 if sheet else 1) & self.between(1, self.box.low.y, position.y - 1)
        if sheet and (step := sheet.step_before(position)):
            under |= self.round(step, 0)
        return under

    def _draw(self, index: int, state_id: int, bit: int) -> None:
        now = self.now[index]
        if now == UNKNOWN or (now and self.registry.block_of(now) is self.registry.block_of(state_id)):
            # It only lacks a click, which may turn it into any shape.
            self.shunned.add(index)
        else:
            self.finished[index], self.bits[index] = state_id, bit
