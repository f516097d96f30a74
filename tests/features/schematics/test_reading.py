import gzip
import hashlib
import json
import random

import numpy as np
import pytest

from hodman_features.schematics import OUTSIDE, read_schematic
from hodman_features.schematics.formats import litematic, sponge
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import BlockPos
from tests.support import schematic_files as files
from tests.support.shared import shared_path

WRITERS = {
    "litematic": lambda size, cells: files.litematic(files.region(size, cells)),
    "sponge 1": lambda size, cells: files.sponge(size, cells, version=1),
    "sponge 2": lambda size, cells: files.sponge(size, cells, step=61),
    "sponge 3": lambda size, cells: files.sponge(size, cells, version=3),
    "structure": files.structure,
    "structure with state first": lambda size, cells: files.structure(size, cells, keys=("state", "pos")),
}


def read(root, **options):
    return read_schematic(files.encode(root, **options))


def texts(schematic):
    return [None if index == OUTSIDE else str(schematic.palette[index]) for index in schematic.grid.flat]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("states", [1, 3, 4, 5, 31, 129, 600])
def test_random_builds_read_back_cell_for_cell(kind, states, monkeypatch):
    # Small slices put their seams inside these builds.
    monkeypatch.setattr(litematic, "SLICE", 64)
    monkeypatch.setattr(sponge, "SLICE", 64)
    rng = random.Random(states)
    size = rng.randint(7, 12), rng.randint(3, 7), rng.randint(7, 12)
    cells = [f"mod:block[n={rng.randrange(states)}]" for _ in range(size[0] * size[1] * size[2])]

    schematic = read(WRITERS[kind](size, cells), zipped=bool(states % 2))

    assert (schematic.size, schematic.format) == (size, kind.split()[0])
    assert texts(schematic) == cells
    assert str(schematic.block_at(BlockPos(1, 2, 3))) == cells[(2 * size[2] + 3) * size[0] + 1]


@pytest.mark.parametrize("bits", range(2, 17))
def test_every_width_of_index_packs_and_unpacks(bits):
    rng = random.Random(bits)
    indices = [rng.randrange(1 << bits) for _ in range(203)]
    words = np.asarray(files.packed(indices, 1 << bits))

    assert litematic.unpack_bits(words.view(">u8"), bits, len(indices)).tolist() == indices
    assert litematic.pack_bits(np.array(indices, np.uint16), bits).tolist() == words.tolist()


def test_a_later_region_wins_but_its_air_erases_nothing():
    schematic = read(
        files.litematic(
            files.region((4, 1, 1), ["stone", "stone", "stone", "stone"], at=(-5, 9, 2)),
            files.region((4, 1, 1), ["glass", "cave_air", "structure_void", "air"], at=(-4, 9, 2)),
            files.region((-2, -1, -1), ["dirt", "sand"], at=(2, 9, 2)),
        )
    )

    assert texts(schematic) == ["stone", "glass", "stone", "stone", "air", None, "dirt", "sand"]
    assert (schematic.regions, schematic.block_count, schematic.offset) == (3, 6, (-5, 9, 2))


def test_a_cell_that_a_structure_does_not_list_is_not_air():
    schematic = read(files.structure((3, 1, 1), ["stone", None, "air"]))

    assert [schematic.block_at(BlockPos(x, 0, 0)) for x in range(-1, 4)] == [
        *(None, BlockState("stone"), None, AIR, None)
    ]


def test_a_structure_with_several_palettes_takes_the_first():
    root = files.structure((1, 1, 1), ["stone"], palettes=[[files.entry("dirt")], [files.entry("sand")]])
    del root["palette"]

    assert texts(read(root)) == ["dirt"]


def test_the_newer_spellings_of_a_palette_entry_are_read():
    palette = [{"": "minecraft:air"}, files.entry("oak_log[axis=z]", ("id", "properties")), {"": "dirt"}]
    region = files.region((2, 1, 1), ["a", "b"], BlockStatePalette=palette)

    assert texts(read(files.litematic(region, Version=7))) == ["oak_log[axis=z]", "dirt"]


def test_the_content_tells_the_format_and_the_file_gives_the_name(tmp_path):
    path = tmp_path / "Château 2.litematic"
    path.write_bytes(files.encode(files.sponge((1, 1, 1), ["stone"])))

    schematic = read_schematic(path)

    assert (schematic.format, schematic.name) == ("sponge", "Château 2")
    assert schematic.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize(
    "wrap",
    [
        lambda raw: gzip.compress(gzip.compress(raw)),
        lambda raw: gzip.compress(raw[:20]) + gzip.compress(raw[20:]),
        lambda raw: gzip.compress(raw) + bytes(100),
    ],
    ids=["twice", "in members", "padded"],
)
def test_odd_but_whole_compression_is_read(wrap):
    assert texts(read_schematic(wrap(files.encode(files.sponge((1, 1, 1), ["stone"]), zipped=False)))) == [
        "stone"
    ]


@pytest.mark.parametrize("kind", ["litematic", "sponge 2", "sponge 3", "structure"])
def test_sign_text_is_kept_and_contents_are_counted(kind):
    schematic = read(files.small_files()[kind])

    assert {at: text.front for at, text in schematic.signs.items()} == {(0, 0, 1): ("ab", "", "", "")}
    assert (schematic.filled_containers, schematic.entities) == (1, kind == "litematic")


@pytest.mark.parametrize(
    ("data_version", "entity", "front", "back"),
    [
        (0, {"Text1": "[1]", "Text2": "plain", "Text3": "null"}, ("[1]", "plain", "", ""), ""),
        (2586, {"Text2": '{"extra":[{"text":"h"},"i"],"text":""}'}, ("", "hi", "", ""), ""),
        (3465, {"back_text": {"messages": ['"é"']}}, ("", "", "", ""), "é"),
        (4671, {"front_text": {"messages": ['"quoted"', "b", "", ""]}}, ('"quoted"', "b", "", ""), ""),
        (4671, {"front_text": {"messages": [{"text": "a"}, {"": "b"}]}}, ("a", "b", "", ""), ""),
        (4671, {"front_text": {"messages": ['{"text":"a"}', '""', '""', '""']}}, ("a", "", "", ""), ""),
        (0, {"Text1": "a" + "🏠" * 300}, ("a" + "🏠" * 191, "", "", ""), ""),
        (3465, {"Text1": "[" * 5000, "Text2": '"\\ud800"'}, ("[" * 384, "?", "", ""), ""),
    ],
)
def test_signs_of_every_age_are_read(data_version, entity, front, back):
    region = files.region(
        (-2, 1, 1), ["air", "oak_sign"], at=(7, 0, 0), TileEntities=[files.xyz((1, 0, 0)) | entity]
    )

    text = read(files.litematic(region, MinecraftDataVersion=data_version)).signs[1, 0, 0]

    assert (text.front, text.back[0]) == (front, back)


@pytest.mark.slow
def test_real_files_have_the_size_and_count_that_another_reader_found():
    expected = json.loads(shared_path("schematics", "manifest.json").read_text("utf-8"))
    assert expected
    for sample in expected:
        schematic = read_schematic(shared_path("schematics", sample["file"]))
        found = (
            schematic.format,
            list(schematic.size),
            schematic.regions,
            schematic.block_count,
            schematic.entities,
        )
        wanted = tuple(sample[key] for key in ("format", "size", "regions", "blocks", "entities"))
        assert found == wanted, sample["file"]
