"""How bright the sky is, and how much light reaches a cell."""

import math
import re
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hodman_features.practice.state.kinds import Kind, is_set, kind_of
from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry, Trait

DAY_TICKS, BRIGHTEST = 24_000, 15
_GLOWING = {
    "soul_(wall_)?torch|soul_(lantern|fire|campfire)|crying_obsidian": 10,
    "redstone_(wall_)?torch|glow_lichen|enchanting_table|ender_chest": 7,
    ".*lantern|glowstone|shroomlight|.*froglight|beacon|conduit|lava.*|fire|campfire|redstone_lamp": 15,
    "(.*_)?torch|end_rod": 14,
    ".*furnace|smoker": 13,
    "nether_portal": 11,
    "magma_block": 3,
}
_ROOFING = (Kind.SLAB, Kind.STAIRS, Kind.TILLED)


def darkening(time_of_day: int) -> int:
    """The levels that the hour takes from sky light: 0 by day and 11 at night."""
    day = (time_of_day / DAY_TICKS - 0.25) % 1
    angle = (2 * day + 0.5 - math.cos(day * math.pi) / 2) / 3
    return int(11 * (0.5 - 2 * max(-0.25, min(0.25, math.cos(angle * math.tau)))))


def is_night(time_of_day: int) -> bool:
    return darkening(time_of_day) >= 4


def has_sky(world: World) -> bool:
    return world.dimension.kind.startswith("overworld")


@cache
def glow_of(registry: Registry) -> NDArray[np.int8]:
    """By state id."""
    table = np.zeros(registry.state_count, np.int8)
    for name, block in registry.blocks.items():
        level = next((level for names, level in _GLOWING.items() if re.fullmatch(names, name)), 0)
        for state_id in block.state_ids if level or name.startswith("cave_vines") else ():
            state = registry.state(state_id)
            table[state_id] = 14 if is_set(state, "berries") else 0 if state.get("lit") == "false" else level
    return table


_DIMMING: dict[Registry, NDArray[np.int8]] = {}


def dimming_of(world: World) -> NDArray[np.int8]:
    """By state id. A slab or a stair stops light from every side, where the game's has open ones."""
    registry = world.registry
    if registry not in _DIMMING:
        table = (registry.traits & (Trait.WATER | Trait.LAVA | Trait.FULL_CUBE).value != 0).astype(np.int8)
        table[world.opaque_states] = BRIGHTEST
        for name, block in registry.blocks.items():
            if kind_of(name) in _ROOFING or name == "tinted_glass":
                table[block.state_ids] = BRIGHTEST
            elif name.endswith("glass"):
                table[block.state_ids] = 0
        _DIMMING[registry] = table
    return _DIMMING[registry]


def sky_from_above(world: World, cell: BlockPos) -> int:
    """What comes straight down. Light from the side can only add to it."""
    if not has_sky(world):
        return 0
    dimming, level, x, z = dimming_of(world).data, 0, cell.x, cell.z
    for y in range(cell.y, min(cell.y + 48, world.max_y) + 1):
        if lost := dimming[world.id_at(x, y, z)]:
            if lost == BRIGHTEST or y - cell.y >= BRIGHTEST:
                return 0
            level = y - cell.y + 1
    return BRIGHTEST - level


def sky_light(world: World, cell: BlockPos) -> int:
    direct = sky_from_above(world, cell)
    if direct == BRIGHTEST or not has_sky(world):
        return direct
    near = Box(cell, cell).grown(BRIGHTEST - 1 - direct)
    dimming = dimming_of(world).take(world.read(Box(near.low, near.high.offset(0, 32, 0))))
    is_open = ~np.logical_or.accumulate(dimming[::-1] > 0)[::-1]
    height = near.size[1]
    return max(direct, _at_the_centre(is_open[:height] * np.int8(BRIGHTEST), dimming[:height]))


def block_light(world: World, cell: BlockPos, *, within: int = BRIGHTEST - 1) -> int:
    """From the sources that are `within` so many steps."""
    ids = world.read(Box(cell, cell).grown(within))
    glow = glow_of(world.registry).take(ids)
    return _at_the_centre(glow, dimming_of(world).take(ids)) if glow.any() else 0


def _at_the_centre(light: NDArray[np.int8], dimming: NDArray[np.int8]) -> int:
    """Each step works out a cube that is one cell smaller on every side."""
    if not light.any():
        return 0
    loss, inner = np.maximum(dimming, 1), slice(1, -1)
    while light.size > 1:
        sides = [light[start : len(light) - 2 + start, inner, inner] for start in (0, 2)]
        sides += [light[inner, start : len(light) - 2 + start, inner] for start in (0, 2)]
        sides += [light[inner, inner, start : len(light) - 2 + start] for start in (0, 2)]
        loss = loss[inner, inner, inner]
        light = np.maximum(light[inner, inner, inner], np.maximum.reduce(sides) - loss)
    return int(light.item())
