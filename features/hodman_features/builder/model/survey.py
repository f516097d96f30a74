"""How each cell of a site stands against the schematic."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Mapping
from enum import IntEnum
from itertools import chain
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Match
from hodman.world import UNKNOWN, World
from hodman_features.builder.model.blueprint import AIR_ID, FLUIDS, TABLE_SIZE, Blueprint
from hodman_features.builder.model.burial import buried
from hodman_features.builder.model.site import positions_in
from hodman_features.schematics import OUTSIDE
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos

SLAB_LAYERS, _ROW_CELLS = 256, 32768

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
    """`status[y, z, x]` and the state ids in `found` are as last seen: they are kept when a chunk unloads.

    `left_in` says what the job has put in a box, which is believed of cells that a server may disguise.
    """

    def __init__(
        self, blueprint: Blueprint, left_in: Callable[[Box], Mapping[BlockPos, BlockState]] = lambda _: {}
    ) -> None:
        self.blueprint = blueprint
        self.site = blueprint.site
        self.status = np.zeros(self.site.grid.shape, np.uint8)
        self.found = np.full(self.site.grid.shape, UNKNOWN, np.uint16)
        self.correct = blueprint.flowing
        # How often a cell that stood right has been seen to be so no longer.
        self.setbacks = 0
        self.unseen: set[ChunkPos] = set(self.site.box.chunks())
        # What stood in each cell when it was last found ADJUSTABLE.
        self.begun: dict[BlockPos, int] = {}
        self._left_in = left_in
        self._to_drain: NDArray[np.bool_] | None = None
        self._banks: NDArray[np.bool_] | None = None
        # A change that is sent on its own is never a disguise.
        self._seen_spoilt = np.zeros(self.site.grid.shape, np.bool_)
        self._wanted_codes, self._actual_codes = _code_tables(blueprint)
        self._sources = [blueprint.registry.blocks[name].state_ids[0] for name in ("water", "lava")]

    def status_at(self, position: BlockPos) -> int:
        return self.status.item(self.site.cell_of(position)) if position in self.site.box else Status.NOTHING

    def cells(self, *statuses: Status) -> list[BlockPos]:
        """From the bottom up."""
        mask = np.logical_or.reduce([self.status == int(status) for status in statuses])
        return positions_in(mask, self.site.origin)

    def count(self, status: Status) -> int:
        return int(np.count_nonzero(self.status == int(status)))

    def drain(
        self, marked: NDArray[np.bool_], banks: NDArray[np.bool_], world: Blocks
    ) -> Generator[None, None, None]:
        """From now on a source in a marked cell is in the way, as a block would be, and a bank is not."""
        if self._to_drain is not None or marked.any() or banks.any():
            self._to_drain, self._banks = marked, banks
            yield from self.read_all(world)

    def extras(self) -> NDArray[np.bool_]:
        """Where a block stands and the schematic has air, banks included."""
        extra = self.status == int(Status.EXTRA)
        if self._banks is None:
            return np.asarray(extra)
        return np.asarray(extra | (self._banks & (self._actual_codes.take(self.found) & _EXTRA > 0)))

    def covers(self, box: Box) -> NDArray[np.bool_]:
        """Snow and grass that a block could simply be placed in, but that hide one which is to be dug."""
        layers, *columns = where = self.site.slices_of(box)
        covers = (self.status[where] == int(Status.MISSING)) & self.blueprint.is_weed.take(self.found[where])
        under = self.status[max(layers.start - 1, 0) : layers.stop - 1, *columns]
        bottom = len(covers) - len(under)
        covers[:bottom] = False
        covers[bottom:] &= (under == int(Status.WRONG)) | (under == int(Status.EXTRA))
        return np.asarray(covers)

    def is_to_drain(self, position: BlockPos) -> bool:
        marked = self._to_drain
        return marked is not None and position in self.site.box and marked.item(self.site.cell_of(position))

    def doubt_memory(self, world: Blocks) -> None:
        """What is out of view counts as unseen again. Unless it is visited, the next reading forgets it."""
        self.unseen.update(
            chunk
            for chunk in self.site.box.chunks()
            if not world.is_loaded(BlockPos(chunk.x << 4, 0, chunk.z << 4))
        )

    def read_all(self, world: Blocks) -> Generator[None, None, None]:
        site = self.site.box
        layers = max(_ROW_CELLS // (16 * site.size[0]), 1)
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
                self._pieces(row, layers) if is_whole else chain.from_iterable(map(self.slabs, chunks))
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
        indices, right = self.site.grid[where], int(Status.RIGHT)
        if world.is_loaded(box.low):
            self.unseen.discard(box.low.chunk)
            self.found[where] = world.read(box)
            status = self._judge(indices, self.found[where], box.low)
            self._see_through_disguises(world, box, status)
            if self._banks is not None:
                status[self._banks[where]] = Status.NOTHING
            if self._to_drain is not None:
                wet = self._to_drain[where] & np.isin(self.found[where], self._sources)
                status[wet] = np.where(status[wet] == int(Status.NOTHING), Status.EXTRA, Status.WRONG)
            self.setbacks += int(np.count_nonzero((self.status[where] == right) & (status != right)))
        elif box.low.chunk in self.unseen:
            self.found[where] = UNKNOWN
            status = (self._wanted_codes.take(indices) & _BLOCK).astype(np.uint8) * np.uint8(Status.UNSEEN)
        else:
            return
        for layers in (
            status[: max(world.min_y - box.low.y, 0)],
            status[max(world.max_y + 1 - box.low.y, 0) :],
        ):
            layers[layers != 0] = Status.BEYOND_HEIGHT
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
        if self._banks is not None and self._banks.item(cell):
            status = Status.NOTHING
        if actual in self._sources and self.is_to_drain(position):
            status = Status.WRONG if wanted & _BLOCK else Status.EXTRA
        change = (status is Status.RIGHT) - (self.status.item(cell) == Status.RIGHT)
        self.correct += change
        self.setbacks += change < 0
        self.status[cell], self.found[cell], self._seen_spoilt[cell] = status, actual, status is Status.WRONG
        if status is Status.ADJUSTABLE:
            self.begun[position] = actual
        else:
            self.begun.pop(position, None)

    def _see_through_disguises(self, world: Blocks, box: Box, status: NDArray[np.uint8]) -> None:
        """Paper's anti-xray sends other blocks in place of some that have no open face."""
        suspects = (status == int(Status.WRONG)) & ~self._seen_spoilt[self.site.slices_of(box)]
        if not (layers := np.flatnonzero(suspects.any(axis=(1, 2))).tolist()):
            return
        low, registry = box.low, self.blueprint.registry
        placed = self._left_in(Box(low.offset(0, layers[0], 0), box.high._replace(y=low.y + layers[-1])))
        if not placed:
            return
        for position in positions_in(suspects & buried(registry, world.read(box.grown(1))), low):
            if (block := placed.get(position)) and (block := registry.complete(block)):
                cell, state_id = self.site.cell_of(position), registry.state_id(block)
                if self._compare(self.site.grid.item(cell), state_id) is Status.RIGHT:
                    status[position.y - low.y, position.z - low.z, position.x - low.x] = Status.RIGHT
                    self.found[cell] = state_id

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


class LastSeen:
    """The world, and where the site is out of view, the site as it was last seen."""

    def __init__(self, survey: Survey, world: World) -> None:
        self.registry = world.registry
        self._found, self._site, self._world = survey.found, survey.site, world

    def state_id(self, x: int, y: int, z: int) -> int:
        state_id = self._world.state_id(x, y, z)
        if state_id == UNKNOWN and (position := BlockPos(x, y, z)) in self._site.box:
            return self._found.item(self._site.cell_of(position))
        return state_id

    def block_at(self, position: BlockPos) -> BlockState:
        return self.block_of(self.state_id(*position))

    def block_of(self, state_id: int) -> BlockState:
        return self.registry.state(state_id) if state_id < self.registry.state_count else AIR

    def read(self, box: Box) -> NDArray[np.uint16]:
        grid = self._world.read(box)
        if inside := self._site.box.overlap(box):
            (x0, y0, z0), (x1, y1, z1) = (
                corner.offset(*(-n for n in box.low)) for corner in (inside.low, inside.high)
            )
            part = grid[y0 : y1 + 1, z0 : z1 + 1, x0 : x1 + 1]
            np.copyto(part, self._found[self._site.slices_of(inside)], where=part == UNKNOWN)
        return grid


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
    # Snow, seagrass or water is free to build in, yet may be the first click towards what is wanted.
    actual[book.keys != book.keys[AIR_ID]] |= _TAKEN
    actual[extra] |= _EXTRA
    actual[UNKNOWN] = _TAKEN
    wanted = np.zeros(TABLE_SIZE, kind)
    for index, each in enumerate(blueprint.ids):
        if each is not None:
            wanted[index] = codes[book.keys[each]] | (_AIR if blueprint.is_empty(each) else _BLOCK)
    wanted[OUTSIDE] = 0
    return wanted, actual
