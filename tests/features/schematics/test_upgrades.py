import pytest

from hodman_features.schematics import Schematic, adapt, left_out_reason, read_schematic
from hodman_features.schematics.legacy.numbers import NAMES
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named
from tests.support import schematic_files as files
from tests.support.shared import shared_path


def upgraded(root, version=NEWEST):
    schematic = adapt(read_schematic(files.encode(root)), registry_for(version))
    return [schematic.palette[index] for index in schematic.grid.flat]


def complete(*texts, version=NEWEST):
    """Unknown blocks stay as they are written."""
    return [registry_for(version).complete(state) or state for state in map(BlockState.parse, texts)]


def row(cells, data_version, format_version=5):
    region = files.region((len(cells), 1, 1), cells)
    return files.litematic(region, MinecraftDataVersion=data_version, Version=format_version)


@pytest.mark.parametrize(
    ("number", "data", "expected"),
    [
        (1, 6, "polished_andesite"),
        (2, 0, "grass_block"),
        (8, 3, "water[level=3]"),
        (17, 6, "birch_log[axis=x]"),
        (17, 13, "spruce_wood"),
        (18, 4, "oak_leaves[persistent=true]"),
        (24, 2, "cut_sandstone"),
        (31, 1, "short_grass"),
        (35, 8, "light_gray_wool"),
        (43, 8, "smooth_stone"),
        (44, 8, "smooth_stone_slab[type=top]"),
        (44, 5, "stone_brick_slab"),
        (50, 3, "wall_torch[facing=south]"),
        (50, 5, "torch"),
        (62, 4, "furnace[facing=west,lit=true]"),
        (67, 6, "cobblestone_stairs[facing=south,half=top]"),
        (69, 14, "lever[face=floor,facing=west,powered=true]"),
        (75, 1, "redstone_wall_torch[facing=east,lit=false]"),
        (78, 2, "snow[layers=3]"),
        (80, 0, "snow_block"),
        (86, 1, "carved_pumpkin[facing=west]"),
        (93, 14, "repeater[facing=north,delay=4]"),
        (96, 13, "oak_trapdoor[facing=south,half=top,open=true]"),
        (99, 10, "mushroom_stem[up=false,down=false]"),
        (118, 2, "water_cauldron[level=2]"),
        (145, 9, "damaged_anvil[facing=west]"),
        (155, 4, "quartz_pillar[axis=z]"),
        (208, 0, "dirt_path"),
        (243, 3, "light_gray_glazed_terracotta[facing=east]"),
        (252, 15, "black_concrete_powder"),
        (253, 0, "legacy:253"),
    ],
)
def test_numeric_ids(number, data, expected):
    assert upgraded(files.mcedit((1, 1, 1), [(number, data)])) == complete(expected)


@pytest.mark.parametrize("version", [SUPPORTED[0], NEWEST], ids=str)
def test_every_number_and_data_is_a_known_block(version):
    cells = [(number, data) for number in NAMES if number not in (0, 217) for data in range(16)]

    states = upgraded(files.mcedit((len(cells), 1, 1), cells), version)

    assert [s for s in states if s.is_air or s.name not in registry_for(version).blocks] == []


@pytest.mark.parametrize(("tool", "high_bits"), [({"WEOriginX": 0}, 0x01), ({}, 0x10)])
def test_ids_past_255_are_named_by_the_files_own_mapping(tool, high_bits):
    root = files.mcedit((2, 1, 1), [(1, 0), (1, 0)], AddBlocks=files.byte_array([high_bits]), **tool)

    assert upgraded(root) == complete("legacy:257", "stone")
    assert upgraded(root | {"SchematicaMapping": {"Chisel:marble": 257}}) == complete(
        "chisel:marble", "stone"
    )


def test_halves_of_old_doors_and_plants_inform_each_other():
    door = "oak_door[facing=west,open=true,hinge=right,half={}]"

    assert upgraded(files.mcedit((2, 2, 1), [(64, 6), (175, 4), (64, 9), (175, 10)])) == complete(
        door.format("lower"), "rose_bush[half=lower]", door.format("upper"), "rose_bush[half=upper]"
    )


@pytest.mark.parametrize("gap", [0, 1])
@pytest.mark.parametrize(
    ("data", "facing", "types"),
    [
        (2, "north", "left right"),
        (3, "south", "right left"),
        (4, "west", "right left"),
        (5, "east", "left right"),
    ],
)
def test_old_chests_side_by_side_are_one(gap, data, facing, types):
    cells = [(0, 0)] * gap + [(54, data), (54, data), (146, data)]
    size = (len(cells), 1, 1) if facing in ("north", "south") else (1, 1, len(cells))

    assert upgraded(files.mcedit(size, cells))[gap:] == complete(
        *(f"chest[facing={facing},type={kind}]" for kind in types.split()), f"trapped_chest[facing={facing}]"
    )


@pytest.mark.parametrize(
    ("cell", "entity", "expected"),
    [
        ((26, 10), {"color": 11}, "blue_bed[facing=north,part=head]"),
        ((177, 5), {"Base": 1}, "red_wall_banner[facing=east]"),
        ((144, 1), {"SkullType": 4, "Rot": 6}, "creeper_head[rotation=6]"),
        ((144, 4), {"SkullType": 1}, "wither_skeleton_wall_skull[facing=west]"),
        ((25, 0), {"note": 17}, "note_block[note=17]"),
        ((140, 0), {"Item": "minecraft:red_flower", "Data": 3}, "potted_azure_bluet"),
        ((140, 0), {"Item": 31, "Data": 2}, "potted_fern"),
        ((140, 3), {"Item": "minecraft:air"}, "flower_pot"),
    ],
)
def test_old_block_entities_give_the_look(cell, entity, expected):
    root = files.mcedit((1, 1, 1), [cell], TileEntities=[files.xyz((0, 0, 0)) | entity])

    assert upgraded(root) == complete(expected)


@pytest.mark.parametrize(
    ("root", "expected"),
    [
        (row(["grass", "snow"], 0, 4), ["grass_block", "snow_block"]),
        (row(["grass", "snow"], 2586), ["short_grass", "snow"]),
        (row(["grass", "wool[color=lime]", "planks"], 3465), ["grass_block", "lime_wool", "oak_planks"]),
        (row(["grass", "oak_planks"], 1343, 4), ["short_grass", "oak_planks"]),
        (row(["stone[variant=marble]", "create:shaft[axis=x]"], 0, 4), ["marble", "create:shaft[axis=x]"]),
        (row(["stone_slab", "sign", "kelp"], 1631), ["smooth_stone_slab", "oak_sign", "kelp"]),
        (row(["stone_slab", "lantern"], 1631), ["stone_slab", "lantern"]),
        (row(["stone_slab", "purple_shulker_box"], 1631), ["smooth_stone_slab", "purple_shulker_box"]),
        (row(["stone_slab"], 1976), ["stone_slab"]),
        (row(["brick_wall[east=true,west=false]"], 1976), ["brick_wall[east=low,west=none]"]),
        (row(["redstone_wire[north=up]"], 2230), ["redstone_wire[north=up,south=side]"]),
        (row(["redstone_wire"], 2586), ["redstone_wire"]),
        (row(["cauldron[level=0]", "cauldron[level=3]"], 2586), ["cauldron", "water_cauldron[level=3]"]),
        (row(["creaking_heart[active=true]"], 4189), ["creaking_heart[creaking_heart_state=awake]"]),
        (row(["oak_log[colour=red,axis=w]"], 3465), ["oak_log[axis=y]"]),
    ],
)
def test_named_states_are_upgraded_by_what_they_are_and_only_then_by_their_stamp(root, expected):
    assert upgraded(root) == complete(*expected)


def test_renames_are_undone_for_an_older_server_and_what_it_lacks_keeps_its_name():
    old = version_named("1.20.1")

    assert upgraded(
        row(["short_grass", "iron_chain[axis=x]", "crafter[crafting=false]"], 4671), old
    ) == complete("grass", "chain[axis=x]", "crafter[crafting=false]", version=old)


@pytest.mark.parametrize("version", SUPPORTED[:-1], ids=str)
def test_every_block_of_a_supported_version_goes_to_the_newest_and_back(version):
    old, new = registry_for(version), registry_for(NEWEST)
    blocks = {BlockPos(x, 0, 0): block.default for x, block in enumerate(old.blocks.values())}
    schematic = Schematic.from_blocks(blocks)

    there = adapt(schematic, new)

    assert [state for state in there.palette if state.name not in new.blocks] == []
    assert adapt(there, old).palette == schematic.palette


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["1-12.litematic", "1-12.schematic", "1-13.schem", "1-14.litematic", "1-20-2.litematic"]
)
def test_sheets_of_every_state_upgrade_with_nothing_unknown(name):
    registry = registry_for(NEWEST)
    schematic = read_schematic(shared_path("schematics", f"all-states-{name}"))

    adapted = adapt(schematic, registry)

    assert [state for state in adapted.counts if left_out_reason(state, registry) == "unknown"] == []
    assert adapted.block_count == schematic.block_count
