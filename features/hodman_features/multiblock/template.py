"""A pattern in one orientation and one version's state ids, ready to be laid over the world."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hodman.world import UNKNOWN, cells_where
from hodman_features.multiblock.definition import Count, FreeBlocks, Pattern, minus
from hodman_features.multiblock.matches import MOST_LACKS_LISTED, Lack, Match, View
from hodman_features.multiblock.orientation import Orientation, turn_grid
from hodman_features.multiblock.pieces import Piece, holds_data, ids_of, turned
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry

_CORNER = BlockPos(0, 0, 0)


@dataclass(frozen=True)
class Group:
    """Free blocks: each cell, with the cell that must be clear for it to count."""

    count: Count
    ids: frozenset[int]
    cells: tuple[tuple[BlockPos, BlockPos | None], ...]
    between: Piece | None
    between_ids: frozenset[int]


class Template:
    """Its cells count from the lowest north-west corner of the turned box."""

    def __init__(self, name: str, pattern: Pattern, orientation: Orientation, registry: Registry) -> None:
        self.name = name
        self.orientation = orientation
        self._registry = registry
        height, length, width = pattern.grid.shape
        far = orientation.apply(BlockPos(width - 1, height - 1, length - 1))
        self._corner = Box.between(_CORNER, far).low
        self.size = Box.between(_CORNER, far).size
        self.origin = self._placed(pattern.origin)
        self.controller = pattern.controller and self._placed(pattern.controller)
        self.grid = turn_grid(orientation, pattern.grid)
        # Both are indexed by the grid's numbers. None is anything.
        self.pieces = (None, *(turned(each, orientation) for each in pattern.pieces))
        self.ids = tuple(ids_of(each, registry) if each else None for each in self.pieces)
        self.groups = tuple(self._group(each, pattern.controller) for each in pattern.free)
        self._columns, self._table = _table(self.ids)
        self._data = [
            (cell, each.nbt)
            for number, each in enumerate(self.pieces)
            if each and each.nbt
            for cell in cells_where(self.grid == number, _CORNER)
        ]

    def signature(self, numbers: dict[Hashable, int]) -> Hashable:
        """Equal for orientations that ask for the same blocks. `numbers` is shared between them."""
        keys = [(ids, repr(each and each.nbt)) for ids, each in zip(self.ids, self.pieces, strict=True)]
        table = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.uint32)
        digest = hashlib.sha256()
        for layer in self.grid:
            digest.update(table[layer].tobytes())
        return self.size, digest.digest(), tuple((each.ids, frozenset(each.cells)) for each in self.groups)

    def lay(self, view: View, low: BlockPos) -> Match:
        box = Box.sized(low, self.size)
        states = view.read(box)
        right = self._table[self.grid, self._columns[states]]
        for (x, y, z), data in self._data:
            right[y, z, x] &= holds_data(data, view.block_entity(low.offset(x, y, z)))
        missing, unseen, lacking = 0, False, []
        if not right.all():
            wrong = ~right & (states != UNKNOWN)
            missing = int(np.count_nonzero(wrong))
            unseen = missing + int(np.count_nonzero(right)) < right.size
            lacking = self._lacks(states, right, wrong, low)
        for group in self.groups:
            lacks, is_unsure = self._judge_group(view, group, low)
            missing, unseen = missing + len(lacks), unseen or is_unsure
            lacking += lacks
        origin = low.offset(*self.origin)
        position = low.offset(*self.controller) if self.controller else origin
        listed = tuple(lacking[:MOST_LACKS_LISTED])
        return Match(self.name, position, origin, box, self.orientation, missing, listed, unseen)

    def _placed(self, cell: BlockPos) -> BlockPos:
        return minus(self.orientation.apply(cell), self._corner)

    def _group(self, free: FreeBlocks, controller: BlockPos | None) -> Group:
        def halfway(cell: BlockPos) -> BlockPos | None:
            if free.between is None or controller is None:
                return None
            dx, dy, dz = minus(cell, controller)
            return self._placed(controller.offset(int(dx / 2), dy, int(dz / 2)))

        wanted = turned(free.count.piece, self.orientation)
        between = free.between and turned(free.between, self.orientation)
        return Group(
            Count(wanted, free.count.at_least, free.count.at_most),
            ids_of(wanted, self._registry) or frozenset(),
            tuple((self._placed(cell), halfway(cell)) for cell in free.cells),
            between,
            (between and ids_of(between, self._registry)) or frozenset(),
        )

    def _judge_group(self, view: View, group: Group, low: BlockPos) -> tuple[list[Lack], bool]:
        """What would put it right, and whether unloaded cells leave that open."""
        count, unknown = group.count, 0
        held: list[BlockPos] = []
        blocked: list[BlockPos] = []
        empty: list[BlockPos] = []
        for cell, gap in group.cells:
            at = low.offset(*cell)
            state = view.state_id(*at)
            if state == UNKNOWN or (gap and view.state_id(*low.offset(*gap)) == UNKNOWN):
                unknown += 1
            elif state not in group.ids or not has_data(view, count.piece, at):
                empty.append(at)
            elif gap and view.state_id(*low.offset(*gap)) not in group.between_ids:
                blocked.append(low.offset(*gap))
            else:
                held.append(at)
        at_most = len(group.cells) if count.at_most is None else count.at_most
        short = max(0, count.at_least - len(held) - unknown)
        name = self._name_like(count.piece, [view.state_id(*at) for at in held])
        cures = [*(("a clear space", at) for at in blocked), *((name, at) for at in empty)][:short]
        cures += [(f"something other than {name}", at) for at in held[at_most:]]
        lacks = [Lack(wanted, at, self._registry.state(view.state_id(*at))) for wanted, at in cures]
        return lacks, bool(unknown) and not count.at_least <= len(held) <= at_most - unknown

    def _lacks(
        self, states: NDArray[np.uint16], right: NDArray[np.bool_], wrong: NDArray[np.bool_], low: BlockPos
    ) -> list[Lack]:
        names: dict[int, str] = {}
        lacks = []
        for x, y, z in cells_where(wrong, _CORNER, MOST_LACKS_LISTED):
            number, found = int(self.grid[y, z, x]), self._registry.state(int(states[y, z, x]))
            wanted = self.pieces[number]
            assert wanted is not None
            if wanted.as_built:
                # Naming only the block would puzzle someone who sees it there, facing another way.
                names[number] = str(wanted.options[0] if found.name == str(wanted) else wanted)
            elif number not in names:
                names[number] = self._name_like(wanted, states[right & (self.grid == number)][:64].tolist())
            lacks.append(Lack(names[number], low.offset(x, y, z), found))
        return lacks

    def _name_like(self, wanted: Piece, others: list[int]) -> str:
        """Where several blocks will do, the one that the rest of the structure uses."""
        if not others or wanted.nbt or wanted.options[0].properties:
            return str(wanted)
        return self._registry.state(Counter(others).most_common(1)[0][0]).name


def has_data(view: View, wanted: Piece, position: BlockPos) -> bool:
    return wanted.nbt is None or holds_data(wanted.nbt, view.block_entity(position))


@lru_cache(64)
def _table(ids: tuple[frozenset[int] | None, ...]) -> tuple[NDArray[np.uint16], NDArray[np.bool_]]:
    """`table[piece, columns[state]]` is whether the state will do. Only accepted states get a column."""
    accepted = list(frozenset().union(*filter(None, ids)))
    columns = np.zeros(UNKNOWN + 1, np.uint16)
    columns[accepted] = np.arange(1, len(accepted) + 1)
    table = np.zeros((len(ids), len(accepted) + 1), np.bool_)
    for row, each in zip(table, ids, strict=True):
        row[slice(None) if each is None else columns[list(each)]] = True
    return columns, table
