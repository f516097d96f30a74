"""The player's slots and the open window, and the clicks that move items between them."""

from hodman.inventory.clicks import Click, Draft
from hodman.inventory.finds import Find, mark_of, without
from hodman.inventory.forecast import Proof
from hodman.inventory.goods import (
    Slots,
    boxed,
    is_box,
    is_ordinary,
    is_usable,
    item_named,
    pack,
    slots_for,
    stack_size,
    usable,
)
from hodman.inventory.mirror import (
    ARMOUR,
    CARRIED,
    GRID,
    HOTBAR,
    MAIN,
    OFF_HAND,
    SEND_EVERY_SLOT,
    WORN,
    Inventory,
    Window,
)
from hodman.inventory.tools import (
    best_tool,
    fit_for,
    gets_drop,
    is_nearly_broken,
    tool_lacking,
    tool_like,
    uses_left,
)
from hodman.inventory.weapons import PIECES, armour_points, best_weapon, blow_of, charge_ticks
from hodman.placement.digging import tool_kind

__all__ = [
    "ARMOUR",
    "CARRIED",
    "GRID",
    "HOTBAR",
    "MAIN",
    "OFF_HAND",
    "PIECES",
    "SEND_EVERY_SLOT",
    "WORN",
    "Click",
    "Draft",
    "Find",
    "Inventory",
    "Proof",
    "Slots",
    "Window",
    "armour_points",
    "best_tool",
    "best_weapon",
    "blow_of",
    "boxed",
    "charge_ticks",
    "fit_for",
    "gets_drop",
    "is_box",
    "is_nearly_broken",
    "is_ordinary",
    "is_usable",
    "item_named",
    "mark_of",
    "pack",
    "slots_for",
    "stack_size",
    "tool_kind",
    "tool_lacking",
    "tool_like",
    "usable",
    "uses_left",
    "without",
]
