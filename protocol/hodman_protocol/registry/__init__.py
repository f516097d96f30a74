"""Blocks, items, entities, tags and recipes of each game version, by name and by wire id."""

from hodman_protocol.registry.lookup import Registry, registry_for
from hodman_protocol.registry.monsters import HOSTILE, MONSTERS
from hodman_protocol.registry.types import BlockType, EntityType, ItemType, Recipe, Shape, Support, Trait

__all__ = [
    "HOSTILE",
    "MONSTERS",
    "BlockType",
    "EntityType",
    "ItemType",
    "Recipe",
    "Registry",
    "Shape",
    "Support",
    "Trait",
    "registry_for",
]
