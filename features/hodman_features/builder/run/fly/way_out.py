"""The cells that a flyer keeps clear, so that it can always leave the site."""

from __future__ import annotations

from collections.abc import Collection, Generator
from itertools import pairwise

import numpy as np

from hodman.paths import Airspace, Outside, Path, hover_point, plan_path, profiles_for, swept_cells
from hodman.world import World
from hodman_features.builder.run.fly.routes import NO_WAY, route_to, steps_from
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3
from hodman_protocol.registry import Registry, Trait

SEARCH_NODES = 30_000
# How far round a stance an opening is looked for, before a whole path is.
_SIDEWAYS, _DOWN, _UP = 9, 4, 5


def find_way_out(
    world: World, site: Box, stance: BlockPos, avoid: Collection[BlockPos]
) -> Generator[None, None, frozenset[BlockPos] | None]:
    if (found := way_out_nearby(world, site, stance, avoid)) is not None:
        return found
    yield
    start = hover_point(stance)
    path = yield from plan_path(world, start, Outside(site), flying=True, avoid=avoid, max_nodes=SEARCH_NODES)
    return None if path is None else cells_of(start, path)


def way_out_nearby(
    world: World, site: Box, stance: BlockPos, avoid: Collection[BlockPos]
) -> frozenset[BlockPos] | None:
    """It takes about a millisecond at most."""
    if stance not in site and stance.step(Face.UP) not in site:
        return frozenset()
    # The sky is nearly always straight above.
    column = _column(site, stance)
    states = set(world.read(Box(column[1], column[-1])).reshape(-1).tolist())
    if any(is_solid(world.registry, each) for each in states) or not set(avoid).isdisjoint(column[1:]):
        return _by_an_opening(world, site, stance, avoid)
    return frozenset(column)


def cells_of(start: Vec3, path: Path) -> frozenset[BlockPos]:
    return frozenset().union(*(swept_cells(*leg, flying=True) for leg in pairwise((start, *path.points))))


def is_solid(registry: Registry, state_id: int) -> bool:
    """Nor does a flight go through powder snow, lava or cobwebs."""
    is_shunned = profiles_for(registry).of(state_id).top > 0
    return is_shunned or not registry.traits.item(state_id) & int(Trait.NO_COLLISION)


def _column(site: Box, feet: BlockPos) -> list[BlockPos]:
    return [BlockPos(feet.x, y, feet.z) for y in range(feet.y, site.high.y + 3)]


def _by_an_opening(
    world: World, site: Box, stance: BlockPos, avoid: Collection[BlockPos]
) -> frozenset[BlockPos] | None:
    """To the nearest cell that is under the sky or beside the site."""
    low = stance.offset(-_SIDEWAYS, -_DOWN, -_SIDEWAYS)
    box = Box(low, stance.offset(_SIDEWAYS, _UP, _SIDEWAYS))
    room = Airspace(world, box).open.copy()
    above = Box(low._replace(y=box.high.y), box.high._replace(y=max(site.high.y + 2, box.high.y)))
    has_sky = np.asarray(~world.read(above).any(axis=0))
    for x, y, z in (cell for cell in avoid if cell._replace(y=low.y) in box and cell.y >= low.y):
        room[max(y - low.y - 1, 0) : y - low.y + 1, z - low.z, x - low.x] = False
        has_sky[z - low.z, x - low.x] &= y <= box.high.y
    is_out = np.ones_like(room)
    if inside := box.overlap(Box(site.low._replace(y=low.y), site.high)):
        is_out[box.slices_of(inside)] = False
    under_sky = np.logical_and.accumulate(room[::-1])[::-1] & has_sky
    start = np.zeros_like(room)
    start[_DOWN, _SIDEWAYS, _SIDEWAYS] = True
    steps = steps_from(start, room)
    to_exits = np.where(is_out | under_sky, steps, NO_WAY)
    y, z, x = map(int, np.unravel_index(to_exits.argmin(), room.shape))
    if to_exits[y, z, x] == NO_WAY:
        return None
    route = route_to(steps, low, low.offset(x, y, z))
    rise = [] if is_out[y, z, x] else _column(site, route[-1])
    return frozenset((*route, *(cell.step(Face.UP) for cell in route), *rise))
