"""The game's structure files, which map-art tools write too: a palette, and a list of the cells in use."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import layout
from hodman_features.schematics.errors import damaged
from hodman_features.schematics.layout import Compound, Layout, Region, optional, required
from hodman_features.schematics.legacy.flattening import FLATTENED
from hodman_features.schematics.limits import Limits
from hodman_features.schematics.schematic import Grid
from hodman_features.schematics.selection import Selector, Shape
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.wire import nbt

# A cell without a block entity is always the same 36 bytes but for its numbers, with either key first.
# Runs of them are read in place: a large map has millions.
_POS, _STATE = rb"\x09\0\x03pos\x03\0\0\0\x03.{12}", rb"\x03\0\x05state.{4}"
_RUNS = tuple(
    (
        re.compile(rb"(?:%b\0){1,4096}" % keys, re.DOTALL),
        np.dtype({"names": ["pos", "state"], "formats": ["3>i4", ">i4"], "offsets": offsets, "itemsize": 36}),
    )
    for keys, offsets in ((_POS + _STATE, [11, 31]), (_STATE + _POS, [23, 8]))
)
_RUN_COST = 48
_CELL_SHAPE = layout.values("pos state") | {b"nbt": layout.BLOCK_ENTITY_SHAPE}


@dataclass
class _Cells:
    runs: list[NDArray[Any]] = field(default_factory=list)
    block_entities: dict[BlockPos, Compound] = field(default_factory=dict)


def _read_cells(selector: Selector, tag: int, at: int) -> tuple[_Cells | None, int]:
    member, left = selector.list_header(at) if tag == nbt.LIST else (nbt.END, 1)
    if left and member != nbt.COMPOUND:
        return None, selector.skip(tag, at, selector.depth)
    cells = _Cells()
    at += 5
    while left:
        selector.spend(_RUN_COST)
        run, at = _read_run(selector, at, left) or _read_cell(selector, at, cells.block_entities)
        cells.runs.append(run)
        left -= run.size
    return cells, at


def _read_run(selector: Selector, at: int, most: int) -> tuple[NDArray[Any], int] | None:
    for pattern, dtype in _RUNS:
        if match := pattern.match(selector.data, at, at + most * dtype.itemsize):
            return np.frombuffer(selector.data, dtype, (match.end() - at) // dtype.itemsize, at), match.end()
    return None


def _read_cell(selector: Selector, at: int, entities: dict[BlockPos, Compound]) -> tuple[NDArray[Any], int]:
    cell, at = selector.read(nbt.COMPOUND, at, _CELL_SHAPE)
    position, state = layout.required_position(cell, "pos"), required(cell, "state", int)
    if max(map(abs, (*position, state))) >= 1 << 31:
        raise damaged("one of its blocks lies outside its size")
    if isinstance(cell.get("nbt"), dict):
        entities[position] = cell["nbt"]
    return np.array([(tuple(position), state)], _RUNS[0][1]), at


SHAPE: dict[bytes | None, Shape] = layout.values("size DataVersion") | {
    b"palette": layout.STATE_SHAPE,
    b"palettes": layout.STATE_SHAPE,
    b"blocks": _read_cells,
    b"entities": layout.ENTITY_SHAPE,
}


def read(root: Compound, limits: Limits) -> Layout:
    size = layout.required_position(root, "size")
    cells = required(root, "blocks", _Cells)
    # Shipwrecks and the like come in several woods, of which the game picks one.
    choices: list[object] = optional(root, "palettes", [])
    entries = required({"palette": choices[0]} if choices else root, "palette", list)

    def unpack() -> tuple[Sequence[BlockState], Grid]:
        palette = layout.read_palette(entries, limits)
        grid = np.full((size.y, size.z, size.x), len(palette), np.uint16)
        for run in cells.runs:
            positions, states = run["pos"], run["state"]
            if positions.min() < 0 or (positions >= size).any():
                raise damaged("one of its blocks lies outside its size")
            if states.min() < 0 or states.max() >= len(palette):
                raise damaged("a cell refers to a block that its palette lacks")
            grid[positions[:, 1], positions[:, 2], positions[:, 0]] = states
        return [*palette, layout.VOID], grid.reshape(-1)

    data_version = optional(root, "DataVersion", 0)
    listed: list[object] = optional(root, "entities", [])
    entities = layout.positioned(listed)
    return Layout(
        "structure",
        [Region(BlockPos(0, 0, 0), (size.x, size.y, size.z), unpack, cells.block_entities, entities)],
        data_version,
        claims_legacy=0 < data_version < FLATTENED,
        entities=len(listed),
    )
