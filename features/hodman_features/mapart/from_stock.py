"""Map art from no more than there is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, TypeAlias

from hodman_features.mapart.blocks import CARPETS, RUBBLE, carpets, solids
from hodman_features.mapart.converting import MapArt, make, matcher_for
from hodman_features.mapart.matching import Matcher
from hodman_features.mapart.options import MapOptions
from hodman_features.schematics import Limits, bill
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import Registry

if TYPE_CHECKING:
    from PIL.Image import Image

# How much of each item of a bill could not be had, were all of it wanted at once.
Shortfall: TypeAlias = Callable[[Mapping[str, int]], Mapping[str, int]]

_MOST_ROUNDS = 40
_MUCH_NEARER = 0.5


def convert_from_stock(
    picture: Image,
    options: MapOptions,
    registry: Registry,
    limits: Limits,
    name: str,
    shortfall: Shortfall,
    *,
    flammable: bool = True,
) -> MapArt:
    """In the chosen palette, unless the other is much nearer, or in both if neither will do. This blocks."""
    matcher = matcher_for(picture, options, registry, limits)
    needed = int(matcher.is_opaque.sum())

    def stocked(blocks: list[str]) -> Counter[str]:
        return +Counter({each: 2 * needed - shortfall({each: 2 * needed}).get(each, 0) for each in blocks})

    soft = stocked(carpets(registry) if flammable else [])
    hard = stocked(solids(registry, precious=options.precious, flammable=flammable))
    most_plentiful = max(RUBBLE, key=lambda block: min(hard[block], needed))
    supports = [most_plentiful, None] if options.support and hard[most_plentiful] else [None]

    def within(amounts: Counter[str]) -> MapArt | None:
        tries = (_within(matcher, amounts, support, name, shortfall) for support in supports)
        return next(filter(None, tries), None)

    chosen, other = map(within, (soft, hard) if options.is_carpet else (hard, soft))
    if chosen and not (other and other.error < _MUCH_NEARER * chosen.error):
        return chosen
    if art := other or within(soft + hard):
        return art
    # Items that are made from the same things must be counted together.
    everything = soft + hard
    there_is = everything.total() - sum(shortfall(everything).values())
    if there_is >= needed:
        raise UsageError("The chests have enough for the picture, but not for its supports too.")
    kinds = "carpets and lasting blocks" if flammable else "blocks that the flames there won't burn"
    raise UsageError(f"The picture takes {needed:,} blocks, and I have or can make {there_is:,} {kinds}.")


def _within(
    matcher: Matcher, amounts: Counter[str], support: str | None, name: str, shortfall: Shortfall
) -> MapArt | None:
    """Each amount holds by itself. Two colours may want the same wool, so they are cut until all hold."""
    if support is None and matcher.longest_flight:
        amounts = Counter({block: count for block, count in amounts.items() if block not in CARPETS})
    needed = matcher.is_opaque.sum()
    for _ in range(_MOST_ROUNDS):
        if amounts.total() < needed:
            break
        art = make(matcher, amounts, support, name)
        items = bill(art.schematic, matcher.registry)
        short = +Counter(shortfall(items))
        if not short:
            return art
        as_pixels = items.copy()
        if support:
            as_pixels[support] -= art.schematic.block_count - needed
        if short - as_pixels:
            break
        amounts = +Counter({**amounts, **{item: as_pixels[item] - short[item] for item in short}})
    return None
