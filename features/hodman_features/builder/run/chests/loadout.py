"""Decides what the bot is to carry for the next stretch of a job."""

from __future__ import annotations

from collections import Counter

from hodman.inventory import pack, slots_for, stack_size, tool_like
from hodman_features.builder.run.chests import kit
from hodman_features.builder.run.claims import Needs
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import (
    BUCKET,
    SLOTS_TO_CRAFT,
    WATER,
    Availability,
    Stores,
    Trip,
    ration,
    tools_for,
)
from hodman_features.survival import FULL

# With fewer slots than this, only what is needed at once gets one.
_ROOMY = 8
_SLOTS_FOR_DROPS = 2
# The bot's own things go into a chest rather than make a job take more trips than this.
_MOST_CRAMPED_TRIPS = 8
_A_DAY_S_WORK = 200
# As high as the bot builds from the ground.
_LOW = 4
# To scoop with. Each takes a slot of its own once it is full.
_BUCKETS = 4


class Loadout:
    def __init__(self, stores: Stores, belongings: Counter[str]) -> None:
        self.scaffold: str | None = None
        self.belongings = belongings
        self._stores, self._bot = stores, stores.bot
        self._registry = stores.bot.world.registry
        # What the builder has asked for that is not on the bill: a hoe, supports, scaffolding.
        self._extras: Counter[str] = Counter()

    def note_need(self, item: str, count: int, bill: Counter[str], have: Counter[str]) -> tuple[str, int]:
        """The builder needs it at once. Gives what will do for it."""
        if item in self._registry.items and self._registry.items[item].durability:
            item = tool_like(self._registry, item, have) or item
            self._extras[item] = 1
        elif item == BUCKET:
            self._extras[item] = _BUCKETS
        elif count > bill[item]:
            self._extras[item] = max(count, stack_size(self._registry, item))
        return item, count

    def necessities(self, place: Workplace, spare: Counter[str], carried: Counter[str]) -> Counter[str]:
        """What is worth a trip of its own: the tools for the digging, and food when hungry."""
        tools = tools_for(self._registry, kit.blocks_to_dig(place), self._bot.inventory.own, spare)
        tools |= self.spare_tool(place)
        is_hungry = self._bot.me.food < FULL - 4
        return tools + (ration(self._registry, carried, spare) if is_hungry else Counter())

    def spare_tool(self, place: Workplace) -> Counter[str]:
        stored = (stack for each in self._stores.stock.containers for stack in each.on_offer)
        return kit.spare_tool(place, self.scaffold, stored)

    def load(
        self, place: Workplace, trip: Trip, availability: Availability, urgent: Needs, needs: Needs
    ) -> Counter[str]:
        """In order of urgency. It also sets what the trip keeps."""
        carried, spare = trip.room.carried, availability.have - availability.bill
        self._make_room(trip, availability, urgent)
        slots = trip.spare_slots
        extras = (self._extras & spare) | self.necessities(place, spare, carried)
        if self._extras[BUCKET] and not spare[BUCKET] and any(item == BUCKET for item, _ in urgent):
            extras += availability.plan_for(Counter([BUCKET])).made & Counter([BUCKET])
        if slots >= _ROOMY:
            extras |= self._comforts(place, availability, spare, carried)
            slots -= _SLOTS_FOR_DROPS
        elif any(stack and stack.contents for each in trip.room.stock.containers for stack in each.on_offer):
            slots = max(1, slots - 1)
        most = (availability.obtainable & (place.claims.share.portion(availability.bill) | carried)) + extras
        most[WATER] = min(most[WATER], availability.have[WATER] + availability.have[BUCKET])
        # A block that clearing needs is a plug, and one plug seldom comes alone.
        plugs = [(item, stack_size(self._registry, item)) for item, _ in urgent if availability.bill[item]]
        later = plugs if place.state.order.clearing else needs
        # What it keeps anyway has its slots already.
        slots += slots_for(self._registry, trip.kept & most)
        return pack(self._registry, [*urgent, *extras.items(), *later], most, slots)

    def _make_room(self, trip: Trip, availability: Availability, urgent: Needs) -> None:
        carried = trip.room.carried
        trip.kept = self.belongings & carried
        first = urgent[0][0] if urgent else ""
        is_loose = any(
            stack and stack.name == first for each in trip.room.stock.containers for stack in each.on_offer
        )
        least = 1 if is_loose or carried[first] else SLOTS_TO_CRAFT
        least = max(least, slots_for(self._registry, availability.obtainable) // _MOST_CRAMPED_TRIPS)
        # Part stacks take more slots than their counts would need.
        is_stuffed = not self._bot.inventory.free_slots and carried == trip.kept
        if is_stuffed or trip.spare_slots < min(least, _ROOMY * 2):
            trip.kept = Counter()

    def _comforts(
        self, place: Workplace, availability: Availability, spare: Counter[str], carried: Counter[str]
    ) -> Counter[str]:
        """What is likely to be wanted before the next trip."""
        registry, comforts, to_dig = self._registry, Counter[str](), set()
        is_long = self._bot.me.food < FULL or availability.bill.total() >= _A_DAY_S_WORK
        climbs = (
            place.site.box.size[1] > _LOW or self.scaffold in self._extras or carried[self.scaffold or ""]
        )
        if is_long:
            comforts += ration(registry, carried, spare)
        # A block that comes out wrong, or out of the wall for a doorway, drops nothing without its tool.
        blocks = filter(None, map(registry.blocks.get, availability.bill))
        if (is_long or climbs) and any(block.needs_tool for block in blocks):
            to_dig.add("stone")
        if self.scaffold and climbs:
            comforts[self.scaffold] = min(kit.scaffold_wanted(place), spare[self.scaffold])
            to_dig |= {self.scaffold} & registry.blocks.keys()
        return +comforts | tools_for(registry, to_dig, self._bot.inventory.own, spare)
