"""The fewest of its own blocks that a flyer has to dig once it is shut in."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np

from hodman.paths import Airspace, profiles_for
from hodman.world import World
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.harm import may_redo
from hodman_protocol.geometry import FACES, BlockPos, Box, Face

_AROUND, _THICKEST_WALL = 12, 5
_STARTS_A_SLICE = 6


def tunnel_out(state: BuildState, world: World, feet: BlockPos) -> Generator[None, None, list[BlockPos]]:
    """From the inside outwards. Empty if no straight one will do."""
    airspace = Airspace(world, Box(feet, feet).grown(_AROUND))
    pocket, outside = (yield from airspace.flood(feet)), (yield from airspace.flood())
    if (pocket & outside).any():
        return []
    low, profiles = airspace.box.low, profiles_for(world.registry)
    starts = [feet, *(low.offset(x, y, z) for y, z, x in np.argwhere(pocket).tolist())]

    def is_outside(cell: BlockPos) -> bool:
        return cell in airspace.box and bool(outside[cell.y - low.y, cell.z - low.z, cell.x - low.x])

    def walls(start: BlockPos, way: Face, length: int) -> Iterator[BlockPos]:
        body = (start.step(way, steps).step(Face.UP, up) for steps in range(length + 1) for up in (1, 0))
        return (cell for cell in dict.fromkeys(body) if any(profiles.of(world.state_id(*cell))[::2]))

    tunnels: list[list[BlockPos]] = []
    for count, start in enumerate(starts):
        tunnels += (
            list(walls(start, way, length))
            for way in FACES
            for length in range(1, _THICKEST_WALL + 1)
            if is_outside(start.step(way, length))
        )
        if count % _STARTS_A_SLICE == 0:
            yield
    for cells in sorted(tunnels, key=len):
        if all(state.guard.is_own(world, cell) and may_redo(state, world, cell) for cell in cells):
            return cells
        yield
    return []
