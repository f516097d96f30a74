"""Refills buckets, but only where the water comes back by itself."""

from __future__ import annotations

from contextlib import suppress
from itertools import islice

import numpy as np

from hodman import BlockPos, Box, ItemStack, NoPath, Vec3
from hodman.foresight import Foresight
from hodman.paths import AnyOf
from hodman.placement import Viewpoint, is_in_sight
from hodman.world import UNKNOWN, World
from hodman_features.supplies.availability import BUCKET, WATER
from hodman_features.supplies.sources.chests import Storeroom
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import Look
from hodman_protocol.messages import UseItem
from hodman_protocol.registry import Trait

_RANGE, _DEPTH = 32, 8
_BANKS_TRIED, _WELLS_TRIED = 64, 4
# Just under the surface, so that the ray enters this cell and no other.
_SURFACE = 0.85
_ANSWER_SECONDS = 5.0


def find_wells(world: World, near: BlockPos) -> list[BlockPos]:
    """Open water at a bank where a scoop leaves no trace, nearest first."""
    area = Box(near.offset(-_RANGE, -_DEPTH, -_RANGE), near.offset(_RANGE, _DEPTH, _RANGE))
    ids = world.read(area)
    source = ids == _source_id(world)
    if not source.any():
        return []
    traits = np.where(ids == UNKNOWN, 0, world.registry.traits.take(ids, mode="clip"))
    firm, air = traits & int(Trait.FULL_CUBE) != 0, traits & int(Trait.AIR) != 0
    inner = slice(1, -1)
    sides = [(inner, *where) for end in (slice(2, None), slice(-2)) for where in ((end, inner), (inner, end))]
    is_open = source[inner, inner, inner] & air[2:, inner, inner]
    is_open &= np.any([firm[side] for side in sides], axis=0)
    cells = [area.low.offset(x + 1, y + 1, z + 1) for y, z, x in np.argwhere(is_open).tolist()]
    nearest = sorted(cells, key=lambda cell: cell.centre.distance_to(near.centre))[:_BANKS_TRIED]
    return list(islice((cell for cell in nearest if _refills(world, cell)), _WELLS_TRIED))


def _refills(world: World, cell: BlockPos) -> bool:
    air = world.registry.state_id(AIR)
    changes = Foresight(world).place({cell: air}).changes
    return all(state_id == world.state_id(*each) for each, state_id in changes.items())


async def draw_water(room: Storeroom, wells: list[BlockPos], wanted: int) -> bool:
    """Until it carries so many full buckets or has no empty one. False if no well could be used."""
    await room.set_off()
    room.body.windows.close()
    room.announce("filling buckets")
    for well in wells:
        with suppress(NoPath):
            if await _draw_at(room, well, wanted):
                return True
    return False


async def _draw_at(room: Storeroom, well: BlockPos, wanted: int) -> bool:
    bot, point = room.bot, Vec3(well.x + 0.5, well.y + _SURFACE, well.z + 0.5)
    world, inventory = bot.world, bot.inventory
    bank = Box(well.offset(-2, 1, -2), well.offset(2, 2, 2))
    stances = [cell for cell in bank if is_in_sight(world, Viewpoint(cell.floor_centre, 0).eye(), point)]
    await room.body.legs.go(AnyOf(stances), "the water")
    await bot.runtime.ticks(4)
    # From a stack of buckets the full one goes to a slot of its own, or else on the ground.
    while (full := room.carried[WATER]) < wanted and (inventory.free_slots or room.carried[BUCKET] == 1):
        if not room.body.items.hold_carried(ItemStack(BUCKET)):
            break
        bot.me.turn(Look.towards(bot.me.eye, point))
        await bot.runtime.ticks(3)
        if not await bot.runtime.until(lambda: world.state_id(*well) == _source_id(world), _ANSWER_SECONDS):
            return False
        bot.context.send(UseItem(bot.context.next_sequence(), bot.me.look))
        if not await bot.runtime.until(lambda: room.carried[WATER] > full, _ANSWER_SECONDS):
            return False
        await room.body.windows.settle()
    return True


def _source_id(world: World) -> int:
    return world.registry.state_id(world.registry.blocks["water"].default)
