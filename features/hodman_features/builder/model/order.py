"""Which cells are still to do, and whose turn it is.

Work goes upwards a band of layers at a time, or downwards when clearing; `rank` counts layers in that
direction. An unfinished cell holds back the upturned pyramid of cells above it, so it stays open to the sky
and nothing is built in. A flyer can come straight down, so for it a cell that nothing covers holds back only
its own column. A late cell (power, a piston, a fluid) goes when all else up to its layer is done, or at the
very end if nothing will cover it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Match
from hodman.world import World
from hodman_features.builder.model.blueprint import AIR_ID, TABLE_SIZE
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status, Survey
from hodman_features.builder.model.turns import Turn, late_cacti, spread, turn_of, uncovered, wells
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box, Face

TILE = 8
MOST_WAKES, _WAKES_BY_A_CEILING = 4, 2

# A cell's task is its Turn, and 0 is none.
_FIRST, _FLUID = int(Turn.ORDINARY), int(Turn.FLUID)
_NO_RANK = 1 << 20
# A flyer builds no more layers than this above a late cell, or it would have to creep in for it.
_OVER_A_LATE_CELL = 1
_RIM = (Face.DOWN, *HORIZONTAL_FACES)

# Cells, as rows of x, y, z.
Rows = NDArray[np.intp]


class Tile(NamedTuple):
    """A column of the site, counted from its corner."""

    x: int
    z: int


class Band(NamedTuple):
    ready: Rows
    unfinished: Rows


_NO_CELLS = Band(np.zeros((0, 3), np.intp), np.zeros((0, 3), np.intp))


def rows_in(mask: NDArray[np.bool_], box: Box) -> Rows:
    """The cells that are marked in a box's [y, z, x]."""
    rows: Rows = np.argwhere(mask)[:, [2, 0, 1]] + box.low
    return rows


class BuildOrder:
    def __init__(self, survey: Survey, *, can_fly: bool) -> None:
        self._can_fly = can_fly
        self.survey = survey
        self.site = survey.site
        self.blueprint = survey.blueprint
        self.clearing = self.downwards = False
        # Only the cells in this part of the site are listed.
        self.lane = self.site.box
        # Cells that are not tried again in this pass, unless they sleep and a neighbour changes.
        self.parked: dict[BlockPos, Why] = {}
        # The job's own blocks that are to be broken and placed again.
        self.redo: set[BlockPos] = set()
        # Palette indices whose materials cannot be had.
        self.lacking: set[int] = set()
        self._sleeping: set[BlockPos] = set()
        # Those that could not be got at in their turn, with how many cells were right then.
        self._put_off: dict[BlockPos, int] = {}
        self._wakes: Counter[BlockPos] = Counter()
        self._is_parked = np.zeros(self.site.grid.shape, np.bool_)
        self._stages = self._first_tasks()
        self._wells = wells(self.blueprint)
        self._released = _FIRST
        self._remaining = 0
        self._known_floors: NDArray[np.int32] | None = None
        self._reset()

    @property
    def remaining(self) -> int:
        return self._remaining

    @property
    def lowest_rank(self) -> int | None:
        return int(self._levels.min()) if self._remaining else None

    @property
    def stages(self) -> list[Turn]:
        """Those that this site has cells of."""
        book = self.blueprint.book
        states = {
            state for each in self.blueprint.ids if each is not None for state in (each, book.dry(each))
        }
        return sorted({Turn.ORDINARY, *(turn_of(book, state) for state in states)})

    @property
    def has_a_well_to_fill(self) -> bool:
        return any(map(self.is_ordinary, self._wells))

    def open(self, world: World, stage: Turn | None, lane: Box | None = None) -> Generator[None, None, None]:
        """List the work afresh, with the uncovered cells of turns up to this one. None is for clearing."""
        self.clearing, self.downwards = stage is None, stage in (None, Turn.CACTUS)
        self._released, self.lane = int(stage or Turn.ORDINARY), lane or self.site.box
        self._reset()
        yield from self.relist(world)

    def relist(self, world: World) -> Generator[None, None, None]:
        self._stages = self._first_tasks()
        for chunk in self.lane.chunks():
            for box in self.survey.slabs(chunk):
                self.list_box(world, box)
                yield

    def list_box(self, world: World, part: Box) -> None:
        if (box := part.overlap(self.lane)) is None:
            return
        where = self.site.slices_of(box)
        status = self.survey.status[where]
        if self.clearing:
            goes = (status == int(Status.WRONG)) | (status == int(Status.EXTRA))
            tasks = (goes | self.survey.covers(box)).view(np.uint8)
        else:
            tasks = self._stages.take(self.site.grid[where]) * (status == int(Status.MISSING))
            if (late := tasks > _FIRST).any():
                late &= self._uncovered[where]
                tasks[late] = self._when_uncovered().take(tasks[late])
            if self.late_cacti is not None and not self.downwards:
                tasks[self.late_cacti[where]] = 0
        tasks[self._is_parked[where]] = 0
        y, z, x = np.nonzero(tasks != self._tasks[where])
        if len(y):
            cells = y + where[0].start, z + where[1].start, x + where[2].start
            self._count(cells, self._tasks[cells], -1)
            self._tasks[cells] = tasks[y, z, x]
            self._count(cells, self._tasks[cells], 1)
        rare = [box.low.offset(x, y, z) for y, z, x in np.argwhere(status == int(Status.ADJUSTABLE)).tolist()]
        for position in (*rare, *(each for each in (*self.redo, *self._wells) if each in box)):
            self.list_cell(world, position)

    def list_cell(self, world: World, position: BlockPos) -> None:
        y, z, x = cell = self.site.cell_of(position)
        before, task = self._tasks.item(cell), self._task(world, position, cell)
        if task == before:
            return
        self._tasks[cell] = task
        rank, tile = self._rank(y), (z // TILE, x // TILE)
        self._by_stage[rank, before] -= before > 0
        self._by_stage[rank, task] += task > 0
        change = (task > 0) - (before > 0)
        self._remaining += change
        counts = self._by_tile[tile]
        counts[rank] += change
        if counts.item(rank) == (change > 0):
            self._levels[tile] = (counts > 0).argmax() if counts.any() else _NO_RANK
            self._known_floors = None

    def has_task(self, position: BlockPos) -> bool:
        return position in self.site.box and self._tasks.item(self.site.cell_of(position)) > 0

    def is_ordinary(self, position: BlockPos) -> bool:
        """Whether that cell of the site is to do, and waits for no turn."""
        return bool(self._tasks.item(self.site.cell_of(position)) == _FIRST)

    def ordinary_work(self, box: Box) -> NDArray[np.bool_]:
        """The cells of a part of the site that are to do and wait for no turn, as [y, z, x]."""
        return np.asarray(self._tasks[self.site.slices_of(box)] == _FIRST)

    def is_awaited(self, position: BlockPos) -> bool:
        """Whether the job still means to put a block there."""
        index = self.site.index_at(position)
        missing = self.survey.status_at(position) in (Status.MISSING, Status.ADJUSTABLE)
        given_up = position in self.parked and position not in self._sleeping
        return missing and not given_up and self._stages.item(index) > 0

    def goal(self, world: World, position: BlockPos) -> int | None:
        """The state to work towards now. None means to dig."""
        wanted = self.blueprint.wanted(position)
        if self.clearing or wanted is None or position in self.redo:
            return None
        book, actual = self.blueprint.book, world.state_id(*position)
        dry = book.dry(wanted)
        if dry in (wanted, AIR_ID) or actual >= world.registry.state_count or book.dry(actual) != actual:
            return wanted
        return wanted if book.compare(dry, actual) in (Match.RIGHT, Match.UNSETTLED) else dry

    def park(self, world: World, position: BlockPos, why: Why, *, sleep: bool = False) -> None:
        if position not in self.site.box:
            return
        self.parked[position] = why
        if why.reason in (Reason.UNREACHABLE, Reason.BLOCKED) and not self.clearing:
            self._put_off[position] = self.survey.correct
        (self._sleeping.add if sleep else self._sleeping.discard)(position)
        self._is_parked[self.site.cell_of(position)] = True
        self.list_cell(world, position)

    def was_put_off(self, position: BlockPos) -> bool:
        return position in self._put_off

    def deserves_another_try(self, position: BlockPos) -> bool:
        """Whether it was put off, and what has been built since may have made a way to it."""
        right = self.survey.correct
        return self._put_off.get(position, right) != right and self.is_awaited(position)

    def wake_beside(self, world: World, changed: BlockPos) -> None:
        for well in self._wells.intersection(map(changed.step, FACES)) if self._wells else ():
            self.list_cell(world, well)
        if not self._sleeping:
            return
        for position in map(changed.step, FACES):
            # What hangs waits for its ceiling, however many walls come first.
            most = MOST_WAKES + (_WAKES_BY_A_CEILING if changed.y > position.y else 0)
            if position in self._sleeping and self._wakes[position] < most:
                self._wakes[position] += 1
                self._unpark(position)
                self.list_cell(world, position)

    def waits_for_its_ceiling(self, position: BlockPos) -> bool:
        """Whether it sleeps for want of a support, and a block above it would wake it."""
        is_asleep = position in self._sleeping and self.parked[position].reason is Reason.UNSUPPORTED
        has_a_wake_left = is_asleep and self._wakes[position] < MOST_WAKES + _WAKES_BY_A_CEILING
        return has_a_wake_left and self._stages.item(self.site.index_at(position)) == _FIRST

    def wake(self, world: World, position: BlockPos) -> None:
        if position in self._sleeping:
            self._unpark(position)
            self.list_cell(world, position)

    def wake_all(self) -> None:
        """Takes effect at the next `open`."""
        for position in list(self._sleeping):
            self._unpark(position)

    def tile_of(self, position: BlockPos) -> Tile:
        origin = self.site.origin
        return Tile((position.x - origin.x) // TILE, (position.z - origin.z) // TILE)

    def box_of(self, tile: Tile) -> Box:
        corner = self.site.origin.offset(tile.x * TILE, 0, tile.z * TILE)
        return Box.sized(corner, (TILE, self.site.box.size[1], TILE))

    def tiles(self, near: BlockPos, climb_cost: float) -> list[Tile]:
        """Those with work, the best to go to first. Each layer further on counts as `climb_cost` blocks."""
        z, x = np.nonzero(self._levels < _NO_RANK)
        _, near_z, near_x = self.site.cell_of(near)
        costs = (
            np.hypot((x + 0.5) * TILE - near_x, (z + 0.5) * TILE - near_z) + climb_cost * self._levels[z, x]
        )
        order = np.argsort(costs, kind="stable")
        return list(map(Tile, x[order].tolist(), z[order].tolist()))

    def work_by_column(self, part: Box) -> NDArray[np.intp]:
        """How many cells are to do in a part of the site, as [z, x]."""
        return np.asarray(np.count_nonzero(self._tasks[self.site.slices_of(part)], axis=0), np.intp)

    def centre(self, part: Box | None = None) -> tuple[float, float]:
        """The x and z of the middle of the work in the lowest few layers."""
        if part is not None:
            tasks = self._tasks[self.site.slices_of(part)]
            _, z, x = np.nonzero(tasks[int(tasks.any(axis=(1, 2)).argmax()) :][:3])
            return (part.low.x + x.mean(), part.low.z + z.mean()) if len(x) else self.centre()
        lowest = self.lowest_rank or 0
        counts = self._by_tile[:, :, lowest : lowest + 3].sum(axis=2)
        z, x = ((np.indices(counts.shape) + 0.5) * counts).sum(axis=(1, 2)) * TILE / max(counts.sum(), 1)
        return self.site.origin.x + float(x), self.site.origin.z + float(z)

    def band(self, area: Box, layers: int, done: Iterable[BlockPos], standing: Iterable[BlockPos]) -> Band:
        """The cells in the area's columns. `done` count as finished, and `standing` hold back those above."""
        width, _, length = self.site.box.size
        (_, z0, x0), (_, z1, x1) = self.site.cell_of(area.low), self.site.cell_of(area.high)
        north, west = max(z0 - layers, 0), max(x0 - layers, 0)
        south, east = min(z1 + layers, length - 1), min(x1 + layers, width - 1)
        if north > south or west > east or not self._remaining:
            return _NO_CELLS
        tiles = slice(north // TILE, south // TILE + 1), slice(west // TILE, east // TILE + 1)
        floor, floors = int(self._levels[tiles].min()), self._floors()
        if floor == _NO_RANK:
            return _NO_CELLS
        tops = (
            floors[np.arange(north, south + 1)[:, None] // TILE, np.arange(west, east + 1) // TILE] + layers
        )
        if tops.max() <= floor:
            return _NO_CELLS
        ranked = self._tasks[::-1] if self.downwards else self._tasks
        tasks = ranked[floor : min(tops.max(), floor + 3 * layers), north : south + 1, west : east + 1]
        unfinished = (tasks > 0) & (np.arange(floor, floor + len(tasks))[:, None, None] < tops)
        corner = floor, north, west
        self._mark(unfinished, corner, done, False)
        holding, under = unfinished.copy(), unfinished[0]
        if self._can_fly and not self.downwards:
            over = np.s_[floor + 1 : floor + len(tasks) + 1, north : south + 1, west : east + 1]
            is_built = self.survey.status[over] == int(Status.RIGHT)
            holding[: len(is_built)] &= is_built & self.blueprint.to_place.take(self.site.grid[over])
            # What was kept for a later turn can be got at with all the rest in place.
            holding &= (tasks > _FIRST) | (self._released == _FIRST)
            if (is_late := (unfinished & (tasks > _FIRST)).any(axis=(1, 2))).any():
                unfinished[is_late.argmax() + _OVER_A_LATE_CELL + 1 :] = False
        self._mark(holding, corner, standing, True)
        ready = unfinished & (tasks == _FIRST)
        turn = tasks[0].min(where=tasks[0] > 0, initial=_FLUID)
        # A fluid spreads, so it waits for its layer all over the site. The other turns wait for what is near.
        if turn < _FLUID or (floor == floors.min() and not self._by_stage[floor, :_FLUID].any()):
            ready[0] = unfinished[0] & (tasks[0] == turn)
        for rank in range(1, len(tasks)):
            held = spread(holding[rank - 1])
            holding[rank] |= held
            ready[rank] &= ~(held | under)
            under = under | unfinished[rank]
        rows = slice(max(z0 - north, 0), max(z1 + 1 - north, 0))
        columns = slice(max(x0 - west, 0), max(x1 + 1 - west, 0))
        corner = floor, north + rows.start, west + columns.start
        return Band(*(self._rows(mask[:, rows, columns], corner) for mask in (ready, unfinished)))

    def _floors(self) -> NDArray[np.int32]:
        """By tile: the lowest rank with work in it or in a tile beside it. Its band starts there."""
        if self._known_floors is None:
            floors = self._levels.copy()
            for lines in (floors, floors.T):
                np.minimum(lines[1:], lines[:-1], out=lines[1:])
                np.minimum(lines[:-1], lines[1:], out=lines[:-1])
            self._known_floors = floors
        return self._known_floors

    def _reset(self) -> None:
        height, length, width = shape = self.site.grid.shape
        tiles = -(-length // TILE), -(-width // TILE)
        self._tasks = np.zeros(shape, np.uint8)
        self._by_tile = np.zeros((*tiles, height), np.int16)
        self._by_stage = np.zeros((height, len(Turn) + 1), np.int64)
        self._levels = np.full(tiles, _NO_RANK, np.int32)
        self._known_floors = None
        self._remaining = 0

    def _first_tasks(self) -> NDArray[np.uint8]:
        """By palette index. A waterlogged block is built dry, in its dry stage."""
        book, table = self.blueprint.book, np.zeros(TABLE_SIZE, np.uint8)
        for index, wanted in enumerate(self.blueprint.ids):
            if wanted is not None and self.blueprint.to_place[index] and index not in self.lacking:
                table[index] = turn_of(book, book.dry(wanted) or wanted)
        return table

    @cached_property
    def _uncovered(self) -> NDArray[np.bool_]:
        # Flying round the build once more for each turn pays only where something could move.
        return uncovered(self.blueprint, from_the_side=self._can_fly and Turn.MOVER in self.stages)

    @cached_property
    def late_cacti(self) -> NDArray[np.bool_] | None:
        return None if self._can_fly else late_cacti(self.blueprint)

    def _task(self, world: World, position: BlockPos, cell: tuple[int, int, int]) -> int:
        status = self.survey.status.item(cell)
        if self._is_parked.item(cell) or position not in self.lane:
            return 0
        if self.clearing:
            is_cover = status == Status.MISSING and self.survey.covers(Box(position, position)).item()
            return int(is_cover or status in (Status.WRONG, Status.EXTRA))
        if position in self.redo:
            if status not in (Status.MISSING, Status.RIGHT):
                return _FIRST
            self.redo.discard(position)
        task: int = self._stages.item(self.site.grid.item(cell))
        if not task or status not in (Status.MISSING, Status.ADJUSTABLE):
            return 0
        if self.late_cacti is not None and self.late_cacti[cell] and not self.downwards:
            return 0
        if position in self._wells and not any(
            self.survey.status_at(position.step(face)) == Status.MISSING for face in _RIM
        ):
            return _FIRST
        if status == Status.ADJUSTABLE:
            task = int(turn_of(self.blueprint.book, self.goal(world, position) or AIR_ID))
        return self._when_uncovered().item(task) if task > _FIRST and self._uncovered[cell] else task

    def _when_uncovered(self) -> NDArray[np.uint8]:
        """By turn: an uncovered cell is no task until its turn comes, and then an ordinary one."""
        tasks = [0, *(_FLUID if turn is Turn.FLUID else _FIRST for turn in Turn)]
        return np.array(tasks, np.uint8) * (np.arange(len(tasks)) <= self._released)

    def _count(self, cells: tuple[NDArray[np.intp], ...], tasks: NDArray[np.uint8], change: int) -> None:
        listed = tasks > 0
        y, z, x = (axis[listed] for axis in cells)
        if not len(y):
            return
        ranks = len(self._tasks) - 1 - y if self.downwards else y
        np.add.at(self._by_stage, (ranks, tasks[listed]), change)
        np.add.at(self._by_tile, (z // TILE, x // TILE, ranks), change)
        self._remaining += change * len(y)
        tiles = slice(z.min() // TILE, z.max() // TILE + 1), slice(x.min() // TILE, x.max() // TILE + 1)
        busy = self._by_tile[tiles] > 0
        self._levels[tiles] = np.where(busy.any(axis=2), busy.argmax(axis=2), _NO_RANK)
        self._known_floors = None

    def _unpark(self, position: BlockPos) -> None:
        del self.parked[position]
        self._sleeping.discard(position)
        self._is_parked[self.site.cell_of(position)] = False

    def _rank(self, y: int) -> int:
        return len(self._tasks) - 1 - y if self.downwards else y

    def _mark(
        self, mask: NDArray[np.bool_], corner: tuple[int, int, int], cells: Iterable[BlockPos], value: bool
    ) -> None:
        height, length, width = mask.shape
        for y, z, x in map(self.site.cell_of, cells):
            rank, z, x = self._rank(y) - corner[0], z - corner[1], x - corner[2]
            if 0 <= rank < height and 0 <= z < length and 0 <= x < width:
                mask[rank, z, x] = value

    def _rows(self, mask: NDArray[np.bool_], corner: tuple[int, int, int]) -> NDArray[np.intp]:
        rank, z, x = np.nonzero(mask)
        origin, rows = self.site.origin, np.empty((len(x), 3), np.intp)
        rows[:, 0] = x + (origin.x + corner[2])
        rows[:, 1] = origin.y + self._rank(corner[0]) + (-rank if self.downwards else rank)
        rows[:, 2] = z + (origin.z + corner[1])
        return rows
