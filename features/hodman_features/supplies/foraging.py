"""Carries a prospect out, as far as the crafting and smelting that any trip can do."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Protocol

from hodman import HodmanError
from hodman.inventory import slots_for, stack_size, tool_like
from hodman.tasks import Station, Step
from hodman_features.supplies.availability import Availability
from hodman_features.supplies.gathering.gatherer import Gatherer, go_to
from hodman_features.supplies.gathering.survey import block_giving
from hodman_features.supplies.kit import SLOTS_TO_CRAFT, ration, tools_for
from hodman_features.supplies.prospect import PICKAXE, Prospect
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.sources.smelting import wait_for_furnaces
from hodman_features.supplies.sourcing import Take
from hodman_features.supplies.stores import Stores

_MOST_ROUNDS = 400
_STATIONS = (Station.TABLE, Station.FURNACE, Station.STONECUTTER)
_CHEST = "chest"
# It breaks off after so many, to see whether it can now make what is quicker.
_FOR_A_TOOL = 4
# A chest takes room to make: for logs, planks, a table and what a tree sheds.
_SLOTS_FOR_A_CHEST = 8


class Errands(Protocol):
    """What a trip to the chests does for it."""

    room: Storeroom

    @property
    def kept(self) -> Counter[str]: ...

    async def fetch(self, wanted: Counter[str], also_kept: Counter[str] | None = None) -> None: ...

    async def craft(self, availability: Availability, wanted: Counter[str]) -> None: ...

    async def make_one(self, item: str, sparing: Counter[str]) -> bool: ...

    async def make_tool(self, least: str, sparing: Counter[str]) -> None: ...

    def steps_to_smelt(self, availability: Availability) -> list[Step]: ...

    async def smelt(self, availability: Availability, step: Step) -> None: ...


class Forager:
    def __init__(self, stores: Stores, trip: Errands) -> None:
        self._stores, self._trip, self._room = stores, trip, trip.room
        self._bot, self._land, self._registry = stores.bot, stores.land, stores.bot.world.registry
        self._is_making_a_chest = False

    async def provide(self, bill: Mapping[str, int], skipped: Collection[str] = ()) -> Availability:
        """Gives how the bill then stands. Each round plans afresh, so it carries on from any interruption."""
        stores = self._stores
        await self._take_up_workpieces()
        await stores.workshop.empty_idle_furnaces(self._room)
        now = stores.availability(bill, skipped)
        if stores.forages and now.shortfall:
            await self._see_the_land()
        for _ in range(_MOST_ROUNDS):
            found = stores.prospect(now)
            if not (found.takes or found.equipment):
                break
            before = self._facts()
            try:
                await self._advance(now, found)
            except HodmanError as error:
                stores.note_hitch(str(error))
            now = stores.availability(bill, skipped)
            if before == self._facts():
                break
        return now

    async def make_room(self, sparing: Counter[str]) -> None:
        """With a new chest, while there are still the free slots to make one."""
        inventory, stores = self._bot.inventory, self._stores
        storable = slots_for(self._registry, self._room.carried - self._trip.kept)
        is_crowded = inventory.free_slots <= _SLOTS_FOR_A_CHEST + 1 and storable >= SLOTS_TO_CRAFT
        if is_crowded and inventory.free_slots and not stores.stock.has_free_slot:
            await self.add_chest(sparing)

    async def add_chest(self, sparing: Counter[str]) -> None:
        """If one can be had. It stays where it is set down, linked."""
        stores, room = self._stores, self._room
        if self._is_making_a_chest or stores.hitch or not stores.forages:
            return
        self._is_making_a_chest = True
        try:
            if stores.have()[_CHEST] > sparing[_CHEST] or await self._trip.make_one(_CHEST, sparing):
                await self._trip.fetch(Counter([_CHEST]), room.carried)
                if room.carried[_CHEST]:
                    await stores.workshop.add_chest(room, stores.place_for(_CHEST))
        except HodmanError as error:
            stores.note_hitch(str(error))
        finally:
            self._is_making_a_chest = False

    async def pack_up(self) -> None:
        """Take the workshop up, finish any tree and plant what can be planted."""
        room, workshop = self._room, self._stores.workshop
        if heavy := set(workshop.standing.values()) & {Station.FURNACE, Station.STONECUTTER}:
            if not tool_like(self._registry, PICKAXE, self._stores.have()):
                await self._trip.make_tool(PICKAXE, self._trip.kept)
            await self._trip.fetch(self._tools_to_dig(heavy), room.carried)
        await workshop.take_up_all(room)
        for plot in self._land.plots if self._stores.forages else ():
            if plot.stumps and not self._land.is_unseen(plot):
                await room.set_off()
                await Gatherer(room.body, self._land, plot).woodcutter.finish()

    async def _advance(self, now: Availability, found: Prospect) -> None:
        """A tool goes before the gathering that it would speed or allow, and a wait for a furnace last."""
        # What is being gathered may go into a tool meanwhile, as the plan has counted both.
        reserved = Counter({item: n for item, n in (now.bill & now.have).items() if not found.gathered[item]})
        spare = replace(now, bill=Counter(), have=now.have - reserved)

        def is_ready(items: Counter[str]) -> bool:
            return not items - spare.have - spare.plan_for(items).made

        # Once a furnace stands, nothing would call for the pickaxe that takes it up.
        for item in sorted(found.equipment, key=lambda item: (item != Station.TABLE, item in _STATIONS)):
            if is_ready(wanted := Counter({item: found.equipment[item]})):
                await self._equip(spare, wanted)
                return
        has_tools = [
            take
            for take in found.takes
            if all(tool_like(self._registry, tool, now.have) for tool in take.offer.tools)
        ]
        for take in has_tools:
            if is_ready(Counter(take.offer.inputs)):
                await self._take(take, now, spare, found)
                return
        wanted = sum((Counter(offer.inputs) for _, offer in has_tools), found.equipment)
        if not await self._smelt(reserved + wanted, now.skipped):
            raise HodmanError(f"I can't make the {next(iter(wanted), 'tools')} that I need.")

    async def _equip(self, spare: Availability, wanted: Counter[str]) -> None:
        room, stores = self._room, self._stores
        await self._trip.craft(spare, wanted)
        await self._trip.fetch(wanted, room.carried)
        for item in (wanted & room.carried).elements():
            if item in _STATIONS:
                await stores.workshop.set_down(room, item, stores.place_for(item))

    async def _smelt(self, bill: Counter[str], skipped: Collection[str]) -> bool:
        stores = self._stores
        await stores.workshop.empty_idle_furnaces(self._room)
        now = stores.availability(bill, skipped)
        for step in self._trip.steps_to_smelt(now):
            await self._trip.smelt(now, step)
        now = stores.availability(bill, skipped)
        return bool(now.awaited) and await wait_for_furnaces(self._room, now)

    async def _take(self, take: Take, now: Availability, spare: Availability, found: Prospect) -> None:
        """What the bot then carries is the judge of how it went."""
        room, stores, inventory, (source, offer) = self._room, self._stores, self._bot.inventory, take
        item, size = offer.item, stack_size(self._registry, offer.item)
        tools = (tool_like(self._registry, tool, now.have) for tool in (*offer.tools, *offer.quicker_with))
        kit = Counter(filter(None, tools))
        kit |= self._tools_to_dig([block_giving(self._registry, item)])
        kit |= ration(self._registry, room.carried, now.have - now.bill)
        if inventory.free_slots <= _SLOTS_FOR_A_CHEST + 1:
            await self._trip.fetch(kit)
            await self.make_room(now.bill)
            await self._trip.fetch(kit)
        if inventory.free_slots <= SLOTS_TO_CRAFT * (bool(found.steps) and not self._is_making_a_chest):
            raise HodmanError(f"I have no room for more {item}. Link a chest with room.")
        most = size * max(1, (inventory.free_slots - _SLOTS_FOR_A_CHEST) // (1 + len(offer.inputs)))
        if any(tool_like(self._registry, tool, found.equipment) for tool in offer.quicker_with):
            most = _FOR_A_TOOL
        if (portion := offer if offer.count <= most else source.offer(item, most)) is None:
            return
        await self._trip.craft(spare, inputs := +Counter(portion.inputs))
        await self._trip.fetch(kit + inputs, room.carried)
        if inputs - room.carried:
            return
        await room.set_off()
        room.body.windows.close()
        room.announce(f"getting {item}")
        before = room.carried[item]
        try:
            await source.take(room.body, portion)
        except HodmanError as error:
            why = f"I could not get {item}: {str(error).rstrip('.')}."
        else:
            # A tool that has worn out on the way is no fault of the source.
            has_tools = all(tool_like(self._registry, tool, room.carried) for tool in offer.tools)
            why = f"I went for {item}, and got none." if has_tools else ""
        await room.body.windows.settle()
        if why and room.carried[item] <= before:
            stores.note_letdown(source, item, why)

    async def _take_up_workpieces(self) -> None:
        """Those that an interruption left standing, or dug and lying."""
        room, workshop = self._room, self._stores.workshop
        for cell, name in workshop.standing.items():
            if name not in _STATIONS and cell not in self._stores.unusable:
                try:
                    await self._trip.fetch(self._tools_to_dig([name]), room.carried)
                    await workshop.take_up(room, cell)
                except HodmanError:
                    self._stores.note_failures((), [cell])

    async def _see_the_land(self) -> None:
        for plot in filter(self._land.is_unseen, self._land.plots):
            await self._room.set_off()
            with suppress(HodmanError):
                await go_to(self._room.body, self._land, plot)

    def _tools_to_dig(self, blocks: Collection[str]) -> Counter[str]:
        known = [name for name in blocks if name in self._registry.blocks]
        return tools_for(self._registry, known, self._bot.inventory.own, self._stores.have())

    def _facts(self) -> object:
        stores = self._stores
        return stores.have(), stores.workshop.standing, len(stores.letdowns), len(stores.stock.containers)
