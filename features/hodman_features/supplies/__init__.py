"""Linked chests, and the fetching, crafting and storing that keep a survival build going."""

from hodman_features.supplies.feature import Supplies
from hodman_features.supplies.outlook import Material

__all__ = ["Material", "Supplies"]
