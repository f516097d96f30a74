"""Faults that users of other builders report, each as a small job that is judged in the server's world."""

import pytest

from hodman_features.practice import Rules
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box
from hodman_protocol.messages import SignText
from tests.support.survival_job import ORIGIN, TOOLS, CreativeJob, SurvivalJob


@pytest.fixture(params=[CreativeJob, SurvivalJob], ids=["creative", "survival"])
def job_of(request):
    return request.param


@pytest.mark.slow
@pytest.mark.parametrize("side", HORIZONTAL_FACES, ids=lambda side: side.label)
def test_stairs_are_exact_from_whichever_side_the_bot_comes(job_of, side):
    blocks = {}
    for column, facing in enumerate(HORIZONTAL_FACES):
        for row, half in enumerate(("bottom", "top")):
            cell = BlockPos(1 + 4 * column, 0, 4 * row)
            blocks[cell] = f"oak_stairs[facing={facing.label},half={half},shape=straight]"
            blocks[cell.step(facing)] = "stone"
    blocks |= {
        (0, 0, 8): "oak_stairs[facing=south,shape=outer_left]",
        (1, 0, 8): "oak_stairs[facing=south,shape=straight]",
        (2, 0, 8): "oak_stairs[facing=south,shape=outer_right]",
        (0, 0, 9): "oak_stairs[facing=east,shape=straight]",
        (2, 0, 9): "oak_stairs[facing=west,shape=straight]",
        (0, 0, 10): "oak_stairs[facing=north,shape=outer_right]",
        (1, 0, 10): "oak_stairs[facing=north,shape=straight]",
        (2, 0, 10): "oak_stairs[facing=north,shape=outer_left]",
    }
    job = job_of({(x, y, z + 1): block for (x, y, z), block in blocks.items()})
    job.player.teleport(ORIGIN.offset(7, 0, 6).step(side, 12).floor_centre)
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.log.breaks == []


@pytest.mark.slow
@pytest.mark.parametrize(("height", "seed"), [(0, 0), (3, 3), (4, 1)])
def test_six_way_facings_and_a_standing_torch_are_right_first_time_under_lag(job_of, height, seed):
    blocks = {(0, 0, 8): "stone", (1, 0, 8): "redstone_torch"}
    for column, facing in enumerate(FACES):
        # A piston faces down only for a player who looks up at it, which takes room underneath.
        level = max(height, 3) if facing.axis == "y" else height
        for row, name in enumerate(("piston", "observer")):
            blocks[3 * column, level, 4 * row] = f"{name}[facing={facing.label}]"
    job = job_of(blocks, latency=0.075, jitter=0.04, seed=seed)
    assert job.build().startswith("Done")
    job.assert_exact()


def test_blocks_of_several_items_or_several_cells(job_of):
    job = job_of(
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
    materials = job.ask("materials")
    assert all(item in materials for item in ("oak_slab 3", "candle 4", "snow 3", "oak_door 1", "red_bed 1"))
    assert job.build().startswith("Done")
    job.assert_exact()
    assert job.log.breaks == []
    assert job_of is CreativeJob or job.server.census() == dict.fromkeys(TOOLS, 1)


def test_containers_are_built_on_without_being_opened(job_of):
    text = SignText(("Seeds", "and", "saplings", ""))
    job = job_of(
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
    assert job.log.of("window") == job.log.breaks == []


def test_adjustments_do_not_overshoot_on_a_slow_server(job_of):
    blocks = {(2 * delay - 2, 0, 0): f"repeater[delay={delay}]" for delay in (1, 2, 3)}
    blocks |= {
        (6, 0, 0): "repeater[delay=4,powered=true]",
        (0, 0, 3): "comparator[mode=subtract]",
        (3, 0, 3): "note_block[note=17]",
    }
    job = job_of(blocks, rules=Rules(tick_rate=10), latency=0.1, jitter=0.05)
    assert job.build().startswith("Done")
    assert job.unlike().keys() == {(6, 0, 0)}
    assert job.at((6, 0, 0))["delay"] == "4"
    assert len(job.log.uses) == 6 + 1 + 17
    assert job.strays() == {}


def pool(job_of):
    inside = Box(BlockPos(1, 0, 1), BlockPos(3, 0, 3))
    blocks = {
        cell: "water" if cell in inside else "stone" for cell in Box(BlockPos(0, 0, 0), BlockPos(4, 0, 4))
    }
    cross = "redstone_wire[north=side,south=side,east=side,west=side]"
    return job_of(blocks | {BlockPos(2, 0, 2): "oak_slab[waterlogged=true]", BlockPos(5, 0, 2): cross})


def test_water_comes_last_and_stays_in_its_pool(job_of):
    job = pool(job_of)
    assert job.build().startswith("Done")
    job.assert_exact()
    placed = [entry.block.name for entry in job.log.placements]
    assert "water" in placed
    assert set(placed[placed.index("water") :]) <= {"water", "oak_slab"}
    assert job_of is CreativeJob or job.player.items()["bucket"] + job.player.items()["water_bucket"] == 9


def test_skipping_water_uses_no_bucket(job_of):
    job = pool(job_of)
    job.tell("skip water")
    assert job.build().startswith("Done")
    assert job.at((2, 0, 2)) == BlockState.parse("oak_slab[type=bottom,waterlogged=false]")
    assert [job.at((x, 0, 1)).name for x in range(5)] == ["stone", "air", "air", "air", "stone"]
    assert job.strays() == {}


def test_states_that_no_click_makes_are_named_and_the_rest_is_built(job_of):
    job = job_of(
        {(x, 0, 0): "stone" for x in range(10)}
        | {
            (0, 0, 2): "redstone_block",
            (1, 0, 2): "piston[facing=east,extended=true]",
            (2, 0, 2): "piston_head[facing=east]",
            (5, 0, 2): "iron_trapdoor[open=true,powered=false]",
            (8, 0, 2): "nether_portal",
        },
    )
    assert "piston_head" not in job.ask("materials")
    check = job.ask("check")
    assert "nether_portal" in check
    assert ("iron_trapdoor" in check) == (job_of is SurvivalJob)
    assert f"nether_portal at {ORIGIN.offset(8, 0, 2)}" in job.build()
    assert job.unlike().keys() == {(8, 0, 2), *([(5, 0, 2)] if job_of is SurvivalJob else [])}
    assert job.strays() == {}
