"""One break in the building, from the first look in a chest to the last thing fetched."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hodman.body.picking_up import cells_touching
from hodman.paths import Inside, NoPath
from hodman_features.builder.workplace import Workplace
from hodman_features.supplies.depot import Depot
from hodman_features.supplies.drops import Drops
from hodman_features.supplies.furnaces import SECONDS_AN_ITEM, furnaces_of
from hodman_features.supplies.kit import tool_not_at_hand
from hodman_features.supplies.loading import Loader
from hodman_features.supplies.outlook import Outlook
from hodman_features.supplies.stock import Container
from hodman_features.supplies.trip import Trip
from hodman_features.supplies.wording import troubles

_ATTEMPTS = 4
_MOST_SWEEPS = 50
# After so many, drops that fell during a sweep call for no other: they come from a farm.
_SWEEPS_FOR_NEW_DROPS = 2
_FULL_SECONDS = 10.0
_FURNACE_BATCH = 16
_FAR = 24
_WITHIN_REACH = 3.0
# In blocks of walking: what counts as being there, and what climbing down and up again is worth.
_AT_THE_CHESTS, _BREAKING_OFF = 12.0, 40.0


@dataclass(eq=False)
class Restocking:
    place: Workplace
    depot: Depot
    trip: Trip
    loader: Loader
    drops: Drops
    # All that is left to build, and the same in the order needed.
    bill: Counter[str]
    needs: Sequence[tuple[str, int]]
    # What is worth walking for now. It goes before the other needs.
    urgent: Sequence[tuple[str, int]] = ()

    def outlook(self) -> Outlook:
        return self.depot.outlook(self.bill, self.place.site.skipped)

    def load(self, outlook: Outlook) -> Counter[str]:
        return self.loader.load(self.place, self.trip, outlook, self.urgent, self.needs)

    def gear(self) -> Counter[str]:
        """The tools and the scaffolding that are carried."""
        items, scaffold = self.place.bot.world.registry.items, self.loader.scaffold
        carried = self.trip.room.carried
        return Counter({item: n for item, n in carried.items() if items[item].durability or item == scaffold})

    async def look(self, older_than: float, which: Callable[[Container], object] = bool) -> None:
        """In those that were last visited so long ago, or never."""
        now = self.place.bot.runtime.now
        await self.trip.room.look(
            each
            for each in self.depot.stock.containers
            if each.is_unknown or (which(each) and now - each.visited_at > older_than)
        )

    async def provide(self, *, is_due: bool) -> None:
        """Each attempt corrects the memory that the last one was planned from."""
        room, began = self.trip.room, self.place.bot.runtime.now
        for _ in range(_ATTEMPTS):
            outlook = await self._tend_furnaces()
            load = self.load(outlook)
            is_urgent = any(room.carried[item] < min(count, load[item]) for item, count in self.urgent)
            if not (is_due or is_urgent or (room.has_set_off and self._is_worth_topping_up(load))):
                return
            before, is_due = self._facts(), False
            await self.trip.load_up(outlook, load)
            if outlook.obtainable - self.outlook().obtainable:
                # What is missing from one chest has often been moved to another.
                await self.look(self.place.bot.runtime.now - began)
            if before == self._facts():
                return

    async def wait_for_tool(self) -> None:
        """To dig by hand, with the tool in a chest that it cannot get at, would lose the blocks."""
        place, runtime = self.place, self.place.bot.runtime
        deadline = runtime.now + (math.inf if place.options.wait is None else place.options.wait)
        try:
            while tool := tool_not_at_hand(place, self.depot.stock.remembered):
                place.body.windows.close()
                why = " ".join(
                    (f"I can't fetch the {tool} to dig with.", *troubles(self.depot.stock.containers))
                )
                if runtime.now >= deadline:
                    place.board.stopped = why
                    return
                place.waiting = why.rstrip(".")
                await runtime.sleep(min(_FULL_SECONDS, deadline - runtime.now))
                await self.look(_FULL_SECONDS - 1, lambda each: each.trouble)
                await self.provide(is_due=True)
        finally:
            place.waiting = ""

    async def sweep(self, load: Counter[str]) -> bool:
        """Pick the drops up. What is not in `load` is stored if that is empty, or if room runs short.

        False if it waited for room in vain.
        """
        for number in range(_MOST_SWEEPS):
            before, left_behind = self.drops.waiting(), set(self.drops.left_behind)
            if self.drops.left_behind and self.place.bot.inventory.free_slots:
                await self.trip.room.set_off()
                self.place.doing = "going back for drops"
                await self.drops.go_back(self.place.body)
            if len(self.drops.without_room()) < len(self.drops.waiting()):
                await self.trip.room.set_off()
                self.place.doing = "picking up drops"
                await self.drops.collect(self.place.body)
            await self._climb_for_drops()
            if not load or not self.place.bot.inventory.free_slots:
                await self.trip.fetch(Counter(), load)
            waiting = self.drops.waiting()
            if not (waiting or self.drops.left_behind):
                break
            if self._is_full():
                if not await self._wait_for_room():
                    return False
            elif number >= _SWEEPS_FOR_NEW_DROPS and set(before).isdisjoint(waiting) and not left_behind:
                break
        return True

    async def sweep_for_the_last_time(self) -> bool:
        """Climb even for dug scaffolding, and take down what that takes. The tools stay with the bot."""
        gear = self.gear()
        self.drops.begin_last_round()
        if not await self.sweep(gear):
            return False
        if self.place.ledger.scaffold:
            self.place.body.windows.close()
            await self.place.access.leave()
            return await self.sweep(gear)
        return True

    async def _climb_for_drops(self) -> None:
        room, drops = self.trip.room, self.drops
        while heap := drops.next_to_climb_for():
            self.place.body.windows.close()
            self.place.doing = "climbing up for dropped items"
            places = {cell: drop for drop in heap for cell in cells_touching(drop.position)}
            if await self.place.access.climb_to(places.keys()):
                drops.note_climb([places.get(self.place.bot.me.position.block, heap[0])])
                await drops.collect(self.place.body, within=_WITHIN_REACH)
            else:
                drops.note_climb(heap)
            room.has_set_off = False

    async def return_to_site(self) -> None:
        """From chests so far off that the site may be out of view. With nothing to build it stays by them."""
        place, site = self.place, self.place.site.box
        if place.bot.me.position.block in site.grown(_FAR) or (self.bill and not self.outlook().obtainable):
            return
        place.doing = "walking back to the site"
        with suppress(NoPath):
            await place.body.legs.go(Inside(site.grown(_FAR // 2)), "the site")

    def _is_worth_topping_up(self, load: Counter[str]) -> bool:
        """The walk to the chests now, against the share of a whole trip that it would save."""
        room = self.trip.room
        walk = min(map(room.distance_to, self.depot.stock.containers), default=0.0) - _AT_THE_CHESTS
        missing = (load - room.carried).total()
        return missing > 0 and missing * (walk + _BREAKING_OFF) >= walk * load.total()

    def _facts(self) -> object:
        return self.depot.have(), self.trip.room.carried, len(self.depot.refused), len(self.depot.unusable)

    def _is_full(self) -> bool:
        has_no_slot = not self.place.bot.inventory.free_slots
        return has_no_slot and len(self.drops.without_room()) == len(self.drops.waiting())

    async def _tend_furnaces(self) -> Outlook:
        """Keep them fed, and wait for them while there is nothing else to build with."""
        while True:
            outlook = self.outlook()
            if outlook.smelting and (self.trip.room.has_set_off or not outlook.obtainable):
                await self.look(SECONDS_AN_ITEM, lambda each: each.is_lit)
                outlook = self.outlook()
            if steps := self.trip.steps_to_smelt(outlook):
                self.load(outlook)
                for step in steps:
                    await self.trip.smelt(outlook, step)
                outlook = self.outlook()
            if outlook.obtainable or not await self._wait_for_furnace(outlook):
                return outlook

    async def _wait_for_furnace(self, outlook: Outlook) -> bool:
        """False if nothing useful is on its way, or nothing came."""
        bot = self.place.bot
        if not (useful := outlook.smelting & (outlook.bill + outlook.eventually.raw)):
            return False
        item, count = next(iter(useful.items()))
        lit = sum(furnace.is_lit for furnace in furnaces_of(self.depot.stock))
        await self.trip.room.set_off()
        self.place.body.windows.close()
        self.place.doing = f"waiting for the furnace to smelt {count} {item}"
        seconds = SECONDS_AN_ITEM * -(-min(count, _FURNACE_BATCH) // lit)
        await bot.sleep(seconds * 20 / max(bot.me.server_tick_rate, 5) + 1)
        await self.look(0, lambda each: each.is_lit)
        return self.outlook().smelting[item] < outlook.smelting[item]

    async def _wait_for_room(self) -> bool:
        """Meanwhile even the bot's own things may go into a chest. False if the job's patience ran out."""
        place, trip, runtime = self.place, self.trip, self.place.bot.runtime
        deadline = runtime.now + (math.inf if place.options.wait is None else place.options.wait)
        kept, trip.kept = trip.kept, Counter()
        try:
            while True:
                await self.look(_FULL_SECONDS - 1)
                await trip.fetch(Counter())
                if place.bot.inventory.free_slots:
                    return True
                place.body.windows.close()
                place.waiting = "my inventory is full. Link a chest, so that I can store the drops"
                if self.depot.stock.containers:
                    place.waiting = "storage is full. Empty a linked chest, or link another"
                if runtime.now >= deadline:
                    place.board.stopped = f"{place.waiting[0].upper()}{place.waiting[1:]}."
                    return False
                await runtime.sleep(min(_FULL_SECONDS, deadline - runtime.now))
        finally:
            trip.kept, place.waiting = kept, ""
