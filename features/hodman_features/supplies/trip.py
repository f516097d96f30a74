"""One visit to the chests and the workstations."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable

from hodman import BlockPos
from hodman.inventory import CARRIED, is_ordinary, pack, slots_for, tool_like
from hodman.tasks import Station, Step
from hodman_features.supplies.availability import BUCKET, WATER, Availability
from hodman_features.supplies.foraging import Forager
from hodman_features.supplies.kit import tools_to_make
from hodman_features.supplies.sources.chests import Packing, Storeroom
from hodman_features.supplies.sources.crafting import Workshop
from hodman_features.supplies.sources.shulkers import ShulkerBoxes
from hodman_features.supplies.sources.smelting import capacity, furnaces_of, load_furnace, wait_for_furnaces
from hodman_features.supplies.sources.water import draw_water
from hodman_features.supplies.stores import Stores
from hodman_features.survival import best_food

_MOST_ROUNDS = 200
_STALE_SECONDS = 120.0


class Trip:
    """Whatever happens, `kept` stays with the bot."""

    def __init__(
        self, stores: Stores, room: Storeroom, is_off_limits: Callable[[BlockPos], bool] = lambda _: False
    ) -> None:
        self.room = room
        self._kept: Counter[str] = Counter()
        self.boxes = ShulkerBoxes(room, stores.notes, is_off_limits)
        self.forager = Forager(stores, self)
        self._stores, self._bot = stores, stores.bot
        self._registry = stores.bot.world.registry

    @property
    def kept(self) -> Counter[str]:
        return self._kept | (self._stores.gear & self.room.carried) if self._stores.gear else self._kept

    @kept.setter
    def kept(self, items: Counter[str]) -> None:
        self._kept = items

    @property
    def spare_slots(self) -> int:
        """Those that would be free with all else stored."""
        inventory = self._bot.inventory
        slots = zip(inventory.carried, inventory.own, strict=True)
        special = sum(1 for stack, own in slots if stack and not (own and is_ordinary(own)))
        return len(CARRIED) - special - slots_for(self._registry, self.kept)

    def facts(self) -> object:
        """Another attempt is of use only once these have changed."""
        stores = self._stores
        return (
            stores.have(),
            self.room.carried,
            len(stores.refused),
            len(stores.unusable),
            len(stores.letdowns),
        )

    async def fetch(self, wanted: Counter[str], also_kept: Counter[str] | None = None) -> None:
        """Carry these, and store what is neither wanted nor kept."""
        packing = Packing(self._registry, wanted, self.kept | (also_kept or Counter()))
        await self.room.arrange(packing)
        await self.boxes.unpack(packing)

    async def deposit(self) -> None:
        """Store all but the tools and one kind of food."""
        carried, items = self.room.carried, self._registry.items
        food = best_food(self._registry, carried)
        self.kept = Counter(
            {item: n for item, n in carried.items() if item == food or items[item].durability}
        )
        await self.return_box()
        await self.fetch(Counter())
        if self.room.carried - self.kept:
            await self.room.look(self.room.stock.containers)
            await self.fetch(Counter())

    async def return_box(self) -> None:
        """One that an interrupted trip left out."""
        if self.boxes.is_on_loan and not self._bot.inventory.free_slots:
            await self.room.arrange(Packing(self._registry, Counter(), self.kept))
        if self.boxes.is_on_loan and not self._bot.inventory.free_slots:
            await self.room.arrange(Packing(self._registry, Counter(), Counter()))
        await self.boxes.give_back()

    async def obtain(self, wanted: Counter[str], *, is_carried: bool = True) -> None:
        """As much as can be had and carried. It waits for furnaces, and looks again before it gives up."""
        room, began = self.room, self._bot.runtime.now
        await room.look_again(math.inf)
        for _ in range(_MOST_ROUNDS):
            if not wanted - (room.carried if is_carried else self._stores.have()):
                return
            before = self.facts()
            availability = await self.forager.provide(wanted)
            for step in self.steps_to_smelt(availability):
                await self.smelt(availability, step)
            availability = self._afresh(availability)
            slots = self.spare_slots + slots_for(self._registry, self.kept & wanted)
            if is_carried:
                await self.load_up(
                    availability, pack(self._registry, wanted.items(), availability.obtainable, slots)
                )
            else:
                await self.craft(availability, wanted)
            if before == self.facts() and not (
                availability.awaited and await wait_for_furnaces(room, availability)
            ):
                await room.look_again(self._bot.runtime.now - began)
                if before == self.facts():
                    return

    async def stock_up(self, item: str, total: int, a_load: int) -> None:
        """Until the chests and the bot hold so many between them, or no more can be had."""
        await self.room.look_again(math.inf)
        while (short := total - (had := self._stores.have()[item])) > 0:
            await self.obtain(Counter({item: had + min(short, a_load)}), is_carried=False)
            if self._stores.have()[item] <= had:
                return

    async def make_one(self, item: str, sparing: Counter[str]) -> bool:
        """One more, with none of `sparing` used up."""
        have = self._stores.have()
        wanted = Counter({item: have[item] + 1}) | (sparing & have)
        if not (await self.forager.provide(wanted)).shortfall:
            await self.obtain(wanted, is_carried=False)
        return self._stores.have()[item] > have[item]

    async def make_tool(self, least: str, sparing: Counter[str]) -> None:
        """Unless one turns up in a chest that it has not opened for a while."""
        before = self._stores.have()
        await self.room.look_again(_STALE_SECONDS)
        if tool_like(self._registry, least, self._stores.have() - before):
            return
        for tool in tools_to_make(least, self._stores.have()):
            if await self.make_one(tool, sparing):
                return

    async def load_up(self, availability: Availability, load: Counter[str]) -> None:
        """Make what is short of `load`, and carry all of it."""
        name, stock = self._bot.me.name, self.room.stock
        plan = availability.plan_for(load)
        stock.reserve(name, (load - plan.made) + plan.raw - self.room.carried)
        stock.crafting[name] = plan.made
        try:
            await self.craft(availability, load)
            dry = load[WATER] - availability.have[WATER] if availability.can_draw_water else 0
            await self.fetch(
                load - Counter({WATER: max(dry, 0)}) + Counter({BUCKET: min(dry, availability.have[BUCKET])})
            )
            if dry > 0 and self.room.carried[BUCKET]:
                wells = self._stores.wells()
                if not await draw_water(self.room, wells, load[WATER]):
                    self._stores.note_failures((), wells)
        finally:
            stock.reserve(name, {})
            stock.crafting.pop(name, None)

    def steps_to_smelt(self, availability: Availability) -> list[Step]:
        """Those that a furnace has room for, and whose input is there or can be crafted."""
        return [
            step
            for step in availability.eventually.steps
            if step.station is Station.FURNACE
            and any(capacity(self._registry, furnace, step) > 0 for furnace in furnaces_of(self.room.stock))
            and not step.inputs(1) - availability.have - availability.plan_for(step.inputs(1)).made
        ]

    async def smelt(self, availability: Availability, step: Step) -> None:
        """Share the step among the furnaces."""
        left, furnaces = step.times, furnaces_of(self.room.stock)
        free = [furnace for furnace in furnaces if capacity(self._registry, furnace, step) > 0]
        for index, furnace in enumerate(free):
            # In eights, as that is what one coal smelts.
            share = -(-left // (8 * (len(free) - index))) * 8
            if (times := min(left, share, capacity(self._registry, furnace, step))) > 0:
                await self.craft(self._afresh(availability), step.inputs(times))
                await self.fetch(
                    step.inputs(times), self.room.carried if self._bot.inventory.free_slots > 2 else None
                )
                left -= await load_furnace(self.room, furnace, step, times)

    def _afresh(self, availability: Availability) -> Availability:
        return self._stores.availability(availability.bill, availability.skipped)

    async def craft(self, availability: Availability, wanted: Counter[str]) -> None:
        plan = availability.plan_for(wanted)
        if plan.steps:
            workshop = Workshop(self.room, self._stores.workstations(), self.fetch)
            await workshop.make(plan, wanted, self.spare_slots)
            self._stores.note_failures([step.key for step in workshop.refused], workshop.unusable)
