"""The builder's supply in survival: it makes the trips, and says what can be had at all."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import NamedTuple

from hodman import BlockState, Bot, ItemStack
from hodman.body import hand_back
from hodman.inventory import is_box, is_ordinary, tool_kind, tool_like
from hodman_features.builder.model.problems import Reason
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.run.chests import kit
from hodman_features.builder.run.chests.belongings import Belongings
from hodman_features.builder.run.chests.loadout import Loadout
from hodman_features.builder.run.chests.restocking import DROP_SPAWN_TICKS, Restocking, left_to_provide
from hodman_features.builder.run.chests.timing import CHECK_TICKS, IDLE_SECONDS, STUCK_SECONDS, Timing
from hodman_features.builder.run.supply import Carried
from hodman_features.builder.run.workplace import Supply, Workplace
from hodman_features.supplies import (
    BUCKET,
    Availability,
    Drops,
    Material,
    Storeroom,
    Stores,
    Supplies,
    Trip,
    choose_scaffold,
    has_room,
    shelve,
    troubles,
)
from hodman_features.survival import HUNGRY
from hodman_protocol.wording import list_items, with_article

# So many free slots are enough to empty a container with.
_ARMFUL = 9


class _Job(NamedTuple):
    loadout: Loadout
    drops: Drops
    timing: Timing


def supply_for(bot: Bot) -> Supply:
    """A new one for each run of a job."""
    supplies = bot.feature(Supplies)
    return ChestSupply(supplies.stores) if supplies else Carried()


class ChestSupply:
    """Serves one run of one job."""

    def __init__(self, stores: Stores) -> None:
        self._stores, self._bot = stores, stores.bot
        self._job: _Job | None = None
        self._belongings = Belongings(stores)
        self._scaffold_tick = -math.inf
        self._is_trip_due = False
        # Items that the bot went for and could not get, with when. They count as lacking until it has some.
        self._stuck: dict[str, float] = {}
        # What the builder was last told that it cannot have.
        self._lacking = frozenset[str]()
        # From the last trip, and from the last packing up.
        self._remarks: list[str] = []
        self._parting_remarks: list[str] = []
        self._lost: Counter[str] = Counter()
        self._missing_tools: set[str] = set()
        self._earlier_losses = 0
        self._availability: Availability | None = None
        # What it would climb on if it had a pickaxe.
        self._scaffold_without_tool: str | None = None

    def scaffold(self, place: Workplace) -> BlockState | None:
        if self._bot.me.is_creative or place.options.scaffold is not None:
            return Carried().scaffold(place)
        loadout = self._begin(place).loadout
        inventory = self._bot.inventory
        if self._bot.runtime.tick - self._scaffold_tick >= CHECK_TICKS and (
            not inventory.count(loadout.scaffold or "")
            or loadout.scaffold in kit.lost_if_dug(place, inventory.own)
        ):
            self._choose_scaffold(place, remaining_bill(place.state))
        return BlockState(loadout.scaffold) if loadout.scaffold else None

    def needs_trip(self, place: Workplace) -> bool:
        self._is_trip_due = not self._bot.me.is_creative and self._begin(place).timing.is_due(place)
        return self._is_trip_due

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        if self._bot.me.is_creative:
            return frozenset()
        is_due, self._is_trip_due = self._is_trip_due, False
        left, timing = left_to_provide(place, self._stores), self._begin(place).timing
        bill = Counter({item: left[item] for item, _ in (*needs, *left.items()) if left[item]})
        async with self._restocking(place, bill, [*needs, *bill.items()]) as errand:
            oldest = timing.oldest_memory(place, errand.availability())
            if is_due and oldest < math.inf:
                await errand.pick_up_before_leaving()
            # Fill for the water is on no bill, and may be waited for all the same.
            lacks_fill = place.state.fillings and needs and not self._stores.have()[needs[0][0]]
            await errand.trip.room.look_again(min(oldest, IDLE_SECONDS) if lacks_fill else oldest)
            self._choose_scaffold(place, bill)
            for item, _ in needs[:1]:
                await self._see_to_tool(errand, item)
            first = [errand.loadout.note_need(*need, bill, self._stores.have()) for need in needs[:1]]
            errand.urgent = [*first, *self._to_try_again(bill)]
            errand.needs = errand.needs[len(first) :]
            errand.held_up_by = frozenset() if place.state.order.remaining else self._lacking
            # A trip for scaffolding may be part of a climb, and must start no other.
            is_for_scaffold = any(item == errand.loadout.scaffold for item, _ in first)
            if timing.takes_spoil(place):
                is_due = True
                errand.drops.begin_last_round()
            is_on_the_way = errand.trip.room.has_set_off and errand.drops.waiting()
            is_swept = is_due or (not is_for_scaffold and (errand.drops.worth_a_climb() or is_on_the_way))
            if is_swept:
                await errand.sweep(errand.load(errand.availability()))
            could_be_had = errand.availability().obtainable
            is_hungry = self._bot.me.food <= HUNGRY
            await errand.provide(is_due=(is_due or is_hungry) and timing.has_business_at_the_chests(place))
            timing.note_gathering(place)
            await errand.wait_for_tool()
            if errand.trip.room.has_set_off and not (is_swept or is_for_scaffold) and errand.drops.lying():
                await errand.sweep(errand.trip.room.carried)
            has_come = not errand.held_up_by.isdisjoint(errand.trip.room.carried)
            if not has_come and timing.begins_to_wait(place, errand.availability()):
                await errand.sweep_for_the_last_time()
            if not is_for_scaffold:
                await errand.hand_back(is_work_over=timing.is_waiting(place))
        self._availability = availability = errand.availability()
        self._note_stuck(errand, could_be_had + availability.have)
        timing.bill = availability.bill
        if is_due:
            timing.note_errand(place)
        have = availability.have + availability.obtainable
        stand_ins = {asked: given for (asked, _), (given, _) in zip(needs, first, strict=False)}
        self._lacking = frozenset(
            item for item, _ in needs if item in self._stuck or not have[stand_ins.get(item, item)]
        )
        return self._lacking

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        if self._bot.me.is_creative:
            return {}
        self._availability = availability = self._stores.availability(bill, place.site.skipped)
        if self._job:
            self._job.timing.bill = availability.bill
        return {
            **(availability.bill - availability.obtainable),
            **{item: bill[item] for item in self._stuck if item in bill},
        }

    def obtainable(self, bot: Bot, bill: Counter[str]) -> Counter[str]:
        return self._stores.availability(bill).obtainable

    def remarks(self, place: Workplace) -> Sequence[str]:
        if self._bot.me.is_creative:
            return ()
        materials = self._availability.materials({}) if self._availability else []
        is_unreached = any(why.reason is Reason.UNREACHABLE for why in place.state.order.parked.values())
        block = self._scaffold_without_tool if is_unreached else None
        return [
            *(self._stores.stock.losses[self._earlier_losses :] if self._job else ()),
            *troubles(self._stores.stock.containers),
            *self._remarks,
            *self._parting_remarks,
            *self._stores.loose_ends(),
            *(f"I need {with_article(kind)}, or wood to make one." for kind in sorted(self._missing_tools)),
            *([f"To climb I need dirt, or a pickaxe to get my {block} back."] if block else []),
            *(self._what_to_bring(materials) if place.state.order.lacking else ()),
            *[f"Some {each.item} is in the furnace." for each in materials if each.being_crafted],
        ]

    def _what_to_bring(self, materials: Sequence[Material]) -> list[str]:
        now = self._availability
        # Its bill is that of the last trip, and what has been built since is no longer in stock.
        is_short = now and now.shortfall and self._stores.land.plots
        if now and is_short and (raw := self._stores.to_bring(now.bill, now.skipped)):
            return [f"In raw materials, bring {list_items(raw)}."] if raw != now.shortfall else []
        return [f"For {each.item} I lack {each.lacks}." for each in materials if each.lacks][:3]

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        registry, inventory, stock = self._bot.world.registry, self._bot.inventory, self._stores.stock
        async with self._restocking(place, Counter(), ()) as errand:
            await errand.trip.room.look_again(
                math.inf if has_room(registry, stock.containers, stacks) else IDLE_SECONDS
            )
            if has_room(registry, stock.containers, stacks) and inventory.free_slots < min(
                len(stacks), _ARMFUL
            ):
                await errand.trip.fetch(Counter(), errand.gear())
        return has_room(registry, stock.containers, stacks) and inventory.free_slots > 0

    async def put_away(self, place: Workplace, stacks: Sequence[ItemStack]) -> None:
        async with self._restocking(place, Counter(), ()) as errand:
            await shelve(errand.trip.room, stacks)

    async def finish(self, place: Workplace) -> None:
        if self._bot.me.is_creative:
            if self._bot.inventory.finds:
                await place.access.leave()
                await hand_back(self._bot.context, place.body.legs, place.body.windows)
            return
        remarks = self._parting_remarks = []
        async with self._restocking(place, Counter(), ()) as errand:
            await errand.return_to_site()
            await self._bot.runtime.ticks(DROP_SPAWN_TICKS)
            await errand.trip.room.look_again(math.inf)
            trip = errand.trip
            trip.kept = errand.loadout.belongings + Counter({BUCKET: self._stores.have()[BUCKET]})
            if has_room_left := await errand.sweep_for_the_last_time():
                await errand.sweep(Counter())
            await trip.return_box()
            if self._stores.workshop.standing or self._stores.land.plots:
                await trip.forager.pack_up()
                await errand.sweep(Counter())
            if not trip.boxes.is_on_loan:
                await shelve(trip.room, self._belongings.special_strays())
            await errand.hand_back()
            if self._stores.stock.containers and (unstored := trip.room.carried - trip.kept):
                remarks.append(f"I still carry {list_items(unstored)}, as I found no room in storage.")
            # The way out of a pit to the chests may have taken scaffolding.
            if has_room_left and place.ledger.scaffold:
                await errand.sweep_for_the_last_time()
                await errand.hand_back()
        if lost := errand.drops.count():
            remarks.append(f"I could not pick up {list_items(lost)}.")
        self._lost += self._bot.context.drops.take_losses()
        if self._lost:
            remarks.append(f"I lost {list_items(self._lost)} that I dug and could not get to in time.")
        if finds := self._bot.inventory.finds:
            names = ", ".join(dict.fromkeys(find.name for find in finds))
            remarks.append(f"I carry somebody's {names}, and have found no way to put that back yet.")
        if found := self._belongings.close():
            remarks.append(f"I picked up {list_items(found)}, which I keep.")

    async def _see_to_tool(self, errand: Restocking, item: str) -> None:
        """A hoe or the like is on no bill, so nothing else would make it or ask for it."""
        registry, kind = self._bot.world.registry, tool_kind(item)

        def is_lacking() -> bool:
            return tool_like(registry, item, self._stores.have()) is None

        if f"wooden_{kind}" in registry.items and not errand.bill[item] and is_lacking():
            await errand.trip.make_tool(f"wooden_{kind}", errand.bill)
            if is_lacking():
                self._missing_tools.add(kind)
            else:
                self._missing_tools.discard(kind)

    def _begin(self, place: Workplace) -> _Job:
        if (drops := self._bot.context.drops).site is None:
            drops.site = place.site.box
            place.body.scope.on_close(partial(setattr, drops, "site", None))
        if self._job is None:
            self._earlier_losses = len(self._stores.stock.losses)
            loadout = Loadout(self._stores, self._belongings.at_the_start(place))
            own = Drops(self._bot, place.site.box, place.claims.gleans)
            timing = Timing(self._stores, loadout, own, lambda now: self._trip(now).boxes.is_on_loan)
            self._job = _Job(loadout, own, timing)
        return self._job

    @asynccontextmanager
    async def _restocking(
        self, place: Workplace, bill: Counter[str], needs: Sequence[tuple[str, int]]
    ) -> AsyncIterator[Restocking]:
        with place.body.step("seeing to my supplies") as step:
            trip = self._trip(place, step.rename)
            self._remarks = []
            self._stores.forgive()
            await place.body.windows.settle()
            job = self._begin(place)
            errand = Restocking(place, self._stores, trip, job.loadout, job.drops, bill, needs)
            trip.kept = errand.loadout.belongings & trip.room.carried
            await trip.return_box()
            yield errand
            # When the lease is lost, the body closes the window itself.
            place.body.windows.close()
            if trip.room.has_set_off:
                await errand.return_to_site()
            self._remarks += filter(None, [trip.boxes.trouble])

    def _trip(self, place: Workplace, announce: Callable[[str], object] = lambda _: None) -> Trip:
        room = Storeroom(self._bot, place.body, self._stores.stock, announce, place.access.step_out)
        return Trip(self._stores, room, place.site.box.__contains__)

    def _choose_scaffold(self, place: Workplace, bill: Counter[str]) -> None:
        loadout = self._begin(place).loadout
        self._scaffold_tick = self._bot.runtime.tick
        if place.options.scaffold is not None:
            loadout.scaffold = self._bot.world.registry.blocks[place.options.scaffold.name].item
        else:
            carried, spare = self._bot.inventory.plain_counts(), self._stores.have() - bill
            lost = kit.lost_if_dug(place, [*self._bot.inventory.own, *self._stored_tools()])
            safe = {item: count for item, count in spare.items() if item not in lost}
            loadout.scaffold = choose_scaffold(carried, safe, kit.scaffold_wanted(place) // 2)
            self._scaffold_without_tool = None if loadout.scaffold else choose_scaffold(carried, spare, 1)

    def _stored_tools(self) -> list[ItemStack]:
        stacks = [stack for each in self._stores.stock.containers for stack in each.on_offer if stack]
        stacks += [inner for stack in stacks if is_box(stack) for inner in stack.contents if inner]
        return list(filter(is_ordinary, stacks))

    def _to_try_again(self, bill: Counter[str]) -> list[tuple[str, int]]:
        now = self._bot.runtime.now
        return [
            (item, 1) for item, since in self._stuck.items() if bill[item] and now - since >= STUCK_SECONDS
        ]

    def _note_stuck(self, errand: Restocking, expected: Counter[str]) -> None:
        carried, now = errand.trip.room.carried, self._bot.runtime.now
        self._stuck |= {item: now for item, _ in errand.urgent if expected[item]}
        self._stuck = {item: since for item, since in self._stuck.items() if not carried[item]}
        if self._stuck and not self._bot.inventory.free_slots:
            self._remarks.append("My inventory is full, and so is storage.")
