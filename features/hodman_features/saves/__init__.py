"""Java Edition saves, read a chunk at a time and never written."""

from hodman_features.saves.chunk import SavedChunk
from hodman_features.saves.errors import SaveError
from hodman_features.saves.save import Save

__all__ = ["Save", "SaveError", "SavedChunk"]
