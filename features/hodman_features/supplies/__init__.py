"""Linked chests, and the fetching, crafting and storing that keep a survival build going."""

from hodman_features.supplies.feature import Supplies
from hodman_features.supplies.outlook import Material
from hodman_features.supplies.yard import lay_out_yard as lay_out_yard

# The other names above are for the built-in features, and may change.
__all__ = ["Material", "Supplies"]
