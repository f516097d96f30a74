"""A piston that faces down is placed by looking up at it, so what the file has under it comes afterwards."""

from __future__ import annotations

import numpy as np

from hodman.placement import DOWNWARDS, UPWARDS
from hodman_features.builder.model.site import positions_in
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face

_DEEPEST = 3


def find_shafts(state: BuildState) -> dict[BlockPos, list[BlockPos]]:
    """For each such block that is still to come, the cells to leave open, from the top down."""
    blueprint, site = state.blueprint, state.site
    indices = [
        index for index, each in enumerate(blueprint.ids) if each and _only_tilt(state, each) == UPWARDS
    ]
    cells = positions_in(np.isin(site.grid, indices), site.origin) if indices else ()
    shafts = {cell: _shaft_under(state, cell) for cell in cells if state.order.is_awaited(cell)}
    return {cell: shaft for cell, shaft in shafts.items() if shaft}


def _shaft_under(state: BuildState, top: BlockPos) -> list[BlockPos]:
    """Down to where a look can come in from the side, or from further down."""
    shaft = []
    for cell in (top.step(Face.DOWN, depth) for depth in range(1, _DEEPEST + 1)):
        if cell not in state.site.box:
            break
        if not _is_clear(state, cell):
            if not _can_wait(state, cell):
                return []
            shaft.append(cell)
        ways_in = (cell.step(side) for side in (*HORIZONTAL_FACES, Face.DOWN))
        if any(_is_clear(state, each) and _is_clear(state, each.step(Face.DOWN)) for each in ways_in):
            return shaft
    return []


def _is_clear(state: BuildState, cell: BlockPos) -> bool:
    return cell.y >= state.site.box.low.y and not state.blueprint.is_to_place(cell)


def _can_wait(state: BuildState, cell: BlockPos) -> bool:
    blueprint, book = state.blueprint, state.blueprint.book
    wanted = blueprint.wanted(cell) or 0
    if state.survey.status_at(cell) != Status.MISSING or _only_tilt(state, wanted) == DOWNWARDS:
        return False
    around = {near: blueprint.wanted(near) or 0 for near in map(cell.step, FACES)}
    return turn_of(book, wanted) is not Turn.FLUID and not any(
        each and (turn_of(book, each) is Turn.FLUID or cell in book.supports(near, each))
        for near, each in around.items()
    )


def _only_tilt(state: BuildState, wanted: int) -> int | None:
    tilts = {tilt for way in state.blueprint.book.ways(wanted) for tilt in way.looks.tilts}
    return tilts.pop() if len(tilts) == 1 else None
