"""What the rest of a job needs, in the order that it will be needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.order import TILE
from hodman_features.builder.model.report import Reason
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.schematics import cost
from hodman_protocol.geometry import BlockPos, Box

# The order is worked out tile by tile for somewhat more than a full inventory, and by layers after that.
_FORESEEN_CELLS = 3000
_FINAL = (Reason.REFUSED, Reason.PROTECTED, Reason.UNSTABLE)


def remaining_bill(state: BuildState) -> Counter[str]:
    """Without what the owner has skipped."""
    bill = _rest_of_begun(state) + state.furnishing.bill()
    for y, layer in enumerate(state.site.grid):
        indices = layer[_unbuilt(state, slice(y, y + 1))[0]]
        bill += _bill(state, indices[~np.isin(indices, list(state.blueprint.optional))])
    return bill


def bill_in(state: BuildState, part: Box) -> Counter[str]:
    where = state.site.slices_of(part)
    return _bill(state, state.site.grid[where][_unbuilt(state, where[0])[:, where[1], where[2]]])


def needs(state: BuildState, band: int, start: BlockPos) -> Generator[None, None, list[tuple[str, int]]]:
    grid = state.site.grid
    _, z, x = state.site.cell_of(start)
    here, foreseen = (z // TILE, x // TILE), 0
    listed = list(_rest_of_begun(state).items())
    if (lane := state.order.lane) != state.site.box:
        listed += bill_in(state, lane).items()
    for y in range(0, len(grid), band):
        layers = slice(y, y + band)
        unbuilt = _unbuilt(state, layers)
        tiles = (
            {(z, x) for z, x in (np.argwhere(unbuilt.any(axis=0)) // TILE).tolist()}
            if foreseen < _FORESEEN_CELLS
            else set()
        )
        while tiles and foreseen < _FORESEEN_CELLS:
            here = min(tiles, key=lambda tile: (np.hypot(tile[0] - here[0], tile[1] - here[1]), tile))
            tiles.remove(here)
            where = slice(None), *(slice(index * TILE, (index + 1) * TILE) for index in here)
            indices = grid[layers][where][unbuilt[where]]
            listed += _bill(state, indices).items()
            foreseen += len(indices)
            unbuilt[where] = False
            yield
        listed += _bill(state, grid[layers][unbuilt]).items()
        yield
    return listed


def _unbuilt(state: BuildState, layers: slice) -> NDArray[np.bool_]:
    status = state.survey.status[layers]
    unbuilt: NDArray[np.bool_] = (status == int(Status.MISSING)) | (status == int(Status.UNSEEN))
    if state.options.obstacles is Obstacles.CLEAR:
        unbuilt |= status == int(Status.WRONG)
    given_up = (cell for cell, why in state.order.parked.items() if why.reason in _FINAL)
    for position in (*given_up, *state.furnishing.banners_in_hand):
        y, z, x = state.site.cell_of(position)
        if layers.start <= y < layers.stop:
            unbuilt[y - layers.start, z, x] = False
    return unbuilt


def _rest_of_begun(state: BuildState) -> Counter[str]:
    """Second slabs, further candles, and the water for blocks that were placed dry."""
    blueprint, bill = state.blueprint, Counter[str]()
    for position, actual in state.survey.begun.items():
        index = state.site.index_at(position)
        if state.survey.status_at(position) == Status.ADJUSTABLE and index not in blueprint.optional:
            spent = cost(blueprint.registry.state(actual), blueprint.registry)
            bill += Counter(blueprint.costs[index]) - Counter(spent)
    return bill


def _bill(state: BuildState, indices: NDArray[np.uint16]) -> Counter[str]:
    bill: Counter[str] = Counter()
    # In the order that they first come up.
    kinds, firsts, counts = np.unique(indices, return_index=True, return_counts=True)
    for _, index, count in sorted(zip(firsts.tolist(), kinds.tolist(), counts.tolist(), strict=True)):
        for item, each in state.blueprint.costs[index].items():
            bill[item] += each * count
    return bill
