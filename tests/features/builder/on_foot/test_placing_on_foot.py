"""The faults that users of other builders report, in survival, with just the materials of the bill."""

import pytest

from hodman_features.practice import Rules
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box
from hodman_protocol.messages import SignText
from tests.support.survival_job import ORIGIN, TOOLS, SurvivalJob


@pytest.mark.parametrize("side", HORIZONTAL_FACES, ids=lambda side: side.label)
def test_stairs_are_exact_from_whichever_side_the_bot_comes(side):
    blocks = {}
    for column, facing in enumerate(HORIZONTAL_FACES):
        for row, half in enumerate(("bottom", "top")):
            cell = BlockPos(1 + 4 * column, 0, 1 + 4 * row)
            blocks[cell] = f"oak_stairs[facing={facing.label},half={half},shape=straight]"
            blocks[cell.step(facing)] = "stone"
    ring = ["south,shape=outer_left", "south", "south,shape=outer_right", "east", None, "west"]
    ring += ["north,shape=outer_right", "north", "north,shape=outer_left"]
    blocks |= {(n % 3, 0, 9 + n // 3): f"oak_stairs[facing={way}]" for n, way in enumerate(ring) if way}
    job = SurvivalJob(blocks)
    job.player.teleport(ORIGIN.offset(7, 0, 6).step(side, 12).floor_centre)
    assert job.build().startswith("Done")
    job.assert_exact()


@pytest.mark.parametrize("height", [0, 3])
def test_six_way_facings_and_a_standing_torch_are_right_first_time_under_lag(height):
    blocks = {(0, 0, 8): "stone", (1, 0, 8): "redstone_torch"}
    for column, facing in enumerate(FACES):
        # A piston faces down only for a player who looks up at it, which takes room underneath.
        level = 3 if facing.axis == "y" else height
        for row, name in enumerate(("piston", "observer")):
            blocks[3 * column, level, 4 * row] = f"{name}[facing={facing.label}]"
    job = SurvivalJob(blocks, latency=0.075, jitter=0.04, seed=height)
    assert job.build().startswith("Done")
    job.assert_exact()


def test_blocks_of_several_items_take_exactly_the_bill():
    job = SurvivalJob(
        {
            (0, 0, 0): "oak_slab[type=double]",
            (2, 0, 0): "stone",
            (2, 1, 0): "stone",
            (3, 1, 0): "oak_slab[type=bottom]",
            (0, 0, 2): "candle[candles=4]",
            (2, 0, 2): "snow[layers=3]",
            (4, 0, 2): "oak_door[facing=east,half=lower,hinge=right]",
            (4, 1, 2): "oak_door[facing=east,half=upper,hinge=right]",
            (0, 0, 4): "red_bed[facing=east,part=foot]",
            (1, 0, 4): "red_bed[facing=east,part=head]",
        },
        dirt=0,
    )
    assert job.bill == {"oak_slab": 3, "candle": 4, "snow": 3, "oak_door": 1, "red_bed": 1, "stone": 2}
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.player.items() == dict.fromkeys(TOOLS, 1)


def test_containers_are_built_on_without_being_opened():
    text = SignText(("Seeds", "and", "saplings", ""))
    job = SurvivalJob(
        {
            (0, 0, 0): "crafter[orientation=north_up]",
            (0, 1, 0): "stone",
            (2, 0, 0): "hopper[facing=east]",
            (3, 0, 0): "chest[facing=south,type=single]",
            (0, 0, 3): "chest[facing=south,type=right]",
            (1, 0, 3): "chest[facing=south,type=left]",
            (3, 0, 3): "chest[facing=south,type=single]",
            (4, 0, 3): "chest[facing=south,type=single]",
            (4, 0, 4): "oak_wall_sign[facing=south]",
        },
        signs={BlockPos(4, 0, 4): text},
    )
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.world.sign_text(ORIGIN.offset(4, 0, 4)) == text
    assert job.log.of("window") == []


def test_adjustments_do_not_overshoot_on_a_slow_server():
    blocks = {(2 * delay - 2, 0, 0): f"repeater[delay={delay}]" for delay in (1, 2, 3)}
    blocks |= {
        (6, 0, 0): "repeater[delay=4,powered=true]",
        (0, 0, 3): "comparator[mode=subtract]",
        (3, 0, 3): "note_block[note=17]",
    }
    job = SurvivalJob(blocks, rules=Rules(tick_rate=10), latency=0.1, jitter=0.05)
    assert job.build().startswith("Done")
    assert job.unlike().keys() == {(6, 0, 0)}
    assert job.at((6, 0, 0))["delay"] == "4"
    assert len(job.log.uses) == 6 + 1 + 17


def test_water_comes_last_and_the_buckets_are_kept():
    inside = Box(BlockPos(1, 0, 1), BlockPos(3, 0, 3))
    blocks = {
        cell: "water" if cell in inside else "stone" for cell in Box(BlockPos(0, 0, 0), BlockPos(4, 0, 4))
    }
    cross = "redstone_wire[north=side,south=side,east=side,west=side]"
    job = SurvivalJob(blocks | {BlockPos(2, 0, 2): "oak_slab[waterlogged=true]", BlockPos(5, 0, 2): cross})
    assert job.build().startswith("Done")
    job.assert_exact()
    placed = [entry.block.name for entry in job.log.placements]
    assert set(placed[placed.index("water") :]) <= {"water", "oak_slab"}
    assert job.player.items()["bucket"] + job.player.items()["water_bucket"] == job.bill["water_bucket"]


def test_states_that_no_click_makes_are_named_and_the_rest_is_built():
    job = SurvivalJob(
        {(x, 0, 0): "stone" for x in range(10)}
        | {
            (0, 0, 2): "redstone_block",
            (1, 0, 2): "piston[facing=east,extended=true]",
            (2, 0, 2): "piston_head[facing=east]",
            (5, 0, 2): "iron_trapdoor[open=true,powered=false]",
            (8, 0, 2): "nether_portal",
        }
    )
    check = job.ask("check")
    assert "nether_portal" in check and "iron_trapdoor" in check
    assert "13/15 verified" in job.build()
    assert job.unlike().keys() - {(1, 0, 2), (2, 0, 2)} == {(5, 0, 2), (8, 0, 2)}


def test_carpet_and_sand_over_air_wait_for_the_owners_support():
    blocks = {(x, 0, z): "sand" if x < 2 else "white_carpet" for x in range(4) for z in range(4)}
    job = SurvivalJob(blocks, origin=ORIGIN.offset(0, 3, 0))
    assert "16 unsupported" in job.build()
    assert job.strays() == {} and job.log.of("fall") == []
    job.give({"cobblestone": 16})
    job.tell("set support cobblestone")
    assert job.build().startswith("Done")
    assert job.unlike() == {}
    assert list(job.strays().values()) == ["cobblestone"] * 16


def test_grass_that_grows_on_the_build_is_left_alone():
    blocks = {(x, 0, z): "dirt" for x in range(5) for z in range(5)}
    blocks |= {(5, 0, 0): "oak_leaves", (5, 0, 1): "oak_fence"}
    job = SurvivalJob(
        blocks, origin=BlockPos(-20, -60, -20), rules=Rules(ground_y=-60, random_tick_speed=300)
    )
    job.tell("set obstacles clear")
    assert job.build().startswith("Done")
    job.wait(120)
    assert job.at((0, 0, 0)).name == "grass_block"
    assert "27/27" in job.ask("verify")
    assert (len(job.log.placements), job.log.breaks) == (27, [])


def test_refusals_and_a_cow_are_told_apart():
    claim = Box(BlockPos(0, 60, 0), ORIGIN.offset(4, 9, 9))
    job = SurvivalJob({(x, 0, 0): "stone" for x in range(10)}, rules=Rules(protected=(claim,)))
    cow = job.server.spawn_mob("cow", ORIGIN.offset(8, 0, 0))
    ending = job.build()
    assert "5 refused" in ending and "1 blocked by a cow" in ending
    assert len(job.log.refusals) <= 15
    cow.remove()
    job.build("resume")
    assert job.unlike().keys() == {(x, 0, 0) for x in range(5)}
