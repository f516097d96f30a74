"""A sheet, such as a staircased map, has nothing under it that could be built in.

On foot it is grown outwards from wherever the bot stands, as going layer by layer would mean a climb for
every few blocks.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.blueprint import Blueprint
from hodman_features.builder.model.order import Band
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_protocol.geometry import BlockPos, Box

# A map's block, with its supports.
_THICKEST = 3
_AROUND = 5
_NO_ROWS = np.zeros((0, 3), np.intp)


def is_sloping_sheet(blueprint: Blueprint) -> bool:
    """Whether the site is tall, yet the blocks of each column lie within a few layers."""
    grid = blueprint.site.grid
    if len(grid) <= 2 * _THICKEST:
        return False
    lowest = np.full(grid.shape[1:], len(grid), np.intp)
    for y, layer in enumerate(grid):
        filled = blueprint.to_place.take(layer)
        if (filled & (lowest <= y - _THICKEST)).any():
            return False
        lowest[filled & (lowest > y)] = y
    return True


def growing_edge(state: BuildState, here: BlockPos) -> Band:
    """The unfinished cells round the bot. Those that touch a finished one are ready."""
    box = Box(here, here).grown(_AROUND).overlap(state.site.box)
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
    return Band(_rows(unfinished & touches, box), _rows(unfinished, box))


def with_edge(band: Band, edge: Band, area: Box) -> Band:
    """The band, and the cells of the edge in the area's columns."""

    def joined(rows: NDArray[np.intp], more: NDArray[np.intp]) -> NDArray[np.intp]:
        is_inside = ((more[:, ::2] >= area.low[::2]) & (more[:, ::2] <= area.high[::2])).all(axis=1)
        cells = dict.fromkeys(map(tuple, (*rows.tolist(), *more[is_inside].tolist())))
        return np.array(list(cells), np.intp).reshape(-1, 3)

    return Band(*map(joined, band, edge))


def _rows(mask: NDArray[np.bool_], box: Box) -> NDArray[np.intp]:
    rows: NDArray[np.intp] = np.argwhere(mask)[:, [2, 0, 1]] + box.low
    return rows
