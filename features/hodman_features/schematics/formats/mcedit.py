"""The format of MCEdit, Schematica and old WorldEdit: a numeric id and four bits of data a cell."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import layout
from hodman_features.schematics.container import BEDROCK
from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.layout import Compound, Layout, Region, optional
from hodman_features.schematics.legacy.numbers import NAMES, decode
from hodman_features.schematics.limits import Limits, check_states
from hodman_features.schematics.schematic import OUTSIDE, SLICE, Grid, count_indices, look_up
from hodman_features.schematics.selection import ANY, VALUE, Shape
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

SHAPE: dict[bytes | None, Shape] = {
    **layout.values("Width Height Length Materials Blocks Data AddBlocks WEOffsetX"),
    **layout.values("WEOriginX WEOriginY WEOriginZ"),
    b"SchematicaMapping": {ANY: VALUE},
    b"BlockIDs": {ANY: VALUE},
    b"TileEntities": layout.BLOCK_ENTITY_SHAPE,
    b"Entities": layout.ENTITY_SHAPE,
}


def read(root: Compound, limits: Limits) -> Layout:
    materials = optional(root, "Materials", "Alpha")
    if materials == "Pocket":
        raise SchematicError(BEDROCK)
    if materials == "Classic":
        raise SchematicError("This schematic is from Minecraft Classic, whose blocks hodman does not know.")
    size = layout.short_size(root)

    def unpack() -> tuple[Sequence[BlockState], Grid]:
        cells = _codes(root, math.prod(size))
        used = np.flatnonzero(count_indices(cells))
        check_states(used.size, limits)
        table = np.zeros(OUTSIDE + 1, np.uint16)
        table[used] = np.arange(used.size)
        names = _names(root)
        palette = [decode(names.get(code >> 4, f"legacy:{code >> 4}"), code & 15) for code in used.tolist()]
        return palette, look_up(table, cells, out=cells)

    listed: list[object] = optional(root, "Entities", [])
    origin = layout.position([root.get(f"WEOrigin{axis}") for axis in "XYZ"])
    block_entities = layout.by_position(optional(root, "TileEntities", []))
    region = Region(
        BlockPos(0, 0, 0), size, unpack, block_entities, layout.positioned_in(size, listed, origin)
    )
    return Layout("mcedit", [region], 0, claims_legacy=True, entities=len(listed))


def _names(root: Compound) -> dict[int, str]:
    """Modded games number blocks as they please, and some tools note how."""
    names = dict(NAMES)
    by_number: Compound = optional(root, "BlockIDs", {})
    by_name: Compound = optional(root, "SchematicaMapping", {})
    for digits, name in by_number.items():
        if digits.isdecimal() and len(digits) < 5 and isinstance(name, str):
            names[int(digits)] = layout.parse_state(name).name
    for name, number in by_name.items():
        if isinstance(number, int):
            names[number] = layout.parse_state(name).name
    return names


def _codes(root: Compound, count: int) -> Grid:
    """`id << 4 | data` for each cell."""
    ids, data = layout.array(root, "Blocks", 1), layout.array(root, "Data", 1)
    if ids.size != count or data.size != count:
        raise damaged(
            f"it holds {ids.size:,} ids and {data.size:,} data values where its size needs {count:,}"
        )
    high: NDArray[np.uint8] = layout.array(root, "AddBlocks", 1) if "AddBlocks" in root else ids[:0]
    # WorldEdit puts the first cell of a pair in the low half of the byte, and the others in the high half.
    shifts = (0, 4) if "WEOriginX" in root or "WEOffsetX" in root else (4, 0)
    cells = ids.astype(np.uint16)
    for start in range(0, count, SLICE):
        piece = cells[start : start + SLICE]
        piece <<= 4
        piece |= data[start : start + SLICE] & 15
        for parity, shift in enumerate(shifts):
            halves = high[start // 2 :][: piece[parity::2].size].astype(np.uint16)
            piece[parity::2][: halves.size] |= (halves >> shift & 15) << 12
    return cells
