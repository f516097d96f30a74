"""How a bill stands against what there is and what can be made."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

from hodman.tasks import Cells, CraftingPlan, Station, plan_crafting
from hodman_protocol.registry import Registry

WATER, BUCKET = "water_bucket", "bucket"
# In a furnace.
SECONDS_AN_ITEM = 10.0


@dataclass(frozen=True, slots=True)
class Material:
    item: str
    needed: int
    # Carried, or in linked containers.
    in_stock: int
    craftable: int
    being_crafted: int
    # What none of those cover.
    short: int
    # The ingredient or workstation for want of which no more can be made.
    lacks: str = ""
    # What is gathered, or made from something that is.
    gatherable: int = 0
    # Roughly what the gathering and the smelting take.
    seconds: float = 0


@dataclass(frozen=True, eq=False)
class Availability:
    """`bill` is in the order needed. What it asks for is never used up to make something else."""

    registry: Registry
    bill: Counter[str]
    have: Counter[str]
    smelting: Counter[str]
    stations: Collection[Station]
    has_well: bool = False
    skipped: Collection[str] = ()
    refused: Collection[tuple[str, Cells]] = ()
    furnaces: int = 0

    @cached_property
    def now(self) -> CraftingPlan:
        """What can be made without waiting for a furnace."""
        return self.plan_for(self.bill)

    @cached_property
    def eventually(self) -> CraftingPlan:
        if Station.FURNACE not in self.stations:
            return self.now
        return self._plan(self.bill, self.have + self.smelting, self.stations)

    @cached_property
    def obtainable(self) -> Counter[str]:
        """How much of each item of the bill can be had now."""
        counts = (self.have + self.now.made) & self.bill
        if self.can_draw_water:
            counts[WATER] = self.bill[WATER]
        return +counts

    @cached_property
    def shortfall(self) -> Counter[str]:
        """What cannot be had now, nor once the furnaces have done their work."""
        if not self.bill - self.obtainable:
            return Counter()
        return self.bill - (self.obtainable | (self.have + self.smelting + self.eventually.made))

    @property
    def awaited(self) -> Counter[str]:
        """What the furnaces are yet to make that is of use."""
        return self.smelting & (self.bill + self.eventually.raw)

    @property
    def can_draw_water(self) -> bool:
        return self.has_well and bool(self.have[BUCKET] or self.have[WATER])

    def plan_for(self, wanted: Counter[str]) -> CraftingPlan:
        return self._plan(wanted, self.have, [each for each in self.stations if each is not Station.FURNACE])

    def materials(self, crafting: Mapping[str, int]) -> list[Material]:
        return [self._material(item, crafting.get(item, 0)) for item in self.bill]

    def _material(self, item: str, crafting: int) -> Material:
        needed, have = self.bill[item], self.have[item]
        makeable = max(self.eventually.made[item], self.obtainable[item] - have - self.smelting[item])
        short = max(0, needed - have - self.smelting[item] - makeable)
        lacks = self.eventually.lacks.get(item, "")
        if item == WATER:
            lacks = "a bucket" if self.has_well else "a pool to refill at"
        crafting = min(crafting, makeable)
        being_crafted = self.smelting[item] + crafting
        lacks = lacks if short else ""
        firings = self.smelting[item] + self.eventually.made[item] - self.now.made[item]
        seconds = max(firings, 0) * SECONDS_AN_ITEM / max(self.furnaces, 1)
        return Material(item, needed, have, makeable - crafting, being_crafted, short, lacks, seconds=seconds)

    def _plan(self, wanted: Counter[str], have: Counter[str], stations: Collection[Station]) -> CraftingPlan:
        return plan_crafting(
            self.registry,
            wanted - have,
            have - self.bill - (wanted - self.bill),
            stations,
            never=self.skipped,
            refused=self.refused,
        )
