"""Fills buckets and bottles. Water is taken only where it comes back by itself."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import islice

import numpy as np

from hodman import BlockPos, Body, Box, ItemStack, NoPath, Vec3
from hodman.foresight import Foresight, fluid_in
from hodman.paths import AnyOf
from hodman.placement import Viewpoint, is_in_sight
from hodman.world import UNKNOWN, World, state_in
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
    return await scoop(room.body, wells, BUCKET, wanted - room.carried[WATER])


async def scoop(body: Body, sources: Iterable[BlockPos], vessel: str, count: int = 1) -> bool:
    """Fill so many, or as many as there are and there is room for. False if no source could be used."""
    left = body.bot.inventory.count(vessel) - count
    for source in sources:
        with suppress(NoPath):
            if await _scoop_at(body, source, vessel, max(left, 0)):
                return True
    return False


async def _scoop_at(body: Body, source: BlockPos, vessel: str, left: int) -> bool:
    bot, point = body.bot, Vec3(source.x + 0.5, source.y + _SURFACE, source.z + 0.5)
    world, inventory = bot.world, bot.inventory

    def is_full() -> bool:
        fluid = fluid_in(world, source)
        return fluid is not None and fluid.is_source

    bank = Box(source.offset(-2, 1, -2), source.offset(2, 2, 2))
    stances = [cell for cell in bank if is_in_sight(world, Viewpoint(cell.floor_centre, 0).eye(), point)]
    await body.legs.go(AnyOf(stances), f"the {state_in(world, source).name} at {source}")
    await bot.runtime.ticks(4)
    # From a stack the full one goes to a slot of its own, or else on the ground.
    while (empty := inventory.count(vessel)) > left and (inventory.free_slots or empty == 1):
        if not body.items.hold_carried(ItemStack(vessel)):
            break
        bot.me.turn(Look.towards(bot.me.eye, point))
        await bot.runtime.ticks(3)
        if not await bot.runtime.until(is_full, _ANSWER_SECONDS):
            return False
        bot.context.send(UseItem(bot.context.next_sequence(), bot.me.look))
        if not await bot.runtime.until(lambda: inventory.count(vessel) < empty, _ANSWER_SECONDS):
            return False
        await body.windows.settle()
    return True


def _source_id(world: World) -> int:
    return world.registry.state_id(world.registry.blocks["water"].default)
