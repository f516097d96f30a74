"""One finished chunk of a save, as the game has stored them since 1.18."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from hodman_features.practice import Column
from hodman_features.saves.errors import DamageError, TooOldError
from hodman_features.schematics import Limits, SchematicError, read_palette, read_sign
from hodman_protocol.blocks import BlockState, short_name
from hodman_protocol.geometry import BlockPos, ChunkPos
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Registry
from hodman_protocol.wire.nbt import NbtError, read_nbt
from hodman_protocol.wire.palettes import PackedSection

Compound = Mapping[str, Any]

_CELLS = 4096
_FEWEST_BITS, _MOST_SENT_BITS = 4, 8


@dataclass(frozen=True)
class _Section:
    palette: list[BlockState]
    bits: int
    longs: bytes

    def packed(self, id_of: Callable[[BlockState], int]) -> PackedSection:
        ids = [id_of(state) for state in self.palette]
        if len(ids) == 1:
            return PackedSection.filled(ids[0])
        # A save packs cells as the network does, until the palette outgrows what a packet may carry.
        section = PackedSection(ids, self.bits, self.longs, 0, _CELLS)
        return section if self.bits <= _MOST_SENT_BITS else PackedSection.of(section.unpack())


class SavedChunk:
    """`block_entities` is the game's own NBT, by cell."""

    def __init__(self, position: ChunkPos, root: Compound) -> None:
        self.data_version: int = _field(root, "DataVersion", int)
        if (_field(root, "xPos", int), _field(root, "zPos", int)) != position:
            raise DamageError("a chunk is stored in another's place")
        self._stored = {_field(each, "Y", int): each for each in _compounds(root, "sections")}
        self._sections = {
            y: _read_section(_field(each, "block_states", dict))
            for y, each in self._stored.items()
            if "block_states" in each
        }
        self.block_entities: dict[BlockPos, Compound] = {
            BlockPos(*(_field(each, axis, int) for axis in "xyz")): each
            for each in _compounds(root, "block_entities")
        }

    @classmethod
    def parse(cls, position: ChunkPos, data: bytes) -> SavedChunk | None:
        """None if the game has not finished generating it."""
        try:
            root, _ = read_nbt(data, named=True)
        except NbtError as error:
            raise DamageError(str(error)) from None
        if not isinstance(root, dict):
            raise DamageError("a chunk holds no blocks")
        if "Level" in root:
            raise TooOldError
        return cls(position, root) if short_name(_field(root, "Status", str)) == "full" else None

    def light(self, kind: Literal["sky", "block"], section_y: int) -> NDArray[np.uint8] | None:
        """Levels as `[y, z, x]`, or None where the game stored none."""
        stored = self._stored.get(section_y, {}).get(f"{kind.title()}Light")
        if not isinstance(stored, np.ndarray) or stored.nbytes != _CELLS // 2:
            return None
        pairs = stored.view(np.uint8)
        return np.stack((pairs & 15, pairs >> 4), axis=1).astype(np.uint8).reshape(16, 16, 16)

    def column(self, registry: Registry, id_of: Callable[[BlockState], int]) -> Column:
        entities = self.block_entities.items()
        return Column(
            {y: section.packed(id_of) for y, section in self._sections.items()},
            {cell: list(_items(entity, registry)) for cell, entity in entities if "Items" in entity},
            {cell: text for cell, entity in entities if (text := read_sign(entity, self.data_version))},
        )


def _read_section(states: Compound) -> _Section:
    try:
        palette = read_palette(_field(states, "palette", list), Limits())
    except SchematicError:
        raise DamageError("a chunk's palette holds something that is no block") from None
    if not 0 < len(palette) <= _CELLS:
        raise DamageError("a chunk's palette is of the wrong size")
    if len(palette) == 1:
        return _Section(palette, 0, b"")
    bits = max(_FEWEST_BITS, (len(palette) - 1).bit_length())
    longs = _field(states, "data", np.ndarray)
    if longs.itemsize != 8 or longs.size != -(-_CELLS // (64 // bits)):
        raise DamageError("a chunk's blocks do not fit its palette")
    return _Section(palette, bits, longs.tobytes())


def _items(entity: Compound, registry: Registry) -> Iterator[tuple[int, ItemStack]]:
    listed = entity["Items"]
    for item in listed if isinstance(listed, list) else ():
        match item:
            case {"id": str(name), "Slot": int(slot)} if short_name(name) in registry.items:
                count = item.get("count", item.get("Count", 1))
                if isinstance(count, int) and count > 0:
                    kind = short_name(name)
                    yield slot, ItemStack(kind, min(count, registry.items[kind].stack_size))


def _compounds(parent: Compound, key: str) -> list[Compound]:
    listed = parent.get(key, [])
    if not isinstance(listed, list) or not all(isinstance(each, dict) for each in listed):
        raise DamageError(f"a chunk's {key} are of the wrong type")
    return listed


def _field(parent: Compound, key: str, kind: type) -> Any:
    if not isinstance(parent.get(key), kind):
        raise DamageError(f"a chunk's {key} is missing or of the wrong type")
    return parent[key]
