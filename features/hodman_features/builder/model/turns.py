"""Which blocks go late, and which of those can wait for the very end without being built in."""

from __future__ import annotations

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from hodman.placement import Rulebook, Stage
from hodman_features.builder.model.blueprint import TABLE_SIZE, Blueprint
from hodman_features.builder.model.site import positions_in
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos

# Through a hole one block wide, a click reaches about this deep.
_SHAFT = 3


class Turn(IntEnum):
    """A circuit settles before there are pistons to set off, and an observer sees none of it happen."""

    ORDINARY = 1
    POWER = 2
    MOVER = 3
    WATCHER = 4
    FLUID = 5
    # For a walker only, and from the top down: a cactus suffers no scaffolding beside it, and eats its drops.
    CACTUS = 6


_TURNS = {
    Stage.ORDINARY: Turn.ORDINARY,
    Stage.POWER: Turn.POWER,
    Stage.LATE: Turn.WATCHER,
    Stage.FLUID: Turn.FLUID,
}
_MOVERS = ("piston", "sticky_piston", "tnt")


def turn_of(book: Rulebook, state_id: int) -> Turn:
    return Turn.MOVER if book.registry.block_of(state_id).name in _MOVERS else _TURNS[book.stage(state_id)]


def uncovered(blueprint: Blueprint, *, from_the_side: bool) -> NDArray[np.bool_]:
    """The cells that can still be got at when all the rest is built, and that no fluid is poured against."""
    grid = blueprint.site.grid
    filled = np.stack([blueprint.to_place.take(layer) for layer in grid])
    under_sky = np.stack([~spread(layer) for layer in _hidden(filled, 0, -1)])
    is_wet = np.zeros(TABLE_SIZE, np.bool_)
    is_wet[: len(blueprint.ids)] = [
        bool(each) and turn_of(blueprint.book, each or 0) is Turn.FLUID for each in blueprint.ids
    ]
    wet = np.stack([is_wet.take(layer) for layer in grid])
    result = under_sky.copy()
    for axis, way in ((1, 1), (1, -1), (2, 1), (2, -1)) if from_the_side else ():
        result |= _seen_along(filled, axis, way) & ~wet
    if (poured_early := np.flatnonzero((wet & ~result).any(axis=(1, 2)))).size:
        result[: poured_early[-1] + 1] = False
    return result


def wells(blueprint: Blueprint) -> set[BlockPos]:
    """The water that a field lies round. It goes in early, as dry farmland turns back to dirt."""
    site = blueprint.site
    if not any(state.name == "farmland" for state in site.palette):
        return set()
    sources = [
        index
        for index, state in enumerate(site.palette)
        if state.name == "water" and blueprint.to_place[index]
    ]
    return {
        cell
        for cell in positions_in(np.isin(site.grid, sources), site.origin)
        if all(blueprint.wants_block(cell.step(face)) for face in HORIZONTAL_FACES)
        and any((site.block_at(cell.step(face)) or AIR).name == "farmland" for face in HORIZONTAL_FACES)
    }


def late_cacti(blueprint: Blueprint) -> NDArray[np.bool_] | None:
    """Those that can still be got at when all the rest is built. None if the build has no cactus."""
    is_cactus = np.zeros(TABLE_SIZE, np.bool_)
    is_cactus[: len(blueprint.ids)] = [
        state.name == "cactus" and count > 0
        for state, count in zip(blueprint.site.palette, blueprint.site.counts, strict=True)
    ]
    if not is_cactus.any():
        return None
    grid = blueprint.site.grid
    cacti = np.stack([is_cactus.take(layer) for layer in grid])
    filled = np.stack([blueprint.to_place.take(layer) for layer in grid]) & ~cacti
    ways_in = ((0, -1), (1, 1), (1, -1), (2, 1), (2, -1))
    return np.asarray(cacti & np.logical_or.reduce([~_hidden(filled, *way) for way in ways_in]))


def spread(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Each marked cell of a layer and the eight round it."""
    rows = mask.copy()
    rows[1:] |= mask[:-1]
    rows[:-1] |= mask[1:]
    wider = rows.copy()
    wider[:, 1:] |= rows[:, :-1]
    wider[:, :-1] |= rows[:, 1:]
    return wider


def _hidden(filled: NDArray[np.bool_], axis: int, way: int) -> NDArray[np.bool_]:
    """The cells that have a filled one before them, for someone who comes in along an axis."""
    ahead = filled.swapaxes(0, axis)[::way]
    hidden = np.zeros_like(ahead)
    hidden[1:] = np.logical_or.accumulate(ahead[:-1])
    return hidden[::way].swapaxes(0, axis)


def _seen_along(filled: NDArray[np.bool_], axis: int, way: int) -> NDArray[np.bool_]:
    """Near the site's side, or else at the end of a gap that is high enough to fly into."""
    in_sight = ~_hidden(filled, axis, way)
    roomy = np.zeros_like(in_sight)
    roomy[1:] = in_sight[:-1]
    roomy.swapaxes(0, axis)[::way][:_SHAFT] = True
    return in_sight & roomy
