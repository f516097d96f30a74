"""A row of steps that are taken out of turn, for the sake of one cell."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from hodman_features.builder.model.problems import Why
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos


class Kind(Enum):
    # Whatever the build order wants at the cell.
    SITE = auto()
    # The same, up to its water, which otherwise waits for its turn.
    WET = auto()
    PROP = auto()
    SUPPORT = auto()
    # A block in place of a fluid, which clearing digs again if the schematic has another there.
    PLUG = auto()
    REMOVE = auto()
    # One of the job's own blocks comes out for a while.
    LIFT = auto()
    # One side of a sign that stands without its text.
    WRITE = auto()


class Step(NamedTuple):
    kind: Kind
    position: BlockPos
    block: BlockState | None = None


@dataclass(eq=False)
class Chain:
    steps: deque[Step]
    # The cell that all this is for.
    target: BlockPos | None = None
    tried: set[tuple[BlockPos, object]] = field(default_factory=set)
    # The cells that are seen to only for the sake of a later step, and those of them that could not be.
    precautions: set[BlockPos] = field(default_factory=set)
    failed: dict[BlockPos, Why] = field(default_factory=dict)
    # The bot has found nowhere to make the first step's click from.
    is_out_of_reach: bool = False

    def surround(self, before: Iterable[Step], after: Iterable[Step]) -> None:
        """The first step."""
        self.steps.extendleft(reversed([*before, self.steps.popleft(), *after]))


def cells_of(chains: Iterable[Chain]) -> set[BlockPos]:
    return {step.position for chain in chains for step in chain.steps}
