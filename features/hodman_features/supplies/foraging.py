"""Carries a prospect out, as far as the crafting and smelting that any trip can do."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from typing import Protocol

from hodman import BlockPos, HodmanError
from hodman.paths import Near
from hodman.tasks import Station
from hodman_features.supplies.availability import Availability
from hodman_features.supplies.gathering.gatherer import SLOTS_FOR_SPOIL, Gatherer
from hodman_features.supplies.gathering.land import Plot
from hodman_features.supplies.kit import SLOTS_TO_CRAFT, ration, tools_for
from hodman_features.supplies.prospect import Prospect, block_giving, tool_to_gather
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.sources.handiwork import handiwork_for, work_on
from hodman_features.supplies.stores import Stores

_MOST_ROUNDS = 400
_IN_VIEW = 24
_STATIONS = (Station.TABLE, Station.FURNACE)


class Errands(Protocol):
    """What a trip to the chests does for it."""

    room: Storeroom

    async def fetch(self, wanted: Counter[str], also_kept: Counter[str] | None = None) -> None: ...

    async def craft(self, availability: Availability, wanted: Counter[str]) -> None: ...


class Forager:
    def __init__(self, stores: Stores, trip: Errands) -> None:
        self._stores, self._trip, self._room = stores, trip, trip.room
        self._bot, self._land, self._registry = stores.bot, stores.land, stores.bot.world.registry

    async def provide(self, now: Availability) -> None:
        """Each round does one thing and plans afresh, so it carries on from any interruption."""
        stores = self._stores
        await stores.workshop.empty_idle_furnaces(self._room)
        if stores.forages and now.shortfall:
            await self._see_the_land()
        for _ in range(_MOST_ROUNDS):
            now = stores.availability(now.bill, now.skipped)
            if not (found := stores.prospect(now)).made:
                return
            before = self._facts()
            try:
                await self._advance(now, found)
            except HodmanError as error:
                stores.note_hitch(str(error))
            if before == self._facts():
                return

    async def pack_up(self) -> None:
        """Take the workshop up, finish any tree and plant what can be planted."""
        room, workshop = self._room, self._stores.workshop
        if Station.FURNACE in workshop.standing.values():
            await self._trip.fetch(self._tools(["furnace"]), room.carried)
        await workshop.take_up_all(room)
        for plot in self._land.plots if self._stores.forages else ():
            if plot.stumps and not self._land.is_unseen(plot):
                await room.set_off()
                await Gatherer(room.body, self._land, plot).woodcutter.finish()

    async def _advance(self, now: Availability, found: Prospect) -> None:
        """A tool goes before the gathering that it would speed or allow."""
        for item in sorted(found.equipment, key=lambda item: item != Station.TABLE):
            count = found.equipment[item]
            if not Counter({item: count}) - now.have - now.plan_for(Counter({item: count})).made:
                await self._equip(now, item, count)
                return
        for item, count in found.gathered.items():
            if not tool_to_gather(now, item):
                await self._gather(item, count)
                return
        if found.equipment:
            raise HodmanError(f"I can't make a {next(iter(found.equipment))}.")
        for item, count in found.worked.items():
            await self._work(now, item, count)

    async def _equip(self, now: Availability, item: str, count: int) -> None:
        room, wanted = self._room, Counter({item: count})
        await self._trip.craft(now, wanted)
        await self._trip.fetch(wanted, room.carried)
        for _ in range(min(count, room.carried[item]) if item in _STATIONS else 0):
            await self._stores.workshop.set_down(room, item, self._place_for_the_workshop())

    async def _gather(self, item: str, count: int) -> None:
        room, land, inventory = self._room, self._land, self._bot.inventory
        has_chests = any(not each.is_furnace for each in room.stock.containers)
        least_room = SLOTS_FOR_SPOIL + (0 if has_chests else SLOTS_TO_CRAFT)
        kit = self._tools([block_giving(self._registry, item) or item])
        kit += ration(self._registry, room.carried, self._stores.have())
        await self._trip.fetch(kit, room.carried if inventory.free_slots > 2 * least_room else None)
        if inventory.free_slots <= least_room:
            raise HodmanError(f"I have no room for more {item}. Link a chest with room.")
        plots = [plot for plot in land.plots if land.yields_of(plot)[item]]
        plot = min(plots, key=lambda each: each.box.middle.centre.distance_to(self._bot.me.position))
        await self._go_to(plot)
        goal = room.carried[item] + count

        def is_enough() -> bool:
            room.announce(f"gathering {item}, {max(goal - room.carried[item], 0):,} to go")
            return room.carried[item] >= goal or inventory.free_slots <= least_room

        gatherer = Gatherer(room.body, land, plot)
        await gatherer.woodcutter.finish()
        await gatherer.gather(item, is_enough)

    async def _work(self, now: Availability, item: str, count: int) -> None:
        room, workshop = self._room, self._stores.workshop
        if (work := handiwork_for(self._registry, item)) is None:
            return
        blocks = Counter({work.block: min(count, 64)})
        tool = next(name for name in now.have if name.rpartition("_")[2] == work.tool)
        await self._trip.craft(now, blocks)
        await self._trip.fetch(
            blocks + Counter([tool]), room.carried if self._bot.inventory.free_slots > 3 else None
        )
        wells = self._stores.wells() if work.is_soaked else []
        for _ in range(min(blocks[work.block], room.carried[work.block])):
            if not room.carried[tool]:
                return
            cell = await workshop.set_down(
                room, work.block, wells[0] if wells else self._place_for_the_workshop(), wells
            )
            try:
                if not work.is_soaked:
                    await work_on(room.body, cell, item, work)
            except HodmanError:
                await workshop.take_up(room, cell)
                raise
            await workshop.take_up(room, cell)

    async def _see_the_land(self) -> None:
        for plot in filter(self._land.is_unseen, self._land.plots):
            with suppress(HodmanError):
                await self._go_to(plot)

    async def _go_to(self, plot: Plot) -> None:
        room, middle = self._room, plot.box.middle
        await room.set_off()
        room.body.windows.close()
        if self._bot.me.position.block not in plot.box.grown(_IN_VIEW // 2) or self._land.is_unseen(plot):
            room.announce("walking to where I may gather")
            await room.body.legs.go(Near(middle, _IN_VIEW + plot.box.size[1] / 2), f"{plot.box}")
            await self._bot.runtime.until(lambda: not self._land.is_unseen(plot), 5)

    def _place_for_the_workshop(self) -> BlockPos:
        """By the rest of it, by the chests, or else here, unless that is down a quarry."""
        here = self._bot.me.position.block
        quarries = (quarry for plot in self._land.plots for quarry in plot.quarries)
        entrances = [quarry[0] for quarry in quarries if here in quarry]
        chests = [each.position for each in sorted(self._room.stock.containers, key=self._room.distance_to)]
        return next(iter([*self._stores.workshop.standing, *chests, *entrances, here]))

    def _tools(self, blocks: list[str]) -> Counter[str]:
        known = [name for name in blocks if name in self._registry.blocks]
        return tools_for(self._registry, known, self._bot.inventory.own, self._stores.have())

    def _facts(self) -> object:
        stores = self._stores
        return stores.have(), stores.workshop.standing, self._land.yields(), len(self._land.shunned)
