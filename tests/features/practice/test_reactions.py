import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Box, Face
from tests.features.practice.scripted import Scene, at


def put(scene, cell, state):
    scene.server.update_block(at(*cell), state)


def test_stairs_make_corners(scene):
    put(scene, (5, 0, 5), "oak_stairs[facing=north]")
    put(scene, (5, 0, 4), "oak_stairs[facing=west]")
    assert scene.holds((5, 0, 5), "oak_stairs[shape=outer_left]")
    put(scene, (5, 0, 4), "air")
    put(scene, (5, 0, 6), "oak_stairs[facing=east]")
    assert scene.holds((5, 0, 5), "oak_stairs[shape=inner_right]")


def test_a_wall_loses_its_post_in_a_line_and_grows_tall_under_a_block(scene):
    for x in (5, 4, 6):
        put(scene, (x, 0, 5), "cobblestone_wall")
    assert scene.holds((5, 0, 5), "cobblestone_wall[up=false,east=low,west=low,north=none]")
    put(scene, (5, 1, 5), "stone")
    assert scene.holds((5, 0, 5), "cobblestone_wall[up=false,east=tall,west=tall]")


def test_a_torch_pops_off_as_an_item(scene):
    scene[5, 0, 5], scene[5, 0, 4] = "stone", "wall_torch[facing=north]"
    put(scene, (5, 0, 5), "air")
    assert scene[5, 0, 4].is_air
    assert scene.server.census() == {"torch": 1}


@pytest.mark.parametrize(
    ("mode", "items"), [(m.GameMode.SURVIVAL, {"oak_door": 1}), (m.GameMode.CREATIVE, {})]
)
def test_a_door_opens_and_breaks_as_one(mode, items):
    scene = Scene(game_mode=mode)
    scene.click((0, -1, 3), item="oak_door")
    scene.hold(None)
    scene.click((0, 1, 3), Face.NORTH)
    assert scene.holds((0, 0, 3), "oak_door[open=true,half=lower]")
    scene.dig((0, 1, 3), ticks=None if scene.player.is_creative else 90, face=Face.NORTH)
    assert scene[0, 0, 3].is_air
    assert scene.server.census() == items


def test_sand_falls_and_breaks_on_a_torch(scene):
    scene[6, 0, 5] = "torch"
    put(scene, (5, 4, 5), "sand")
    put(scene, (6, 4, 5), "sand")
    scene.tick(40)
    assert [scene[5, y, 5].name for y in (0, 4)] == ["sand", "air"]
    assert scene.server.census() == {"sand": 1}


def test_water_runs_seven_blocks_washes_away_dust_and_dries_up(scene):
    scene[22, 0, 20] = "redstone_wire"
    before = scene.world.snapshot()
    put(scene, (20, 0, 20), "water")
    scene.tick(60)
    assert [scene[20 + x, 0, 20].get("level") for x in (1, 2, 7, 8)] == ["1", "2", "7", None]
    put(scene, (20, 0, 20), "air")
    scene.tick(200)
    assert list(scene.world.changed_since(before)) == [at(22, 0, 20)]


def test_water_makes_for_a_hole(scene):
    scene[22, -1, 20] = "air"
    put(scene, (20, 0, 20), "water")
    scene.tick(60)
    assert scene.holds((22, -1, 20), "water[level=8]")
    assert scene[19, 0, 20].is_air


def test_two_sources_make_a_third_and_soul_sand_makes_bubbles(scene):
    scene.world.fill(Box(at(5, -1, 5), at(7, -1, 5)), "air")
    scene[6, -2, 5] = "soul_sand"
    put(scene, (5, -1, 5), "water")
    put(scene, (7, -1, 5), "water")
    scene.tick(40)
    assert scene.holds((6, -1, 5), "bubble_column[drag=false]")


@pytest.mark.parametrize(("sides", "soaked"), [((5,), "false"), ((5, 7), "true")])
def test_a_fence_takes_water_from_two_sources_but_not_from_one(scene, sides, soaked):
    scene[6, -1, 5] = "oak_fence"
    for x in sides:
        put(scene, (x, -1, 5), "water")
    scene.tick(10)
    assert scene[6, -1, 5]["waterlogged"] == soaked


def test_water_hardens_powder_and_lava(scene):
    scene[5, -1, 5], scene[6, -1, 5], scene[4, -1, 5] = "air", "lava", "red_concrete_powder"
    put(scene, (5, -1, 5), "water")
    assert [scene[x, -1, 5].name for x in (4, 6)] == ["red_concrete", "obsidian"]


def test_a_bucket_is_emptied_into_a_slab_and_filled_again(survival):
    survival[0, 0, 3] = "oak_slab"
    survival.aim((0, 0, 3))
    survival.use_item("water_bucket")
    assert survival.holds((0, 0, 3), "oak_slab[waterlogged=true]")
    assert survival.player.items() == {"bucket": 1}
    survival.use_item()
    assert survival.holds((0, 0, 3), "oak_slab[waterlogged=false]")
    assert survival.player.items() == {"water_bucket": 1}


@pytest.mark.parametrize(("version", "wet"), [("1.21.4", "true"), ("26.1", "false")])
def test_sneaking_skips_waterlogging_on_new_versions(version, wet):
    scene = Scene(version)
    scene[0, 0, 3] = "oak_slab"
    scene.click((0, 0, 3), item="water_bucket", sneak=True)
    scene.use_item()
    assert scene[0, 0, 3]["waterlogged"] == wet


def test_a_lily_pad_lands_on_water(scene):
    scene[0, -1, 3] = "water"
    scene.aim((0, -1, 3))
    scene.use_item("lily_pad")
    assert scene.holds((0, 0, 3), "lily_pad")


def test_power_runs_down_a_wire_through_a_repeater_and_moves_a_piston(scene):
    for x in (6, 7, 8):
        put(scene, (x, 0, 5), "redstone_wire")
    put(scene, (9, 0, 5), "repeater[facing=west]")
    put(scene, (10, 0, 5), "sticky_piston[facing=east]")
    put(scene, (11, 0, 5), "stone")
    put(scene, (5, 0, 5), "redstone_block")
    scene.tick(10)
    assert [scene[x, 0, 5]["power"] for x in (6, 7, 8)] == ["15", "14", "13"]
    assert [scene[x, 0, 5].name for x in (11, 12)] == ["piston_head", "stone"]
    put(scene, (5, 0, 5), "air")
    scene.tick(10)
    assert [scene[x, 0, 5].name for x in (11, 12)] == ["stone", "air"]


@pytest.mark.parametrize(("order", "stone_at"), [((8, 7), 5), ((7, 8), 4)])
def test_an_observer_pulses_only_if_it_was_there_first(scene, order, stone_at):
    scene[6, 0, 5], scene[5, 0, 5] = "sticky_piston[facing=west]", "stone"
    for x in order:
        put(scene, (x, 0, 5), "observer[facing=east]" if x == 7 else "dirt")
    scene.tick(10)
    assert scene[stone_at, 0, 5].name == "stone"
    assert scene.holds((6, 0, 5), "sticky_piston[extended=false]")


@pytest.mark.parametrize(("beside", "moves"), [("stone", True), ("honey_block", False), ("obsidian", False)])
def test_slime_drags_what_sticks_to_it(scene, beside, moves):
    scene[5, 3, 5], scene[6, 3, 5], scene[6, 3, 6] = "piston[facing=east]", "slime_block", beside
    put(scene, (4, 3, 5), "redstone_block")
    scene.tick(3)
    assert (scene[7, 3, 5].name, scene[6 + moves, 3, 6].name) == ("slime_block", beside)


def test_a_piston_cannot_push_thirteen(scene):
    scene.world.fill(Box(at(6, 0, 5), at(18, 0, 5)), "stone")
    scene[5, 0, 5] = "piston[facing=east]"
    put(scene, (4, 0, 5), "redstone_block")
    scene.tick(3)
    assert scene.holds((5, 0, 5), "piston[extended=false]")


def test_a_comparator_reads_a_composter(scene):
    scene[5, 0, 5], scene[7, 0, 5] = "composter[level=5]", "redstone_wire"
    put(scene, (6, 0, 5), "comparator[facing=west]")
    scene.tick(3)
    assert scene.holds((7, 0, 5), "redstone_wire[power=5]")


def test_power_reaches_nine_rails_and_lights_tnt(scene):
    scene.world.fill(Box(at(6, 0, 5), at(16, 0, 5)), "powered_rail[shape=east_west]")
    scene[4, 0, 5] = "tnt"
    put(scene, (5, 0, 5), "redstone_block")
    assert [scene[x, 0, 5]["powered"] for x in (6, 14, 15)] == ["true", "true", "false"]
    assert scene[4, 0, 5].is_air


def test_a_lever_works_through_a_block(scene):
    scene[0, 0, 3], scene[0, 1, 3] = "stone", "lever[face=floor]"
    scene[1, 0, 3], scene[-1, 0, 3] = "iron_trapdoor", "redstone_wall_torch[facing=west]"
    scene.click((0, 1, 3))
    scene.tick(3)
    assert scene.holds((1, 0, 3), "iron_trapdoor[open=true]")
    assert scene.holds((-1, 0, 3), "redstone_wall_torch[lit=false]")


def test_scaffolding_comes_down_with_its_foot(scene):
    for cell in ((5, 0, 5), (5, 1, 5), (6, 1, 5)):
        scene[cell] = f"scaffolding[distance={cell[0] - 5}]"
    put(scene, (5, 0, 5), "air")
    scene.tick(20)
    assert scene.server.census() == {"scaffolding": 2}


def test_farmland_reverts_under_stone_and_dirt_grows_grass():
    scene = Scene(random_tick_speed=1000)
    scene[5, -1, 5] = "farmland"
    put(scene, (5, 0, 5), "stone")
    put(scene, (7, 0, 5), "dirt")
    scene.tick(40)
    assert [scene[5, -1, 5].name, scene[7, 0, 5].name] == ["dirt", "grass_block"]


def test_a_large_fill_reaches_the_client_and_reads_back(scene):
    box = Box(at(-10, 0, 3), at(20, 9, 30))
    scene.world.fill(box, "stone")
    scene.tick()
    assert len(scene.got(m.ChunkData)) == 25 + 6
    assert (scene.world.read(box.grown(1)) == scene.world.state_id("stone")).sum() == box.volume
