"""The builder's supply in survival: it decides when a trip is due, and what can be had at all."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import TypedDict

from hodman import BlockState, Bot, ItemStack
from hodman.body import hand_back
from hodman.inventory import is_box, is_ordinary, tool_kind, tool_like, usable
from hodman.storage import stored
from hodman_features.builder.model.report import Reason
from hodman_features.builder.plan.materials import remaining_bill
from hodman_features.builder.run.chests import kit
from hodman_features.builder.run.chests.loadout import Loadout
from hodman_features.builder.run.chests.restocking import DROP_SPAWN_TICKS, Restocking, is_to_hand_back_now
from hodman_features.builder.run.supply import Carried, tool_wanted
from hodman_features.builder.run.workplace import Supply, Workplace
from hodman_features.supplies import (
    BUCKET,
    SCAFFOLDS,
    Availability,
    Drops,
    Storeroom,
    Stores,
    Supplies,
    Trip,
    choose_scaffold,
    has_room,
    is_scaffolding,
    shelve,
    troubles,
)
from hodman_features.survival import HUNGRY
from hodman_protocol.wording import list_items, with_article

_CHECK_TICKS = 20
# After a trip that did not cure what it was made for.
_EXCUSED_SECONDS = 60.0
# High in a lattice, each sweep would else drop enough scaffolding to call for the next.
_WORK_FOR_EACH_SWEPT_SECOND = 2.0
# How old the memory of a chest may be while something is short: when just told to build, when there is
# nothing else to do (rising the longer that lasts), and when there is.
_FRESH, _IDLE, _LONG_IDLE, _BUSY = 2.0, 15.0, 120.0, 300.0
_STUCK_SECONDS = 9.0
# So many free slots are enough to empty a container with.
_ARMFUL = 9
_FIRST_SPOIL = 8
_DIGGING_TOOLS = ("axe", "_shovel", "_hoe", "shears")


class _Belongings(TypedDict, total=False):
    job: str
    items: dict[str, int]
    special: dict[str, int]


def supply_for(bot: Bot) -> Supply:
    """A new one for each run of a job."""
    supplies = bot.feature(Supplies)
    return ChestSupply(supplies.stores) if supplies else Carried()


class ChestSupply:
    """Serves one run of one job."""

    def __init__(self, stores: Stores) -> None:
        self._stores, self._bot = stores, stores.bot
        self._job: tuple[Loadout, Drops] | None = None
        self._key = f"belongings of {stores.bot.me.name}"
        self._checked_tick = self._scaffold_tick = self._excused_until = -math.inf
        # Until then, dug scaffolding is no reason to break off.
        self._sweeps_after = -math.inf
        self._is_trip_due = False
        # Whether it was clearing when it last saw to what is to be gathered.
        self._gathered_for_clearing: bool | None = None
        # Whether what has been cleared since the last sweep may still lie where blocks are to go.
        self._has_spoil = True
        # The count of blocks placed at the last call, and since when it has been that.
        self._progress: tuple[int, float] | None = None
        # Items that the bot went for and could not get, with when. They count as lacking until it has some.
        self._stuck: dict[str, float] = {}
        # What the builder was last told that it cannot have.
        self._lacking = frozenset[str]()
        self._remarks: list[str] = []
        self._missing_tools: set[str] = set()
        self._earlier_losses = 0
        self._availability: Availability | None = None
        # The counts of blocks placed and broken when it last swept up for a wait.
        self._swept_at: tuple[int, int] | None = None
        # What it would climb on if it had a pickaxe.
        self._scaffold_without_tool: str | None = None

    def scaffold(self, place: Workplace) -> BlockState | None:
        if self._bot.me.is_creative or place.options.scaffold is not None:
            return Carried().scaffold(place)
        loadout, _ = self._begin(place)
        inventory = self._bot.inventory
        if self._bot.runtime.tick - self._scaffold_tick >= _CHECK_TICKS and (
            not inventory.count(loadout.scaffold or "")
            or loadout.scaffold in kit.lost_if_dug(place, inventory.own)
        ):
            self._choose_scaffold(place, remaining_bill(place.state))
        return BlockState(loadout.scaffold) if loadout.scaffold else None

    def needs_trip(self, place: Workplace) -> bool:
        runtime = self._bot.runtime
        if (place.body.hands.unharvested and tool_wanted(place)) or self._would_bury_drops(place):
            self._is_trip_due = True
            return True
        if self._bot.me.is_creative or runtime.tick - self._checked_tick < _CHECK_TICKS:
            return False
        self._checked_tick = runtime.tick
        # To dig on with no room would lose the drops.
        is_jammed = place.state.order.clearing and bool(self._begin(place)[1].without_room())
        self._is_trip_due = is_jammed or (runtime.now >= self._excused_until and self._has_errand(place))
        return self._is_trip_due

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        if self._bot.me.is_creative:
            return frozenset()
        is_due, self._is_trip_due = self._is_trip_due, False
        left = remaining_bill(place.state)
        bill = Counter({item: left[item] for item, _ in (*needs, *left.items()) if left[item]})
        async with self._restocking(place, bill, [*needs, *bill.items()]) as errand:
            oldest = self._oldest_memory(place, errand.availability())
            # Fill for the water is on no bill, and may be waited for all the same.
            lacks_fill = place.state.fillings and needs and not self._stores.have()[needs[0][0]]
            await errand.trip.room.look_again(min(oldest, _IDLE) if lacks_fill else oldest)
            self._choose_scaffold(place, bill)
            for item, _ in needs[:1]:
                await self._see_to_tool(errand, item)
            first = [errand.loadout.note_need(*need, bill, self._stores.have()) for need in needs[:1]]
            errand.urgent = [*first, *self._to_try_again(bill)]
            errand.needs = errand.needs[len(first) :]
            errand.held_up_by = frozenset() if place.state.order.remaining else self._lacking
            # A trip for scaffolding may be part of a climb, and must start no other.
            is_for_scaffold = any(item == errand.loadout.scaffold for item, _ in first)
            if self._would_bury_drops(place):
                self._has_spoil, is_due = False, True
                errand.drops.begin_last_round()
            is_on_the_way = errand.trip.room.has_set_off and errand.drops.waiting()
            is_swept = is_due or (not is_for_scaffold and (errand.drops.worth_a_climb() or is_on_the_way))
            if is_swept:
                began = self._bot.runtime.now
                await errand.sweep(errand.load(errand.availability()))
                if not place.state.order.clearing:
                    now = self._bot.runtime.now
                    self._sweeps_after = now + _WORK_FOR_EACH_SWEPT_SECOND * (now - began)
            could_be_had = errand.availability().obtainable
            is_hungry = self._bot.me.food <= HUNGRY
            await errand.provide(is_due=(is_due or is_hungry) and self._has_business_at_the_chests(place))
            self._gathered_for_clearing = place.state.order.clearing
            await errand.wait_for_tool()
            if errand.trip.room.has_set_off and not (is_swept or is_for_scaffold) and errand.drops.lying():
                await errand.sweep(errand.trip.room.carried)
            has_come = not errand.held_up_by.isdisjoint(errand.trip.room.carried)
            if not has_come and self._is_about_to_wait(place, errand.availability()):
                self._swept_at = _work_done(place)
                await errand.sweep_for_the_last_time()
            if not is_for_scaffold:
                await errand.hand_back(is_work_over=self._swept_at == _work_done(place))
        self._availability = availability = errand.availability()
        self._note_stuck(errand, could_be_had + availability.have)
        if is_due and self._has_errand(place):
            self._excused_until = self._bot.runtime.now + _EXCUSED_SECONDS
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
            *self._stores.loose_ends(),
            *(f"I need {with_article(kind)}, or wood to make one." for kind in sorted(self._missing_tools)),
            *([f"To climb I need dirt, or a pickaxe to get my {block} back."] if block else []),
            *[f"For {each.item} I lack {each.lacks}." for each in materials if each.lacks][:3],
            *[f"Some {each.item} is in the furnace." for each in materials if each.being_crafted],
        ]

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        registry, inventory, stock = self._bot.world.registry, self._bot.inventory, self._stores.stock
        async with self._restocking(place, Counter(), ()) as errand:
            await errand.trip.room.look_again(
                math.inf if has_room(registry, stock.containers, stacks) else _IDLE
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
                await shelve(trip.room, self._special_strays())
            await errand.hand_back()
            if self._stores.stock.containers and (unstored := trip.room.carried - trip.kept):
                self._remarks.append(f"I still carry {list_items(unstored)}, as I found no room in storage.")
            # The way out of a pit to the chests may have taken scaffolding.
            if has_room_left and place.ledger.scaffold:
                await errand.sweep_for_the_last_time()
                await errand.hand_back()
        if lost := errand.drops.count():
            self._remarks.append(f"I could not pick up {list_items(lost)}.")
        if lost := self._bot.context.drops.take_losses():
            self._remarks.append(f"I lost {list_items(lost)} that I dug and could not get to in time.")
        if finds := self._bot.inventory.finds:
            names = ", ".join(dict.fromkeys(find.name for find in finds))
            self._remarks.append(f"I carry somebody's {names}, and have found no way to put that back yet.")
        own = self._belongings().get("special")
        self._stores.notes.pop(self._key, None)
        if own is not None and (found := self._special_items() - Counter(own)):
            self._remarks.append(f"I picked up {list_items(found)}, which I keep.")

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

    def _would_bury_drops(self, place: Workplace) -> bool:
        if place.state.order.clearing:
            self._has_spoil = True
            return False
        if self._has_spoil and not self._bot.me.is_creative:
            self._has_spoil = any(
                drop.position.block in place.site.box for drop in self._begin(place)[1].lying()
            )
        return self._has_spoil and not self._bot.me.is_creative

    def _belongings(self) -> _Belongings:
        return stored(self._stores.notes, self._key, _Belongings, _Belongings())

    def _special_strays(self) -> list[ItemStack]:
        """Out of a container, on a trip that was cut short. A special tool was more likely given for use."""
        own = self._belongings().get("special")
        return [
            stack
            for stack in self._bot.inventory.own
            if stack and own is not None and not is_ordinary(stack)
            if stack.name not in own and not stack.name.endswith(_DIGGING_TOOLS)
        ]

    def _special_items(self) -> Counter[str]:
        carried = self._bot.inventory.own
        return Counter(stack.name for stack in carried if stack and not is_ordinary(stack))

    def _is_about_to_wait(self, place: Workplace, availability: Availability) -> bool:
        """True once for each wait for materials. The drops would not outlast it."""
        board = place.state
        if self._swept_at == _work_done(place) or board.order.remaining or not board.order.lacking:
            return False
        is_idle = self._progress is not None and self._bot.runtime.now - self._progress[1] >= _STUCK_SECONDS
        return is_idle or not availability.obtainable

    def _begin(self, place: Workplace) -> tuple[Loadout, Drops]:
        """What the bot had before the job is its own. That is written down, as a restart would lose track."""
        if (drops := self._bot.context.drops).site is None:
            drops.site = place.site.box
            place.body.scope.on_close(partial(setattr, drops, "site", None))
        if self._job is None:
            self._earlier_losses = len(self._stores.stock.losses)
            notes, job = self._stores.notes, f"{place.site.schematic.sha256} at {place.site.origin}"
            if self._belongings().get("job") != job:
                carried = usable(self._bot.world.registry, self._bot.inventory.own)
                materials = {item for cost in place.state.blueprint.costs for item in cost}
                notes[self._key] = {
                    "job": job,
                    "items": {item: carried[item] for item in carried.keys() - materials},
                    "special": self._special_items(),
                }
            self._job = (
                Loadout(self._stores, Counter(self._belongings().get("items"))),
                Drops(self._bot, place.site.box, place.claims.gleans),
            )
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
            errand = Restocking(place, self._stores, trip, *self._begin(place), bill, needs)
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
        loadout, _ = self._begin(place)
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
            (item, 1) for item, since in self._stuck.items() if bill[item] and now - since >= _STUCK_SECONDS
        ]

    def _note_stuck(self, errand: Restocking, expected: Counter[str]) -> None:
        carried, now = errand.trip.room.carried, self._bot.runtime.now
        self._stuck |= {item: now for item, _ in errand.urgent if expected[item]}
        self._stuck = {item: since for item, since in self._stuck.items() if not carried[item]}
        if self._stuck and not self._bot.inventory.free_slots:
            self._remarks.append("My inventory is full, and so is storage.")

    def _has_errand(self, place: Workplace) -> bool:
        _, drops = self._begin(place)
        # Tools and scaffolding are gathered before the clearing that needs them, and materials after it.
        if self._stores.land.plots and self._gathered_for_clearing is not place.state.order.clearing:
            return True
        if any(is_to_hand_back_now(place, find) for find in self._bot.inventory.finds):
            return True
        # With nothing to climb on, the first spoil has to be had before the hole is too deep to get out of.
        if place.state.order.clearing and any(map(is_scaffolding, drops.waiting())):
            have = self._stores.have()
            if max(have[name] for name in SCAFFOLDS) < _FIRST_SPOIL:
                return True
        can_wait = self._bot.runtime.now < self._sweeps_after and all(map(is_scaffolding, drops.lying()))
        has_drops = not can_wait and (drops.is_overdue() or bool(drops.worth_a_climb()))
        return has_drops or self._has_business_at_the_chests(place)

    def _has_business_at_the_chests(self, place: Workplace) -> bool:
        (loadout, _), containers = self._begin(place), self._stores.stock.containers
        if any(each.is_unknown for each in containers):
            return True
        if not containers:
            return False
        carried = usable(self._bot.world.registry, self._bot.inventory.own)
        spare = self._stores.have() - (self._availability.bill if self._availability else Counter())
        necessities = loadout.necessities(place, spare, carried)
        is_short = not all(map(carried.get, necessities)) or bool(loadout.spare_tool(place))
        return is_short or self._trip(place).boxes.is_on_loan

    def _oldest_memory(self, place: Workplace, availability: Availability) -> float:
        now, placed, before = self._bot.runtime.now, place.state.placed, self._progress
        self._progress = before if before and before[0] == placed else (placed, now)
        short = place.claims.still_short(availability.bill - availability.obtainable)
        if not (short or troubles(self._stores.stock.containers)):
            return math.inf
        if before is None:
            return _FRESH
        if self._progress is before or not availability.obtainable:
            return min(_LONG_IDLE, max(_IDLE, (now - self._progress[1]) / 4))
        return _BUSY


def _work_done(place: Workplace) -> tuple[int, int]:
    return place.state.placed, place.state.broken
