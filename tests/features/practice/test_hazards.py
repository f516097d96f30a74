"""The rules by which the world destroys, spills and hurts."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Box, ChunkPos, Face, Vec3
from hodman_protocol.items import ItemStack
from tests.features.practice.scripted import Scene, at

NETHER = m.Dimension("the_nether", "the_nether", 0, 256, evaporates_water=True)


def put(scene, cell, state):
    scene.server.update_block(at(*cell), state)


def reasons(scene, kind):
    return [entry.reason for entry in scene.log.of(kind)]


def drop(scene, item, cell, count=1):
    return scene.server.drop_item(ItemStack(item, count), at(*cell))


@pytest.fixture
def living():
    return Scene(random_tick_speed=300)


@pytest.mark.parametrize(("dimension", "ticks", "reach"), [(m.Dimension(), 30, 3), (NETHER, 10, 7)])
def test_lava_runs_further_and_faster_in_the_nether(dimension, ticks, reach):
    scene = Scene(dimension=dimension)
    put(scene, (20, 0, 20), "lava")
    scene.tick(ticks - 1)
    assert scene[21, 0, 20].is_air
    scene.tick(ticks * 9)
    assert [scene[20 + x, 0, 20].name for x in (reach, reach + 1)] == ["lava", "air"]


def test_water_makes_cobblestone_of_a_flow_and_falling_lava_makes_stone(scene):
    scene[5, -1, 5], scene[6, -1, 5] = "lava[level=2]", "air"
    put(scene, (6, -1, 5), "water")
    assert scene.holds((5, -1, 5), "cobblestone")
    put(scene, (6, 1, 5), "lava")
    scene.tick(65)
    assert scene.holds((6, -1, 5), "stone")


def test_a_waterlogged_stair_leaks_but_not_through_its_back(scene):
    put(scene, (20, 0, 20), "oak_stairs[facing=north,waterlogged=true]")
    scene.tick(6)
    assert [scene[20, 0, z].name for z in (19, 21)] == ["air", "water"]


@pytest.mark.parametrize(("roof", "burns"), [("oak_planks", True), ("crimson_planks", False)])
def test_lava_sets_fire_to_a_roof(living, roof, burns):
    living[10, -1, 10] = "lava"
    box = Box(at(9, 1, 9), at(11, 1, 11))
    living.world.fill(box, roof)
    living.tick(1200)
    assert ("burnt" in reasons(living, "pop")) == burns
    assert (sum(state.name == roof for state in living.world.blocks_in(box).values()) < 9) == burns


def test_fire_goes_out_except_on_netherrack(living):
    living[8, -1, 5] = "netherrack"
    put(living, (5, 0, 5), "fire")
    put(living, (8, 0, 5), "fire")
    living.tick(2000)
    assert [living[x, 0, 5].name for x in (5, 8)] == ["air", "fire"]


def test_a_torch_melts_ice_within_three_blocks(living):
    living[5, 0, 5], living[7, -1, 5], living[5, -1, 8] = "torch", "ice", "ice"
    living.tick(60)
    assert [living[7, -1, 5].name, living[5, -1, 8].name] == ["water", "ice"]


def test_dug_ice_leaves_water(survival):
    survival[0, 0, 3] = "ice"
    survival.dig((0, 0, 3), ticks=20)
    assert survival.holds((0, 0, 3), "water[level=0]")


def test_leaves_decay_without_their_log_unless_they_were_placed(living):
    living[5, 0, 5] = "oak_log"
    living[5, 1, 5], living[6, 0, 5] = "oak_leaves[distance=1]", "oak_leaves[distance=1,persistent=true]"
    living.tick(60)
    assert living.log.of("pop") == []
    put(living, (5, 0, 5), "air")
    living.tick(60)
    assert [living[5, 1, 5].name, living[6, 0, 5].name] == ["air", "oak_leaves"]


def test_farmland_reverts_when_dry_and_bare(living):
    for x in (5, 9, 10, 11):
        living[x, -1, 5] = "water" if x == 5 else "farmland"
    living[11, 0, 5] = "wheat"
    living.tick(21)
    assert [living[x, -1, 5].name for x in (9, 10, 11)] == ["farmland", "dirt", "farmland"]


@pytest.mark.parametrize(("fall", "left"), [(0.4, "farmland"), (1.6, "dirt")])
def test_only_a_landing_tramples(survival, fall, left):
    survival[0, -1, 0] = "farmland"
    survival.stand(0.5, fall - 1 / 16, 0.5)
    survival.move(0, -fall, 0, on_ground=True)
    assert survival.holds((0, -1, 0), left)


def test_a_sponge_drinks_within_six_steps(scene):
    scene.world.fill(Box(at(6, -1, 5), at(13, -1, 5)), "water")
    scene[7, -1, 5] = "oak_fence[waterlogged=true]"
    put(scene, (5, -1, 5), "sponge")
    assert [scene[x, -1, 5].name for x in (5, 11, 12)] == ["wet_sponge", "air", "water"]
    assert scene.holds((7, -1, 5), "oak_fence[waterlogged=false]")


def test_powered_tnt_bursts_after_four_seconds_and_lights_the_next(survival):
    survival[5, 0, 0], survival[5, 0, 2], survival[6, 0, 0] = "tnt", "tnt", "obsidian"
    drop(survival, "diamond", (4, 0, -1))
    put(survival, (5, -1, 0), "redstone_block")
    survival.tick(79)
    assert survival.log.count("explosion") == 0
    survival.tick(40)
    assert survival.log.count("explosion") == 2
    assert [survival[4, -1, 0].name, survival[6, 0, 0].name] == ["air", "obsidian"]
    assert "1 diamond destroyed by a blast" in reasons(survival, "loss")
    assert reasons(survival, "damage")[0].endswith("explosion")


def test_flint_and_steel_lights_tnt(scene):
    scene[0, 0, 3] = "tnt"
    scene.click((0, 0, 3), item="flint_and_steel")
    assert [entity.kind for entity in scene.server.entities] == ["tnt"]


def test_pistons_and_droppers_feel_power_round_the_cell_above(scene):
    scene[5, 1, 6] = scene[9, 1, 6] = "redstone_block"
    put(scene, (5, 0, 5), "piston[facing=east]")
    put(scene, (9, 0, 5), "dropper[facing=north]")
    scene.world.stock(at(9, 0, 5), {"bread": 3})
    scene.tick(10)
    assert scene.holds((6, 0, 5), "piston_head")
    assert [each.stack for each in scene.server.drops] == [ItemStack("bread")]
    assert scene.server.census() == {"bread": 3}


@pytest.mark.parametrize(("ground", "shape"), [("stone", "south_east"), ("redstone_block", "north_east")])
def test_a_new_rail_bends_its_neighbour_and_power_switches_a_junction(scene, ground, shape):
    scene[0, -1, 3] = ground
    scene[0, 0, 2] = scene[0, 0, 4] = scene[1, 0, 3] = "rail[shape=north_south]"
    scene.click((0, -1, 3), item="rail")
    assert scene.holds((0, 0, 3), f"rail[shape={shape}]")
    assert scene.holds((1, 0, 3), "rail[shape=east_west]")


@pytest.mark.parametrize(("cell", "block"), [((5, 0, 5), "air"), ((6, 0, 5), "stone")])
def test_a_frame_drops_when_its_block_goes_or_its_cell_is_filled(scene, cell, block):
    scene[5, 0, 5] = "stone"
    scene.server.hang("item_frame", at(6, 0, 5), Face.EAST, ItemStack("clock"))
    scene.tick(100)
    assert scene.server.census() == {"clock": 1}
    put(scene, cell, block)
    scene.tick(100)
    assert scene.server.entities == []
    assert scene.server.census() == {"clock": 1, "item_frame": 1}


def test_a_dug_chest_spills(scene):
    scene.world.stock(at(0, 0, 3), {"diamond": 70})
    scene.dig((0, 0, 3))
    assert sorted(each.stack.count for each in scene.server.drops) == [6, 64]


@pytest.mark.parametrize("hazard", ["lava", "fire", "cactus"])
def test_a_drop_is_destroyed_and_the_loss_is_logged(scene, hazard):
    scene[5, 0, 5] = hazard
    drop(scene, "diamond", (5, 2, 5), 3)
    scene.tick(40)
    assert reasons(scene, "loss") == [f"3 diamond destroyed by {hazard}"]
    assert scene.server.census() == {}


def test_the_void_takes_a_box_with_its_contents_and_lava_spares_netherite(scene):
    scene[5, -1, 5] = "lava"
    drop(scene, "netherite_ingot", (5, 1, 5))
    scene.server.drop_item(ItemStack("shulker_box", contents=(ItemStack("bread", 2),)), Vec3(0, -70, 0))
    scene.tick(100)
    assert reasons(scene, "loss") == ["1 shulker_box destroyed by the void", "2 bread destroyed by the void"]
    assert scene.server.census() == {"netherite_ingot": 1}


@pytest.mark.parametrize(("beside", "stored"), [("air", 2), ("redstone_block", 0)])
def test_an_unpowered_hopper_takes_a_drop_and_passes_it_on(scene, beside, stored):
    scene[5, 0, 5], scene[5, 1, 5] = "chest", "hopper[facing=down]"
    put(scene, (6, 1, 5), beside)
    drop(scene, "dirt", (5, 3, 5), 2)
    scene.tick(40)
    assert scene.world.slots(at(5, 0, 5))[0] == (ItemStack("dirt", stored) if stored else None)
    assert scene.server.census() == {"dirt": 2}


@pytest.mark.parametrize(("lid", "taken"), [("chest", 0), ("ender_chest", 1), ("oak_slab", 1)])
def test_a_hopper_looks_for_drops_only_with_no_container_above(scene, lid, taken):
    scene[5, 0, 5], scene[5, 1, 5] = "hopper", lid
    drop(scene, "dirt", (5, 2, 5), 1)
    scene.tick(40)
    assert len(reasons(scene, "hopper")) == taken


def test_a_hopper_empties_the_chest_above_by_one_item_in_eight_ticks(scene):
    scene[5, 0, 5] = "hopper"
    scene.world.stock(at(5, 1, 5), {"dirt": 20})
    scene.tick(80)
    assert scene.world.slots(at(5, 0, 5))[0] == ItemStack("dirt", 10)


def test_a_stream_carries_a_drop_and_a_pond_floats_it(scene):
    put(scene, (20, 0, 20), "water")
    scene.world.fill(Box(at(5, -3, 5), at(5, -1, 5)), "water")
    scene.tick(60)
    carried, floating = drop(scene, "dirt", (21, 0, 20)), drop(scene, "dirt", (5, -3, 5))
    scene.tick(200)
    assert carried.position.x > 27
    assert floating.position.block == at(5, -1, 5)
    assert carried.is_resting and floating.is_resting


def test_like_drops_merge(scene):
    for item in ("dirt", "dirt", "sand"):
        drop(scene, item, (5, 0, 5), 2)
    scene.tick(5)
    assert [each.stack for each in scene.server.drops] == [ItemStack("dirt", 4), ItemStack("sand", 2)]


def test_a_thrown_item_cannot_be_picked_up_for_two_seconds(survival):
    survival.player.turn(survival.player.look._replace(pitch=90))
    survival.player.throw(ItemStack("dirt"))
    survival.tick(39)
    assert reasons(survival, "pickup") == []
    survival.tick(2)
    assert reasons(survival, "pickup") == ["1 dirt"]


def test_a_touch_of_lava_burns_on_until_water_ends_it(survival):
    survival[0, 0, 0] = "lava"
    survival.tick()
    survival[0, 0, 0] = "air"
    survival.tick(100)
    survival[0, 0, 0] = "water"
    survival.tick(100)
    assert reasons(survival, "damage") == ["4 lava", *["1 onFire"] * 5]


@pytest.mark.parametrize(
    ("block", "safe_ticks", "harm"), [("powder_snow", 139, "1 freeze"), ("water", 310, "2 drown")]
)
def test_a_player_freezes_and_drowns_in_time(survival, block, safe_ticks, harm):
    survival[0, 0, 0] = survival[0, 1, 0] = block
    survival.tick(safe_ticks)
    assert reasons(survival, "damage") == []
    survival.tick(25)
    assert reasons(survival, "damage") == [harm]


def test_anti_xray_disguises_a_buried_block_until_it_is_uncovered():
    scene = Scene(anti_xray=True)
    scene[5, -2, 5] = scene[7, -1, 5] = "obsidian"
    scene.world.unsent_chunks.add(ChunkPos(0, 0))
    scene.tick()
    sent = scene.got(m.ChunkData)[-1].sections[7].unpack().reshape(16, 16, 16)
    assert scene.world.registry.state(int(sent[14, 5, 5])).name.endswith("_ore")
    assert sent[15, 5, 7] == scene.world.state_id("obsidian")
    put(scene, (5, -1, 5), "air")
    scene.tick()
    assert (at(5, -2, 5), scene.world.state_id("obsidian")) in scene.got(m.BlockUpdates)[-1].changes


def test_a_banned_item_can_be_neither_made_nor_moved():
    scene = Scene(banned_items=("tnt",))
    scene.player.inventory[9] = ItemStack("tnt")
    scene.send(m.SetCreativeSlot(36, ItemStack("tnt")))
    scene.window_click(9, mode=m.ClickMode.SWAP)
    assert scene.refusals == ["banned item"] * 2
    assert scene.player.held is None


def test_a_drop_that_a_block_pushes_aside_does_not_climb_the_wall(scene):
    for cell in ((5, 0, 4), (5, 0, 6), (4, 0, 5), (5, 1, 5)):
        scene[cell] = "stone"
    item = drop(scene, "dirt", (5, 0, 5))
    scene.tick(20)
    put(scene, (5, 0, 5), "stone")
    for _ in range(30):
        scene.tick(1)
        assert item.position.block.y == at(5, 0, 5).y
    assert item.position.block == at(6, 0, 5)


def test_a_drop_that_falls_into_water_goes_deep_and_comes_up_slowly(scene):
    scene.world.fill(Box(at(4, 0, 4), at(6, 19, 6)), "glass")
    scene.world.fill(Box(at(5, 0, 5), at(5, 19, 5)), "water")
    dirt = drop(scene, "dirt", (5, 21, 5))
    scene.tick(130)
    assert at(5, 6, 5).y < dirt.position.y < at(5, 12, 5).y
    scene.tick(200)
    assert dirt.position.y < at(5, 17, 5).y
    scene.tick(400)
    assert dirt.position.block == at(5, 19, 5) and dirt.is_resting


@pytest.mark.parametrize(("floor", "blocks"), [("stone", 0), ("packed_ice", 2)])
def test_a_drop_slides_on_ice(scene, floor, blocks):
    scene.world.fill(Box(at(5, -1, 5), at(10, -1, 5)), floor)
    dirt = drop(scene, "dirt", (5, 0, 5))
    dirt.move(at(5, 0, 5).floor_centre)
    dirt.velocity = Vec3(0.08, 0, 0)
    scene.tick(100)
    assert dirt.position.block == at(5 + blocks, 0, 5)


def test_a_stalactite_falls_whole_and_its_tip_wounds(survival):
    survival[0, 5, 0] = "stone"
    survival[0, 4, 0] = "pointed_dripstone[vertical_direction=down,thickness=frustum]"
    survival[0, 3, 0] = "pointed_dripstone[vertical_direction=down,thickness=tip]"
    put(survival, (0, 5, 0), "air")
    survival.tick(20)
    assert reasons(survival, "damage") == ["12 fallingStalactite"]
    assert survival.server.census()["pointed_dripstone"] == 2
