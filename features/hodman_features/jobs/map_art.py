"""What matters to a build that is to be seen on a map."""

from __future__ import annotations

from collections.abc import Callable, Generator

import numpy as np
from numpy.typing import NDArray

from hodman.world import UNKNOWN, World
from hodman_features.builder import Site, positions_in
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import BlockType

_SLAB_HEIGHT = 16


def floats_over_its_floor(site: Site, world: World) -> bool:
    """Whether it is a picture on a floor, and most of that floor, as far as is seen, lies one block lower."""
    if site.box.size[1] != 2:
        return False
    low, high = site.box.low, site.box.high
    under = world.read(Box(low.offset(0, -1, 0), high._replace(y=low.y - 1)))
    lowest = (site.palette[index] for index in np.unique(site.grid[0]) if index < len(site.palette))
    floor = {state.name for state in lowest if not state.is_air}
    same = _cells_of(under, world, lambda block: block.name in floor)
    return 2 * int(same.sum()) > int((under != UNKNOWN).sum())


def blocks_above(box: Box, world: World) -> Generator[None, None, list[BlockPos]]:
    """Those in view that a map would show in place of the picture. It looks through glass and torches."""
    found = []
    for y in range(box.high.y + 1, world.max_y + 1, _SLAB_HEIGHT):
        slab = Box(box.low._replace(y=y), box.high._replace(y=y + _SLAB_HEIGHT - 1))
        found += positions_in(
            _cells_of(world.read(slab), world, lambda block: block.map_colour > 0), slab.low
        )
        yield
    return found


def _cells_of(grid: NDArray[np.uint16], world: World, test: Callable[[BlockType], bool]) -> NDArray[np.bool_]:
    registry, passes = world.registry, np.zeros(UNKNOWN + 1, np.bool_)
    for state_id in np.flatnonzero(np.bincount(grid.ravel())[:UNKNOWN]).tolist():
        passes[state_id] = test(registry.blocks[registry.state(state_id).name])
    return passes[grid]
