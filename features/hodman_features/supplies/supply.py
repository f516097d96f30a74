"""The builder's supply in survival: it decides when a trip is due, and what can be had at all."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial

from hodman import BlockState
from hodman_features.builder.provisions import remaining_bill
from hodman_features.builder.report import list_items
from hodman_features.builder.supply import Carried
from hodman_features.builder.workplace import Workplace
from hodman_features.supplies import kit
from hodman_features.supplies.depot import Depot
from hodman_features.supplies.drops import Drops
from hodman_features.supplies.furnaces import SECONDS_AN_ITEM, furnaces_of
from hodman_features.supplies.goods import usable
from hodman_features.supplies.loading import Loader
from hodman_features.supplies.outlook import BUCKET, Outlook
from hodman_features.supplies.stock import Container
from hodman_features.supplies.storeroom import Storeroom
from hodman_features.supplies.trip import Trip
from hodman_features.supplies.wording import troubles

_CHECK_TICKS = 20
# After a trip that did not cure what it was made for.
_EXCUSED_SECONDS = 60.0
# How old the memory of a chest may be while something is short: when just told to build, when there is
# nothing else to do (rising the longer that lasts), and when there is.
_FRESH, _IDLE, _LONG_IDLE, _BUSY = 2.0, 15.0, 120.0, 300.0
_ATTEMPTS = 4
_MOST_SWEEPS = 50
_FULL_SECONDS = 10.0
_FURNACE_BATCH = 16


class ChestSupply:
    """Serves one run of one job."""

    def __init__(self, depot: Depot) -> None:
        self._depot, self._bot = depot, depot.bot
        self._job: tuple[Loader, Drops] | None = None
        self._key = f"belongings of {depot.bot.me.name}"
        self._checked_tick, self._excused_until = -_CHECK_TICKS, -math.inf
        self._is_trip_due = False
        # The count of blocks placed at the last call, and when it last differed.
        self._progress: tuple[int, float] | None = None
        self._scaffold_tick = -math.inf
        self._remarks: list[str] = []
        self._last_outlook: Outlook | None = None

    def scaffold(self, place: Workplace) -> BlockState | None:
        if self._bot.me.is_creative:
            return Carried().scaffold(place)
        loader, _ = self._begin(place)
        carried = self._bot.inventory.count(loader.scaffold or "")
        if not carried and self._bot.runtime.tick - self._scaffold_tick >= _CHECK_TICKS:
            self._choose_scaffold(place, remaining_bill(place.board))
        return place.options.scaffold or (BlockState(loader.scaffold) if loader.scaffold else None)

    def needs_trip(self, place: Workplace) -> bool:
        runtime = self._bot.runtime
        if self._bot.me.is_creative or runtime.tick - self._checked_tick < _CHECK_TICKS:
            return False
        self._checked_tick = runtime.tick
        self._is_trip_due = self._is_jammed(place) or (
            runtime.now >= self._excused_until and self._has_errand(place)
        )
        return self._is_trip_due

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        if self._bot.me.is_creative:
            return frozenset()
        loader, drops = self._begin(place)
        is_due, self._is_trip_due = self._is_trip_due, False
        self._depot.forgive()
        left = remaining_bill(place.board)
        bill = Counter({item: left[item] for item, _ in (*needs, *left.items()) if left[item]})
        wanted = [*needs, *bill.items()]
        async with self._trip(place) as trip:
            await self._look_again(place, trip, bill)
            self._choose_scaffold(place, bill)
            if needs and not is_due:
                wanted[0] = loader.note_need(*needs[0], bill, self._depot.have())
            if is_due or (trip.room.has_set_off and drops.waiting()):
                await self._sweep(place, trip, loader.load(place, trip, self._outlook(place, bill), wanted))
            await self._provide(place, trip, bill, wanted, is_due)
        if is_due and self._has_errand(place):
            self._excused_until = self._bot.runtime.now + _EXCUSED_SECONDS
        outlook = self._outlook(place, bill)
        have = outlook.have + outlook.obtainable
        return frozenset(
            item for (item, _), (stand_in, _) in zip(needs, wanted, strict=False) if not have[stand_in]
        )

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        if self._bot.me.is_creative:
            return {}
        outlook = self._outlook(place, bill)
        return outlook.bill - outlook.obtainable

    def remarks(self, place: Workplace) -> Sequence[str]:
        if self._bot.me.is_creative:
            return ()
        materials = self._last_outlook.materials({}) if self._last_outlook else []
        return [
            *troubles(self._containers()),
            *self._remarks,
            *[f"For {each.item} I lack {each.lacks}." for each in materials if each.lacks][:3],
            *[
                f"{each.being_crafted} {each.item} are in the furnace."
                for each in materials
                if each.being_crafted
            ],
        ]

    async def finish(self, place: Workplace) -> None:
        if self._bot.me.is_creative:
            return
        loader, drops = self._begin(place)
        async with self._trip(place) as trip:
            # The last block's drop may still be in the air.
            await self._bot.runtime.ticks(10)
            drops.try_again()
            await trip.room.look(
                each for each in self._containers() if each.slots is None and not each.trouble
            )
            trip.kept = (loader.belongings & trip.room.carried) | Counter({BUCKET: 1 << 16})
            await self._sweep(place, trip, Counter())
            if self._containers() and (unstored := trip.room.carried - trip.kept):
                self._remarks.append(f"I still carry {list_items(unstored)}, as I found no room in storage.")
        if lost := drops.count():
            self._remarks.append(f"I could not pick up {list_items(lost)}.")
        self._depot.notes.pop(self._key, None)

    def _containers(self) -> list[Container]:
        return self._depot.stock.containers

    def _begin(self, place: Workplace) -> tuple[Loader, Drops]:
        if self._job is None:
            notes, job = self._depot.notes, f"{place.site.schematic.sha256} at {place.site.origin}"
            if notes.get(self._key, {}).get("job") != job:
                carried = usable(self._bot.world.registry, self._bot.inventory.carried)
                materials = {item for cost in place.board.blueprint.costs for item in cost}
                own = {item: count for item, count in carried.items() if item not in materials}
                notes[self._key] = {"job": job, "items": own}
            self._job = (
                Loader(self._depot, Counter(notes[self._key]["items"])),
                Drops(self._bot, place.site.box),
            )
        return self._job

    def _outlook(self, place: Workplace, bill: Mapping[str, int]) -> Outlook:
        self._last_outlook = self._depot.outlook(bill, place.site.skipped)
        return self._last_outlook

    def _choose_scaffold(self, place: Workplace, bill: Counter[str]) -> None:
        loader, _ = self._begin(place)
        self._scaffold_tick = self._bot.runtime.tick
        if place.options.scaffold is not None:
            loader.scaffold = self._bot.world.registry.blocks[place.options.scaffold.name].item
        else:
            carried, spare = self._bot.inventory.plain_counts(), self._depot.have() - bill
            loader.scaffold = kit.choose_scaffold(carried, spare, kit.scaffold_wanted(place) // 2)

    def _is_jammed(self, place: Workplace) -> bool:
        """To dig on would leave drops lying."""
        is_full = not self._bot.inventory.free_slots
        return is_full and place.board.agenda.clearing and bool(self._begin(place)[1].waiting())

    def _has_errand(self, place: Workplace) -> bool:
        loader, drops = self._begin(place)
        if drops.is_overdue() or any(each.slots is None and not each.trouble for each in self._containers()):
            return True
        if self._make_trip(place).boxes.is_on_loan:
            return True
        registry = self._bot.world.registry
        carried = usable(registry, self._bot.inventory.carried)
        if not self._containers():
            return False
        spare = self._depot.have() - (self._last_outlook.bill if self._last_outlook else Counter())
        return any(not carried[item] for item in loader.necessities(place, spare, carried))

    def _make_trip(self, place: Workplace) -> Trip:
        room = Storeroom(
            self._bot, place.body, self._depot.stock, partial(setattr, place, "doing"), place.climb_down
        )
        return Trip(self._depot, room, place.site.box.__contains__)

    @asynccontextmanager
    async def _trip(self, place: Workplace) -> AsyncIterator[Trip]:
        trip, windows = self._make_trip(place), place.body.windows
        self._remarks = []
        await windows.settle()
        await trip.boxes.give_back()
        yield trip
        # When the lease is lost the body closes the window itself.
        windows.close()
        self._remarks += filter(None, [trip.boxes.trouble])
        place.doing = ""

    async def _look_again(self, place: Workplace, trip: Trip, bill: Counter[str]) -> None:
        now, placed, before = self._bot.runtime.now, place.board.placed, self._progress
        self._progress = before if before and before[0] == placed else (placed, now)
        outlook, oldest = self._outlook(place, bill), math.inf
        if outlook.bill - outlook.obtainable or any(each.trouble for each in self._containers()):
            is_idle = self._progress is before or not outlook.obtainable
            idle = min(_LONG_IDLE, max(_IDLE, (now - self._progress[1]) / 4))
            oldest = _FRESH if before is None else idle if is_idle else _BUSY

        def is_stale(each: Container) -> bool:
            if each.slots is None and not each.trouble:
                return True
            age = now - each.visited_at
            return age > oldest or (each.is_lit and not outlook.obtainable and age >= SECONDS_AN_ITEM)

        await trip.room.look(filter(is_stale, self._containers()))

    async def _provide(
        self, place: Workplace, trip: Trip, bill: Counter[str], needs: Sequence[tuple[str, int]], is_due: bool
    ) -> None:
        """Each attempt corrects the memory that the last one was planned from."""
        loader, _ = self._begin(place)
        for _attempt in range(_ATTEMPTS):
            outlook = await self._tend_furnaces(place, trip, bill, needs)
            load = loader.load(place, trip, outlook, needs)
            lacking = load - trip.room.carried
            is_urgent = any(trip.room.carried[item] < min(count, load[item]) for item, count in needs[:1])
            if not (is_due or is_urgent or (lacking and trip.room.has_set_off)):
                return
            before, is_due = (outlook.have, trip.room.carried, len(self._depot.refused)), False
            await trip.load_up(outlook, load)
            if before == (self._depot.have(), trip.room.carried, len(self._depot.refused)):
                return

    async def _tend_furnaces(
        self, place: Workplace, trip: Trip, bill: Counter[str], needs: Sequence[tuple[str, int]]
    ) -> Outlook:
        """Keep them fed, and wait for them while there is nothing else to build with."""
        loader, _ = self._begin(place)
        while True:
            lit = [
                furnace
                for furnace in furnaces_of(self._depot.stock)
                if furnace.is_lit and not furnace.trouble
            ]
            if trip.room.has_set_off:
                await trip.room.look(
                    each for each in lit if self._bot.runtime.now - each.visited_at >= SECONDS_AN_ITEM
                )
            outlook = self._outlook(place, bill)
            if steps := trip.steps_to_smelt(outlook):
                loader.load(place, trip, outlook, needs)
                for step in steps:
                    await trip.smelt(outlook, step)
                outlook = self._outlook(place, bill)
            if outlook.obtainable or not await self._wait_for_furnace(place, trip, outlook):
                return outlook

    async def _wait_for_furnace(self, place: Workplace, trip: Trip, outlook: Outlook) -> bool:
        """False if nothing useful is on its way, or nothing came."""
        useful = outlook.smelting & (outlook.bill + outlook.eventually.raw)
        if not useful:
            return False
        item, count = next(iter(useful.items()))
        lit = [furnace for furnace in furnaces_of(self._depot.stock) if furnace.is_lit]
        await trip.room.set_off()
        place.body.windows.close()
        place.doing = f"waiting for the furnace to smelt {count} {item}"
        seconds = SECONDS_AN_ITEM * -(-min(count, _FURNACE_BATCH) // len(lit))
        await self._bot.sleep(seconds * 20 / max(self._bot.me.server_tick_rate, 5) + 1)
        await trip.room.look(lit)
        return self._outlook(place, outlook.bill).smelting[item] < outlook.smelting[item]

    async def _sweep(self, place: Workplace, trip: Trip, load: Counter[str]) -> None:
        """Store what is not in `load`, and pick the drops up, until both are done."""
        _, drops = self._begin(place)
        for _sweep in range(_MOST_SWEEPS):
            if drops.waiting() and self._bot.inventory.free_slots:
                await trip.room.set_off()
                place.doing = "picking up drops"
                await drops.collect(place.body)
            await trip.fetch(Counter(), load)
            if not drops.waiting():
                return
            if not self._bot.inventory.free_slots and not await self._wait_for_room(place, trip):
                return

    async def _wait_for_room(self, place: Workplace, trip: Trip) -> bool:
        runtime, wait = self._bot.runtime, place.options.wait
        deadline = runtime.now + (math.inf if wait is None else wait)
        kept, trip.kept = trip.kept, Counter()
        try:
            while True:
                await trip.room.look(
                    each for each in self._containers() if runtime.now - each.visited_at >= _FULL_SECONDS
                )
                await trip.fetch(Counter())
                if self._bot.inventory.free_slots:
                    return True
                place.body.windows.close()
                why = "storage is full. Empty a linked chest, or link another"
                place.waiting = why if self._containers() else "my inventory is full. Link a chest: chest add"
                if runtime.now >= deadline:
                    place.board.stopped = f"{place.waiting[0].upper()}{place.waiting[1:]}."
                    return False
                await self._bot.sleep(min(_FULL_SECONDS, deadline - runtime.now))
        finally:
            trip.kept, place.waiting = kept, ""
