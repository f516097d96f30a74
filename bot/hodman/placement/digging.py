"""How long a block takes to break."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

from hodman_protocol.items import ItemStack
from hodman_protocol.registry import BlockType, Registry

# Speed and tier.
_MATERIALS = {
    "wooden": (2, 0),
    "golden": (12, 0),
    "stone": (4, 1),
    "copper": (5, 1),
    "iron": (6, 2),
    "diamond": (8, 3),
    "netherite": (9, 3),
}
_TIER_TAGS = ("needs_stone_tool", "needs_iron_tool", "needs_diamond_tool")
_FATIGUE = (0.3, 0.09, 0.0027, 0.00081)


@dataclass(frozen=True, slots=True, kw_only=True)
class Digger:
    """All that the player brings to a dig."""

    tool: ItemStack | None = None
    on_ground: bool = True
    eyes_in_water: bool = False
    # An effect's name to its amplifier.
    effects: Mapping[str, int] = field(default_factory=dict)
    # The `block_break_speed` attribute.
    break_speed: float = 1.0


def progress_per_tick(registry: Registry, block: BlockType, digger: Digger) -> float:
    """The share of the block that one tick digs. From 1 up it breaks at the first touch."""
    if block.hardness <= 0:
        return math.inf if block.hardness == 0 else 0.0
    speed, harvests = tool_effect(registry, block, digger.tool)
    effects = digger.effects
    haste = max(effects.get("haste", -1), effects.get("conduit_power", -1)) + 1
    speed *= (1 + 0.2 * haste) * digger.break_speed
    if "mining_fatigue" in effects:
        speed *= _FATIGUE[min(effects["mining_fatigue"], 3)]
    if digger.eyes_in_water:
        speed *= 0.2
    if not digger.on_ground:
        speed *= 0.2
    return speed / block.hardness / (30 if harvests else 100)


def tool_effect(registry: Registry, block: BlockType, tool: ItemStack | None) -> tuple[float, bool]:
    """A tool's speed on a block, and whether the block drops anything for it."""
    if tool is None:
        return 1.0, not block.needs_tool
    speed, suits = _plain_effect(registry, block.name, tool.name)
    efficiency = dict(tool.enchantments).get("efficiency", 0)
    if speed > 1 and efficiency:
        speed += efficiency**2 + 1
    return speed, suits or not block.needs_tool


def tool_kind(tool: str) -> str:
    """Such as "pickaxe" or "shears"."""
    return tool.rpartition("_")[2]


def tool_tier(tool: str) -> int:
    """A higher one gets the drop of more blocks."""
    return _MATERIALS.get(tool.rpartition("_")[0], (0, 0))[1]


def _plain_effect(registry: Registry, block: str, tool: str) -> tuple[float, bool]:
    material, _, kind = tool.rpartition("_")
    if kind in ("shears", "sword") and block == "cobweb":
        return 15.0, True
    if kind == "shears":
        if block in registry.block_tag("leaves"):
            return 15.0, False
        if block in registry.block_tag("wool"):
            return 5.0, False
        return 2.0 if block in ("vine", "glow_lichen") else 1.0, False
    if kind == "sword":
        return 1.5 if block in registry.block_tag("sword_efficient") else 1.0, False
    if material not in _MATERIALS or block not in registry.block_tag(f"mineable/{kind}"):
        return 1.0, False
    speed, tier = _MATERIALS[material]
    return speed, not any(block in registry.block_tag(tag) for tag in _TIER_TAGS[tier:])
