"""What a job takes besides its materials: tools, food and scaffolding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping

from hodman import ItemStack
from hodman.inventory import Slots, best_tool, fit_for, is_ordinary, tool_kind
from hodman_features.survival import best_food
from hodman_protocol.registry import Registry

# Quick to dig by hand comes first, as every one of them is dug again.
SCAFFOLDS = (
    *("dirt", "netherrack", "cobblestone", "cobbled_deepslate"),
    *("coarse_dirt", "andesite", "diorite", "granite", "tuff"),
)
RATION = 16
# An ingredient or two, and what they make.
SLOTS_TO_CRAFT = 4
_STONE_TO_SPARE = 8


def choose_scaffold(carried: Mapping[str, int], spare: Mapping[str, int], enough: int) -> str | None:
    """A cheap block that the build can do without."""
    return max(
        (name for name in SCAFFOLDS if spare.get(name, 0) > 0),
        key=lambda name: (min(spare[name], enough), carried.get(name, 0) > 0),
        default=None,
    )


def ration(registry: Registry, carried: Counter[str], spare: Counter[str]) -> Counter[str]:
    """The food to carry: more of what it has, or else the best there is."""
    food = best_food(registry, carried & spare) or best_food(registry, spare)
    return Counter({food: min(RATION, spare[food])} if food else {})


def tools_to_make(least: str, have: Counter[str]) -> list[str]:
    """Best first. Of stone once there is some, as wood wears out at once."""
    has_stone = least.startswith("wooden_") and have["cobblestone"] >= _STONE_TO_SPARE
    return [f"stone_{tool_kind(least)}", least] if has_stone else [least]


def tools_for(
    registry: Registry, blocks: Iterable[str], carried: Slots, stock: Iterable[str]
) -> Counter[str]:
    """The ordinary tools to carry. A special one that the bot was given makes others of its kind needless."""
    stored = [ItemStack(name) for name in sorted(stock) if registry.items[name].durability]
    choices = [*carried, *stored]
    kinds = [registry.blocks[name] for name in sorted(blocks)]
    # Leaves take one tool if they grew there, and another if they were placed.
    tools = (
        best_tool(registry, kind, each)
        for kind in kinds
        for each in (choices, fit_for(kind.default, choices))
    )
    return Counter({tool.name: 1 for tool in tools if tool and is_ordinary(tool)})
