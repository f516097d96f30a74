import json
import re
from random import Random

import pytest

from hodman_protocol.blocks import BlockState, qualified_name
from hodman_protocol.data import read_table
from hodman_protocol.geometry import Face
from hodman_protocol.registry import Recipe, Trait, registry_for
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.nbt import write_nbt
from hodman_protocol.wire.packets import Direction, State
from tests.support.shared import shared_path

every_version = pytest.mark.parametrize(
    "registry", list(map(registry_for, SUPPORTED)), ids=lambda each: str(each.version)
)


def id_of(registry, text):
    return registry.state_id(BlockState.parse(text))


@every_version
def test_state_ids_round_trip(registry):
    last = registry.state_count - 1
    for state_id in (0, last, *Random(1).sample(range(last), 300)):
        assert registry.state_id(BlockState.parse(str(registry.state(state_id)))) == state_id
    assert registry.state(0).name == registry.item_name(0) == "air"
    assert len(registry.traits) == registry.state_count <= 0xFFFF
    for unknown in (-1, last + 1):
        with pytest.raises(KeyError):
            registry.state(unknown)


@every_version
def test_odd_states_are_completed(registry):
    odd = BlockState.parse("oak_stairs[facing=east,half=sideways,colour=red]")
    assert (
        str(registry.complete(odd)) == "oak_stairs[facing=east,half=bottom,shape=straight,waterlogged=false]"
    )
    assert registry.complete(BlockState("mod:stone")) is None


@every_version
def test_traits_follow_the_game(registry):
    expected = {
        Trait.REPLACEABLE: ("air water fern vine fire snow[layers=1]", "snow[layers=2] poppy torch"),
        Trait.FULL_CUBE: ("stone glass oak_slab[type=double]", "oak_slab chest soul_sand"),
        Trait.NO_COLLISION: ("torch oak_fence_gate[open=true]", "white_carpet oak_fence_gate"),
        Trait.NO_OUTLINE: ("air water", "torch"),
        Trait.SOLID: ("stone oak_sign oak_slab", "torch white_carpet"),
        Trait.WATER: ("water[level=3] kelp oak_slab[waterlogged=true]", "oak_slab lava water_cauldron"),
        Trait.CLIMBABLE: ("ladder vine scaffolding", "oak_fence"),
        Trait.GRAVITY: ("sand anvil red_concrete_powder suspicious_sand", "sandstone"),
        Trait.BLOCK_ENTITY: ("chest oak_wall_sign", "crafting_table"),
        Trait.CONDUCTS_REDSTONE: ("stone", "glass oak_slab"),
    }
    for trait, (have, lack) in expected.items():
        found = [
            text for text in f"{have} {lack}".split() if registry.traits[id_of(registry, text)] & int(trait)
        ]
        assert found == have.split(), trait


@every_version
def test_sturdy_faces_follow_the_game(registry):
    expected = {
        ("oak_stairs[facing=east,half=top]", "full"): "up east",
        ("oak_slab", "centre"): "down",
        ("oak_fence", "full"): "",
        ("oak_fence", "centre"): "down up",
        ("oak_fence_gate", "centre"): "up",
        ("hopper", "rigid"): "up",
        ("oak_leaves", "centre"): "",
        ("soul_sand", "full"): "down up north south west east",
        ("snow[layers=8]", "full"): "down up north south west east",
        ("oak_trapdoor[open=true,facing=north]", "full"): "south",
    }
    for (text, support), faces in expected.items():
        assert [
            face.label for face in Face if registry.is_sturdy(id_of(registry, text), face, support)
        ] == faces.split(), text


@every_version
def test_blocks_and_items_know_each_other(registry):
    blocks, items = registry.blocks, registry.items
    assert [blocks[name].item for name in ("wall_torch", "redstone_wire", "water")] == [
        "torch",
        "redstone",
        None,
    ]
    assert [blocks[name].drops for name in ("stone", "glass", "snow", "wall_torch")] == [
        ("cobblestone",),
        (),
        ("snowball",),
        ("torch",),
    ]
    assert (blocks["stone"].needs_tool, blocks["dirt"].needs_tool, blocks["bedrock"].hardness) == (
        True,
        False,
        -1,
    )
    assert (blocks["ice"].friction, blocks["honey_block"].jump_factor, blocks["stone"].map_colour) == (
        0.98,
        0.5,
        0x707070,
    )
    assert (items["bread"].food, items["egg"].stack_size, items["iron_pickaxe"].durability) == (
        (5, 6.0),
        16,
        250,
    )
    assert items["string"].block == "tripwire"
    assert {block.item for block in blocks.values()} <= {None, *items}
    assert {"oak_log", "stripped_warped_hyphae"} <= registry.block_tag("minecraft:logs")
    assert not registry.item_tag("no such tag")


def test_offset_blocks_are_centred_and_shift_as_in_java():
    registry = registry_for(NEWEST)
    bamboo = id_of(registry, "bamboo")
    assert registry.collision(bamboo) == ((6.5 / 16, 0, 6.5 / 16, 9.5 / 16, 1, 9.5 / 16),)
    assert registry.shape_offset(bamboo, 0, 0) == (-0.25, -0.25)
    assert registry.shape_offset(bamboo, -29999, 123456) == pytest.approx((-0.1500, -0.1167), abs=1e-4)
    assert registry.shape_offset(id_of(registry, "stone"), 5, 5) == (0, 0)


@every_version
def test_recipes_take_any_fitting_ingredient(registry):
    recipes, planks = registry.recipes, registry.item_tag("planks")
    assert recipes["chest"] == (Recipe("crafting", "chest", 1, (*[planks] * 4, None, *[planks] * 4), 3),)
    assert recipes["oak_planks"][0].ingredients == (registry.item_tag("oak_logs"),)
    assert (
        Recipe("stonecutting", "stone_brick_slab", 2, (frozenset(["stone"]),), 0)
        in recipes["stone_brick_slab"]
    )
    assert Recipe("smelting", "glass", 1, (frozenset(["sand", "red_sand"]),), 0) in recipes["glass"]
    used = {
        name
        for each in recipes.values()
        for recipe in each
        for choice in recipe.ingredients
        for name in choice or ()
    }
    assert used | set(recipes) <= set(registry.items)


def vanilla_packet(release, file, name, state=State.PLAY):
    payload = shared_path("packets", release, file).read_bytes()[1:]
    return codec_for(version_named(release), state, Direction.TO_CLIENT).decode(name, payload)


def test_recipes_agree_with_a_vanilla_server():
    registry = registry_for(version_named("1.20.1"))
    stations = {
        "crafting_shaped": "crafting",
        "crafting_shapeless": "crafting",
        "smelting": "smelting",
        "stonecutting": "stonecutting",
    }
    theirs = []
    for entry in vanilla_packet("1.20.1", "declare-recipes-1.bin", "declare_recipes")["recipes"]:
        if station := stations.get(entry["type"].removeprefix("minecraft:")):
            data = entry["data"]
            slots = data.get("ingredients") or [data["ingredient"]]
            slots = [slot for row in slots for slot in row] if "width" in data else slots
            choices = tuple(
                frozenset(registry.item_name(stack.item_id) for stack in slot) or None for slot in slots
            )
            result = data["result"]
            theirs.append(
                Recipe(
                    station, registry.item_name(result.item_id), result.size, choices, data.get("width", 0)
                )
            )

    def satisfies(ours, real):
        return (ours.station, ours.count, ours.width, len(ours.ingredients)) == (
            real.station,
            real.count,
            real.width,
            len(real.ingredients),
        ) and all(
            a == b or (a and b and a < b) for a, b in zip(ours.ingredients, real.ingredients, strict=True)
        )

    missing = [
        real.result
        for real in theirs
        if not any(satisfies(each, real) for each in registry.recipes.get(real.result, ()))
    ]
    assert sorted(missing) == ["gold_nugget", "iron_nugget"]
    # The server names the dyeing of shulker boxes without listing it.
    for result, recipes in registry.recipes.items():
        real = [each for each in theirs if each.result == result]
        assert result.endswith("_shulker_box") or all(
            any(satisfies(ours, each) for each in real) for ours in recipes
        ), result


@pytest.mark.parametrize(
    ("release", "file", "state"),
    [("1.20.1", "tags-1.bin", State.PLAY), ("1.21.8", "update-tags.bin", State.CONFIGURATION)],
)
def test_tags_and_ids_agree_with_a_vanilla_server(release, file, state):
    sent = {each["tagType"]: each["tags"] for each in vanilla_packet(release, file, "tags", state)["tags"]}
    ours = read_table(version_named(release), "synced")["tags"]
    assert {"minecraft:block", "minecraft:item"} <= ours.keys()
    for kind, tags in ours.items():
        assert tags == {tag["tagName"]: sorted(tag["entries"]) for tag in sent[kind]}, kind


@every_version
def test_synced_registries_can_be_sent_and_refer_to_known_tags(registry):
    synced = read_table(registry.version, "synced")
    registries = {kind: dict(entries) for kind, entries in synced["registries"].items()}
    assert write_nbt(registries, name=None)
    overworld = registries["minecraft:dimension_type"]["minecraft:overworld"]
    assert (overworld["min_y"], overworld["height"]) == (-64, 384)
    assert qualified_name("msg_command_incoming") in registries["minecraft:chat_type"]
    known = {tag for tags in synced["tags"].values() for tag in tags}
    assert set(re.findall(r'"#(minecraft:[\w/]+)"', json.dumps(registries))) <= known


@every_version
def test_each_state_has_its_own_map_colour(registry):
    def colour(text):
        return registry.map_palette[registry.map_colours[registry.state_id(BlockState.parse(text))]]

    assert len(registry.map_colours) == registry.state_count
    assert [colour(f"oak_log[axis={axis}]") for axis in "xy"] == [0x815631, 0x8F7748]
    assert [colour(f"red_bed[part={part}]") for part in ("head", "foot")] == [0xC7C7C7, 0x993333]
    assert [colour(name) for name in ("air", "glass", "torch", "water")] == [0, 0, 0, 0x4040FF]
