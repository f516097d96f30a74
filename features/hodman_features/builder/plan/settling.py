"""The height at which a build sits on the ground with the least digging and filling."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman.terrain import surface_of
from hodman.world import World
from hodman_features.builder.model.site import Site
from hodman_features.builder.plan.footprint import Footprint
from hodman_protocol.geometry import Box

# A cell under water has to be walled in and drained, so it counts as this many of earth.
_UNDER_WATER = 16


def settle(site: Site, world: World) -> Generator[None, None, int | None]:
    """The y for the site's corner. None if none of its ground is in view."""
    footprint, box = Footprint(site), site.box
    covered, floor = footprint.columns(), footprint.blocks(footprint.base)
    layers = np.arange(world.max_y - world.min_y + 2).reshape(-1, 1)
    costs, is_seen = np.zeros(len(layers), np.int64), False
    for chunk in box.chunks():
        low = box.low._replace(x=max(box.low.x, chunk.x * 16), z=max(box.low.z, chunk.z * 16))
        high = box.high._replace(x=min(box.high.x, chunk.x * 16 + 15), z=min(box.high.z, chunk.z * 16 + 15))
        grid = world.read(Box(low._replace(y=world.min_y), high._replace(y=world.max_y)))
        now = min(max(box.low.y + footprint.base, world.min_y), world.max_y) - world.min_y
        surface, columns = surface_of(world.registry, grid, now), site.slices_of(Box(low, high))[1:]
        counts = covered[columns] & surface.has_floor
        over = layers - surface.layer[counts]
        to_dig = np.maximum(-over, 0) * np.where(surface.is_fluid[counts], _UNDER_WATER, 1)
        # Ground under the eaves counts for half, as it can stay where it is.
        costs += np.where(floor[columns][counts], 2 * (to_dig + np.maximum(over, 0)), to_dig).sum(axis=1)
        is_seen = is_seen or bool((counts & floor[columns]).any())
        yield
    # Of equals the lowest, as what is dug costs no material and leaves less to hang.
    return world.min_y + int(costs.argmin()) - footprint.base if is_seen else None
