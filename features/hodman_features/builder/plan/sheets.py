"""A sheet, such as a staircased map, has nothing under it that could be built in.

On foot it is built a narrow lane at a time, and each of its ramps from the foot up. The bot then stands on
what it has just placed, and needs no scaffolding, whose drops would fall far.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.order import Band, Rows, rows_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.lanes import Lane, ramp_lanes
from hodman_protocol.geometry import BlockPos, Box

# A map's block, with its supports.
_THICKEST = 3
_AROUND = 5
_NO_ROWS = np.zeros((0, 3), np.intp)


class Columns(NamedTuple):
    # By [z, x]: the layers of the lowest and the highest block, or -1.
    bottoms: NDArray[np.intp]
    tops: NDArray[np.intp]


def columns_of_a_sloping_sheet(blueprint: Blueprint) -> Columns | None:
    """None unless the site is tall, yet the blocks of each column lie within a few layers."""
    grid = blueprint.site.grid
    if len(grid) <= 2 * _THICKEST:
        return None
    bottoms, tops = np.full((2, *grid.shape[1:]), -1, np.intp)
    for y, layer in enumerate(grid):
        filled = blueprint.to_place.take(layer)
        bottoms[filled & (bottoms < 0)], tops[filled] = y, y
        if (tops - bottoms >= _THICKEST).any():
            return None
    return Columns(bottoms, tops)


class Sheet:
    def __init__(self, state: BuildState, columns: Columns) -> None:
        self._state, self._box = state, state.site.box
        bottoms, self._tops = columns
        # The ramps run the way in which there are fewer cliffs.
        cliffs = [np.count_nonzero(abs(np.diff(self._tops, axis=axis)) > 1) for axis in (0, 1)]
        self._axis = int(np.argmin(cliffs))
        self._is_a_foot = (bottoms == 0) & (self._tops <= 1)
        along = np.stack((bottoms, self._tops), axis=-1).swapaxes(0, self._axis)
        self._downhill = _towards_the_feet(along, self._is_a_foot.swapaxes(0, self._axis)).swapaxes(
            0, self._axis
        )

    def lanes(self) -> Iterator[Lane]:
        return ramp_lanes(self._state, 2 * self._axis)

    def step_before(self, cell: BlockPos) -> BlockPos | None:
        """The top of the column before the cell's on its ramp. None at the foot, or with no ramp."""
        _, z, x = self._state.site.cell_of(cell)
        if not (way := self._downhill.item(z, x)):
            return None
        z, x = (z, x + way) if self._axis else (z + way, x)
        return self._box.low.offset(x, self._tops.item(z, x), z)

    def ramp_to(self, cell: BlockPos) -> list[BlockPos]:
        """Its steps, the lowest first."""
        steps = []
        while before := self.step_before(cell):
            steps.append(cell := before)
        return steps[::-1]

    def ends_of_ramps(self) -> list[BlockPos]:
        """The next cell of each ramp in the lane that can be gone on with, or begun."""
        order, lane = self._state.order, self._state.order.lane
        work = order.ordinary_work(lane)
        z, x = np.nonzero(work.any(axis=0))
        cells = map(lane.low.offset, x.tolist(), work[:, z, x].argmax(axis=0).tolist(), z.tolist())
        return list(filter(self._can_be_walked_to, cells))

    def _can_be_walked_to(self, cell: BlockPos) -> bool:
        if before := self.step_before(cell):
            return self._state.survey.status_at(before) == Status.RIGHT
        return bool(self._is_a_foot[self._state.site.cell_of(cell)[1:]])

    def growing_edge(self, here: BlockPos) -> Band:
        """The unfinished cells round the bot. Those that touch a finished one are ready."""
        state = self._state
        box = Box(here, here).grown(_AROUND).overlap(self._box)
        if box is None or state.order.clearing:
            return Band(_NO_ROWS, _NO_ROWS)
        unfinished = state.order.ordinary_work(box)
        finished = state.survey.status[state.site.slices_of(box)] == int(Status.RIGHT)
        for x, y, z in filter(box.__contains__, state.clicked):
            cell = y - box.low.y, z - box.low.z, x - box.low.x
            unfinished[cell], finished[cell] = False, True
        touches = np.zeros_like(finished)
        for axis in range(3):
            beside, built = touches.swapaxes(0, axis), finished.swapaxes(0, axis)
            beside[1:] |= built[:-1]
            beside[:-1] |= built[1:]
        # A support is hard to get at once it is covered.
        touches[1:] &= ~unfinished[:-1]
        return Band(self._in_turn(rows_in(unfinished & touches, box)), rows_in(unfinished, box))

    def with_edge(self, band: Band, here: BlockPos, area: Box) -> Band:
        """The band, and the cells of the edge in the area's columns."""

        def joined(rows: Rows, more: Rows) -> Rows:
            is_inside = ((more[:, ::2] >= area.low[::2]) & (more[:, ::2] <= area.high[::2])).all(axis=1)
            cells = dict.fromkeys(map(tuple, (*rows.tolist(), *more[is_inside].tolist())))
            return np.array(list(cells), np.intp).reshape(-1, 3)

        if self._state.order.clearing:
            return band
        return Band(*map(joined, band._replace(ready=self._in_turn(band.ready)), self.growing_edge(here)))

    def _in_turn(self, rows: Rows) -> Rows:
        """Without those that would stand apart from the rest of their ramp."""
        order = self._state.order
        steps = (self.step_before(BlockPos(*row)) for row in rows.tolist())
        is_due = [not (step and order.has_task(step)) for step in steps]
        return rows[np.array(is_due, np.bool_)]


def _towards_the_feet(columns: NDArray[np.intp], is_a_foot: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The step along the first axis to the nearest foot, or 0. Each column is its bottom and top."""

    def steps_up(columns: NDArray[np.intp], is_a_foot: NDArray[np.bool_]) -> NDArray[np.float64]:
        steps = np.where(is_a_foot, 0, np.inf)
        for row in range(1, len(columns)):
            # A support that is lower than all of the column before it cannot be placed from there.
            bottom, top = (columns[row] - columns[row - 1]).T
            goes_on = (bottom >= 0) & (top >= 0) & (top <= 1) & ~is_a_foot[row]
            steps[row, goes_on] = steps[row - 1, goes_on] + 1
        return steps

    forwards, backwards = steps_up(columns, is_a_foot), steps_up(columns[::-1], is_a_foot[::-1])[::-1]
    is_on_a_ramp = np.isfinite(np.minimum(forwards, backwards)) & ~is_a_foot
    return np.where(forwards <= backwards, -1, 1) * is_on_a_ramp
