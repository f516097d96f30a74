"""How each cell of a site stands against the schematic."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from enum import IntEnum
from itertools import chain
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Match
from hodman.world import UNKNOWN
from hodman_features.builder.blueprint import AIR_ID, FLUIDS, TABLE_SIZE, Blueprint
from hodman_features.builder.site import positions_in
from hodman_features.schematics.schematic import OUTSIDE
from hodman_protocol.geometry import BlockPos, Box, ChunkPos

SLAB_LAYERS, _ROW_LAYERS = 256, 32

# A code is a key, equal where the blocks count as the same, above two flags.
_BLOCK, _AIR = 1, 2
_TAKEN, _EXTRA = 1, 2


class Blocks(Protocol):
    """What a survey needs of a world."""

    min_y: int
    max_y: int

    def is_loaded(self, position: BlockPos) -> bool: ...

    def read(self, box: Box) -> NDArray[np.uint16]: ...


class Status(IntEnum):
    # Outside the job, left out, or empty as it should be.
    NOTHING = 0
    RIGHT = 1
    MISSING = 2
    WRONG = 3
    # A block stands where the schematic has air.
    EXTRA = 4
    ADJUSTABLE = 5
    UNSETTLED = 6
    UNSEEN = 7
    BEYOND_HEIGHT = 8


_STATUS_OF = {
    Match.RIGHT: Status.RIGHT,
    Match.MISSING: Status.MISSING,
    Match.WRONG: Status.WRONG,
    Match.ADJUSTABLE: Status.ADJUSTABLE,
    Match.UNSETTLED: Status.UNSETTLED,
}


class Survey:
    """`status[y, z, x]` is as the cell was last seen: it is kept when the chunk unloads."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.blueprint = blueprint
        self.site = blueprint.site
        self.status = np.zeros(self.site.grid.shape, np.uint8)
        self.correct = blueprint.flowing
        self.unseen: set[ChunkPos] = set(self.site.box.chunks())
        # What stood in each cell when it was last found ADJUSTABLE.
        self.begun: dict[BlockPos, int] = {}
        self._wanted_codes, self._actual_codes = _code_tables(blueprint)

    def status_at(self, position: BlockPos) -> int:
        return self.status.item(self.site.cell_of(position)) if position in self.site.box else Status.NOTHING

    def cells(self, *statuses: Status) -> list[BlockPos]:
        """From the bottom up."""
        mask = np.logical_or.reduce([self.status == int(status) for status in statuses])
        return positions_in(mask, self.site.origin)

    def read_all(self, world: Blocks) -> Generator[None, None, None]:
        site = self.site.box
        for north in range(site.low.z >> 4, (site.high.z >> 4) + 1):
            row = Box(site.low._replace(z=north << 4), site.high._replace(z=north << 4 | 15))
            chunks = list(row.chunks())
            # Whole rows of the grid are much quicker to go through than a chunk's share of each.
            is_whole = len(chunks) > 1 and all(
                world.is_loaded(BlockPos(x << 4, 0, north << 4)) for x, _ in chunks
            )
            if is_whole:
                self.unseen.difference_update(chunks)
            for box in (
                self._pieces(row, _ROW_LAYERS) if is_whole else chain.from_iterable(map(self.slabs, chunks))
            ):
                self.read(world, box)
                yield

    def _pieces(self, area: Box, layers: int) -> Iterator[Box]:
        site = self.site.box
        for y in range(site.low.y // layers * layers, site.high.y + 1, layers):
            if box := site.overlap(Box(area.low._replace(y=y), area.high._replace(y=y + layers - 1))):
                yield box

    def slabs(self, chunk: ChunkPos) -> Iterator[Box]:
        """The site's share of a chunk, in pieces that take about half a millisecond each."""
        return self._pieces(Box.sized(BlockPos(chunk.x << 4, 0, chunk.z << 4), (16, 1, 16)), SLAB_LAYERS)

    def read(self, world: Blocks, box: Box) -> None:
        """Judge a part of the site that is either all loaded or all in one chunk."""
        where = self.site.slices_of(box)
        indices = self.site.grid[where]
        if world.is_loaded(box.low):
            self.unseen.discard(box.low.chunk)
            status = self._judge(indices, world.read(box), box.low)
        elif box.low.chunk in self.unseen:
            status = (self._wanted_codes.take(indices) & _BLOCK).astype(np.uint8) * np.uint8(Status.UNSEEN)
        else:
            return
        for layers in (
            status[: max(world.min_y - box.low.y, 0)],
            status[max(world.max_y + 1 - box.low.y, 0) :],
        ):
            layers[layers != 0] = Status.BEYOND_HEIGHT
        right = int(Status.RIGHT)
        self.correct += int(np.count_nonzero(status == right) - np.count_nonzero(self.status[where] == right))
        self.status[where] = status

    def update(self, position: BlockPos, actual: int) -> None:
        """One cell of the site has changed."""
        cell = self.site.cell_of(position)
        index = self.site.grid.item(cell)
        wanted, found = self._wanted_codes.item(index), self._actual_codes.item(actual)
        if wanted & _BLOCK:
            status = Status.RIGHT if wanted >> 2 == found >> 2 else self._compare(index, actual)
        else:
            status = Status.EXTRA if wanted & found & _EXTRA else Status.NOTHING
        self.correct += (status is Status.RIGHT) - (self.status.item(cell) == Status.RIGHT)
        self.status[cell] = status
        if status is Status.ADJUSTABLE:
            self.begun[position] = actual
        else:
            self.begun.pop(position, None)

    def _judge(
        self, indices: NDArray[np.uint16], actual: NDArray[np.uint16], low: BlockPos
    ) -> NDArray[np.uint8]:
        wanted, found = (
            self._wanted_codes.take(indices, mode="clip"),
            self._actual_codes.take(actual, mode="clip"),
        )
        differs = ((wanted ^ found) > 3).view(np.uint8)
        flags = wanted.astype(np.uint8)
        shared = flags & found.astype(np.uint8)
        taken = shared & differs
        # RIGHT, MISSING and WRONG are one step apart each, and EXTRA is twice its flag.
        status: NDArray[np.uint8] = (flags & _BLOCK) + (flags & differs) + taken + (shared & _EXTRA) * 2
        if taken.any():
            mask = taken.view(np.bool_)
            pairs, which = np.unique(
                indices[mask].astype(np.uint32) << 16 | actual[mask], return_inverse=True
            )
            status[mask] = np.array([self._compare(pair >> 16, pair & 0xFFFF) for pair in pairs.tolist()])[
                which
            ]
            begun = status == int(Status.ADJUSTABLE)
            self.begun.update(zip(positions_in(begun, low), actual[begun].tolist(), strict=True))
        return status

    def _compare(self, index: int, actual: int) -> Status:
        wanted = self.blueprint.ids[index]
        if wanted is None or actual >= self.blueprint.registry.state_count:
            return Status.WRONG
        return _STATUS_OF[self.blueprint.book.compare(wanted, actual)]


def _code_tables(blueprint: Blueprint) -> tuple[NDArray[Any], NDArray[Any]]:
    """Codes by palette index and by state id. Keys are numbered afresh, so that most sites need 16 bits."""
    book, registry = blueprint.book, blueprint.registry
    keys = sorted({book.keys.item(each) for each in blueprint.ids if each is not None})
    kind = np.uint16 if len(keys) < 0x3FFF else np.uint32
    codes: NDArray[Any] = np.zeros(TABLE_SIZE, kind)
    codes[keys] = np.arange(1, len(keys) + 1) << 2
    actual = codes[book.keys]
    extra = book.keys != book.keys[AIR_ID]
    for name in FLUIDS:
        extra[registry.blocks[name].state_ids] = False
    # One layer of snow is free to build in, yet may be the first click towards more.
    taken = ~book.free
    taken[registry.blocks["snow"].state_ids] = True
    actual[taken] |= _TAKEN
    actual[extra] |= _EXTRA
    actual[UNKNOWN] = _TAKEN
    wanted = np.zeros(TABLE_SIZE, kind)
    for index, each in enumerate(blueprint.ids):
        if each is not None:
            wanted[index] = codes[book.keys[each]] | (_AIR if blueprint.is_empty(each) else _BLOCK)
    wanted[OUTSIDE] = 0
    return wanted, actual
