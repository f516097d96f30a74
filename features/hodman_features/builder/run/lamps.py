"""Torches round a site while the work lasts, and how dark the finished build is."""

from __future__ import annotations

import math
from collections import Counter
from contextlib import suppress

import numpy as np

from hodman import BlockPos, BlockState, Bot, Box, HodmanError, Ledger
from hodman.body import is_under_a_roof
from hodman.world import dark_floors, has_sky, sky_light
from hodman_features.builder.model.site import Site
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.plan.torches import plan_torches
from hodman_features.builder.run.workplace import Workplace
from hodman_features.schematics import OUTSIDE
from hodman_features.supplies import Storeroom, Supplies, Trip
from hodman_features.survival import ledger_for, take_back
from hodman_protocol.wording import counted

# The torches stand clear of where scaffolding goes, and near enough to light the site.
_NEAREST, _FURTHEST, _HILLS, _WALKED_ROUND = 2, 4, 6, 48
_MOST_TORCHES, _OUTDOORS = 16, 10
_SECONDS_A_BLOCK, _SECONDS_A_JOB = 0.6, 60
# Monsters spawn in no more sky light than this, once the hour has dimmed it.
_DIM = 7


def torches_of(bot: Bot) -> Ledger:
    """A crew has one list, as whoever sets them out need not be the one who packs up."""
    supplies = bot.feature(Supplies)
    return ledger_for(supplies.stores.leader if supplies else bot, "torches")


async def light_the_site(place: Workplace) -> None:
    """Once in a run, if night will fall on the work and there are torches that the build does not need."""
    bot, state, supplies = place.bot, place.state, place.bot.feature(Supplies)
    left = state.blueprint.total - state.survey.correct + state.site.box.volume * bool(state.order.clearing)
    if (
        state.is_lit
        or not state.minds_the_dark
        or supplies is None
        or bot.me.may_fly
        or not bot.settings.survival.defend
    ):
        return
    if not left or bot.world.sky.seconds_to_dusk > _SECONDS_A_JOB + _SECONDS_A_BLOCK * left:
        return
    stores, ledger = supplies.stores, torches_of(bot)
    room = Storeroom(bot, place.body, stores.stock, before_walking=place.access.step_out)
    await room.look_again(math.inf)
    place.body.windows.close()
    spare = min(_MOST_TORCHES - len(ledger.scaffold), stores.have()["torch"] - remaining_bill(state)["torch"])
    spots = (await _spots_round(place))[:spare] if spare > 0 else []
    if spots:
        with place.body.step("lighting the site"):
            # The supply now notes what the bot owns, which must not include these torches.
            place.supply.scaffold(place)
            await place.access.step_out()
            trip = Trip(stores, room)
            trip.kept = room.carried
            await trip.return_box()
            await trip.fetch(Counter(torch=len(spots)))
            place.body.windows.close()
            while spots and bot.inventory.count("torch"):
                spots.remove(spot := min(spots, key=lambda cell: math.dist(cell, bot.me.position)))
                ledger.add_scaffold(spot, BlockState("torch"))
                with suppress(HodmanError):
                    await place.body.place(spot, "torch")
    state.is_lit = True


async def take_the_torches_back(place: Workplace) -> None:
    ledger = torches_of(place.bot)
    if ledger.scaffold:
        with place.body.step("taking my torches back"):
            await place.access.step_out()
            left = await take_back(place.body, ledger)
        if left:
            place.state.remarks.add(
                f"I could not get at {counted(len(left), 'torch', 'torches')} of mine, at {left[0]}."
            )


async def count_dark_floors(place: Workplace) -> str:
    """A sentence on the floors that are the build's or under its roof. Empty if none is dark."""
    world, site = place.bot.world, place.site
    if (
        not (site.block_count and place.state.minds_the_dark)
        or place.state.stopped
        or place.state.order.lacking
    ):
        return ""
    box = Box(site.box.low, site.box.high.offset(0, 1, 0))
    found = await place.bot.runtime.work(
        dark_floors(world, box, most_sky=_DIM if world.is_endless_day else None)
    )
    count = _count_in_the_build(site, found)
    if not count:
        return ""
    some = "" if world.is_all_loaded(box) else "At least "
    return f"{some}{counted(count, 'floor cell is', 'floor cells are')} dark enough for monsters."


def _count_in_the_build(site: Site, cells: list[BlockPos]) -> int:
    is_block = np.zeros(OUTSIDE + 1, np.bool_)
    is_block[: len(site.palette)] = [not state.is_air for state in site.palette]
    columns = (site.cell_of(cell) for cell in cells)
    return sum(bool(is_block[site.grid[max(y - 1, 0) :, z, x]].any()) for y, z, x in columns)


async def _spots_round(place: Workplace) -> list[BlockPos]:
    world, box, here = place.bot.world, place.site.box, place.bot.me.position.block
    low, high = box.low.offset(-_FURTHEST, -_HILLS, -_FURTHEST), box.high.offset(_FURTHEST, 0, _FURTHEST)
    area = Box(low, high._replace(y=box.low.y + _HILLS)).overlap(Box(here, here).grown(_WALKED_ROUND))
    if area is None:
        return []
    allowed = sky_light(world, area) >= _OUTDOORS * has_sky(world.dimension)
    if inside := area.overlap(box.grown(_NEAREST - 1)):
        allowed[(slice(None), *area.slices_of(inside)[1:])] = False
    lighting = plan_torches(world, area, allowed=allowed, spares_the_ground=True)
    spots = (await place.bot.runtime.work(lighting)).torches
    # A window lets enough light into somebody's house.
    return [spot for spot in spots if not (has_sky(world.dimension) and is_under_a_roof(world, spot))]
