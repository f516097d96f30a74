"""Where the bot starts on real ground: the nearest dry, level and open place beside the site."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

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
    is_tree = np.zeros(registry.state_count, np.bool_)
    for name in registry.block_tag("logs") | registry.block_tag("leaves"):
        is_tree[registry.blocks[name].state_ids] = True
    is_fluid = registry.traits & (Trait.WATER | Trait.LAVA).value != 0
    is_ground = (registry.traits & (Trait.NO_COLLISION | Trait.REPLACEABLE).value == 0) & ~is_tree
    filled = (is_ground | is_fluid)[ids]
    # Layer n of these stands for the cell n + 1 of the column.
    standable = filled[: -_HEADROOM - 1] & ~filled[1:-_HEADROOM] & ~filled[2 : 1 - _HEADROOM]
    roofed = np.logical_or.accumulate(filled[::-1])[::-1][1:-_HEADROOM]
    ys = np.arange(area.low.y + 1, area.low.y + 1 + len(standable)).reshape(-1, 1, 1)
    climbs = np.where(standable, np.abs(ys - base) + _ROOFED * _UNEVEN * roofed, np.inf)
    layer = climbs.argmin(axis=0)[None]

    def at(grid: NDArray[np.generic], above: int = 0) -> NDArray[np.generic]:
        return np.take_along_axis(grid, layer + above, axis=0)[0]

    under = at(ids).astype(np.intp)
    wooded = np.any([is_tree[at(ids, 1 + up).astype(np.intp)] for up in range(_HEADROOM)], axis=0)
    faults = _WET * is_fluid[under] + _ROOFED * at(roofed).astype(bool) + _WOODED * wooded
    is_unfit = ~standable.any(axis=0) | (registry.traits[under] & Trait.LAVA.value != 0)
    return _Ground(layer[0] + area.low.y + 1, np.where(is_unfit, np.inf, faults))
