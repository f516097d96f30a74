import random

import litemapy
import nbtlib
import pytest
from nbtlib import Byte, Short

from hodman_features.schematics import (
    Contents,
    Filling,
    Fitting,
    Ink,
    Report,
    adapt,
    read_schematic,
    transform,
    write_litematic,
)
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, version_named
from tests.support import schematic_files as files
from tests.support.file_fuzzing import check_schematic, schematic_roots, spoil
from tests.support.furnished_files import SIZE, TAGGED, WITH_COMPONENTS, roots
from tests.support.shared import shared_path

REGISTRY = registry_for(NEWEST)
SLOTS = (
    None,
    ItemStack("stick", 4, custom_name="filter"),
    ItemStack("potion", potion="water"),
    ItemStack("shulker_box", contents=(None, ItemStack("dirt", 9))),
)


def read(root):
    return read_schematic(files.encode(root))


def figures(schematic):
    return {figure.kind: figure for figure in schematic.furnishings.figures}


@pytest.mark.parametrize("items", [TAGGED, WITH_COMPONENTS], ids=["tags", "components"])
@pytest.mark.parametrize("kind", roots())
def test_contents_and_entities_are_read_from_every_format(kind, items):
    schematic = read(roots(items)[kind])
    held, found = schematic.furnishings, figures(schematic)

    assert held.contents[0, 0, 0].slots == found["hopper_minecart"].slots == SLOTS
    assert held.inks == {(1, 0, 0): (Ink("red", True), Ink())}
    assert held.patterns == {(2, 0, 0): (("creeper", "blue"),)}
    assert {name: figure.cell for name, figure in found.items()} == {
        "item_frame": (3, 1, 0),
        "painting": (0, 2, 0),
        "armor_stand": (2, 0, 2),
        "hopper_minecart": (3, 0, 0),
        "villager": (3, 0, 0),
        "birch_chest_boat": (0, 0, 2),
    }
    frame = found["item_frame"]
    assert (frame.facing, frame.slots, frame.turn) == (Face.SOUTH, (ItemStack("clock"),), 5)
    assert set(found["painting"].cells) == {(0, 2, 0), (1, 2, 0), (0, 3, 0), (1, 3, 0)}
    assert (found["armor_stand"].yaw, found["armor_stand"].slots[5]) == (45, ItemStack("pumpkin"))


def test_a_file_of_1_12_has_its_own_numbers_and_names():
    wool = {"Slot": Byte(0), "id": "minecraft:wool", "Count": Byte(3), "Damage": Short(14)}
    entities = [
        {"id": "ItemFrame", "Facing": Byte(1), "Pos": [10.96875, 20.5, 30.5]},
        {
            "id": "minecraft:painting",
            "Motive": "SkullAndRoses",
            "Facing": Byte(0),
            "Pos": [11.0, 21.0, 30.03],
        },
    ]
    root = files.mcedit((2, 2, 1), [(54, 2), *[(0, 0)] * 3], WEOriginX=10, WEOriginY=20, WEOriginZ=30)
    schematic = read(
        root | {"Entities": entities, "TileEntities": [files.xyz((0, 0, 0)) | {"Items": [wool]}]}
    )

    frame, painting = schematic.furnishings.figures
    assert schematic.furnishings.contents[0, 0, 0].slots == (ItemStack("red_wool", 3),)
    assert (frame.kind, frame.cell, frame.facing) == ("item_frame", (0, 0, 0), Face.WEST)
    assert (painting.picture, painting.cell, painting.canvas) == ("skull_and_roses", (0, 0, 0), (2, 2))


@pytest.mark.parametrize("mirror", [None, "x", "z"])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_furnishings_turn_as_the_blocks_at_their_places_do(rotation, mirror):
    marks = dict.fromkeys([(0, 2, 0), (1, 2, 0), (0, 3, 0), (1, 3, 0)], "ladder[facing=south]")
    marks |= {(0, 0, 0): "hopper", (2, 0, 2): "oak_sign[rotation=2]"}
    cells = [marks.get((x, y, z), "air") for y in range(4) for z in range(3) for x in range(4)]
    root = roots()["structure"] | {
        key: files.structure(SIZE, cells, entities=[((0, 0, 0), {"Items": TAGGED})])[key]
        for key in ("palette", "blocks")
    }

    turned = transform(read(root), rotation=rotation, mirror=mirror)

    painting, stand = figures(turned)["painting"], figures(turned)["armor_stand"]
    assert [str(turned.block_at(cell)) for cell in painting.cells] == [
        f"ladder[facing={painting.facing.label}]"
    ] * 4
    assert int(turned.block_at(stand.cell)["rotation"]) * 22.5 == stand.yaw
    assert [turned.block_at(cell).name for cell in turned.furnishings.contents] == ["hopper"]


@pytest.mark.parametrize("release", ["1.20.1", "1.21.1", "26.2"])
def test_what_is_written_reads_back_here_and_in_litemapy(release, tmp_path):
    schematic = adapt(read(roots()["litematic"]), registry_for(version_named(release)))

    write_litematic(schematic, path := tmp_path / "copy.litematic")

    assert read_schematic(path).furnishings == schematic.furnishings
    (region,) = litemapy.Schematic.load(path).regions.values()
    assert ("minecraft:painting", (1.0, 3.0, 0.03125)) in [
        (each.id, each.position) for each in region.entities
    ]


def test_working_containers_are_a_machines_and_those_that_a_comparator_reads():
    row = ["comparator[facing=east]", "stone", "barrel", "barrel", "dropper", "chest[facing=north,type=left]"]
    row += ["chest[facing=north,type=right]", "comparator[facing=west]", "barrel"]
    held = [((x, 0, 0), {"Items": [{"id": "dirt", "count": x}]}) for x in (2, 3, 4, 5, 6, 8)]
    schematic = adapt(read(files.structure((9, 1, 1), row, entities=held)), REGISTRY)

    def filled(filling):
        return sorted(cell.x for cell in Fitting.of(schematic, REGISTRY, filling).contents)

    assert [filled(filling) for filling in Filling] == [[2, 4, 5, 6], [2, 3, 4, 5, 6, 8], []]
    assert Report.of(schematic, REGISTRY).as_json()["materials"]["minecraft:dirt"] == 2 + 4 + 5 + 6


@pytest.mark.parametrize("name", ["bee-farm", "brewer", "villager-trading-hall"])
def test_real_contents_are_those_that_nbtlib_finds(name):
    path = shared_path("schematics", f"{name}.litematic")
    schematic, expected = read_schematic(path), {}
    for region in nbtlib.load(path)["Regions"].values():
        low = [int(region["Position"][a]) + min(int(region["Size"][a]) + 1, 0) for a in "xyz"]
        for tile in region["TileEntities"]:
            at = BlockPos(*(int(tile[a]) + low[n] - schematic.offset[n] for n, a in enumerate("xyz")))
            expected |= {(at, row["Slot"]): (row["id"][10:], row["Count"]) for row in tile.get("Items", ())}

    assert expected == {
        (at, slot): (stack.name, stack.count)
        for at, held in schematic.furnishings.contents.items()
        for slot, stack in enumerate(held.slots)
        if stack and schematic.block_at(at).name != "lectern"
    }


def test_any_value_anywhere_is_read_or_refused(tmp_path):
    chance = random.Random(22)
    spoilt = (spoil(chance.choice(schematic_roots()), chance) for _ in range(150))

    assert 50 < sum(check_schematic(files.encode(root), tmp_path) for root in spoilt) < 150


def test_an_enchantments_name_stays_on_its_line():
    bow = {"id": "bow", "components": {"enchantments": {"a\nb": 1}}}
    root = files.sponge((1, 1, 1), ["hopper"], entities=[((0, 0, 0), {"Items": [bow]})])

    assert Report.of(read(root), REGISTRY).special == [("bow with a b 1 with data of its own", 1)]


@pytest.mark.parametrize("block", ["mod:chest[type=left]", "mod:pipe[enabled=true,facing=in]"])
def test_a_mods_container_need_not_have_the_games_properties(block, tmp_path):
    root = files.sponge((1, 1, 1), [block], entities=[((0, 0, 0), {"Items": [{"id": "dirt"}]})])

    for filling in Filling:
        report = Report.of(read(root), REGISTRY, filling)
        assert (report.unknown, report.materials) == (1, ())


@pytest.mark.parametrize("version", [2, 3])
def test_a_lecterns_page_a_disc_and_what_a_pot_holds_are_read_and_written(version, tmp_path):
    book = {"id": "writable_book", "tag": {"pages": list("abcd")}}
    held = [
        ((0, 0, 0), {"Book": book, "Page": 2}),
        ((1, 0, 0), {"RecordItem": {"id": "music_disc_cat"}}),
        ((2, 0, 0), {"item": {"id": "egg", "count": 5}}),
    ]
    blocks = ["lectern", "jukebox", "decorated_pot"]
    schematic = read(files.sponge((3, 1, 1), blocks, version=version, entities=held))

    write_litematic(schematic, path := tmp_path / "copy.litematic")

    assert schematic.furnishings.contents == {
        (0, 0, 0): Contents((ItemStack("writable_book", pages=tuple("abcd")),), page=2),
        (1, 0, 0): Contents((ItemStack("music_disc_cat"),)),
        (2, 0, 0): Contents((ItemStack("egg", 5),)),
    }
    assert read_schematic(path).furnishings == schematic.furnishings


@pytest.mark.parametrize(
    ("old", "damage", "new"),
    [
        ("bed", 8, "light_gray_bed"),
        ("skull", 1, "wither_skeleton_skull"),
        ("skull", 4, "creeper_head"),
        ("anvil", 2, "damaged_anvil"),
        ("melon", 0, "melon_slice"),
        ("melon_block", 0, "melon"),
    ],
)
def test_an_item_of_1_12_is_not_always_numbered_as_its_block(old, damage, new):
    item = {"Slot": Byte(0), "id": f"minecraft:{old}", "Count": Byte(1), "Damage": Short(damage)}
    root = files.mcedit((1, 1, 1), [(54, 2)], TileEntities=[files.xyz((0, 0, 0)) | {"Items": [item]}])

    assert read(root).furnishings.contents[0, 0, 0].slots == (ItemStack(new),)
