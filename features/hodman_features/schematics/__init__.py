"""Schematic files: reading, writing, upgrading, turning, costing and drawing them."""

from hodman_features.schematics.errors import SchematicError
from hodman_features.schematics.schematic import OUTSIDE, Schematic

__all__ = ["OUTSIDE", "Schematic", "SchematicError"]
