"""The player's slots and the open window, and the clicks that move items between them."""

from hodman.inventory.mirror import HOTBAR, MAIN, OFF_HAND, Inventory

__all__ = ["HOTBAR", "MAIN", "OFF_HAND", "Inventory"]
