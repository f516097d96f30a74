"""Which item to fight with, and how long its blow takes to charge."""

from __future__ import annotations

from collections.abc import Iterable

from hodman.inventory.tools import is_nearly_broken
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

# Damage, and the ticks to a full charge.
_WEAPONS = {
    **dict.fromkeys(("wooden_sword", "golden_sword"), (4, 13)),
    **dict.fromkeys(("stone_sword", "copper_sword"), (5, 13)),
    "iron_sword": (6, 13),
    "diamond_sword": (7, 13),
    "netherite_sword": (8, 13),
    **dict.fromkeys(("wooden_axe", "golden_axe"), (7, 25)),
    **dict.fromkeys(("stone_axe", "copper_axe"), (9, 25)),
    "iron_axe": (9, 23),
    "diamond_axe": (9, 20),
    "netherite_axe": (10, 20),
}
# A fist is ready sooner, but what was hit cannot be hurt again for this long.
_FIST = (1, 10)


def best_weapon(
    registry: Registry, stacks: Iterable[ItemStack | None], *, may_sweep: bool
) -> ItemStack | None:
    """The one that does most damage a second. A sword's blow also sweeps whatever is beside its target."""
    weapons = [
        stack
        for stack in stacks
        if stack and stack.name in _WEAPONS and not is_nearly_broken(registry, stack)
        if may_sweep or not stack.name.endswith("_sword")
    ]
    return max(weapons, key=lambda each: _WEAPONS[each.name][0] / charge_ticks(each), default=None)


def charge_ticks(held: ItemStack | None) -> int:
    return _WEAPONS.get(held.name if held else "", _FIST)[1]
