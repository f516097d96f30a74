"""Sources that plugins add, and the choice among them and the built-in ones."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

from hodman import Body
from hodman.tasks import recipes_under
from hodman_features.supplies.availability import Availability
from hodman_features.supplies.sources.smelting import SECONDS_AN_ITEM

# What is in stock costs nothing.
_CRAFTING_COST, _SMELTING_COST = 1.0, SECONDS_AN_ITEM
# To ask a source for all that it has.
_PLENTY = 36 * 64


@dataclass(frozen=True)
class Offer:
    item: str
    count: int
    # Roughly, in seconds for each item.
    cost: float
    # For the whole count. The bot carries them when the offer is taken.
    inputs: Mapping[str, int] = field(default_factory=dict)


class Source(Protocol):
    def offer(self, item: str, count: int) -> Offer | None:
        """As many of `count` as it could get. It is asked often, and changes nothing."""

    async def take(self, body: Body, offer: Offer) -> None:
        """Leave the bot carrying them."""


SourcesOf = Callable[[str], list[Source]]
# The offers to take, and how things would stand afterwards.
Choice = tuple[list[tuple[Source, Offer]], Availability]


def choose_offers(now: Availability, wanted: Counter[str], sources_of: SourcesOf) -> Choice:
    """For the items themselves and, where that is not enough, for what they are crafted from."""
    direct = _, after = _choose(now, wanted, Counter(), sources_of)
    if not (short := wanted - after.have - after.made_within(wanted, may_smelt=True)):
        return direct
    recipes = recipes_under(now.registry, short)
    ingredients = sorted({item for each in recipes for choices in each.ingredients for item in choices or ()})
    _, richest = _choose(now, wanted, Counter(dict.fromkeys(ingredients, _PLENTY)), sources_of)
    return _choose(now, wanted, richest.plan_for(wanted).raw - after.beyond(wanted).have, sources_of)


def _choose(now: Availability, wanted: Counter[str], extra: Counter[str], sources_of: SourcesOf) -> Choice:
    chosen = []
    for item in wanted + extra:
        need = (wanted - now.have)[item] + extra[item]
        bids = [(offer.cost, each) for each in sources_of(item) if need and (offer := each.offer(item, need))]
        for cost, source in sorted(bids, key=lambda bid: bid[0]):
            cheaper = now.made_within(wanted, may_smelt=cost >= _SMELTING_COST)[item]
            spare = now.beyond(wanted)
            if offer := _affordable(source, item, need - (cheaper if cost >= _CRAFTING_COST else 0), spare):
                plan, inputs = spare.plan_for(Counter(offer.inputs)), Counter(offer.inputs)
                now = replace(
                    now, have=now.have + plan.made + Counter({item: offer.count}) - plan.raw - inputs
                )
                chosen.append((source, offer))
                need -= offer.count
    return chosen, now


def _affordable(source: Source, item: str, count: int, spare: Availability) -> Offer | None:
    """The largest offer whose inputs are spare, or can be crafted."""

    def is_too_dear(count: int) -> bool:
        inputs = Counter(offer.inputs if (offer := source.offer(item, count)) else {})
        return bool(inputs and inputs - spare.have - spare.plan_for(inputs).made)

    most = bisect_left(range(1, count + 1), True, key=is_too_dear)
    offer = source.offer(item, most) if most else None
    return offer if offer and offer.count > 0 else None
