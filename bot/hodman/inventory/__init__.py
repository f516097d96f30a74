"""The player's slots and the open window, and the clicks that move items between them."""

from hodman.inventory.clicks import Click, Draft
from hodman.inventory.forecast import Proof
from hodman.inventory.mirror import CARRIED, GRID, HOTBAR, MAIN, OFF_HAND, Inventory, Window
from hodman.inventory.tools import best_tool, gets_drop, is_nearly_broken

__all__ = [
    "CARRIED",
    "GRID",
    "HOTBAR",
    "MAIN",
    "OFF_HAND",
    "Click",
    "Draft",
    "Inventory",
    "Proof",
    "Window",
    "best_tool",
    "gets_drop",
    "is_nearly_broken",
]
