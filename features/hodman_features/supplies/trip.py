"""One visit to the chests and the workstations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from hodman import BlockPos
from hodman.inventory import CARRIED, is_ordinary, slots_for
from hodman.tasks import Station, Step
from hodman_features.supplies.availability import BUCKET, WATER, Availability
from hodman_features.supplies.exchange import Packing
from hodman_features.supplies.sources.crafting import Workshop
from hodman_features.supplies.sources.shulkers import ShulkerBoxes
from hodman_features.supplies.sources.smelting import capacity, furnaces_of, load_furnace
from hodman_features.supplies.sources.water import draw_water
from hodman_features.supplies.storeroom import Storeroom
from hodman_features.supplies.stores import Stores

# An ingredient or two, and what they make.
SLOTS_TO_CRAFT = 4


class Trip:
    """Whatever happens, `kept` stays with the bot."""

    def __init__(self, stores: Stores, room: Storeroom, is_off_limits: Callable[[BlockPos], bool]) -> None:
        self.room = room
        self.kept: Counter[str] = Counter()
        self.boxes = ShulkerBoxes(room, stores.notes, is_off_limits)
        self._stores, self._bot = stores, stores.bot
        self._registry = stores.bot.world.registry

    @property
    def spare_slots(self) -> int:
        """Those that would be free with all else stored."""
        inventory = self._bot.inventory
        slots = zip(inventory.carried, inventory.own, strict=True)
        special = sum(1 for stack, own in slots if stack and not (own and is_ordinary(own)))
        return len(CARRIED) - special - slots_for(self._registry, self.kept)

    def facts(self) -> object:
        """Another attempt is of use only once these have changed."""
        return self._stores.have(), self.room.carried, len(self._stores.refused), len(self._stores.unusable)

    async def fetch(self, wanted: Counter[str], also_kept: Counter[str] | None = None) -> None:
        """Carry these, and store what is neither wanted nor kept."""
        packing = Packing(self._registry, wanted, self.kept | (also_kept or Counter()))
        await self.room.arrange(packing)
        await self.boxes.unpack(packing)

    async def return_box(self) -> None:
        """One that an interrupted trip left out."""
        if self.boxes.is_on_loan and not self._bot.inventory.free_slots:
            await self.room.arrange(Packing(self._registry, Counter(), self.kept))
        if self.boxes.is_on_loan and not self._bot.inventory.free_slots:
            await self.room.arrange(Packing(self._registry, Counter(), Counter()))
        await self.boxes.give_back()

    async def load_up(self, availability: Availability, load: Counter[str]) -> None:
        """Make what is short of `load`, and carry all of it."""
        name, stock = self._bot.me.name, self.room.stock
        plan = availability.plan_for(load)
        stock.reserve(name, (load - plan.made) + plan.raw - self.room.carried)
        stock.crafting[name] = plan.made
        try:
            await self._craft(availability, load)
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
                await self._craft(
                    self._stores.availability(availability.bill, availability.skipped), step.inputs(times)
                )
                await self.fetch(
                    step.inputs(times), self.room.carried if self._bot.inventory.free_slots > 2 else None
                )
                left -= await load_furnace(self.room, furnace, step, times)

    async def _craft(self, availability: Availability, wanted: Counter[str]) -> None:
        plan = availability.plan_for(wanted)
        if plan.steps:
            workshop = Workshop(self.room, self._stores.workstations(), self.fetch)
            await workshop.make(plan, wanted, self.spare_slots)
            self._stores.note_failures([step.key for step in workshop.refused], workshop.unusable)
