"""A multiblock as its author described it. Nothing here depends on the game's version."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hodman_features.multiblock.orientation import MODES, Orientation
from hodman_features.multiblock.pieces import DefinitionError, Piece
from hodman_features.schematics import OUTSIDE, Schematic, adapt, look_up
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry

MOST_CELLS = 1 << 21


@dataclass(frozen=True)
class Count:
    piece: Piece
    at_least: int = 1
    at_most: int | None = None

    def __post_init__(self) -> None:
        if self.at_least < 0 or (self.at_most is not None and self.at_most < self.at_least):
            raise DefinitionError(f"No count is at least {self.at_least} and at most {self.at_most}.")


@dataclass(frozen=True)
class FreeBlocks:
    """So many of these cells hold the piece, whichever they are."""

    count: Count
    cells: tuple[BlockPos, ...]
    # A cell counts only if this stands halfway between it and the controller, at its own height.
    between: Piece | None = None


@dataclass(frozen=True, eq=False)
class Pattern:
    """`grid[y, z, x]` numbers `pieces` from 1, and 0 is anything. Cells count from the grid's corner."""

    grid: NDArray[np.uint16]
    pieces: tuple[Piece, ...]
    origin: BlockPos
    controller: BlockPos | None = None
    free: tuple[FreeBlocks, ...] = ()

    @classmethod
    def of(
        cls,
        cells: Mapping[BlockPos, Piece],
        origin: BlockPos,
        controller: BlockPos | None = None,
        free: Sequence[FreeBlocks] = (),
    ) -> Pattern:
        """The smallest box round the cells that matter, so that blank margins hide no symmetry."""
        if all(option.is_air for each in cells.values() for option in each.options):
            raise DefinitionError("It needs at least one fixed block that is not air.")
        for each in free:
            if each.count.at_least > len(each.cells):
                raise DefinitionError(f"{each.count.at_least} of {each.count.piece} do not fit in its cells.")
            if each.between is not None and controller is None:
                raise DefinitionError("`between` needs a controller.")
        used = np.array([*cells, *(cell for each in free for cell in each.cells)])
        box = Box(BlockPos(*used.min(axis=0).tolist()), BlockPos(*used.max(axis=0).tolist()))
        if box.volume > MOST_CELLS:
            raise DefinitionError(f"It has over {MOST_CELLS:,} cells.")

        def moved(cell: BlockPos) -> BlockPos:
            return minus(cell, box.low)

        numbers: dict[Piece, int] = {}
        grid = np.zeros((box.size[1], box.size[2], box.size[0]), np.uint16)
        for cell, wanted in cells.items():
            x, y, z = moved(cell)
            grid[y, z, x] = numbers.setdefault(wanted, len(numbers) + 1)
        free = [replace(each, cells=tuple(map(moved, each.cells))) for each in free]
        return cls(grid, tuple(numbers), moved(origin), controller and moved(controller), tuple(free))

    @classmethod
    def of_schematic(cls, schematic: Schematic, registry: Registry) -> Pattern:
        """Air is anything. The origin is the lowest north-west corner of the blocks."""
        palette = adapt(schematic, registry).palette
        numbers = np.zeros(OUTSIDE + 1, np.uint16)
        numbers[: len(palette)] = [0 if state.is_air else index for index, state in enumerate(palette, 1)]
        grid = look_up(numbers, schematic.grid)
        spans = [np.flatnonzero(grid.any(axis=others)) for others in ((1, 2), (0, 2), (0, 1))]
        grid = grid[tuple(slice(span[0], span[-1] + 1) for span in spans)]
        return cls(grid, tuple(Piece((state,), as_built=True) for state in palette), BlockPos(0, 0, 0))


@dataclass(frozen=True)
class Blob:
    """Connected blocks of no set shape. Sizes are width, height and length."""

    members: tuple[Piece, ...]
    min_size: tuple[int, int, int]
    max_size: tuple[int, int, int]
    shell: Piece | None = None
    interior: Piece | None = None
    controller: Piece | None = None
    counts: tuple[Count, ...] = ()


@dataclass(frozen=True)
class Frame:
    """An upright rectangle without its corners. Sizes are the opening's width and height."""

    edge: Piece
    opening: Piece
    min_size: tuple[int, int]
    max_size: tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Definition:
    """Made by `DefinitionBuilder`, `read_definition` or `Definition.from_schematic`."""

    name: str
    shape: Pattern | Schematic | Blob | Frame
    orientations: tuple[Orientation, ...] = MODES["horizontal"]

    @classmethod
    def from_schematic(
        cls,
        schematic: Schematic,
        *,
        name: str | None = None,
        rotation: str = "horizontal",
        mirror: bool = True,
    ) -> Definition:
        """Air, blocks that no player can build, and properties that change by themselves do not count."""
        if not schematic.block_count:
            raise DefinitionError(f"{schematic.name} holds nothing but air.")
        return cls((name or schematic.name).lower(), schematic, orientations_for(rotation, (), mirror))

    @cached_property
    def fingerprint(self) -> str:
        """Differs if what is stored of its instances may no longer hold."""
        shape = self.shape
        parts: object = shape
        if isinstance(shape, Schematic):
            parts = shape.sha256
        elif isinstance(shape, Pattern):
            parts = shape.grid.tolist(), shape.pieces, shape.origin, shape.controller, shape.free
        return hashlib.sha256(repr((parts, self.orientations)).encode()).hexdigest()

    def __repr__(self) -> str:
        return f"<Definition {self.name}>"


def orientations_for(mode: str, granular: Sequence[Orientation], mirror: bool) -> tuple[Orientation, ...]:
    if mode not in MODES:
        raise DefinitionError(f"The rotation is none, horizontal or all, not {mode!r:.40}.")
    plain = tuple(dict.fromkeys((Orientation(), *granular))) if granular else MODES[mode]
    return plain + tuple(replace(each, mirrored=True) for each in plain if mirror)


def minus(first: BlockPos, second: BlockPos) -> BlockPos:
    return BlockPos(first[0] - second[0], first[1] - second[1], first[2] - second[2])
