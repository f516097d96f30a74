"""Save a schematic as a .litematic."""

import gzip
import os
import time
from pathlib import Path
from typing import Any

import numpy as np
from nbtlib import Long

from hodman.files import replace_file
from hodman_features.schematics.errors import SchematicError
from hodman_features.schematics.figures import write_figure
from hodman_features.schematics.formats.litematic import bits_for, pack_bits
from hodman_features.schematics.layout import VOID
from hodman_features.schematics.outfit import write_block_entities
from hodman_features.schematics.schematic import OUTSIDE, Schematic, count_indices, look_up
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.versions import NEWEST
from hodman_protocol.wire.nbt import write_nbt

# Litematica refuses formats newer than its own, and format 7 came with 1.20.5.
_FORMAT_7_FROM = 3837


def write_litematic(schematic: Schematic, path: str | os.PathLike[str], *, overwrite: bool = True) -> None:
    """Write one region. Cells that are no part of the build become structure voids, and read back so."""
    data = gzip.compress(write_nbt(_root(schematic), name=""), compresslevel=6, mtime=0)
    write_whole(Path(path), data, overwrite=overwrite)


def write_whole(path: Path, data: bytes, *, overwrite: bool = True) -> None:
    """A failure leaves whatever was at `path` as it was."""
    try:
        if not overwrite:
            _create(path, data)
        elif path.is_dir():
            raise SchematicError(f"{path.name or path} is a folder. Give the name of a file.")
        else:
            replace_file(path, data)
    except (OSError, ValueError) as error:
        raise SchematicError(f"{path.name} cannot be written: {getattr(error, 'strerror', error)}.") from None


def _create(path: Path, data: bytes) -> None:
    # Taking the name first is the one step that two writers cannot both succeed in.
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise SchematicError(f"{path.name} already exists. Choose another name.") from None
    try:
        replace_file(path, data)
    except OSError:
        path.unlink()
        raise


def _root(schematic: Schematic) -> dict[str, Any]:
    data_version = schematic.data_version or NEWEST.data_version
    now = Long(int(time.time() * 1000))
    size = dict(zip("xyz", schematic.size, strict=True))
    return {
        "Version": 7 if data_version >= _FORMAT_7_FROM else 6,
        "SubVersion": 1,
        "MinecraftDataVersion": data_version,
        "Metadata": {
            "Name": schematic.name,
            "Author": "hodman",
            "Description": "",
            "RegionCount": 1,
            "TotalBlocks": schematic.block_count,
            "TotalVolume": schematic.grid.size,
            "EnclosingSize": size,
            "TimeCreated": now,
            "TimeModified": now,
        },
        "Regions": {
            schematic.name: {
                "Position": dict.fromkeys("xyz", 0),
                "Size": size,
                **_blocks(schematic),
                "TileEntities": list(write_block_entities(schematic, data_version)),
                "Entities": [write_figure(each, data_version) for each in schematic.furnishings.figures],
                "PendingBlockTicks": [],
                "PendingFluidTicks": [],
            }
        },
    }


def _blocks(schematic: Schematic) -> dict[str, Any]:
    # Litematica takes entry 0 to be air.
    indices = {AIR: 0}
    table = np.zeros(OUTSIDE + 1, np.uint16)
    for index in np.flatnonzero(count_indices(schematic.grid)).tolist():
        table[index] = indices.setdefault(
            VOID if index == OUTSIDE else schematic.palette[index], len(indices)
        )
    return {
        "BlockStatePalette": [_entry(state) for state in indices],
        "BlockStates": pack_bits(look_up(table, schematic.grid).reshape(-1), bits_for(len(indices))),
    }


def _entry(state: BlockState) -> dict[str, Any]:
    return {"Name": state.qualified_name} | ({"Properties": state.properties} if state.properties else {})
