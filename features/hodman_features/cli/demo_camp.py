"""Where the bot starts on real ground: the nearest dry, level and open place beside the site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from hodman.terrain import surface_of
from hodman_features.practice import World
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Trait

# Far enough for eaves, scaffolding and the space in front of a door.
_NEAREST, _FURTHEST = 5, 28
_HEADROOM = 3
_USUAL_HEIGHT = 64
# Each in blocks of walking that it is worth to avoid one column of it.
_WET, _ROOFED, _WOODED, _UNEVEN = 4.0, 6.0, 20.0, 2.0
_PER_BLOCK_OF_CLIMB = 2.0


@dataclass(frozen=True)
class _Ground:
    """By z and x: the y to stand at, and what speaks against it."""

    heights: NDArray[np.int64]
    faults: NDArray[np.float64]


def find_camp(world: World, site: Box, width: int, length: int) -> Box:
    """One layer of cells to stand in."""
    reach = site.grown(_FURTHEST + max(width, length))
    area = Box(reach.low._replace(y=world.min_y), reach.high._replace(y=world.max_y))
    ground = _ground_of(world, area, site.low.y)
    heights = sliding_window_view(ground.heights, (length, width))
    level = np.median(heights, axis=(2, 3)).round()
    costs = sliding_window_view(ground.faults, (length, width)).sum(axis=(2, 3))
    costs += _UNEVEN * np.abs(heights - level[..., None, None]).sum(axis=(2, 3))
    z, x = np.indices(costs.shape) + np.array([area.low.z, area.low.x]).reshape(2, 1, 1)
    apart = np.maximum.reduce(
        [site.low.x - (x + width), x - site.high.x - 1, site.low.z - (z + length), z - site.high.z - 1]
    )
    middle = np.hypot(2 * x + width - site.low.x - site.high.x, 2 * z + length - site.low.z - site.high.z) / 2
    costs += np.where(apart < _NEAREST, np.inf, middle + _PER_BLOCK_OF_CLIMB * np.abs(level - site.low.y))
    best = np.unravel_index(costs.argmin(), costs.shape)
    if np.isinf(costs[best]):
        raise UsageError("The save has no finished ground beside the site, where the bot could start.")
    return Box.sized(BlockPos(int(x[best]), int(level[best]), int(z[best])), (width, 1, length))


def surface_at(world: World, near: BlockPos) -> BlockPos:
    """Under the open sky if there is any."""
    column = Box(near._replace(y=world.min_y), near._replace(y=world.max_y))
    base = world.max_y if world.dimension.name == "overworld" else _USUAL_HEIGHT
    return near._replace(y=_ground_of(world, column, base).heights.item())


def pitch(world: World, camp: Box) -> None:
    """Level it, as the owner would have before setting chests down. Over water that makes a raft."""
    for cell in camp:
        for height in range(_HEADROOM):
            world.set_block(cell.offset(0, height, 0), "air")
        if not world.has(floor := cell.offset(0, -1, 0), Trait.FULL_CUBE):
            world.set_block(floor, "oak_planks")


def _ground_of(world: World, area: Box, base: int) -> _Ground:
    registry, ids = world.registry, world.read(area)
    surface = surface_of(registry, ids, base - area.low.y)
    columns = np.indices(surface.layer.shape)
    under, *room = (
        ids[np.minimum(surface.layer + up, len(ids) - 1), *columns] for up in range(-1, _HEADROOM)
    )
    trees = [
        registry.blocks[name].state_ids for tag in ("logs", "leaves") for name in registry.block_tag(tag)
    ]
    is_wooded = np.isin(room, np.concatenate(trees)).any(axis=0)
    faults = _WET * surface.is_fluid + _ROOFED * surface.is_roofed + _WOODED * is_wooded
    is_known = under != world.state_id("barrier")
    is_fit = surface.has_floor & is_known & (registry.traits[under] & Trait.LAVA.value == 0)
    return _Ground(surface.layer + area.low.y, np.where(is_fit, faults, np.inf))
