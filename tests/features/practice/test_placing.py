"""The player stands at 0.5 0 0.5, so a click on a cell at a higher z is made facing south."""

import pytest

from hodman_features.practice.rules.blocks.click import Click
from hodman_features.practice.rules.blocks.placing import placed_state
from hodman_features.practice.state.log import Refused
from hodman_protocol import messages as m
from hodman_protocol.geometry import FACES, Face, Look, Vec3
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.features.practice.scripted import Scene, at

GROUND, SPOT = (0, -1, 3), (0, 0, 3)


@pytest.mark.parametrize(
    ("item", "state"),
    [
        ("oak_log", "oak_log[axis=y]"),
        ("oak_stairs", "oak_stairs[facing=south,half=bottom]"),
        ("oak_slab", "oak_slab[type=bottom]"),
        ("oak_trapdoor", "oak_trapdoor[facing=north,half=bottom]"),
        ("oak_fence_gate", "oak_fence_gate[facing=south]"),
        ("furnace", "furnace[facing=north]"),
        ("red_glazed_terracotta", "red_glazed_terracotta[facing=north]"),
        ("campfire", "campfire[facing=south,lit=true]"),
        ("anvil", "anvil[facing=west]"),
        ("piston", "piston[facing=north]"),
        ("observer", "observer[facing=south]"),
        ("crafter", "crafter[orientation=north_up]"),
        ("hopper", "hopper[facing=down]"),
        ("repeater", "repeater[facing=north,delay=1]"),
        ("redstone", "redstone_wire[north=side,south=side,east=side,west=side]"),
        ("lever", "lever[face=floor,facing=south]"),
        ("torch", "torch"),
        ("oak_sign", "oak_sign[rotation=8]"),
        ("skeleton_skull", "skeleton_skull[rotation=0]"),
        ("rail", "rail[shape=north_south]"),
        ("lantern", "lantern[hanging=false]"),
        ("bell", "bell[attachment=floor,facing=south]"),
        ("pointed_dripstone", "pointed_dripstone[vertical_direction=up,thickness=tip]"),
        ("glow_lichen", "glow_lichen[down=true,north=false]"),
        ("pink_petals", "pink_petals[facing=north,flower_amount=1]"),
        ("oak_leaves", "oak_leaves[persistent=true,distance=7]"),
        ("bamboo", "bamboo_sapling"),
        ("brain_coral", "brain_coral[waterlogged=false]"),
        ("scaffolding", "scaffolding[distance=0]"),
    ],
)
def test_on_the_ground(scene, item, state):
    scene.click(GROUND, item=item)
    assert scene.holds(SPOT, state)


@pytest.mark.parametrize(
    ("item", "state"),
    [
        ("oak_log", "oak_log[axis=z]"),
        ("oak_stairs", "oak_stairs[facing=south,half=top]"),
        ("oak_slab", "oak_slab[type=top]"),
        ("oak_trapdoor", "oak_trapdoor[facing=north,half=top]"),
        ("hopper", "hopper[facing=south]"),
        ("stone_button", "stone_button[face=wall,facing=north]"),
        ("soul_torch", "soul_wall_torch[facing=north]"),
        ("ladder", "ladder[facing=north]"),
        ("oak_sign", "oak_wall_sign[facing=north]"),
        ("red_banner", "red_wall_banner[facing=north]"),
        ("zombie_head", "zombie_wall_head[facing=north]"),
        ("dead_fire_coral_fan", "dead_fire_coral_wall_fan[facing=north]"),
        ("bell", "bell[attachment=single_wall,facing=south]"),
        ("end_rod", "end_rod[facing=north]"),
        ("shulker_box", "shulker_box[facing=north]"),
        ("cocoa_beans", "cocoa[facing=south]"),
        ("vine", "vine[south=true]"),
        ("oak_fence", "oak_fence[south=true,north=false]"),
    ],
)
def test_high_on_a_wall(scene, item, state):
    scene[0, 0, 4] = "jungle_log"
    scene.click((0, 0, 4), Face.NORTH, item=item, height=0.8)
    assert scene.holds(SPOT, state)


@pytest.mark.parametrize(
    ("item", "sneak", "state"),
    [
        ("lantern", False, "lantern[hanging=true]"),
        ("oak_hanging_sign", False, "oak_hanging_sign[attached=false,rotation=8]"),
        ("oak_hanging_sign", True, "oak_hanging_sign[attached=true,rotation=8]"),
        ("lever", False, "lever[face=ceiling,facing=south]"),
        ("pointed_dripstone", False, "pointed_dripstone[vertical_direction=down]"),
        ("torch", False, "air"),
    ],
)
def test_under_a_ceiling(scene, item, sneak, state):
    scene[0, 3, 3] = "stone"
    scene.click((0, 3, 3), Face.DOWN, item=item, sneak=sneak)
    assert scene.holds((0, 2, 3), state)


def test_a_wall_hanging_sign_lies_across_the_clicked_face(scene):
    scene[2, 1, 3] = "stone"
    scene.click((2, 1, 3), Face.WEST, item="oak_hanging_sign")
    assert scene.holds((1, 1, 3), "oak_wall_hanging_sign[facing=north]")


@pytest.mark.parametrize(("x", "hinge"), [(0.3, "right"), (0.7, "left")])
def test_a_door_hinges_on_the_clicked_side(scene, x, hinge):
    scene.click(GROUND, item="oak_door", cursor=Vec3(x, 1, 0.5))
    assert scene.holds((0, 1, 3), f"oak_door[facing=south,half=upper,hinge={hinge}]")


def test_a_wall_beside_a_door_outweighs_the_cursor(scene):
    scene[1, 0, 3] = "stone"
    scene.click(GROUND, item="oak_door", cursor=Vec3(0.3, 1, 0.5))
    assert scene.holds(SPOT, "oak_door[hinge=left]")


def test_a_bed_needs_room_for_its_head(scene):
    scene[0, 0, 4] = "stone"
    scene.click(GROUND, item="red_bed")
    scene[0, 0, 4] = "air"
    scene.click(GROUND)
    assert scene.refusals == ["occupied"]
    assert scene.holds((0, 0, 4), "red_bed[part=head,facing=south]")


@pytest.mark.parametrize(("sneak", "types"), [(False, ("left", "right")), (True, ("single", "single"))])
def test_chests_pair_unless_sneaking(scene, sneak, types):
    scene.click(GROUND, item="chest")
    scene.click((1, -1, 3), sneak=sneak)
    assert (scene[SPOT]["type"], scene[1, 0, 3]["type"]) == types


@pytest.mark.parametrize(
    ("item", "clicks", "state"),
    [
        ("oak_slab", 1, "oak_slab[type=double]"),
        ("candle", 3, "candle[candles=4]"),
        ("snow", 2, "snow[layers=3]"),
    ],
)
def test_items_stack_in_one_cell(scene, item, clicks, state):
    scene.click(GROUND, item=item)
    for _ in range(clicks):
        scene.click(SPOT)
    assert scene.holds(SPOT, state)
    assert scene[0, 1, 3].is_air


def test_a_click_on_grass_replaces_it(scene):
    scene[SPOT] = "short_grass"
    scene.click(SPOT, item="stone")
    assert scene.holds(SPOT, "stone")


def test_scaffolding_grows_along_the_heading_from_its_top_and_upwards_from_its_side(scene):
    scene.click(GROUND, item="scaffolding")
    scene.click(SPOT, cursor=Vec3(0.5, 1, 0.5))
    scene.click(SPOT, Face.NORTH, cursor=Vec3(0.5, 0.5, 0))
    assert scene[0, 0, 4].name == scene[0, 1, 3].name == "scaffolding"


def test_a_rail_curves_when_another_joins_its_side(scene):
    for cell in ((0, -1, 3), (0, -1, 2), (1, -1, 3)):
        scene.click(cell, item="rail")
    assert [scene[cell]["shape"] for cell in ((0, 0, 2), SPOT, (1, 0, 3))] == [
        "north_south",
        "north_east",
        "east_west",
    ]


def test_a_rail_climbs_to_one_above(scene):
    scene[0, 0, 4], scene[0, 1, 4] = "stone", "rail"
    scene.click(GROUND, item="rail")
    assert scene.holds(SPOT, "rail[shape=ascending_south]")


@pytest.mark.parametrize(("lag", "facing"), [(True, "east"), (False, "north")])
def test_a_turn_and_a_click_in_one_tick_use_the_old_head(lag, facing):
    scene = Scene(head_yaw_lag=lag)
    scene.hold("piston")
    scene.look(Look(90, 0))
    scene.tick()
    scene.raw_click(GROUND, cursor=scene.aim(GROUND))
    assert scene.holds(SPOT, f"piston[facing={facing}]")


@pytest.mark.parametrize(("yaw", "pitch", "first"), [(0, 44, "south"), (0, 46, "down"), (44, 37, "down")])
def test_the_look_turns_vertical_sooner_on_a_diagonal(scene, yaw, pitch, first):
    click = Click(scene.world, scene[SPOT], at(*SPOT), Face.UP, Vec3(0, 0, 0), Look(yaw, pitch), yaw)
    assert click.sight_order[0].label == first


def test_an_items_block_state_is_applied_and_nonsense_in_it_skipped(scene):
    scene.hold("iron_trapdoor", block_state=(("open", "true"), ("facing", "up"), ("colour", "red")))
    scene.click(GROUND)
    assert scene.holds(SPOT, "iron_trapdoor[open=true,facing=north]")


@pytest.mark.parametrize(
    ("block", "item", "uses", "state"),
    [
        ("repeater", None, 3, "repeater[delay=4]"),
        ("comparator", None, 1, "comparator[mode=subtract]"),
        ("note_block[note=23]", None, 3, "note_block[note=1]"),
        ("lever[face=floor]", "stone", 1, "lever[powered=true]"),
        ("oak_trapdoor", None, 1, "oak_trapdoor[open=true]"),
        ("iron_trapdoor", None, 1, "iron_trapdoor[open=false]"),
        ("oak_fence_gate[facing=north]", None, 1, "oak_fence_gate[open=true,facing=south]"),
        ("redstone_wire[north=side,east=side,south=side,west=side]", None, 1, "redstone_wire[north=none]"),
        ("candle", "flint_and_steel", 1, "candle[lit=true]"),
        ("campfire", "iron_shovel", 1, "campfire[lit=false]"),
        ("dirt", "iron_hoe", 1, "farmland"),
        ("grass_block", "iron_shovel", 1, "dirt_path"),
        ("oak_log[axis=x]", "iron_axe", 1, "stripped_oak_log[axis=x]"),
        ("flower_pot", "poppy", 1, "potted_poppy"),
        ("cauldron", "water_bucket", 1, "water_cauldron[level=3]"),
        ("water_cauldron[level=3]", "glass_bottle", 2, "water_cauldron[level=1]"),
        ("candle_cake", "flint_and_steel", 1, "candle_cake[lit=true]"),
        ("cake", None, 2, "cake[bites=2]"),
        ("composter", "pumpkin_pie", 3, "composter[level=3]"),
        ("copper_golem_statue", None, 2, "copper_golem_statue[copper_golem_pose=running]"),
        ("fern", "bone_meal", 1, "large_fern[half=lower]"),
    ],
)
def test_uses(scene, block, item, uses, state):
    scene[SPOT] = block
    for _ in range(uses):
        scene.click(SPOT, item=item)
    assert scene.holds(SPOT, state)


def test_a_beds_head_follows_the_items_facing(scene):
    scene.hold("red_bed", block_state=(("facing", "east"),))
    scene.click(GROUND)
    assert scene.holds((1, 0, 3), "red_bed[part=head,facing=east]")


def test_a_lamp_lit_by_its_item_burns_until_a_neighbour_changes(scene):
    scene.hold("redstone_lamp", block_state=(("lit", "true"),))
    scene.click(GROUND)
    scene.tick(10)
    assert scene.holds(SPOT, "redstone_lamp[lit=true]")
    scene.server.update_block(at(0, 0, 4), "stone")
    scene.tick(10)
    assert scene.holds(SPOT, "redstone_lamp[lit=false]")


def test_only_sneaking_places_against_a_block_that_reacts(scene):
    scene[SPOT] = "crafter"
    scene.click(SPOT, item="stone")
    assert scene.got(m.WindowOpened)
    assert not scene.log.placements
    scene.click(SPOT, sneak=True)
    assert scene.holds((0, 1, 3), "stone")


def test_a_sign_takes_one_text_for_each_opening(scene):
    scene.click(GROUND, item="oak_sign")
    scene.send(m.UpdateSign(at(*SPOT), ("§cHi", "", "", "")), m.UpdateSign(at(*SPOT), ("again", "", "", "")))
    assert scene.world.sign_text(at(*SPOT)).front == ("Hi", "", "", "")
    assert scene.refusals == ["sign not open"]

    scene.stand(0.5, 0, 6.5)
    scene.click(SPOT, Face.SOUTH)
    assert [editor.front for editor in scene.got(m.SignEditorOpened)] == [True, False]


@pytest.mark.parametrize("version", [SUPPORTED[0], NEWEST], ids=str)
def test_every_block_item_gives_a_real_state_or_a_refusal(version):
    scene = Scene(version.name)
    world, registry = scene.world, scene.world.registry
    scene[0, 5, 0] = "stone"
    never_placed = set()
    for block in filter(None, {item.block for item in registry.items.values()}):
        states = []
        for face in FACES:
            click = Click(
                world, world.default(block), at(0, 5, 0), face, at(0, 5, 0).centre, Look(10, 20), 10
            )
            try:
                states.append(placed_state(click.aimed()))
            except Refused:
                continue
        assert all(registry.complete(state) == state for state in states), block
        never_placed |= set() if states else {block}
    # What will not go on stone needs soil or water.
    assert {"poppy", "wheat", "kelp", "cactus", "cocoa"} < never_placed
    assert not any(name.endswith(("_sign", "_door", "_stairs", "torch", "rail")) for name in never_placed)
