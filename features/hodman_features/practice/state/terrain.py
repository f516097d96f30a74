"""Ground that comes from elsewhere, a chunk at a time, in place of the flat lawn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from hodman_protocol.geometry import BlockPos, ChunkPos
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText
from hodman_protocol.registry import Registry
from hodman_protocol.wire.palettes import PackedSection


@dataclass(frozen=True)
class Column:
    """`sections` is by section height, and one that is missing is air. `items` is by cell and slot."""

    sections: Mapping[int, PackedSection]
    items: Mapping[BlockPos, Sequence[tuple[int, ItemStack]]]
    signs: Mapping[BlockPos, SignText]


class Terrain(Protocol):
    def column(self, chunk: ChunkPos, registry: Registry) -> Column | None:
        """None for unknown ground: no player is sent it, and nothing moves or flows into it."""
