"""Coming up for air, and getting out of deep water."""

from __future__ import annotations

from contextlib import suppress

from hodman import BlockPos, Body, Bot, HodmanError, LeaseLost, NoPath, Priority
from hodman.foresight import fluid_in, is_ice
from hodman.paths import SPARE_AIR, Dry, Path, air_for
from hodman.world import FULL_AIR
from hodman_protocol.geometry import Face

# Whoever is under water by chance floats up sooner than this, unless something is in the way.
_CAUGHT = FULL_AIR - 60
_TICKS_A_BLOCK_UP = 6
_DEEPEST = 64
_CATCHING_BREATH_SECONDS = 4.0
_SEARCH_NODES = 20_000
_LOOK_SECONDS, _ADRIFT_SECONDS, _NO_LAND_SECONDS = 5.0, 10.0, 120.0


def is_short_of_air(bot: Bot) -> bool:
    """A task that dives minds its own air, and is left to it while the way straight up would still do."""
    me = bot.me
    if not me.is_under_water or me.air >= _CAUGHT or me.may_fly or me.driven:
        return False
    return not me.is_diving or me.air < SPARE_AIR / 4 + _TICKS_A_BLOCK_UP * (_top(bot).y - me.eye.y - 1)


async def come_up(bot: Bot, body: Body) -> None:
    me, legs = bot.me, body.legs
    path = await legs.find_path(Dry(bot.world, 1), max_nodes=_SEARCH_NODES, dives=True)
    if path is None or air_for(bot.world, path.points) > FULL_AIR:
        path = None if await _break_the_ice(bot, body) else path
    if path is not None:
        await legs.finish(legs.follow(path))
    await bot.runtime.until(lambda: not me.is_under_water, 1.0)
    await bot.runtime.until(lambda: me.air == FULL_AIR or me.air < 1, _CATCHING_BREATH_SECONDS)


async def keep_ashore(bot: Bot) -> None:
    """An idle bot leaves deep water. That is no reflex, as any command is to come before it."""
    while True:
        await bot.sleep(_LOOK_SECONDS)
        if _is_adrift(bot) and not await bot.runtime.until(lambda: not _is_adrift(bot), _ADRIFT_SECONDS):
            with suppress(LeaseLost):
                async with bot.control(Priority.JOB) as body:
                    await _go_ashore(bot, body)
            await bot.runtime.until(lambda: not _is_adrift(bot), _NO_LAND_SECONDS)


def _is_adrift(bot: Bot) -> bool:
    me = bot.me
    if not me.in_world or me.on_ground or me.flying or me.driven or bot.lease.holder:
        return False
    fluid = fluid_in(bot.world, me.position.offset(0, -0.5, 0).block)
    return fluid is not None and fluid.name == "water"


async def _go_ashore(bot: Bot, body: Body) -> None:
    land = Dry(bot.world, 0)
    with body.step("getting out of the water"), suppress(NoPath):
        if await body.legs.find_path(land, max_nodes=_SEARCH_NODES):
            await body.legs.go(land, "dry land")


async def _break_the_ice(bot: Bot, body: Body) -> bool:
    """Plain ice is all that it breaks for air: that drops nothing, and freezes over again."""
    lid = _top(bot)
    above = bot.world.block_at(lid.step(Face.UP))
    if not is_ice(bot.world.registry, bot.world.state_id(*lid)) or above is None or not above.is_air:
        return False
    await bot.runtime.until(lambda: lid.y - bot.me.eye.y < 1, _DEEPEST * _TICKS_A_BLOCK_UP / 20)
    try:
        await body.hands.dig(lid)
    except HodmanError:
        return False
    hole = lid.floor_centre
    await body.legs.finish(body.legs.follow(Path((hole.offset(0, -2, 0), hole), flying=False)))
    return True


def _top(bot: Bot) -> BlockPos:
    """The first cell over the head that holds no water."""
    cell = bot.me.eye.block
    while fluid_in(bot.world, cell) and cell.y < bot.me.eye.y + _DEEPEST:
        cell = cell.step(Face.UP)
    return cell
