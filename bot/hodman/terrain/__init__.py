"""What the game generated, told apart from what players built. No I/O."""

from hodman.terrain.nature import Nature, nature_at, nature_of
from hodman.terrain.surface import Surface, surface_of
from hodman.terrain.trees import Tree, leaves_orphaned_by, tree_at

__all__ = [
    "Nature",
    "Surface",
    "Tree",
    "leaves_orphaned_by",
    "nature_at",
    "nature_of",
    "surface_of",
    "tree_at",
]
