"""What to fight with and in: a weapon's blow and charge, and armour's points."""

from __future__ import annotations

from collections.abc import Iterable

from hodman.inventory.tools import is_nearly_broken
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry

# Damage, and the ticks to a full charge.
_WEAPONS: dict[str, tuple[float, int]] = {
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
_GRADES = {"wooden": 0, "golden": 0, "stone": 1, "copper": 1, "iron": 2, "diamond": 3, "netherite": 4}
_WEAPONS |= {f"{material}_pickaxe": (2 + grade, 17) for material, grade in _GRADES.items()}
_WEAPONS |= {f"{material}_shovel": (2.5 + grade, 20) for material, grade in _GRADES.items()}
PIECES = ("helmet", "chestplate", "leggings", "boots")
_ARMOUR = {
    f"{material}_{piece}": each
    for material, points in {
        "leather": (1, 3, 2, 1),
        "copper": (2, 4, 3, 1),
        "golden": (2, 5, 3, 1),
        "chainmail": (2, 5, 4, 1),
        "iron": (2, 6, 5, 2),
        "diamond": (3, 8, 6, 3),
        "netherite": (3, 8, 6, 3),
    }.items()
    for piece, each in zip(PIECES, points, strict=True)
} | {"turtle_helmet": 2}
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
    return max(weapons, key=lambda each: blow_of(each) / charge_ticks(each), default=None)


def blow_of(held: ItemStack | None) -> float:
    """The damage at a full charge."""
    return _WEAPONS.get(held.name if held else "", _FIST)[0]


def armour_points(worn: ItemStack | None) -> int:
    return _ARMOUR.get(worn.name, 0) if worn else 0


def charge_ticks(held: ItemStack | None) -> int:
    return _WEAPONS.get(held.name if held else "", _FIST)[1]
