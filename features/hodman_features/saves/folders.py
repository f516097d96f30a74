"""From the path that a user gave to a folder of region files."""

import gzip
import zlib
from pathlib import Path

import numpy as np

from hodman_features.saves.errors import SaveError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import Dimension
from hodman_protocol.wire.nbt import NbtError, read_nbt

_NETHER = Dimension("the_nether", "the_nether", 0, 256, evaporates_water=True)
_END = Dimension("the_end", "the_end", 0, 256)
_DIMENSIONS = {"DIM-1": _NETHER, "the_nether": _NETHER, "DIM1": _END, "the_end": _END}
# From 26.1 each dimension has a folder. Paper keeps the Nether and the End as saves of their own.
_PLACES = ("dimensions/minecraft/overworld/region", "region", ".", "DIM-1/region", "DIM1/region")
_LARGEST_LEVEL_FILE = 16 << 20
_BEDROCK = "is a Bedrock Edition world. Convert it to Java Edition first, with Chunker for example."


def region_folder(path: Path) -> Path:
    if not path.exists():
        raise SaveError(f"There is no save at {path}.")
    if path.suffix.lower() == ".mcworld" or (path / "db").is_dir():
        raise SaveError(f"{path} {_BEDROCK}")
    if not path.is_dir():
        raise SaveError(
            f"{path} is a file. Name the save's folder, which holds `region`; unpack a zip first."
        )
    for place in _PLACES:
        if any((path / place).glob("r.*.*.mca")):
            return path / place
    if (path / "levelname.txt").exists():
        raise SaveError(f"{path} {_BEDROCK}")
    if any(path.glob("region/r.*.*.mcr")):
        raise SaveError(f"{path} is from before 1.18. Open it in a newer game and choose Optimize World.")
    raise SaveError(
        f"{path} has no region files. Name the folder of a Java Edition save, which holds `region`."
    )


def dimension_of(regions: Path) -> Dimension:
    return _DIMENSIONS.get(regions.resolve().parent.name, Dimension())


def spawn_of(save: Path) -> BlockPos:
    """The world's origin where there is no level.dat to say, since the ground can be read without one."""
    try:
        with gzip.open(save / "level.dat") as file:
            root, _ = read_nbt(file.read(_LARGEST_LEVEL_FILE), named=True)
    except (OSError, EOFError, zlib.error, NbtError):
        root = None
    match root:
        case {"Data": {"spawn": {"pos": np.ndarray(size=3) as position}}}:
            return BlockPos(*position.tolist())
        case {"Data": {"SpawnX": int(x), "SpawnY": int(y), "SpawnZ": int(z)}}:
            return BlockPos(x, y, z)
    return BlockPos(0, 0, 0)
