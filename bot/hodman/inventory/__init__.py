"""The player's slots and the open window, and the clicks that move items between them."""

from hodman.inventory.clicks import Click, Draft
from hodman.inventory.finds import Find, mark_of, without
from hodman.inventory.forecast import Proof
from hodman.inventory.mirror import ARMOUR, CARRIED, GRID, HOTBAR, MAIN, OFF_HAND, Inventory, Window
from hodman.inventory.tools import best_tool, gets_drop, is_nearly_broken, tool_lacking, uses_left

__all__ = [
    "ARMOUR",
    "CARRIED",
    "GRID",
    "HOTBAR",
    "MAIN",
    "OFF_HAND",
    "Click",
    "Draft",
    "Find",
    "Inventory",
    "Proof",
    "Window",
    "best_tool",
    "gets_drop",
    "is_nearly_broken",
    "mark_of",
    "tool_lacking",
    "uses_left",
    "without",
]
