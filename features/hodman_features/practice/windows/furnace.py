"""Fuel and smelting."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hodman_features.practice.blocks.kinds import flag
from hodman_features.practice.contents import Container, shrunk
from hodman_features.practice.windows.recipes import left_behind, recipes_using, result_of
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

if TYPE_CHECKING:
    from hodman_features.practice.level import Level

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


def smelt(level: Level, position: BlockPos, furnace: Container) -> None:
    registry, slots, state = level.world.registry, furnace.slots, level.world.block_at(position)
    furnace.fuel_left = max(furnace.fuel_left - 1, 0)
    raw, fuel, done = slots
    result = smelted(registry, state.name, raw)
    if result and done and not (done.stacks_with(result) and done.count < level.world.stack_size(done)):
        result = None
    if result and fuel and not furnace.fuel_left and (ticks := burn_ticks(registry, fuel)):
        furnace.fuel_left = furnace.fuel_total = ticks * cook_ticks(state.name) // 200
        slots[FUEL] = shrunk(fuel) or left_behind(fuel)
    if raw and result and furnace.fuel_left:
        furnace.cooked += 1
        if furnace.cooked >= cook_ticks(state.name):
            furnace.cooked = 0
            slots[INPUT] = shrunk(raw)
            slots[OUTPUT] = result.with_count(result.count + (done.count if done else 0))
    else:
        furnace.cooked = max(furnace.cooked - 2, 0) if result else 0
    if state["lit"] != flag(furnace.fuel_left):
        level.set(position, state.with_properties(lit=flag(furnace.fuel_left)))
