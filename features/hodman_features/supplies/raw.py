"""A bill as a shopping list: what is dug, cut, grown or hunted, before any crafting. No I/O."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping

from hodman.tasks import Station, plan_crafting, recipes_under
from hodman_features.supplies.sources.handiwork import handiwork_for
from hodman_protocol.registry import Registry

_PLENTY = 10**8
# These have recipes, but only from their own blocks, their ores or something rarer.
_FOUND = (
    *(
        "coal",
        "diamond",
        "emerald",
        "lapis_lazuli",
        "redstone",
        "quartz",
        "raw_iron",
        "raw_gold",
        "raw_copper",
    ),
    *("wheat", "slime_ball", "honey_bottle", "leather", "white_wool", "andesite", "diorite", "granite"),
    *("cobblestone", "cobbled_deepslate", "resin_clump"),
)
# Where several would do, the commonest is named.
_COMMONEST = ("oak_log", "cobblestone", "sand", "coal", "poppy", "dandelion", "bone")


def raw_bill(
    registry: Registry,
    bill: Mapping[str, int],
    at_hand: Mapping[str, int] = {},
    equipment: Mapping[Station, Collection[str]] = {},
) -> Counter[str]:
    """With fuel, less what is at hand. An item that no recipe leads to stays as it is.

    `equipment` is what has to be made as well if a workstation is used.
    """
    wanted, spare = Counter(bill), Counter(at_hand)
    raw, stations = _before_crafting(registry, _before_handiwork(registry, wanted), spare)
    # Such as the mud in mud bricks.
    if (plain := _before_handiwork(registry, raw)) != raw:
        raw, _ = _before_crafting(registry, plain, spare)
    if more := Counter({item: 1 for station in stations for item in equipment.get(station, ())}):
        rest = {station: items for station, items in equipment.items() if station not in stations}
        return raw_bill(registry, wanted + more, at_hand, rest)
    return raw - spare


def _before_handiwork(registry: Registry, bill: Mapping[str, int]) -> Counter[str]:
    wanted = Counter[str]()
    for item, count in bill.items():
        work = handiwork_for(registry, item)
        wanted[work.blocks[0] if work and not work.is_undoing else item] += count
    return wanted


def _before_crafting(
    registry: Registry, wanted: Counter[str], spare: Counter[str]
) -> tuple[Counter[str], set[Station]]:
    under = {
        item
        for recipe in recipes_under(registry, wanted)
        for cell in recipe.ingredients
        for item in cell or ()
    }
    found = {item for item in (*under, *wanted, "coal") if _is_found(registry, item, wanted)}
    if logs := {item for item in spare if item.endswith("_log")}:
        # They make charcoal.
        found = (found | logs) - ({"coal"} - wanted.keys() - spare.keys())
    pool = {**spare, **{item: _PLENTY * (1 + (item in _COMMONEST) + 2 * (item in spare)) for item in found}}
    made = Counter({item: count for item, count in wanted.items() if item not in found})
    plan = plan_crafting(registry, made, pool, [Station.TABLE, Station.FURNACE])
    return plan.raw + (wanted - plan.made), {step.station for step in plan.steps}


def _is_found(registry: Registry, item: str, wanted: Mapping[str, int]) -> bool:
    if item in wanted and item not in registry.recipes:
        return True
    if item.endswith(("_log", "_stem")) or item == "bamboo":
        wood = item.removesuffix("_log").removesuffix("_stem")
        return wood == "oak" or any(each.startswith(wood) for each in wanted)
    is_made = item in registry.recipes or item.startswith(("stripped_", "chainmail_"))
    return item in _FOUND or not (is_made or item.endswith(("_ore", "_armor")))
