"""Which special items an anvil or a loom can make, and out of what."""

from __future__ import annotations

from dataclasses import replace
from enum import StrEnum

from hodman_protocol.items import ItemStack
from hodman_protocol.lengths import text_units, writable
from hodman_protocol.registry import Registry

_LONGEST_NAME, _MOST_LAYERS = 50, 6
# Every other pattern's item, if it takes one, has the pattern's own name.
_PATTERN_ITEMS = {"bricks": "field_masoned", "curly_border": "bordure_indented"}


class Bench(StrEnum):
    """As the game names its window."""

    ANVIL = "anvil"
    LOOM = "loom"


def bench_for(stack: ItemStack) -> Bench | None:
    bare = ItemStack(stack.name, stack.count, damage=stack.damage)
    if (name := stack.custom_name) and stack == replace(bare, custom_name=name):
        can_be_typed = name.strip() and writable(name) == name and text_units(name) <= _LONGEST_NAME
        return Bench.ANVIL if can_be_typed else None
    is_woven = 0 < len(stack.patterns) <= _MOST_LAYERS and stack == replace(bare, patterns=stack.patterns)
    return Bench.LOOM if is_woven and all(name != "base" for name, _ in stack.patterns) else None


def pattern_item(registry: Registry, pattern: str) -> str | None:
    item = f"{_PATTERN_ITEMS.get(pattern, pattern)}_banner_pattern"
    return item if item in registry.items else None


def makings(registry: Registry, stack: ItemStack) -> dict[str, int]:
    """A pattern's item is not used up."""
    items = {stack.name: stack.count}
    for pattern, colour in stack.patterns:
        items[f"{colour}_dye"] = items.get(f"{colour}_dye", 0) + stack.count
        if item := pattern_item(registry, pattern):
            items[item] = 1
    return items
