import pytest

from hodman.placement import Hindrance, Match, Stage
from hodman_protocol.geometry import BlockPos

CASES = {
    Match.RIGHT: [
        ("oak_stairs[facing=east,shape=inner_left]", "oak_stairs[facing=east,shape=straight]"),
        ("oak_fence[north=true]", "oak_fence"),
        ("oak_leaves[persistent=false,distance=1]", "oak_leaves[persistent=true,distance=7]"),
        ("repeater[delay=2,powered=true]", "repeater[delay=2,powered=false]"),
        ("wheat[age=7]", "wheat[age=0]"),
        ("piston[extended=true]", "piston[extended=false]"),
        ("dirt", "grass_block"),
        ("air", "water[level=3]"),
        ("water[level=3]", "cave_air"),
        ("bubble_column", "water"),
        ("kelp_plant", "kelp[age=3]"),
        ("copper_block", "weathered_copper"),
        ("iron_door[open=true,powered=true]", "iron_door[open=false,powered=false]"),
        ("oak_trapdoor[open=false]", "oak_trapdoor[open=true,powered=true]"),
        ("oak_fence_gate[facing=north]", "oak_fence_gate[facing=south]"),
        ("bell[attachment=double_wall]", "bell[attachment=single_wall]"),
        (
            "redstone_wire[north=side,south=side,power=9]",
            "redstone_wire[north=side,south=side,east=side,west=side]",
        ),
    ],
    Match.MISSING: [
        ("stone", "air"),
        ("stone", "short_grass"),
        ("stone", "water"),
        ("water", "water[level=2]"),
    ],
    Match.ADJUSTABLE: [
        ("oak_slab[type=double]", "oak_slab[type=top]"),
        ("oak_slab[waterlogged=true]", "oak_slab"),
        ("repeater[delay=1]", "repeater[delay=4]"),
        ("candle[candles=3]", "candle[candles=1]"),
        ("snow[layers=3]", "snow[layers=1]"),
        ("potted_poppy", "flower_pot"),
        ("dirt_path", "grass_block"),
        ("lever[powered=true]", "lever[powered=false]"),
        ("vine[north=true,east=true]", "vine[north=true]"),
        ("redstone_wire", "redstone_wire[north=side,south=side,east=side,west=side]"),
    ],
    Match.UNSETTLED: [("chest[type=left]", "chest[type=single]"), ("rail[shape=south_east]", "rail")],
    Match.WRONG: [
        ("oak_stairs[facing=east]", "oak_stairs[facing=west]"),
        ("oak_slab[type=bottom]", "oak_slab[type=double]"),
        ("candle[candles=1]", "candle[candles=3]"),
        ("oak_door[hinge=left]", "oak_door[hinge=right]"),
        ("chest[type=single]", "chest[type=left]"),
        ("torch", "wall_torch"),
        ("weathered_copper", "copper_block"),
        ("waxed_copper_block", "waxed_exposed_copper"),
        ("iron_trapdoor[open=true]", "iron_trapdoor[open=false]"),
        ("air", "short_grass"),
        ("air", "water"),
    ],
}


@pytest.mark.parametrize(
    ("match", "wanted", "actual"), [(match, *pair) for match, pairs in CASES.items() for pair in pairs]
)
def test_how_a_block_stands_to_the_wanted_one(yard, match, wanted, actual):
    assert yard.book.compare(yard.id(wanted), yard.id(actual)) is match
    if match is not Match.RIGHT:
        assert yard.book.keys[yard.id(wanted)] != yard.book.keys[yard.id(actual)]


def test_observers_power_and_water_come_last_in_that_order(yard):
    names = ("piston", "observer", "redstone_torch", "oak_slab[waterlogged=true]")
    assert [yard.book.stage(yard.id(name)) for name in names] == list(Stage)


def test_the_dry_form_of_what_lives_in_water_is_air(yard):
    assert yard.book.dry(yard.id("oak_slab[waterlogged=true]")) == yard.id("oak_slab")
    for name in ("water", "kelp", "tube_coral[waterlogged=true]"):
        assert yard.book.dry(yard.id(name)) == yard.id("air")


def test_one_item_fills_both_halves(yard):
    here = BlockPos(0, 64, 0)
    cells = yard.book.cells(here, yard.id("red_bed[facing=east,part=foot]"))
    assert cells[BlockPos(1, 64, 0)] == yard.id("red_bed[facing=east,part=head]")
    for name in ("red_bed[part=head]", "oak_door[half=upper]", "piston_head", "water[level=4]"):
        assert yard.book.is_caused(yard.id(name))


def test_an_iron_trapdoor_open_without_power_takes_creative(yard):
    wanted = yard.id("iron_trapdoor[open=true]")
    assert yard.book.why_never(wanted, creative=False) is Hindrance.NO_CLICK
    assert yard.book.why_never(wanted, creative=True) is None
