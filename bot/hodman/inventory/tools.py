"""Which tool to dig with."""

from __future__ import annotations

from collections.abc import Iterable

from hodman.placement.digging import tool_effect, tool_kind, tool_tier
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import BlockType, Registry

# More than the digs that can be under way before the server reports the wear.
_SPARED_USES = 10
_CHEAPEST_FIRST = (
    *("wooden_pickaxe", "wooden_shovel", "shears"),
    *("stone_pickaxe", "iron_pickaxe", "diamond_pickaxe"),
)


def is_nearly_broken(registry: Registry, stack: ItemStack) -> bool:
    kind = registry.items.get(stack.name)
    return kind is not None and 0 < kind.durability <= stack.damage + _SPARED_USES


def best_tool(registry: Registry, block: BlockType, stacks: Iterable[ItemStack | None]) -> ItemStack | None:
    """The quickest of those that get the block's drop, or None if a bare hand does as well."""

    def worth(tool: ItemStack | None) -> tuple[bool, float]:
        speed, harvests = tool_effect(registry, block, tool)
        return harvests, speed if block.hardness > 0 else 1.0

    tools = [
        stack
        for stack in stacks
        if stack and _wears(registry, stack) and not is_nearly_broken(registry, stack)
        # A sword wears twice as fast at digging, and is only worth it on cobwebs.
        if block.name == "cobweb" or not stack.name.endswith("_sword")
    ]
    return max([None, *tools], key=worth)


def fit_for(state: BlockState, stacks: Iterable[ItemStack | None]) -> list[ItemStack | None]:
    """Wild leaves are not sheared: each would drop, and lodge in the next tree."""
    is_wild = state.get("persistent") == "false"
    return [stack for stack in stacks if not (is_wild and stack and stack.name == "shears")]


def gets_drop(registry: Registry, block: BlockType, stacks: Iterable[ItemStack | None]) -> bool:
    """Whether the block drops anything when it is dug with the best of these."""
    _, harvests = tool_effect(registry, block, best_tool(registry, block, stacks))
    return harvests


def tool_lacking(registry: Registry, block: BlockType, stacks: Iterable[ItemStack | None]) -> str | None:
    """If to dig the block with these would destroy its drop: the cheapest tool that would not."""
    if not (block.needs_tool and block.drops) or gets_drop(registry, block, stacks):
        return None
    return next((name for name in _CHEAPEST_FIRST if gets_drop(registry, block, [ItemStack(name)])), None)


def tool_like(registry: Registry, least: str, have: Iterable[str]) -> str | None:
    """The humblest of these that does all that `least` does, as any hoe tills."""
    if not registry.items[least].durability:
        return least if least in have else None
    kind = tool_kind(least)
    tier = tool_tier(least) if kind == "pickaxe" else 0
    alike = (name for name in have if tool_kind(name) == kind and tool_tier(name) >= tier)
    # An end rod is no fishing rod.
    tools = (name for name in alike if registry.items[name].durability)
    return min(tools, key=lambda name: registry.items[name].durability, default=None)


def uses_left(registry: Registry, block: BlockType, stacks: Iterable[ItemStack | None]) -> int:
    """How many of the block these tools can get the drop of."""
    return sum(
        registry.items[stack.name].durability - stack.damage - _SPARED_USES
        for stack in stacks
        if stack and best_tool(registry, block, [stack]) and gets_drop(registry, block, [stack])
    )


def _wears(registry: Registry, stack: ItemStack) -> bool:
    return stack.name in registry.items and registry.items[stack.name].durability > 0
