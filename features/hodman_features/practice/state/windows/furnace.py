"""What a furnace burns, and what it makes."""

from hodman_features.practice.state.windows.recipes import recipes_using, result_of
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

INPUT, FUEL, OUTPUT = range(3)
_FUEL_TICKS = {
    "lava_bucket": 20000,
    "coal_block": 16000,
    "dried_kelp_block": 4001,
    "blaze_rod": 2400,
    "coal": 1600,
    "charcoal": 1600,
    "crafting_table": 300,
    "chest": 300,
    "ladder": 300,
    "stick": 100,
    "bamboo": 50,
    "scaffolding": 50,
}
_FUEL_TAGS = {
    **dict.fromkeys(("logs", "planks", "wooden_stairs", "wooden_fences", "wooden_trapdoors"), 300),
    "wooden_doors": 200,
    "signs": 200,
    "wooden_slabs": 150,
    "saplings": 100,
    "wool": 100,
    "wool_carpets": 67,
}


def burn_ticks(registry: Registry, stack: ItemStack | None) -> int:
    if stack is None or stack.name in registry.item_tag("non_flammable_wood"):
        return 0
    tagged = (ticks for tag, ticks in _FUEL_TAGS.items() if stack.name in registry.item_tag(tag))
    return _FUEL_TICKS.get(stack.name) or next(tagged, 0)


def cook_ticks(station: str) -> int:
    return 200 if station == "furnace" else 100


def smelted(registry: Registry, station: str, stack: ItemStack | None) -> ItemStack | None:
    recipes = recipes_using(registry, "smelting", stack)
    if stack is None or not recipes:
        return None
    if station == "smoker" and not registry.items[recipes[0].result].food:
        return None
    if station == "blast_furnace" and not (stack.name.endswith(("_ore", "debris")) or "raw_" in stack.name):
        return None
    return result_of(recipes[0])
