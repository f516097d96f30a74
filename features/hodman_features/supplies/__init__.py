"""Linked chests, and the fetching, crafting and storing that keep a survival build going."""

from hodman_features.supplies.availability import Material
from hodman_features.supplies.feature import Supplies

__all__ = ["Material", "Supplies"]
