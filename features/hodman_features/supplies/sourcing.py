"""Chains offers, crafting and smelting by what they cost. No I/O."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from hodman.tasks import FUELS, CraftingPlan, Station, Step, plan_crafting, recipes_under
from hodman_features.supplies.availability import SECONDS_AN_ITEM, Availability
from hodman_features.supplies.sources.offers import Offer, Source

# What is in stock costs nothing.
_CRAFTING_COST, _SMELTING_COST = 1.0, SECONDS_AN_ITEM
# To ask a source for all that it has.
_PLENTY = 100_000
_LONGEST_CHAIN = 6

SourcesOf = Callable[[str], list[Source]]
# The items that the one in hand is wanted for, link by link.
_Chain = tuple[Collection[str], ...]


class Take(NamedTuple):
    source: Source
    offer: Offer


@dataclass
class Sourcing:
    """A plan in the making. What `provide` gives is spoken for, and leaves `spare`."""

    now: Availability
    sources_of: SourcesOf
    spare: Counter[str]
    stations: Collection[Station]
    can_have_tool: Callable[[str], bool] = lambda _: True
    # By the source's identity and the item. Inputs come before what they go into.
    takes: dict[tuple[int, str], Take] = field(default_factory=dict)
    steps: tuple[Step, ...] = ()
    # For one of each item, with all that goes into it: seconds at the sources, and turns in a furnace.
    seconds: dict[str, float] = field(default_factory=dict)
    firings: dict[str, float] = field(default_factory=dict)
    # The items with something in them that a source gives for nothing.
    gathered: frozenset[str] = frozenset()

    def fork(self) -> Sourcing:
        return replace(self, takes=dict(self.takes), seconds=dict(self.seconds), firings=dict(self.firings))

    def provide(self, wanted: Counter[str], chain: _Chain = ()) -> Counter[str]:
        """As much of it as can be had."""
        got = self.provide_from_stock(wanted, chain)
        got += self._buy(wanted - got, chain, under=math.inf)
        return got + self._make_from_offers(wanted - got, chain)

    def provide_from_stock(self, wanted: Counter[str], chain: _Chain = ()) -> Counter[str]:
        """Or from a source, where that costs less than making it."""
        got = wanted & self.spare
        self.spare = self.spare - got
        got += self._buy(wanted - got, chain, under=_CRAFTING_COST)
        if any(self._bids(item, 1) for item in wanted - got):
            got += self._make(wanted - got, set(self.stations) - {Station.FURNACE})
            got += self._buy(wanted - got, chain, under=_SMELTING_COST)
        return got + self._make(wanted - got, self.stations)

    def _bids(self, item: str, count: int) -> list[Take]:
        """Beyond what has been taken already, cheapest first."""
        bids = []
        for source in self.sources_of(item):
            before = self._taken(source, item)
            offer = source.offer(item, before + count)
            if offer and offer.count > before and all(map(self.can_have_tool, offer.tools)):
                bids.append(Take(source, replace(offer, count=min(offer.count - before, count))))
        return sorted(bids, key=lambda bid: bid.offer.cost)

    def _taken(self, source: Source, item: str) -> int:
        return take.offer.count if (take := self.takes.get((id(source), item))) else 0

    def _buy(self, wanted: Counter[str], chain: _Chain, *, under: float) -> Counter[str]:
        got = Counter[str]()
        for item, count in wanted.items() if len(chain) < _LONGEST_CHAIN else ():
            for source, offer in () if any(item in link for link in chain) else self._bids(item, count):
                if offer.cost < under:
                    got[item] += self._make_for_less(item, count - got[item], offer.cost, chain)
                    got[item] += self._take_most(source, item, min(offer.count, count - got[item]), chain)
        return +got

    def _make_for_less(self, item: str, count: int, cost: float, chain: _Chain) -> int:
        if cost <= _CRAFTING_COST or not count or item not in self.now.registry.recipes:
            return 0
        trial = self.fork()
        made = trial._make_from_offers(Counter({item: count}), chain)[item]
        if not made or _CRAFTING_COST + trial.seconds[item] + _SMELTING_COST * trial.firings[item] >= cost:
            return 0
        vars(self).update(vars(trial))
        return made

    def _take_most(self, source: Source, item: str, count: int, chain: _Chain) -> int:
        """As many as there are inputs for."""

        def is_too_dear(count: int) -> bool:
            return not self.fork()._take(source, item, count, chain)

        if count and is_too_dear(count):
            count = 0 if is_too_dear(1) else bisect_left(range(1, count), True, key=is_too_dear)
        return count if count and self._take(source, item, count, chain) else 0

    def _take(self, source: Source, item: str, count: int, chain: _Chain) -> bool:
        part, whole = source.offer(item, count), source.offer(item, self._taken(source, item) + count)
        inputs = +Counter(part.inputs if part else {})
        if not (part and whole) or inputs - self.provide(inputs, (*chain, [item])):
            return False
        self.takes[id(source), item] = Take(source, whole)
        self._note(item, count, inputs)
        self.seconds[item] += part.cost
        self.gathered |= set() if inputs else {item}
        return True

    def _make(self, wanted: Counter[str], stations: Collection[Station]) -> Counter[str]:
        if not wanted:
            return Counter()
        plan = self._plan(wanted, self.spare, stations)
        left = Counter(self.spare)
        for step in plan.steps:
            inputs, result, count = (
                step.inputs(step.times),
                step.recipe.result,
                step.times * step.recipe.count,
            )
            left.subtract(inputs)
            left[result] += count
            self._note(result, count, inputs)
            self.firings[result] += step.station is Station.FURNACE
        self.spare, self.steps = +left - plan.made, self.steps + plan.steps
        return plan.made

    def _make_from_offers(self, wanted: Counter[str], chain: _Chain) -> Counter[str]:
        if not wanted or len(chain) >= _LONGEST_CHAIN:
            return Counter()
        recipes = recipes_under(self.now.registry, [*wanted, "charcoal"])
        under = {item for each in recipes for choices in each.ingredients for item in choices or ()}
        ingredients, got = sorted((under | FUELS.keys()).difference(*chain, wanted)), Counter[str]()
        for choose in (self._fetched_anyway, self._without_inputs, self._within_reach):
            offers = [bid.offer for item in ingredients if wanted - got for bid in self._bids(item, _PLENTY)]
            if pool := choose(offers):
                raw = self._plan(wanted - got, self.spare + pool, self.stations).raw
                bought = self.provide(raw, (*chain, wanted))
                self.spare = self.spare + bought
                got += self._make(wanted - got, self.stations)
        return got

    def _fetched_anyway(self, offers: list[Offer]) -> Counter[str]:
        """So that no birch is felled for the axe that fells the spruces."""
        on_the_list = {item for _, item in self.takes} | self.now.bill.keys()
        return self._without_inputs([offer for offer in offers if offer.item in on_the_list])

    def _without_inputs(self, offers: list[Offer]) -> Counter[str]:
        return _counted(offer for offer in offers if not offer.inputs)

    def _within_reach(self, offers: list[Offer]) -> Counter[str]:
        """With those whose inputs can be had. They come last, or planks might be made of stripped logs."""
        pool = self._without_inputs(offers)
        plenty = Counter(dict.fromkeys(self.spare + pool, _PLENTY))
        inputs = Counter({item: 1 for offer in offers for item in offer.inputs})
        plenty += self._plan(inputs - plenty, plenty, self.stations).made
        more = _counted(offer for offer in offers if offer.inputs and all(map(plenty.get, offer.inputs)))
        return more and more | pool

    def _plan(self, wanted: Counter[str], pool: Counter[str], stations: Collection[Station]) -> CraftingPlan:
        now = self.now
        return plan_crafting(now.registry, wanted, pool, stations, never=now.skipped, refused=now.refused)

    def _note(self, item: str, count: int, inputs: Counter[str]) -> None:
        for costs in (self.seconds, self.firings):
            costs[item] = sum(costs.get(each, 0) * number for each, number in inputs.items()) / count
        self.gathered |= set() if self.gathered.isdisjoint(inputs) else {item}


def _counted(offers: Iterable[Offer]) -> Counter[str]:
    return sum((Counter({offer.item: offer.count}) for offer in offers), Counter[str]())
