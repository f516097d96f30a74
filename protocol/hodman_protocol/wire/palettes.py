"""Chunk sections as they travel: a palette, and indices into it packed into longs.

Reading a column checks its palettes and finds where each section's longs are. They are unpacked on demand.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.varint import read_varint, varint

SHAPE = (16, 16, 16)
_CELLS = 4096
_MIN_BITS, _MAX_PALETTE_BITS, _DIRECT_BITS, _MAX_BITS = 4, 8, 15, 16
_BIOME_CELLS, _MAX_BIOME_PALETTE_BITS = 64, 3


def _packed_sizes(cells: int) -> tuple[int, ...]:
    return (0, *(8 * -(-cells // (64 // bits)) for bits in range(1, _MAX_BITS + 1)))


_BLOCK_BYTES = _packed_sizes(_CELLS)
_BIOME_BYTES = _packed_sizes(_BIOME_CELLS)


class SectionFormat(NamedTuple):
    """What differs between versions."""

    state_count: int
    counts_longs: bool
    counts_fluids: bool


class PackedSection:
    """The state ids of 16 by 16 by 16 cells. Immutable."""

    __slots__ = ("_at", "_biomes", "_bits", "_data", "_filled_cells", "palette")

    def __init__(
        self,
        palette: Sequence[int] | None,
        bits: int,
        data: bytes,
        at: int,
        filled_cells: int,
        biomes: bytes = b"",
    ) -> None:
        # Every state that may occur, or None if cells hold state ids directly. It can list unused states.
        self.palette = palette
        self._bits = bits
        self._data = data
        self._at = at
        self._filled_cells = filled_cells
        self._biomes = biomes

    @classmethod
    def filled(cls, state_id: int) -> PackedSection:
        return cls((int(state_id),), 0, b"", 0, _CELLS if state_id else 0)

    @classmethod
    def of(cls, states: NDArray[np.uint16]) -> PackedSection:
        """Pack a [y, z, x] array."""
        cells = states.reshape(_CELLS)
        if cells.min() == cells.max():
            return cls.filled(int(cells[0]))
        palette, indices = np.unique(cells, return_inverse=True)
        bits = max(_MIN_BITS, (len(palette) - 1).bit_length())
        filled_cells = int(np.count_nonzero(cells))
        if bits > _MAX_PALETTE_BITS:
            bits = max(_DIRECT_BITS, int(palette[-1]).bit_length())
            return cls(None, bits, _pack(cells, bits), 0, filled_cells)
        return cls(palette.tolist(), bits, _pack(indices, bits), 0, filled_cells)

    @property
    def uniform(self) -> int | None:
        """The state of every cell, if the palette shows that they are all alike."""
        palette = self.palette
        return palette[0] if palette is not None and len(palette) == 1 else None

    def unpack(self) -> NDArray[np.uint16]:
        """A new, writable [y, z, x] array. An index past the palette reads as its last entry."""
        if self.uniform is not None:
            return np.full(SHAPE, self.uniform, np.uint16)
        bits = self._bits
        longs = np.frombuffer(self._data, ">u8", _BLOCK_BYTES[bits] >> 3, self._at)
        if bits == 4:
            pairs = longs.astype("<u8").view(np.uint8)
            indices = np.empty(_CELLS, np.uint16)
            indices[0::2] = pairs & 15
            indices[1::2] = pairs >> 4
        else:
            spread = (longs.astype(np.uint64)[:, None] >> _shifts(bits)).astype(np.uint16)
            indices = spread.reshape(-1)[:_CELLS] & np.uint16((1 << bits) - 1)
        if self.palette is not None:
            indices = np.array(self.palette, np.uint16).take(indices, mode="clip")
        return indices.reshape(SHAPE)

    def encode(self, form: SectionFormat, biome: int = 0) -> bytes:
        """`biome` fills a section that came with none."""
        size = _BLOCK_BYTES[self._bits]
        # A client only asks whether the fluid count is zero, so the block count is a safe bound for it.
        parts = [self._filled_cells.to_bytes(2) * (2 if form.counts_fluids else 1), bytes([self._bits])]
        if self.palette is not None:
            if self._bits:
                parts.append(varint(len(self.palette)))
            parts.extend(map(varint, self.palette))
        if form.counts_longs:
            parts.append(varint(size >> 3))
        parts.append(self._data[self._at : self._at + size])
        parts.append(self._biomes or b"\0" + varint(biome) + b"\0" * form.counts_longs)
        return b"".join(parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PackedSection) and np.array_equal(self.unpack(), other.unpack())

    def __repr__(self) -> str:
        return f"PackedSection(palette={self.palette})"


def read_sections(data: bytes, count: int, form: SectionFormat) -> list[PackedSection]:
    """The first `count` sections of a column. Some versions pad the data, so the rest is ignored."""
    try:
        sections, end = _read_sections(data, count, form)
    except IndexError:
        end = len(data) + 1
    if end > len(data):
        raise ProtocolError(f"a chunk's data ends before its {count} sections do")
    return sections


def _read_sections(data: bytes, count: int, form: SectionFormat) -> tuple[list[PackedSection], int]:
    state_count, counts_longs, counts_fluids = form
    header = 4 if counts_fluids else 2
    sections: list[PackedSection] = []
    at = 0
    plain = b""
    for _ in range(count):
        # Most of a column is the same few bytes of sky, over and over.
        if plain and data.startswith(plain, at):
            sections.append(sections[-1])
            at += len(plain)
            continue
        start = at
        filled_cells = data[at] << 8 | data[at + 1]
        bits = data[at + header]
        palette, at = _read_palette(data, at + header + 1, bits, state_count)
        if 0 < bits < _MIN_BITS:
            bits = _MIN_BITS
        size = _BLOCK_BYTES[bits]
        if counts_longs:
            longs, at = read_varint(data, at)
            if longs < 0 or (bits and longs << 3 != size):
                raise ProtocolError(f"a section of {bits} bits a block has {longs} longs")
            size = longs << 3
        end = _skip_biomes(data, at + size, counts_longs)
        section = PackedSection(palette, bits, data, at, filled_cells, data[at + size : end])
        if palette is None and section.unpack().max() >= state_count:
            raise _unknown_state()
        sections.append(section)
        plain = b"" if bits else data[start:end]
        at = end
    return sections, at


def _read_palette(data: bytes, at: int, bits: int, state_count: int) -> tuple[list[int] | None, int]:
    if bits > _MAX_PALETTE_BITS:
        if bits > _MAX_BITS:
            raise ProtocolError(f"a section claims {bits} bits a block")
        return None, at
    length = 1
    if bits:
        length, at = read_varint(data, at)
        if not 0 < length <= 1 << _MAX_PALETTE_BITS:
            raise ProtocolError(f"a section's palette claims {length} entries")
    palette = []
    for _ in range(length):
        state = data[at]
        if state < 128:
            at += 1
        elif (second := data[at + 1]) < 128:
            state += (second - 1) << 7
            at += 2
        else:
            # Three bytes hold any state, so a longer VarInt comes out too large and is refused.
            state += ((second - 1) << 7) + ((data[at + 2] - 1) << 14)
            at += 3
        palette.append(state)
    if max(palette) >= state_count:
        raise _unknown_state()
    return palette, at


def _skip_biomes(data: bytes, at: int, counts_longs: bool) -> int:
    bits = data[at]
    at += 1
    if bits <= _MAX_BIOME_PALETTE_BITS:
        length = 1
        if bits:
            length = data[at]
            at += 1
        for _ in range(length):
            while data[at] > 127:
                at += 1
            at += 1
    elif bits > _MAX_BITS:
        raise ProtocolError(f"a section claims {bits} bits a biome")
    if not counts_longs:
        return at + _BIOME_BYTES[bits]
    if data[at] > 127:
        raise ProtocolError("a section has too much biome data")
    return at + 1 + (data[at] << 3)


def _unknown_state() -> ProtocolError:
    return ProtocolError("a section holds a block that this version of the game does not have")


def _shifts(bits: int) -> NDArray[np.uint64]:
    return np.arange(0, 64 // bits * bits, bits, dtype=np.uint64)


def _pack(values: NDArray[np.integer], bits: int) -> bytes:
    shifts = _shifts(bits)
    padded = np.zeros((_BLOCK_BYTES[bits] >> 3, len(shifts)), np.uint64)
    padded.reshape(-1)[:_CELLS] = values
    longs: NDArray[np.uint64] = (padded << shifts).sum(axis=1, dtype=np.uint64)
    return longs.astype(">u8").tobytes()
