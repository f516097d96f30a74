"""A way on foot that may put up scaffolding and take it down."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import dropwhile, pairwise
from typing import NamedTuple

from hodman.paths import JUMP_HEIGHT
from hodman_protocol.geometry import BlockPos, Face, Vec3


class Move(Enum):
    WALK = auto()
    # Jump, and put a block under the feet.
    PILLAR = auto()
    # Put a block beside the one underfoot, and step on to it.
    BRIDGE = auto()
    # Put a block on a wall further down, and drop on to it.
    LEDGE = auto()
    # Dig the scaffolding underfoot.
    DIG_DOWN = auto()
    # Go up through a pillar that stands, digging it overhead and laying it again underfoot.
    THROUGH = auto()
    # Go down a pillar that is not there yet. It can only be built from below, so before it is needed.
    LIFT = auto()


BUILDING_MOVES = (Move.PILLAR, Move.BRIDGE, Move.LEDGE)


class Step(NamedTuple):
    move: Move
    # Where the feet are afterwards.
    point: Vec3

    @property
    def cell(self) -> BlockPos:
        return self.point.block

    @property
    def floor(self) -> BlockPos:
        return floor_under(self.point)


@dataclass(frozen=True)
class Route:
    """The first step is where it starts."""

    steps: tuple[Step, ...]
    cost: float = 0.0

    @property
    def end(self) -> Vec3:
        return self.steps[-1].point

    @cached_property
    def built(self) -> list[BlockPos]:
        return [step.floor for step in self.steps if step.move in BUILDING_MOVES]

    @cached_property
    def dug(self) -> list[BlockPos]:
        return [step.cell for step in self.steps if step.move is Move.DIG_DOWN]

    @cached_property
    def floors(self) -> frozenset[BlockPos]:
        return frozenset(step.floor for step in self.steps)

    @cached_property
    def room(self) -> frozenset[BlockPos]:
        """The cells that the body and the new scaffolding take up."""
        cells = set(self.built)
        for before, after in pairwise((self.steps[0], *self.steps)):
            cells.update(room_between(before.point, after.point))
        return frozenset(cells)

    @property
    def blocks_itself(self) -> bool:
        """Whether it runs into its own new scaffolding. The search sees only what stood before."""
        built: set[BlockPos] = set()
        for before, after in pairwise(self.steps):
            if after.move is Move.DIG_DOWN:
                built.discard(after.cell)
            if built and not built.isdisjoint(room_between(before.point, after.point)):
                return True
            if after.move in BUILDING_MOVES:
                built.add(after.floor)
        return False

    @property
    def can_be_retraced(self) -> bool:
        """Whether the bot can get back on to all that it builds, to dig that from above."""
        steps = dropwhile(lambda step: step.move not in BUILDING_MOVES, self.steps)
        return all(16 * (before.point.y - after.point.y) <= JUMP_HEIGHT for before, after in pairwise(steps))

    def has(self, move: Move) -> bool:
        return any(step.move is move for step in self.steps)


def floor_under(feet: Vec3) -> BlockPos:
    """The cell of the block that bears the feet. On a fence it is the one above that."""
    cell = feet.block
    return cell.step(Face.DOWN) if feet.y == cell.y else cell


def room_between(start: Vec3, end: Vec3) -> list[BlockPos]:
    (x0, y0, z0), (x1, y1, z1) = start.block, end.block
    top = int((max(start.y, end.y) + 1.79) // 1)
    columns = [(x0, y0, z0), (x1, y1, z1)]
    if x0 != x1 and z0 != z1:
        columns += [(x0, y0, z1), (x1, y0, z0)]
    return [BlockPos(x, y, z) for x, bottom, z in columns for y in range(bottom, top + 1)]
