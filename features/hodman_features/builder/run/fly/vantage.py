"""A rough measure, for hundreds of stances at once, of what a flight to each would get done."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from hodman.paths import HOVER
from hodman.world import STANDING_EYE_HEIGHT
from hodman_features.builder.model.blueprint import ANY_HEADING
from hodman_protocol.geometry import Vec3

MOST_CELLS = 64
# A flight takes about this many ticks however short it is, and this many more for each block.
_SETTING_OFF, _SIDEWAYS, _VERTICAL = 8.0, 1.6, 2.7
_COASTING_TICKS = 3.0
# For each step that a way round something adds.
_DETOUR = 3.0
# A cell that can be placed from one side only is worth this many that can be placed from anywhere.
_FUSSY_WORTH = 3.0
# Each layer is worth this much of the one below it, which has to be done first and hides it less.
_LAYER_WORTH = 0.8
# How far a click can be aimed off the middle of its cell.
_LEEWAY = 0.6
# What a cell counts for if it can be clicked only in passing, half way there.
_PASSING_WORTH = 0.7
_REACH_SLACK = 0.2

Rows = NDArray[np.float32]


def serves(stances: Rows, cells: Rows, headings: NDArray[np.uint8], reach: float) -> NDArray[np.bool_]:
    """[stance, cell]: whether the cell is in reach and on a side that gives its facing. Sight is left out."""
    east, up, south = (cells[:, axis] - stances[:, axis, None] for axis in range(3))
    up -= np.float32(STANDING_EYE_HEIGHT + HOVER)
    # Most clicks are on the top of the block below, which only an eye above it can see.
    served: NDArray[np.bool_] = (east * east + up * up + south * south < (reach + _REACH_SLACK) ** 2) & (
        up < 0
    )
    if (fussy := np.flatnonzero(headings != ANY_HEADING)).size:
        east, south = east[:, fussy], south[:, fussy]
        across, along = abs(east) - _LEEWAY, abs(south) - _LEEWAY
        ways = (south >= across, -east >= along, -south >= across, east >= along)
        facing = sum(way.view(np.uint8) << bit for bit, way in enumerate(ways))
        served[:, fussy] &= facing & headings[fussy] > 0
    return served


def rewards(
    stances: Rows,
    detours: NDArray[np.float64],
    start: Vec3,
    velocity: Vec3,
    cells: Rows,
    headings: NDArray[np.uint8],
    reach: float,
) -> NDArray[np.float32]:
    """For each stance: the worth of the cells served there and on the way, for each tick of the flight."""
    here = np.array(start, np.float32) - np.array((0.5, HOVER, 0.5), np.float32)
    worth = np.where(headings == ANY_HEADING, 1.0, _FUSSY_WORTH) * _LAYER_WORTH ** (
        cells[:, 1] - cells[:, 1].min(initial=0)
    )
    passed = serves(((here + stances) / 2).astype(np.float32), cells, headings, reach) * np.float32(
        _PASSING_WORTH
    )
    served = np.maximum(serves(stances, cells, headings, reach), passed)
    away = stances - here - _COASTING_TICKS * np.array(velocity, np.float32)
    ticks = _SETTING_OFF + np.maximum(
        _SIDEWAYS * np.hypot(away[:, 0], away[:, 2]), _VERTICAL * abs(away[:, 1])
    )
    rates: NDArray[np.float32] = (served @ worth.astype(np.float32) + 1) / (ticks + _DETOUR * detours)
    return rates
