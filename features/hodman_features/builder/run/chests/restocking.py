"""One break in the building, from the first look in a chest to the last thing fetched."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from hodman import StorageFull, Vec3, Wait
from hodman.body import hand_back
from hodman.inventory import Find, best_tool, gets_drop, is_ordinary
from hodman.paths import Inside, NoPath
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.run.chests.gleaning import Gleaner
from hodman_features.builder.run.chests.lifting import lift_drops
from hodman_features.builder.run.chests.loadout import Loadout
from hodman_features.builder.run.supply import ask_for_tool, tool_wanted
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import (
    SECONDS_AN_ITEM,
    Availability,
    Drops,
    Stores,
    Trip,
    tools_for,
    troubles,
    wait_for_furnaces,
)

DROP_SPAWN_TICKS = 10
_ATTEMPTS = 4
_MOST_SWEEPS = 50
# After so many, drops that fell during a sweep call for no other: they come from a farm.
_SWEEPS_FOR_NEW_DROPS = 2
_FULL_SECONDS, _LONG_IDLE = 10.0, 120.0
_FAR = 24
# In blocks of walking: what counts as being there, and what climbing down and up again is worth.
_AT_THE_CHESTS, _BREAKING_OFF = 12.0, 40.0
# The margin round a site that the bot walks in, and the free slots that it needs there.
_WORKSPACE, _SLOTS_TO_WORK = 2, 4
_LAST_ROUNDS = 4
_DIRT_TO_CLIMB = 24


@dataclass(frozen=True)
class _Hitch(Wait):
    why: str

    def __str__(self) -> str:
        return f"because {self.why}"


class _NeedTool(_Hitch):
    pass


class _NoRoom(_Hitch, StorageFull):
    pass


def is_to_hand_back_now(place: Workplace, find: Find) -> bool:
    inventory = place.bot.inventory
    is_crowded = inventory.free_slots < _SLOTS_TO_WORK <= len(inventory.finds)
    is_in_the_way = find.was_in_the_way or Vec3(*find.position).block in place.site.box.grown(_WORKSPACE)
    return is_crowded or not is_in_the_way


def left_to_provide(place: Workplace, stores: Stores) -> Counter[str]:
    """To make what a mate carries or is making would use up what the rest is to be made of."""
    left = remaining_bill(place.state)
    if place.claims.is_alone:
        return left
    return (left - place.claims.share.with_the_others() - stores.stock.being_made) | (left & stores.have())


@dataclass(eq=False)
class Restocking:
    place: Workplace
    stores: Stores
    trip: Trip
    loadout: Loadout
    drops: Drops
    # All that is left to build, and the same in the order needed.
    bill: Counter[str]
    needs: Sequence[tuple[str, int]]
    # What is worth walking for now. It goes before the other needs.
    urgent: Sequence[tuple[str, int]] = ()
    # If nothing more can be placed without one of them.
    held_up_by: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self._gleaner = Gleaner(self.place, self.trip.room, self.drops)

    def availability(self) -> Availability:
        return self.stores.availability(self.bill, self.place.site.skipped)

    def load(self, availability: Availability) -> Counter[str]:
        return self.loadout.load(self.place, self.trip, availability, self.urgent, self.needs)

    def gear(self) -> Counter[str]:
        """The tools and the scaffolding that are carried."""
        items, scaffold = self.place.bot.world.registry.items, self.loadout.scaffold
        carried = self.trip.room.carried
        return Counter({item: n for item, n in carried.items() if items[item].durability or item == scaffold})

    async def provide(self, *, is_due: bool) -> None:
        """Each attempt corrects the memory that the last one was planned from."""
        room, began = self.trip.room, self.place.bot.runtime.now
        for _ in range(_ATTEMPTS):
            availability = await self._tend_furnaces()
            if not self.place.claims.is_alone:
                # The others have gone on meanwhile.
                self.bill &= left_to_provide(self.place, self.stores)
                availability = self.availability()
            load = self.load(availability)
            is_urgent = any(room.carried[item] < min(count, load[item]) for item, count in self.urgent)
            is_off_work = room.has_set_off or self._gleaner.has_come_down
            if not (is_due or is_urgent or (is_off_work and self._is_worth_topping_up(load))):
                return
            before, is_due = self.trip.facts(), False
            await self.trip.load_up(availability, load)
            if availability.obtainable - self.availability().obtainable:
                # What is missing from one chest has often been moved to another.
                await self.trip.room.look_again(self.place.bot.runtime.now - began)
            if before == self.trip.facts():
                return

    async def wait_for_tool(self) -> None:
        """The hands dig nothing whose drop that would destroy."""

        async def fetch_tool(waited: float) -> _NeedTool | None:
            await self.trip.room.look_again(min(_LONG_IDLE, max(_FULL_SECONDS - 1, waited / 4)))
            await self.provide(is_due=True)
            if lacking := tool_wanted(self.place):
                await self.trip.make_tool(lacking[0], self.bill)
            self.place.body.windows.close()
            wanted = tool_wanted(self.place)
            return _NeedTool(self._why_no_tool(*wanted)) if wanted else None

        if tool_wanted(self.place):
            await self.get_ready_to_wait()
            await self._keep_trying(fetch_tool)

    async def get_ready_to_wait(self) -> None:
        """The drops would not outlast it."""
        await self.place.bot.runtime.ticks(DROP_SPAWN_TICKS)
        self.drops.begin_last_round()
        await self.sweep(self.gear())
        await self.hand_back()

    async def hand_back(self, *, is_work_over: bool = True) -> None:
        """What lay where the bot works would only be picked up again, so it waits unless room is short."""
        place, inventory = self.place, self.place.bot.inventory
        workspace = None if is_work_over else place.site.box.grown(_WORKSPACE)

        def is_due(find: Find) -> bool:
            return is_work_over or is_to_hand_back_now(place, find)

        if any(map(is_due, inventory.finds)):
            await self.trip.room.set_off()
            self.trip.room.announce("putting back what I picked up")
            await hand_back(
                place.bot.context, place.body.legs, place.body.windows, is_due, keep_out=workspace
            )

    def _why_no_tool(self, tool: str, block: str) -> str:
        registry = self.place.bot.world.registry
        stored = [stack for stack in self.stores.stock.remembered if stack and is_ordinary(stack)]
        best = best_tool(registry, registry.blocks[block], stored)
        why = f"{ask_for_tool(tool, block)}. Put one in a linked chest."
        if best and gets_drop(registry, registry.blocks[block], stored):
            why = f"I can't fetch the {best.name} to dig with."
        return " ".join((why, *troubles(self.stores.stock.containers))).rstrip(".")

    async def pick_up_before_leaving(self) -> None:
        """The way to the chests and back may be long, and the night full of interruptions."""
        await self._gleaner.begin()

    async def sweep(self, load: Counter[str]) -> bool:
        """Pick the drops up. What is not in `load` is stored if that is empty, or if room runs short.

        False if it waited for room in vain.
        """
        await self._gleaner.begin()
        await self._make_room()
        for number in range(_MOST_SWEEPS):
            before, left_behind = self.drops.waiting(), set(self.drops.left_behind)
            await self._gleaner.walk()
            if not number and self.trip.room.has_set_off:
                self.drops.begin_round()
            await self._gleaner.climb()
            if not load or not self.place.bot.inventory.free_slots:
                await self._store_all_but(load)
                await self._make_room()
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
        gear, fewest = self.gear(), math.inf
        for _ in range(_LAST_ROUNDS):
            self.drops.begin_last_round()
            if not await self.sweep(gear):
                return False
            if self.place.ledger.scaffold:
                await self._take_scaffolding_down()
                if not await self.sweep(gear):
                    return False
            if not 0 < (left := self.drops.count().total()) < fewest:
                break
            fewest = left
        if self.place.state.is_cancelled and self.drops.lying():
            await lift_drops(self.place, self.drops)
        return True

    async def _take_scaffolding_down(self) -> None:
        self.place.body.windows.close()
        await self.place.access.leave()
        if tool_wanted(self.place):
            self.trip.room.has_set_off = False
            await self.wait_for_tool()
            await self.place.access.leave()
        # In a pit of its own making, that ends at the bottom.
        self.trip.room.has_set_off = False

    async def _make_room(self) -> None:
        """For spoil. Materials make room as they are used."""
        if self.place.state.order.clearing or not self.bill:
            await self.trip.forager.make_room(self.bill)

    async def _store_all_but(self, load: Counter[str]) -> None:
        """And but for what it takes to get scaffolding down, which the way to the chests may add to."""
        place, room = self.place, self.trip.room
        if room.carried - (load | self.trip.kept) and self.stores.stock.containers:
            await room.set_off()
        standing = {state.name for state in place.ledger.scaffold.values()}
        self.trip.kept |= tools_for(place.bot.world.registry, standing, place.bot.inventory.own, ())
        await self.trip.fetch(Counter(), load)

    async def return_to_site(self) -> None:
        """From chests so far off that the site may be out of view. With nothing to build it stays by them."""
        place, site = self.place, self.place.site.box
        if place.bot.me.position.block in site.grown(_FAR) or (
            self.bill and not self.availability().obtainable
        ):
            return
        self.trip.room.announce("walking back to the site")
        with suppress(NoPath):
            await place.body.legs.go(Inside(site.grown(_FAR // 2)), "the site")

    def _is_worth_topping_up(self, load: Counter[str]) -> bool:
        """The walk to the chests now, against the share of a whole trip that it would save."""
        room = self.trip.room
        walk = min(map(room.distance_to, self.stores.stock.containers), default=0.0) - _AT_THE_CHESTS
        missing = (load - room.carried).total()
        return missing > 0 and missing * (walk + _BREAKING_OFF) >= walk * load.total()

    def _is_full(self) -> bool:
        return not (self.place.bot.inventory.free_slots or self._gleaner.has_room_for_some())

    async def _tend_furnaces(self) -> Availability:
        """Keep them fed, and wait for them while there is nothing else to build with."""
        for waits in itertools.count():
            dirt, skipped = self._dirt_to_climb_on(), self.place.site.skipped
            # What is cleared may be just what is short.
            bill = self.bill & self.stores.have() if self.place.state.order.clearing else self.bill
            availability = await self.trip.forager.provide(bill + dirt, skipped)
            availability = availability if bill + dirt == self.bill else self.availability()
            if availability.smelting and (self.trip.room.has_set_off or not self._can_go_on(availability)):
                await self.trip.room.look_again(SECONDS_AN_ITEM, lambda each: each.is_lit)
                availability = self.availability()
            if steps := self.trip.steps_to_smelt(availability):
                self.load(availability)
                for step in steps:
                    await self.trip.smelt(availability, step)
                availability = self.availability()
            if self._can_go_on(availability) or not availability.awaited:
                break
            if not waits:
                # What was out of reach from the work would not outlast the wait.
                self.drops.begin_last_round()
            if self.drops.waiting():
                await self.sweep(self.trip.room.carried)
            if not await wait_for_furnaces(self.trip.room, availability):
                break
        return availability

    def _can_go_on(self, availability: Availability) -> bool:
        """A build from the land smelts all first, or its walls would close round the gaps for the glass."""
        is_from_the_land = self.stores.land.plots and "furnace" in self.stores.workshop.standing.values()
        if is_from_the_land and availability.awaited and not self.place.state.order.clearing:
            return False
        return any(not self.held_up_by or item in self.held_up_by for item in availability.obtainable)

    def _dirt_to_climb_on(self) -> Counter[str]:
        """Where the bot may gather, and has nothing to climb on, it digs some dirt as well."""
        wants_dirt = self.bill and self.loadout.scaffold is None and self.stores.land.plots
        return +Counter(dirt=_DIRT_TO_CLIMB + self.place.site.box.size[1] if wants_dirt else 0)

    async def _wait_for_room(self) -> bool:
        """Meanwhile even the bot's own things may go into a chest. False if the job's patience ran out."""
        trip = self.trip

        async def make_room(_: float) -> _NoRoom | None:
            await trip.room.look_again(_FULL_SECONDS - 1)
            await trip.fetch(Counter())
            if self.place.bot.inventory.free_slots:
                return None
            if self.stores.stock.containers:
                return _NoRoom("storage is full. Empty a linked chest, or link another")
            return _NoRoom("my inventory is full. Link a chest, so that I can store the drops")

        kept, trip.kept = trip.kept, Counter()
        try:
            return await self._keep_trying(make_room)
        finally:
            trip.kept = kept

    async def _keep_trying(self, attempt: Callable[[float], Awaitable[_Hitch | None]]) -> bool:
        """`attempt` is told the seconds waited. False if the job's patience ran out, which stops it."""
        place, runtime = self.place, self.place.bot.runtime
        began = runtime.now
        deadline = began + (math.inf if place.options.wait is None else place.options.wait)
        hitch = await attempt(0)
        while hitch:
            place.body.windows.close()
            if runtime.now >= deadline:
                place.state.stopped = f"{hitch.why[0].upper()}{hitch.why[1:]}."
                return False
            with place.body.waiting(hitch):
                await runtime.sleep(min(_FULL_SECONDS, deadline - runtime.now))
                hitch = await attempt(runtime.now - began)
        return True
