"""One scene for each of the game's rules that the model knows."""

from itertools import islice
from uuid import uuid4

import pytest

from hodman.foresight import Fate, Foresight, Memory, Peril, is_lively
from hodman.world import Entity, Overlay, World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import Dimension
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

REGISTRY = registry_for(NEWEST)
HERE = BlockPos(0, 64, 0)
PULLED_LEVER = "lever[face=wall,facing=west,powered=true]"
FUSE = {(1, 0, 0): "redstone_wire", (2, 0, 0): "redstone_wire", (3, 0, 0): "tnt"}


def id_of(text):
    return REGISTRY.state_id(BlockState.parse(text))


def scene(blocks, *, nether=False):
    """By position from HERE, which is just above the stone."""
    world = World.flat(REGISTRY)
    if nether:
        world.dimension = Dimension("the_nether", "the_nether", evaporates_water=True)
    for at, text in blocks.items():
        world.set_state_id(HERE.offset(*at), id_of(text))
    return Foresight(world)


def cells(forecast, fate):
    return {(x, y - HERE.y, z) for found, (x, y, z), *_ in forecast if found is fate}


@pytest.mark.parametrize(
    ("fluid", "nether", "reach"), [("water", False, 7), ("lava", False, 3), ("lava", True, 7)]
)
def test_a_fluid_runs_as_far_as_in_the_game(fluid, nether, reach):
    flooded = cells(scene({}, nether=nether).place({HERE: id_of(fluid)}), Fate.FLOODED)

    span = range(-9, 10)
    assert flooded == {(x, 0, z) for x in span for z in span if 0 < abs(x) + abs(z) <= reach}


def test_water_makes_for_the_nearest_drop_and_washes_away_what_it_meets():
    forecast = scene({(3, -1, 0): "air", (1, 0, 0): "torch"}).place({HERE: id_of("water")})

    assert cells(forecast, Fate.FLOODED) == {(1, 0, 0), (2, 0, 0), (3, 0, 0), (3, -1, 0)}
    assert cells(forecast, Fate.POPPED) == {(1, 0, 0)}


@pytest.mark.parametrize(
    ("below", "by_hand", "melts"), [("stone", True, True), ("air", True, False), ("stone", False, False)]
)
def test_ice_leaves_water_only_when_dug_by_hand_over_something(below, by_hand, melts):
    forecast = scene({(0, 0, 0): "ice", (0, -1, 0): below}).dig(HERE, by_hand=by_hand)

    assert bool(cells(forecast, Fate.FLOODED)) == melts


@pytest.mark.parametrize(
    ("around", "placed", "fate", "at"),
    [
        ({(1, 0, 0): "redstone_block"}, "tnt", Fate.EXPLODED, (0, 0, 0)),
        ({(1, 0, 0): "stone", (2, 0, 0): "tnt"}, PULLED_LEVER, Fate.EXPLODED, (2, 0, 0)),
        (FUSE, "redstone_torch", Fate.EXPLODED, (3, 0, 0)),
        ({(2, -1, 0): "lava"}, "tnt", Fate.EXPLODED, (0, 0, 0)),
        ({(2, -1, 0): "lava"}, "oak_planks", Fate.BURNT, (0, 0, 0)),
        ({(2, -1, 0): "lava"}, "oak_shelf", Fate.BURNT, (0, 0, 0)),
        ({(2, -1, 0): "lava"}, "pale_moss_block", Fate.BURNT, (0, 0, 0)),
        ({(2, -1, 0): "lava"}, "leaf_litter", Fate.BURNT, (0, 0, 0)),
        ({(2, -1, 0): "lava"}, "barrel", Fate.KINDLED, (1, 0, 0)),
        ({(1, 0, 0): "iron_trapdoor"}, "redstone_block", Fate.POWERED, (1, 0, 0)),
        ({(1, 0, 0): "observer[facing=west]", (2, 0, 0): "dispenser"}, "stone", Fate.POWERED, (2, 0, 0)),
        ({(0, 1, 1): "redstone_block", (1, 0, 0): "stone"}, "piston[facing=east]", Fate.FILLED, (2, 0, 0)),
        ({(3, 0, 0): "ice"}, "torch", Fate.SPOILT, (3, 0, 0)),
        ({(4, 0, 0): "lantern"}, "ice", Fate.SPOILT, (0, 0, 0)),
        ({(0, 1, 0): "barrel"}, "hopper", Fate.EMPTIED, (0, 1, 0)),
        ({(0, -1, 0): "farmland"}, "stone", Fate.SPOILT, (0, -1, 0)),
        ({(1, -1, 0): "sand", (1, 0, 0): "cactus"}, "stone", Fate.POPPED, (1, 0, 0)),
        ({(0, 0, 0): "water", (1, 0, 0): "dirt", (1, 1, 0): "sugar_cane"}, "stone", Fate.POPPED, (1, 1, 0)),
        ({(1, 0, 0): "rail[shape=north_south]"}, "rail[shape=east_west]", Fate.BENT, (1, 0, 0)),
        ({(0, -1, 0): "water", (0, -2, 0): "water"}, "sponge", Fate.DRIED, (0, -2, 0)),
    ],
)  # fmt: skip
def test_a_placement_reaches(around, placed, fate, at):
    assert at in cells(scene(around).place({HERE: id_of(placed)}), fate)


@pytest.mark.parametrize(
    ("around", "placed"),
    [
        ({(1, 0, 0): "stone", (2, 0, 0): "tnt"}, "redstone_block"),
        ({(1, 0, 0): "repeater[facing=east]", (2, 0, 0): "tnt"}, "redstone_block"),
        ({(0, 0, 1): "redstone_block", (1, 0, 0): "obsidian"}, "piston[facing=east]"),
        ({(4, 0, 0): "ice", (1, 0, 0): "packed_ice"}, "torch"),
        ({(1, 0, 0): "rail[shape=east_west]"}, "rail[shape=east_west]"),
        ({(2, -2, 0): "lava"}, "oak_planks"),
    ],
)
def test_a_placement_does_nothing(around, placed):
    assert list(scene(around).place({HERE: id_of(placed)})) == []


def test_a_dig_brings_down_all_that_rests_on_it():
    forecast = scene({(0, 0, 0): "dirt", (0, 1, 0): "sand", (0, 2, 0): "sand", (0, 3, 0): "cactus"}).dig(HERE)

    assert cells(forecast, Fate.FALLEN) == {(0, 1, 0), (0, 2, 0)}
    assert cells(forecast, Fate.POPPED) == {(0, 3, 0)}


def test_leaves_decay_with_their_last_log_unless_somebody_placed_them():
    leaves = {(x, 0, 0): f"oak_leaves[distance={x},persistent=false]" for x in (1, 2)}
    tree = {(0, 0, 0): "oak_log", (0, 1, 0): "oak_leaves[distance=1,persistent=true]", **leaves}

    assert cells(scene(tree).dig(HERE), Fate.DECAYED) == set(leaves)
    assert cells(scene(tree | {(3, 0, 0): "oak_log"}).dig(HERE), Fate.DECAYED) == set()


@pytest.mark.parametrize(
    ("below", "peril", "aside"),
    [
        ({(0, -1, 0): "lava"}, Peril.LAVA, (0, 0)),
        ({(0, 1, 0): "lava"}, Peril.LAVA, (0, 0)),
        ({(1, -1, 0): "lava"}, Peril.LAVA, (1, 0)),
        ({(1, -1, 0): "air", (2, -1, 0): "lava"}, Peril.LAVA, (2, 0)),
        ({(0, -1, 0): "air", (0, -2, 0): "cactus"}, Peril.CACTUS, (0, 0)),
        ({(0, -1, 0): "red_carpet", (0, -2, 0): "hopper"}, Peril.HOPPER, (0, 0)),
        (
            {(0, -1, 0): "water[level=2]", (1, -1, 0): "water[level=3]", (1, -2, 0): "hopper"},
            Peril.CHUTE,
            (0, 0),
        ),
        ({(x, -1, 0): f"water[level={x + 1}]" for x in range(7)}, Peril.STREAM, (0, 0)),
        (
            {(0, -1, 0): "water[level=2]", (1, -1, 0): "oak_fence_gate[open=true]", (1, -2, 0): "air"},
            Peril.STREAM,
            (0, 0),
        ),
        ({(0, -y, 0): "air" for y in range(1, 129)}, Peril.VOID, (0, 0)),
    ],
)
def test_where_a_drop_is_lost(below, peril, aside):
    loss = scene({(0, 0, 0): "dirt", **below}).losses(HERE)[0]

    assert (loss.peril, loss.aside) == (peril, aside)


@pytest.mark.parametrize(("pool", "is_lost"), [(3, True), (7, False)])
def test_a_drop_floats_a_little_way_over_still_water_to_a_stream_that_ends_over_a_hopper(pool, is_lost):
    water = {(x, -1, 0): "water" for x in range(pool)} | {(pool, -1, 0): "water[level=1]"}
    outlet = {(pool + 1, -1, 0): "glass_pane", (pool + 1, -2, 0): "hopper"}

    assert bool(scene({(0, 0, 0): "dirt"} | water | outlet).losses(HERE)) == is_lost


def test_a_drop_is_safe_on_a_pond_that_only_spills_over():
    water = {(x, -1, 0): f"water[level={max(0, x - 1)}]" for x in range(9)}

    assert scene({(0, 0, 0): "dirt", (1, 0, 0): "stone"} | water).losses(HERE) == []


def test_a_drop_is_carried_off_by_the_water_that_its_block_held_back():
    walls = {(x, 0, z): "stone" for x in range(-2, 6) for z in range(-1, 2)}
    channel = {(x, 0, 0): "air" for x in range(1, 5)} | {(-1, 0, 0): "water", (4, -1, 0): "hopper"}
    sight = scene(walls | channel | {(0, 0, 0): "dirt"})

    assert (sight.losses(HERE), sight.losses_once_dug(HERE)[0].peril) == ([], Peril.CHUTE)


@pytest.mark.parametrize(("lid", "is_lost"), [("stone", False), ("red_carpet", True)])
def test_a_hopper_under_a_block_takes_nothing_that_drops_beside_it(lid, is_lost):
    assert bool(scene({(0, 0, 0): "dirt", (1, 0, 0): "hopper", (1, 1, 0): lid}).losses(HERE)) == is_lost


@pytest.mark.parametrize(("cart", "is_lost"), [((1, 0, 0), True), ((1, -1, 1), True), ((4, 0, 0), False)])
def test_a_hopper_minecart_takes_what_falls_beside_it_before_anybody_could(cart, is_lost):
    world = World.flat(REGISTRY)
    world.set_state_id(dug := HERE.offset(0, 1, 0), id_of("dirt"))
    world.entities[7] = Entity(7, uuid4(), "hopper_minecart", dug.offset(*cart).floor_centre)

    assert any(loss.is_at_once(dug) for loss in Foresight(world).losses(dug)) == is_lost


@pytest.mark.parametrize(("lid", "is_lost"), [("chest", False), ("composter", False), ("ender_chest", True)])
def test_a_hopper_under_a_container_takes_no_drop(lid, is_lost):
    assert bool(scene({(0, 0, 0): "dirt", (0, -1, 0): lid, (0, -2, 0): "hopper"}).losses(HERE)) == is_lost


def test_a_drop_is_safe_behind_a_wall_and_on_still_water():
    assert (
        scene({(1, 0, 0): "stone", (1, -1, 0): "lava", (0, -1, 0): "water", (-2, -1, 0): "lava"}).losses(HERE)
        == []
    )


@pytest.mark.parametrize(
    ("around", "feet", "danger"),
    [
        ({(0, -1, 0): "lava"}, (0.5, 65, 0.5), "drop me into lava"),
        ({(0, -y, 0): "air" for y in range(1, 5)}, (0.5, 65, 0.5), "drop me further than is safe"),
        ({}, (0.5, 65, 0.5), None),
        ({(0, 1, 0): "gravel", (0, -1, 0): "air", (0, -2, 0): "air"}, (0.5, 62, 0.5), "bring gravel on me"),
        ({(0, 1, 0): "lava"}, (2.5, 64, 0.5), "bring lava on me"),
        ({(0, 1, 0): "lava"}, (9.5, 64, 0.5), None),
    ],
)
def test_what_a_dig_would_do_to_the_digger(around, feet, danger):
    assert scene({(0, 0, 0): "stone", **around}).dig(HERE).danger_to(Vec3(*feet)) == danger


@pytest.mark.parametrize(
    ("floor", "danger"), [("iron_trapdoor", "drop me further than is safe"), ("glass", None)]
)
def test_power_opens_the_trapdoor_that_a_player_stands_on(floor, danger):
    shaft = {(1, -y, 0): "air" for y in range(1, 6)}
    forecast = scene(shaft | {(1, 0, 0): floor}).place({HERE: id_of("redstone_block")})

    assert forecast.danger_to(Vec3(1.5, 65, 0.5)) == danger


def test_plain_blocks_are_not_lively():
    plain = ("air", "stone", "oak_stairs", "oak_log", "chest")
    lively = ("sand", "ice", "oak_stairs[waterlogged=true]", "oak_leaves", "hopper", "redstone_block")

    assert [name for name in plain + lively if is_lively(REGISTRY, id_of(name))] == list(lively)


def test_a_forecast_says_how_long_water_goes_on_running():
    assert scene({}).place({HERE: id_of("water")}).ticks_of_flow == 7 * 5
    assert scene({}).place({HERE: id_of("stone")}).ticks_of_flow == 0


def test_a_source_that_two_others_make_again_takes_its_time_too():
    trench = scene({(-1, -1, 0): "water", (1, -1, 0): "water"})
    assert trench.dig(HERE.offset(0, -1, 0)).ticks_of_flow == 5


def test_tnt_that_a_piston_moves_counts_as_lit():
    sight = scene({(1, 0, 0): "piston[facing=east]", (2, 0, 0): "tnt"})

    assert cells(sight.place({HERE: id_of("redstone_block")}), Fate.EXPLODED) == {(2, 0, 0)}


@pytest.mark.parametrize(("reading", "lit"), [(2, set()), (3, {(5, 0, 0)})])
def test_a_comparator_passes_on_the_strength_that_it_reads(reading, lit):
    line = {(0, 0, 0): "hopper", (1, 0, 0): "comparator[facing=west]", (5, 0, 0): "tnt"}
    sight = scene(line | dict.fromkeys(((x, 0, 0) for x in (2, 3, 4)), "redstone_wire"))

    assert cells(sight.fill([HERE], reading), Fate.EXPLODED) == lit


def test_a_forecast_that_is_cut_off_says_so_and_is_a_danger(monkeypatch):
    assert not cells(scene({}).place({HERE: id_of("water")}), Fate.UNFORESEEN)
    monkeypatch.setattr("hodman.foresight.ripple._MOST_UPDATES", 50)
    forecast = scene({}).place({HERE: id_of("water")})

    assert [effect.fate for effect in forecast if effect.fate is not Fate.FLOODED] == [Fate.UNFORESEEN]
    assert forecast.danger_to(Vec3(30, 64, 0)) == "do more than I can foresee"


@pytest.mark.parametrize(("wall", "is_recalled"), [((20, 0, 0), True), ((1, 0, 0), False)])
def test_a_long_forecast_goes_on_where_it_was_unless_what_it_read_has_changed(wall, is_recalled):
    world, memory, pour = World.flat(REGISTRY), Memory(), {HERE: id_of("water")}
    list(islice(Foresight(world, memory=memory).place(pour).work_out(), 5))
    world.set_state_id(HERE.offset(*wall), id_of("stone"))

    again = Foresight(world, memory=memory).place(pour)

    assert (again.effort > 0) == is_recalled
    assert list(again) == list(Foresight(world).place(pour))


@pytest.mark.parametrize(("column", "is_deadly"), [(0, True), (2, False)])
def test_a_stalactite_comes_down_on_whoever_digs_its_ceiling_from_under_it(column, is_deadly):
    sight = scene({(0, 4, 0): "stone", (0, 3, 0): "pointed_dripstone[vertical_direction=down,thickness=tip]"})

    danger = sight.dig(HERE.offset(0, 4, 0)).danger_to(HERE.offset(column, 0, 0).floor_centre)

    assert danger == ("bring pointed_dripstone on me" if is_deadly else None)


@pytest.mark.parametrize(("floor", "is_lost"), [("stone", False), ("packed_ice", True)])
def test_a_drop_slides_over_ice_into_a_hopper(floor, is_lost):
    rink = {(x, -1, 0): floor for x in range(3)}

    assert bool(scene({(0, 0, 0): "dirt", (3, -1, 0): "hopper"} | rink).losses(HERE)) == is_lost


def test_a_peril_that_a_changing_view_has_lost_no_longer_counts():
    world, changes = World.flat(REGISTRY), {HERE.offset(0, -1, 0): id_of("lava")}
    sight = Foresight(world, Overlay(world, changes))
    assert sight.losses(HERE)

    changes.clear()

    assert sight.losses(HERE) == []
