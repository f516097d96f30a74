"""The Sponge format of WorldEdit, versions 1 to 3: a palette of texts, and a varint a cell."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import layout
from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.layout import Compound, Layout, Region, optional, required
from hodman_features.schematics.limits import Limits, check_states
from hodman_features.schematics.schematic import OUTSIDE, SLICE, Grid, look_up
from hodman_features.schematics.selection import ANY, VALUE, Shape
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

NEWEST_FORMAT = 3

_BLOCKS_SHAPE: dict[bytes | None, Shape] = layout.values("BlockData Data") | {
    b"Palette": {ANY: VALUE},
    b"BlockEntities": layout.BLOCK_ENTITY_SHAPE,
    b"TileEntities": layout.BLOCK_ENTITY_SHAPE,
}
SHAPE: dict[bytes | None, Shape] = {
    **layout.values("Version DataVersion Width Height Length Offset"),
    **_BLOCKS_SHAPE,
    b"Blocks": _BLOCKS_SHAPE,
    b"Metadata": layout.values("Name"),
    b"Entities": layout.ENTITY_SHAPE,
}


def read(root: Compound, limits: Limits) -> Layout:
    version = optional(root, "Version", 1)
    if version > NEWEST_FORMAT:
        raise SchematicError(
            f"This is a Sponge schematic of version {version}, and hodman reads 1 to {NEWEST_FORMAT}."
        )
    size = layout.short_size(root)
    blocks = optional(root, "Blocks", dict(root))

    def unpack() -> tuple[Sequence[BlockState], Grid]:
        names = required(blocks, "Palette", dict)
        check_states(len(names), limits)
        if not all(isinstance(number, int) and 0 <= number < OUTSIDE for number in names.values()):
            raise damaged("its palette is wrongly numbered")
        if len(set(names.values())) < len(names):
            raise damaged("its palette gives two blocks one number")
        # The numbers may have gaps.
        table = np.full(OUTSIDE + 1, OUTSIDE, np.uint16)
        table[list(names.values())] = np.arange(len(names))
        data = layout.array(blocks, "BlockData" if "BlockData" in blocks else "Data", 1)
        cells = _unpack_varints(data, math.prod(size))
        return [layout.parse_state(name) for name in names], look_up(table, cells, out=cells)

    listed: list[object] = optional(blocks, "BlockEntities", []) or optional(blocks, "TileEntities", [])
    entities: list[object] = optional(root, "Entities", [])
    # From version 3 the offset is from whoever copied it.
    origin = layout.position(root.get("Offset")) if version < NEWEST_FORMAT else None
    figures = layout.positioned_in(size, entities, origin)
    return Layout(
        "sponge",
        [Region(BlockPos(0, 0, 0), size, unpack, layout.by_position(listed), figures)],
        optional(root, "DataVersion", 0),
        claims_legacy=False,
        entities=len(entities),
        name=optional(optional(root, "Metadata", {}), "Name", ""),
    )


def _unpack_varints(data: NDArray[np.uint8], count: int) -> Grid:
    held = sum(np.count_nonzero(data[at : at + SLICE] < 0x80) for at in range(0, data.size, SLICE))
    if held != count or data[-1] >= 0x80:
        raise damaged(f"it holds {held:,} cells where its size needs {count:,}")
    if data.size == count:
        return data.astype(np.uint16)
    cells = np.empty(count, np.uint16)
    at = filled = 0
    while filled < count:
        piece = data[at : at + SLICE]
        ends = np.flatnonzero(piece < 0x80)
        lengths = np.diff(ends, prepend=-1)
        if not ends.size or lengths.max() > 3:
            raise damaged("a cell refers to a block that its palette lacks")
        numbers = piece[ends].astype(np.uint32)
        for back in (1, 2):
            longer = np.flatnonzero(lengths > back)
            numbers[longer] = numbers[longer] << 7 | piece[ends[longer] - back] & 0x7F
        cells[filled : filled + ends.size] = np.minimum(numbers, OUTSIDE)
        at, filled = at + int(ends[-1]) + 1, filled + ends.size
    return cells
