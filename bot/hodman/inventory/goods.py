"""Which items the bot may touch, and how much room they take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from hodman.inventory.tools import is_nearly_broken
from hodman_protocol.errors import UsageError
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry
from hodman_protocol.wording import suggestion

Slots = Iterable[ItemStack | None]


def item_named(registry: Registry, name: str, count: int = 0) -> str:
    """The name as this release knows it. Raises UsageError for an unknown one, or a count that is none."""
    if not isinstance(count, int) or count < 0:
        raise UsageError(f"{count!r} is no number of items.")
    if (item := name.removeprefix("minecraft:")) not in registry.items:
        raise UsageError(f"This version has no item called {name}.{suggestion(item, registry.items)}")
    return item


def is_ordinary(stack: ItemStack) -> bool:
    """Plain, or merely worn. Whatever is named, enchanted, filled or unreadable is somebody's treasure."""
    return ":" not in stack.name and (replace(stack, damage=0) if stack.damage else stack).is_plain


def is_usable(registry: Registry, stack: ItemStack) -> bool:
    return is_ordinary(stack) and stack.name in registry.items and not is_nearly_broken(registry, stack)


def is_box(stack: ItemStack) -> bool:
    """A shulker box that may be set down and opened."""
    return stack.name.endswith("shulker_box") and stack.custom_name is None and not stack.enchantments


def counted_by_name(slots: Slots) -> Counter[str]:
    counts: Counter[str] = Counter()
    for stack in filter(None, slots):
        counts[stack.name] += stack.count
    return counts


def usable(registry: Registry, slots: Slots) -> Counter[str]:
    return counted_by_name(stack for stack in slots if stack and is_usable(registry, stack))


def boxed(registry: Registry, slots: Slots) -> Counter[str]:
    return usable(registry, (inner for stack in slots if stack and is_box(stack) for inner in stack.contents))


def stack_size(registry: Registry, item: str) -> int:
    return registry.items[item].stack_size if item in registry.items else 1


def slots_for(registry: Registry, counts: Mapping[str, int]) -> int:
    return sum(-(-count // stack_size(registry, item)) for item, count in counts.items())


def pack(
    registry: Registry, needs: Iterable[tuple[str, int]], most: Mapping[str, int], slots: int
) -> Counter[str]:
    """The earliest needs that fit in so many slots, with each stack topped up from later ones."""
    load: Counter[str] = Counter()
    for item, count in needs:
        size = stack_size(registry, item)
        spare = -load[item] % size
        taken = min(count, most.get(item, 0) - load[item], spare + slots * size)
        if taken > 0:
            load[item] += taken
            slots -= -(-max(0, taken - spare) // size)
    return load
