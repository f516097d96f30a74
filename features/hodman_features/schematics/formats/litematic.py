"""Litematica's format: named regions, each with a palette and indices packed across 64-bit words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import layout
from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.layout import Compound, Layout, Region, optional, required
from hodman_features.schematics.legacy.flattening import FLATTENED
from hodman_features.schematics.limits import Limits, past_limit
from hodman_features.schematics.schematic import SLICE, Grid
from hodman_features.schematics.selection import ANY, VALUE, Shape
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

NEWEST_FORMAT = 7

SHAPE: dict[bytes | None, Shape] = layout.values("Version MinecraftDataVersion") | {
    b"Metadata": layout.values("Name"),
    b"Regions": {
        ANY: {
            b"Position": layout.values("x y z"),
            b"Size": layout.values("x y z"),
            b"BlockStatePalette": layout.STATE_SHAPE,
            b"BlockStates": VALUE,
            b"TileEntities": layout.BLOCK_ENTITY_SHAPE,
            b"Entities": layout.ENTITY_SHAPE,
        }
    },
}


def read(root: Compound, limits: Limits) -> Layout:
    version = optional(root, "Version", NEWEST_FORMAT)
    if version > NEWEST_FORMAT:
        raise SchematicError(
            f"This is a litematic of version {version}, and hodman reads them up to version {NEWEST_FORMAT}."
        )
    regions = list(required(root, "Regions", dict).values())
    if len(regions) > limits.max_regions:
        what = f"The build has too many regions: {len(regions):,}"
        raise past_limit(what, f"{limits.max_regions:,}", "max_regions")
    if not all(isinstance(region, dict) for region in regions):
        raise damaged("one of its regions is of the wrong type")
    data_version = optional(root, "MinecraftDataVersion", 0)
    return Layout(
        "litematic",
        [_region(region, limits) for region in regions],
        data_version,
        claims_legacy=version < 5 and data_version < FLATTENED,
        entities=sum(len(optional(region, "Entities", [])) for region in regions),
        name=optional(optional(root, "Metadata", {}), "Name", ""),
    )


def _region(region: Compound, limits: Limits) -> Region:
    corner = layout.required_position(region, "Position")
    extent = layout.required_position(region, "Size")
    # A negative size reaches back from the corner, but the cells still start at the lowest one.
    low = BlockPos(*(at + min(side + 1, 0) for at, side in zip(corner, extent, strict=True)))
    size = abs(extent.x), abs(extent.y), abs(extent.z)

    def unpack() -> tuple[Sequence[BlockState], Grid]:
        palette = layout.read_palette(required(region, "BlockStatePalette", list), limits)
        words = layout.array(region, "BlockStates", 8)
        return palette, unpack_bits(words, bits_for(len(palette)), math.prod(size))

    # Entities count from the corner, and block entities from the lowest cell.
    entities = layout.positioned(optional(region, "Entities", []), low.offset(*(-part for part in corner)))
    return Region(low, size, unpack, layout.by_position(optional(region, "TileEntities", [])), entities)


def bits_for(palette_size: int) -> int:
    return max(2, (palette_size - 1).bit_length())


def unpack_bits(words: NDArray[Any], bits: int, count: int) -> Grid:
    needed = -(-count * bits // 64)
    # Some writers leave a spare word. More than that means another packing, which would read as nonsense.
    if not needed <= words.size <= needed + 1:
        raise damaged(f"a region holds {words.size:,} words of blocks where its size needs {needed:,}")
    cells = np.empty(-(-count // 8) * 8, np.uint16)
    for start in range(0, count, SLICE):
        # Eight values fill a whole number of bytes, so each of the eight has one offset and one shift.
        groups = cells[start : start + SLICE].reshape(-1, 8)
        piece = words[start * bits // 64 : (start + SLICE) * bits // 64].astype("<u8").tobytes() + bytes(24)
        for place in range(8):
            offset, shift = divmod(place * bits, 8)
            windows: NDArray[np.uint32] = np.ndarray(len(groups), "<u4", piece, offset, (bits,))
            groups[:, place] = windows >> shift
        groups &= (1 << bits) - 1
    return cells[:count]


def pack_bits(cells: Grid, bits: int) -> NDArray[np.int64]:
    packed = bytearray()
    for start in range(0, cells.size, SLICE):
        pairs = cells[start : start + SLICE].astype("<u2").view(np.uint8).reshape(-1, 2)
        spread = np.unpackbits(pairs, axis=1, count=bits, bitorder="little")
        packed += np.packbits(spread, bitorder="little").tobytes()
    return np.frombuffer(packed + bytes(-len(packed) % 8), "<i8")
