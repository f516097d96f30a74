"""Getting out of fire and lava, and into water when alight."""

from __future__ import annotations

from hodman import BlockPos, Body, Bot, Box
from hodman.paths import AnyOf, body_cells, can_stand_at, is_submerged
from hodman.world import cells_where, has_trait
from hodman_protocol.registry import Trait

_HOT = frozenset({"lava", "fire", "soul_fire", "campfire", "soul_campfire"})
_TO_THE_BANK, _TO_WATER, _SEARCH_NODES = 6, 10, 1500
_STRIDE, _STRUGGLE_SECONDS = 2.0, 10.0


def is_in_fire(bot: Bot) -> bool:
    me = bot.me
    if me.may_fly or me.driven or "fire_resistance" in me.effects:
        return False
    blocks = map(bot.world.block_at, body_cells(me.position))
    return any(block and block.name in _HOT and block.get("lit") != "false" for block in blocks)


async def get_out_of_fire(body: Body) -> None:
    """In a straight line, as no path starts in lava. A bank that it cannot climb gives way to the next."""
    bot, tried = body.bot, set[BlockPos]()
    me, deadline = bot.me, bot.runtime.now + _STRUGGLE_SECONDS
    while is_in_fire(bot) and bot.runtime.now < deadline and (bank := _nearest_bank(bot, tried)):
        spot, nearest, gained_at = (
            bank.floor_centre,
            me.position.distance_to(bank.floor_centre),
            bot.runtime.now,
        )
        tried.add(bank)
        while (distance := me.position.distance_to(spot)) > 0.3 and bot.runtime.now - gained_at < 1:
            if distance < nearest - 0.05:
                nearest, gained_at = distance, bot.runtime.now
            share = min(1.0, _STRIDE / distance)
            body.legs.shuffle_to(
                me.position.offset(*((to - at) * share for to, at in zip(spot, me.position, strict=True)))
            )
            if spot.y > me.position.y + 0.5:
                body.legs.jump()
            await bot.runtime.ticks()
    await bot.runtime.ticks()


def water_near(bot: Bot) -> list[BlockPos]:
    world, feet = bot.world, bot.me.position.block
    area = Box(feet.offset(-_TO_WATER, -2, -_TO_WATER), feet.offset(_TO_WATER, 1, _TO_WATER))
    is_wet = world.registry.traits.take(world.read(area), mode="clip") & Trait.WATER.value != 0
    return [cell for cell in cells_where(is_wet, area.low) if not is_submerged(world, cell.floor_centre)]


async def douse(body: Body, water: list[BlockPos]) -> None:
    bot = body.bot
    if path := await body.legs.find_path(AnyOf(water), max_nodes=_SEARCH_NODES, reversible=True):
        journey = body.legs.follow(path)
        await bot.runtime.until(lambda: journey.done or not bot.me.is_burning, _STRUGGLE_SECONDS)


def _nearest_bank(bot: Bot, tried: set[BlockPos]) -> BlockPos | None:
    world, here = bot.world, bot.me.position
    feet = here.block
    area = Box(feet.offset(-_TO_THE_BANK, -1, -_TO_THE_BANK), feet.offset(_TO_THE_BANK, 2, _TO_THE_BANK))
    for cell in sorted(area, key=lambda cell: cell.floor_centre.distance_to(here)):
        is_cool = (block := world.block_at(cell)) and block.name not in _HOT
        if (
            is_cool
            and cell not in tried
            and (can_stand_at(world, cell.floor_centre) or has_trait(world, cell, Trait.WATER))
        ):
            return cell
    return None
