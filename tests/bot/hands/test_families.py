"""Every kind of click, against the practice server's own rules."""

import pytest

from hodman.body.orders import CannotPlace
from hodman_features.practice import Rules
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box
from hodman_protocol.messages import GameMode, SignText
from tests.support.placing import misses_among_clutter, misses_in, place, random_trials
from tests.support.stage import Stage

CELL = BlockPos(3, 64, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("version", "seed"), [("1.20.1", 1), ("26.2", 2)])
def test_random_states_of_every_family_are_right_the_first_time(version, seed):
    stage = Stage(version, latency=0.04, jitter=0.02, seed=seed)
    bot = stage.join()
    trials = list(random_trials(bot.world.registry, seed, each=1))
    assert len(trials) > 35
    assert misses_in(stage, bot, trials) == []
    assert stage.server.log.refusals == stage.server.log.breaks == []


def test_random_states_among_random_neighbours_are_right_or_not_attempted():
    stage = Stage(latency=0.03)
    tried, misses = misses_among_clutter(stage, stage.join(), seed=0, count=40)
    assert tried > 15
    assert misses == []


def survivor(**items):
    stage = Stage(rules=Rules(game_mode=GameMode.SURVIVAL), latency=0.03)
    player = stage.server.player("Hodman")
    for item, count in items.items():
        player.give(item, count)
    return stage, stage.join(), player


def wall_in(stage, cell):
    for side in HORIZONTAL_FACES:
        stage.world.set_block(cell.step(side), "stone")
    stage.server.players["Hodman"].teleport(cell.offset(-1, 1, 0).floor_centre)
    stage.wait(0.5)


@pytest.mark.parametrize(
    ("block", "brought", "kept"),
    [
        ("oak_slab[type=double]", {"oak_slab": 2}, {}),
        ("candle[candles=4,lit=true]", {"candle": 4, "flint_and_steel": 1}, {"flint_and_steel": 1}),
        ("snow[layers=3]", {"snow": 3}, {}),
        ("potted_poppy", {"flower_pot": 1, "poppy": 1}, {}),
        ("dirt_path", {"dirt": 1, "stone_shovel": 1}, {"stone_shovel": 1}),
        ("farmland", {"dirt": 1, "iron_hoe": 1}, {"iron_hoe": 1}),
        ("campfire[facing=west,lit=false]", {"campfire": 1, "iron_shovel": 1}, {"iron_shovel": 1}),
        ("water_cauldron[level=3]", {"cauldron": 1, "water_bucket": 1}, {"bucket": 1}),
        ("oak_door[facing=north,hinge=right,open=true]", {"oak_door": 1}, {}),
        ("oak_fence_gate[facing=west,open=true]", {"oak_fence_gate": 1}, {}),
        ("piston[facing=north]", {"piston": 1}, {}),
        ("piston[facing=up]", {"piston": 1}, {}),
        ("oak_sign[rotation=5]", {"oak_sign": 1}, {}),
        ("redstone_wire", {"redstone": 1}, {}),
    ],
)
def test_on_foot_it_takes_exactly_the_items_that_a_player_needs(block, brought, kept):
    stage, bot, player = survivor(**brought)
    place(stage, bot, CELL, block)
    assert stage.world.block_at(CELL) == bot.world.registry.complete(BlockState.parse(block))
    assert player.items() == kept
    assert stage.server.log.refusals == []


@pytest.mark.parametrize(
    ("block", "items"),
    [("water", {}), ("oak_slab[waterlogged=true]", {"oak_slab": 1}), ("seagrass", {"seagrass": 1})],
)
def test_water_goes_where_it_is_meant_to_and_the_bucket_is_kept(block, items):
    stage, bot, player = survivor(water_bucket=1, **items)
    wall_in(stage, CELL)
    before = stage.world.snapshot()
    place(stage, bot, CELL, block)
    stage.wait(2)
    assert stage.world.changed_since(before) == {CELL: bot.world.registry.complete(BlockState.parse(block))}
    assert player.items() == {"bucket": 1}


def test_a_lily_pad_is_put_on_the_water():
    stage, bot, _ = survivor(lily_pad=1)
    stage.world.set_block(CELL.offset(0, -1, 0), "water")
    stage.wait(0.5)
    place(stage, bot, CELL, "lily_pad")
    assert stage.world.block_at(CELL).name == "lily_pad"


@pytest.mark.parametrize("growth", ["short_grass", "snow"])
@pytest.mark.parametrize(
    "block", ["stone", "oak_stairs[facing=south]", "torch", "oak_trapdoor[facing=north]"]
)
def test_grass_and_snow_in_the_cell_are_replaced(growth, block):
    stage = Stage()
    stage.world.set_block(CELL, growth)
    bot, before = stage.join(), stage.world.snapshot()
    place(stage, bot, CELL, block)
    assert stage.world.changed_since(before) == {CELL: bot.world.registry.complete(BlockState.parse(block))}
    assert stage.server.log.breaks == []


def test_lichen_gets_a_face_for_each_item():
    stage, bot, player = survivor(glow_lichen=2)
    stage.world.set_block(CELL.offset(1, 0, 0), "stone")
    stage.wait(0.5)
    place(stage, bot, CELL, "glow_lichen[down=true,east=true]")
    lichen = stage.world.block_at(CELL)
    assert {side for side, value in lichen.properties.items() if value == "true"} == {"down", "east"}
    assert player.items() == {}


def test_a_ring_of_rails_with_a_ramp_comes_out_in_shape():
    stage = Stage()
    stage.world.set_block(BlockPos(9, 64, 3), "stone")
    bot = stage.join()
    track = {
        (3, 64, 3): "south_east",
        (4, 64, 3): "south_west",
        (4, 64, 4): "north_west",
        (3, 64, 4): "north_east",
        (7, 64, 3): "east_west",
        (8, 64, 3): "ascending_east",
        (9, 65, 3): "east_west",
    }
    for cell, shape in track.items():
        place(stage, bot, cell, f"rail[shape={shape}]")
    assert {cell: stage.world.block_at(BlockPos(*cell))["shape"] for cell in track} == track


def test_a_rail_waits_rather_than_bend_the_line_beside_it():
    stage = Stage()
    stage.world.set_block(CELL, "powered_rail[shape=north_south]")
    bot = stage.join()
    with pytest.raises(CannotPlace, match="neighbours"):
        place(stage, bot, CELL.offset(1, 0, 0), "powered_rail[shape=north_south]")


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_both_sides_of_a_sign_are_written_as_plain_text(version):
    stage = Stage(version)
    bot = stage.join()
    text = SignText(("§cKeep", '{"text":"out"}', "/op Stranger", "é"), ("back", "", "", ""))
    for _ in range(2):
        place(stage, bot, CELL, "oak_sign[rotation=3]", sign=text)
        stage.wait(0.5)
    assert stage.world.sign_text(CELL) == SignText(("Keep", *text.front[1:]), text.back)


def test_text_that_is_already_on_a_sign_stays():
    stage = Stage()
    theirs = SignText(("mine", "", "", ""))
    stage.world.set_block(CELL, "oak_sign")
    stage.world.set_sign_text(CELL, theirs)
    bot = stage.join()
    place(stage, bot, CELL, "oak_sign", sign=SignText(("other", "", "", "")))
    stage.wait(0.5)
    assert stage.world.sign_text(CELL) == theirs


def test_a_row_of_chests_pairs_up_as_it_is_told():
    stage = Stage()
    bot = stage.join()
    types = ["single", "left", "right", "left", "right", "single"]
    for x in (1, 3, 0, 2, 5, 4):
        place(stage, bot, (3 + x, 64, 3), f"chest[facing=north,type={types[x]}]")
    row = stage.world.blocks_in(Box(BlockPos(3, 64, 3), BlockPos(8, 64, 3)))
    assert [chest["type"] for chest in row.values()] == types
    assert stage.server.log.of("window") == []
