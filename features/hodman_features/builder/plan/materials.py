"""What the rest of a job needs, in the order that it will be needed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Generator
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.options import Obstacles
from hodman_features.builder.model.order import TILE
from hodman_features.builder.model.problems import Reason
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import Status
from hodman_features.schematics import cost
from hodman_protocol.geometry import BlockPos, Box

# The order is worked out tile by tile for somewhat more than a full inventory, and by layers after that.
_FORESEEN_CELLS = 3000
_FINAL = (Reason.REFUSED, Reason.PROTECTED, Reason.UNSTABLE)
# A layer further up counts as so many blocks further off.
_A_LAYER = 16
_PARTS_A_SLICE = 16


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


def whole_bill_in(state: BuildState, part: Box) -> Counter[str]:
    """With what stands already."""
    indices = state.site.grid[state.site.slices_of(part)]
    return _bill(state, indices[state.blueprint.to_place.take(indices)])


def needs(
    state: BuildState, band: int, start: BlockPos, plot: Box | None = None
) -> Generator[None, None, list[tuple[str, int]]]:
    """Outwards and upwards from `start`, so that a load ends about where a layer does. `plot` goes first."""
    grid, (_, here_z, here_x) = state.site.grid, state.site.cell_of(start)
    parts: list[tuple[float, int, int, int]] = []
    unbuilt, is_first = np.zeros(grid.shape, np.bool_), np.zeros(grid.shape[1:], np.bool_)
    is_first[state.site.slices_of(plot or state.site.box)[1:]] = True
    for y in range(len(grid)):
        unbuilt[y] = _unbuilt(state, slice(y, y + 1))[0]
        rows = np.logical_or.reduceat(unbuilt[y] & is_first, range(0, grid.shape[1], TILE))
        z, x = TILE * np.argwhere(np.logical_or.reduceat(rows, range(0, grid.shape[2], TILE), axis=1)).T
        costs = _A_LAYER * y + np.hypot(z + TILE / 2 - here_z, x + TILE / 2 - here_x)
        parts += zip(costs.tolist(), repeat(y), z.tolist(), x.tolist())
        yield
    listed, foreseen = list(_rest_of_begun(state).items()), 0
    for number, (_, y, north, west) in enumerate(sorted(parts), 1):
        where = np.s_[y, north : north + TILE, west : west + TILE]
        indices = grid[where][unbuilt[where] & is_first[where[1:]]]
        listed += _bill(state, indices).items()
        unbuilt[where] &= ~is_first[where[1:]]
        foreseen += len(indices)
        if foreseen >= _FORESEEN_CELLS:
            break
        if not number % _PARTS_A_SLICE:
            yield
    for y in range(0, len(grid), band):
        listed += _bill(state, grid[y : y + band][unbuilt[y : y + band]]).items()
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
