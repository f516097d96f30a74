import gzip
import io
import random
import struct
import zipfile

import pytest
from nbtlib import Long

from hodman_features.schematics import Limits, SchematicError, read_schematic
from tests.support import schematic_files as files

STONE = files.region((1, 1, 1), ["stone"])


def zipped():
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w") as archive:
        archive.writestr("house.litematic", files.encode(files.litematic(STONE)))
    return out.getvalue()


def nested(depth):
    return b"\x0a\0\0" + files.key(10, "a") * depth + bytes(depth + 1)


REFUSALS = {
    "empty": b"",
    "web page": b"\xef\xbb\xbf\n\n<!DOCTYPE html><html>",
    "web page, not": gzip.compress(b"<html>Not found</html>"),
    "zip archive": zipped(),
    "an archive": b"Rar!\x1a\x07\0",
    "Bedrock": files.encode({"format_version": 1, "size": [1, 1, 1]}, zipped=False, byteorder="little"),
    "Bedrock Edition": files.encode(files.mcedit((1, 1, 1), [(1, 0)], Materials="Pocket")),
    "Classic": files.encode(files.mcedit((1, 1, 1), [(1, 0)], Materials="Classic")),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\n",
    "picture": b"\x89PNG\r\n\x1a\n",
    "text file": b'{"error": "log in first"}',
    "not a schematic": bytes(range(200, 256)),
    "data file, but not": files.encode({"Data": {"LevelName": "world"}}),
    "corrupt": files.encode(files.litematic(STONE))[:-8] + bytes(8),
    "too many pieces": gzip.compress(b"") * 70_000,
    "litematic of version 8": files.encode(files.litematic(STONE, Version=8)),
    "Sponge schematic of version 4": files.encode(files.sponge((1, 1, 1), ["stone"], version=4)),
    "no cells": files.encode(files.litematic()),
    "Size is not three numbers": files.encode(files.litematic(STONE | {"Size": {"x": 1}})),
    "1 words of blocks where its size needs 32": files.encode(
        files.litematic(files.region((10, 10, 10), ["a"]))
    ),
    "palette lacks": files.encode(files.litematic(STONE | {"BlockStates": files.packed([3], 4)})),
    "its palette lacks": files.encode(files.sponge((1, 1, 1), ["a"]) | {"Palette": {"a": 1}}),
    "two blocks one number": files.encode(files.sponge((1, 1, 1), ["a"]) | {"Palette": {"a": 0, "b": 0}}),
    "without a name": files.encode(files.litematic(STONE | {"BlockStatePalette": [{"a": 1}, {"a": 1}]})),
    "2 cells where its size needs 3": files.encode(files.sponge((3, 1, 1), ["a", "b"])),
    "1 ids": files.encode(files.mcedit((2, 1, 1), [(1, 0)])),
    "outside its size": files.encode(files.structure((2, 1, 1), ["a", "b"]) | {"size": [1, 1, 1]}),
    "size is negative": files.encode(files.structure((1, 1, 1), ["a"]) | {"size": [1, -1, 1]}),
    "list of no known type": b"\x0a\0\0" + files.key(9, "a") + b"\0\x7f\xff\xff\xff\0",
    "4097x1x1, and the limit is 4,096 a side": files.encode(
        files.litematic(files.region((4097, 1, 1), ["a"]))
    ),
    "65535x1x1": files.encode(files.sponge((-1, 1, 1), ["a"])),
    "1x1x5001": files.encode(files.litematic(STONE, files.region((1, 1, 1), ["a"], at=(0, 0, 5000)))),
    "a side": files.encode(files.litematic(STONE | {"Size": files.xyz([Long(-(2**63))] * 3)})),
    "64,160,000 cells": files.encode(files.mcedit((400, 401, 400), [(1, 0)])),
    "overlapping regions": files.encode(files.litematic(*[files.region((400, 400, 400), ["a"])] * 3)),
    "too many regions: 257": files.encode(files.litematic(*[STONE] * 257)),
    "nested too deeply": nested(512),
    "too many NBT values": files.repeating(
        b"\x0a\0\0" + files.key(9, "a") + struct.pack(">BI", 10, 3 << 20), b"\0", 4 << 20
    ),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_is_one_line_that_names_the_file_and_the_cause(cause, tmp_path):
    path = tmp_path / "house.litematic"
    path.write_bytes(REFUSALS[cause])

    with pytest.raises(SchematicError, match=rf"^house\.litematic: .*{cause}.*\.\Z"):
        read_schematic(path)


def test_a_path_that_is_no_file_is_refused(tmp_path):
    with pytest.raises(SchematicError, match="no such file"):
        read_schematic(tmp_path / "missing.schem")
    with pytest.raises(SchematicError, match="folder"):
        read_schematic(tmp_path)
    with pytest.raises(SchematicError, match="cannot be read"):
        read_schematic(tmp_path / "nul\0")


LIMITED = files.litematic(files.region((3, 2, 1), ["a", "b"] * 3), files.region((1, 1, 1), ["c"]))


@pytest.mark.parametrize(
    ("limit", "exact", "setting"),
    [
        ("max_file_bytes", len(files.encode(LIMITED)), "max_file_mb"),
        ("max_unpacked_bytes", len(files.encode(LIMITED, zipped=False)), "max_unpacked_mb"),
        ("max_side", 3, "max_side"),
        ("max_cells", 6, "max_cells"),
        ("max_regions", 2, "max_regions"),
        ("max_states", 4, "max_states"),
        ("max_depth", 5, "max_depth"),
    ],
)
def test_a_limit_admits_its_own_figure_and_names_its_setting(limit, exact, setting):
    data = files.encode(LIMITED)

    assert read_schematic(data, limits=Limits(**{limit: exact})).block_count == 6
    with pytest.raises(SchematicError, match=f"schematics.{setting}"):
        read_schematic(data, limits=Limits(**{limit: exact - 1}))


def test_nesting_of_512_is_allowed():
    with pytest.raises(SchematicError, match="data file, but not a schematic"):
        read_schematic(nested(511))


@pytest.mark.parametrize("kind", files.small_files())
@pytest.mark.parametrize("compressed", [True, False])
def test_every_truncation_is_called_cut_short(kind, compressed):
    data = files.encode(files.small_files()[kind], zipped=compressed)
    for length in range(1, len(data)):
        with pytest.raises(SchematicError, match="cut short"):
            read_schematic(data[:length])


@pytest.mark.slow
@pytest.mark.parametrize("kind", files.small_files())
def test_changed_bytes_are_read_or_refused(kind):
    rng = random.Random(kind)
    whole = files.encode(files.small_files()[kind], zipped=False)
    refused = 0
    for _ in range(300):
        data = bytearray(whole)
        data[rng.randrange(len(data))] = rng.choice([rng.randrange(13), rng.randrange(256), 255])
        try:
            schematic = read_schematic(bytes(data), limits=Limits(max_cells=10_000))
        except SchematicError:
            refused += 1
        else:
            assert schematic.block_count <= schematic.grid.size
    assert 0 < refused < 300
