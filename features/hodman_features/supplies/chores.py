"""What the bot sees to by itself while nothing else has the body."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import suppress

from hodman import Body, LeaseLost, NoPath, Priority
from hodman.body import IN_VIEW, hand_back, pick_up_drops
from hodman_features.supplies.kit import ration
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.stores import Stores
from hodman_features.supplies.trip import Trip
from hodman_features.survival import HUNGRY, STARVING, best_food

# A script may be between two of its steps.
_IDLE_SECONDS = 3
# Whoever paused a job wanted the bot to stand still, so it waits as long as it safely can.
_OLD_SECONDS = 180.0
_RETRY_SECONDS = 30.0
_MOST_RETRY_SECONDS = 240.0


class Chores:
    def __init__(self, stores: Stores) -> None:
        self._stores, self._bot = stores, stores.bot
        # By chore: when it may be tried next, and how long that was put off.
        self._put_off: dict[str, tuple[float, float]] = {}
        self._has_asked_for_food = False

    async def run(self) -> None:
        bot, idle = self._bot, 0
        while True:
            await bot.sleep(1)
            idle = idle + 1 if bot.me.in_world and bot.lease.holder is None else 0
            if idle >= _IDLE_SECONDS:
                await self._try("picking up my drops", self._has_old_drops, self._pick_up)
                await self._try("putting back what I picked up", self._has_finds, self._hand_back)
                await self._try("fetching food", self._is_out_of_food, self._fetch_food)
            if idle >= _OLD_SECONDS:
                await self._try("packing up my workshop", self._has_work_out, self._pack_up)

    async def _try(
        self, doing: str, is_due: Callable[[], bool], chore: Callable[[Body], Awaitable[None]]
    ) -> None:
        bot = self._bot
        not_before, delay = self._put_off.get(doing, (-math.inf, _RETRY_SECONDS / 2))
        if not is_due():
            self._put_off.pop(doing, None)
        elif bot.runtime.now >= not_before and bot.lease.holder is None:
            with suppress(LeaseLost):
                async with bot.control(Priority.JOB) as body:
                    with body.step(doing):
                        try:
                            await chore(body)
                        except Exception as error:
                            # Or no chore would ever be done again.
                            bot.runtime.faults.report(doing.capitalize(), error)
                delay = min(2 * delay, _MOST_RETRY_SECONDS)
                self._put_off[doing] = bot.runtime.now + delay, delay

    def _has_old_drops(self) -> bool:
        drops, now = self._bot.context.drops, self._bot.runtime.now
        is_any_old = any(now - drops.fell_at(drop) > _OLD_SECONDS for drop in drops.own())
        return is_any_old and not self._bot.me.is_creative

    async def _pick_up(self, body: Body) -> None:
        bot, stock = self._bot, self._stores.stock
        left = await pick_up_drops(bot.context, body.legs, bot.context.drops.is_own, reversible=True)
        if left and not bot.inventory.free_slots and stock.containers:
            await Trip(self._stores, Storeroom(bot, body, stock)).deposit()
            body.windows.close()
            with suppress(NoPath):
                await body.walk_to(left[0].position, within=IN_VIEW / 2)
            await pick_up_drops(bot.context, body.legs, bot.context.drops.is_own, reversible=True)

    def _has_work_out(self) -> bool:
        stores = self._stores
        is_half_felled = any(stump.trunk for plot in stores.land.plots for stump in plot.stumps)
        return bool(stores.workshop.standing) or is_half_felled

    async def _pack_up(self, body: Body) -> None:
        trip = Trip(self._stores, Storeroom(self._bot, body, self._stores.stock))
        trip.kept = trip.room.carried
        await trip.forager.pack_up()

    def _has_finds(self) -> bool:
        return any(find.dimension == self._bot.world.dimension.name for find in self._bot.inventory.finds)

    async def _hand_back(self, body: Body) -> None:
        await hand_back(self._bot.context, body.legs, body.windows)

    def _is_out_of_food(self) -> bool:
        bot = self._bot
        self._has_asked_for_food &= bot.me.food <= HUNGRY
        is_hungry = bot.me.food <= HUNGRY and not bot.me.is_creative
        return is_hungry and best_food(bot.world.registry, bot.inventory.plain_counts()) is None

    async def _fetch_food(self, body: Body) -> None:
        bot, stock = self._bot, self._stores.stock
        trip = Trip(self._stores, Storeroom(bot, body, stock))
        trip.kept = trip.room.carried
        for is_remembered in (True, False):
            if not is_remembered and self._is_out_of_food():
                await trip.room.look(stock.containers)
            if self._is_out_of_food() and (
                food := ration(bot.world.registry, Counter(), self._stores.have())
            ):
                if not bot.inventory.free_slots:
                    trip.kept -= Counter(dict(trip.kept.most_common(1)))
                await trip.fetch(food)
        if self._is_out_of_food() and bot.me.food <= STARVING and not self._has_asked_for_food:
            self._has_asked_for_food = True
            bot.chat.notify_owners("I am starving. Put food in a linked chest, or toss me some.")
