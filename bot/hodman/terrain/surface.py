"""Where the ground is: under trees and plants, and over any water."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.registry import Registry, Trait

_OPEN, _FLUID, _FIRM, _UNKNOWN = range(4)
# A cave's floor has to be this much nearer than the open ground to be the one that is meant.
_ROOFED = 12


class Surface(NamedTuple):
    """Each is by z and x."""

    # The first free layer of the grid. It means nothing where there is no floor.
    layer: NDArray[np.intp]
    has_floor: NDArray[np.bool_]
    is_fluid: NDArray[np.bool_]
    is_roofed: NDArray[np.bool_]


def surface_of(registry: Registry, state_ids: NDArray[np.uint16], near: int) -> Surface:
    """Of each column of a `[y, z, x]` grid, the floor with room to stand that is nearest to that layer."""
    kinds = _kinds(registry).take(state_ids, mode="clip")
    is_open = np.concatenate((kinds == _OPEN, np.ones_like(kinds[:2], np.bool_)))
    # Layer n of these stands for the cell over layer n of the grid.
    is_floor = ((kinds == _FLUID) | (kinds == _FIRM)) & is_open[1:-1] & is_open[2:]
    is_roofed = np.logical_or.accumulate(~is_open[::-1])[::-1][1:-1]
    away = np.abs(np.arange(1, len(kinds) + 1, dtype=np.int16) - np.int16(near)).reshape(-1, 1, 1)
    floors = np.where(is_floor, away + is_roofed * np.int16(_ROOFED), np.iinfo(np.int16).max).argmin(axis=0)
    at = floors, *np.indices(floors.shape)
    return Surface(floors + 1, is_floor[at], kinds[at] == _FLUID, is_roofed[at])


@functools.cache
def _kinds(registry: Registry) -> NDArray[np.uint8]:
    """By state id, with one more entry for what is out of view."""
    traits = registry.traits
    is_firm = traits & (Trait.NO_COLLISION | Trait.REPLACEABLE).value == 0
    for name in registry.block_tag("overworld_natural_logs") | registry.block_tag("leaves"):
        is_firm[registry.blocks[name].state_ids] = False
    kinds = np.where(is_firm, _FIRM, np.where(traits & (Trait.WATER | Trait.LAVA).value, _FLUID, _OPEN))
    return np.pad(kinds, (0, 1), constant_values=_UNKNOWN).astype(np.uint8)
