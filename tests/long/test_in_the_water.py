"""Work in the water at full size, in a sea that the game generated, and under interruptions."""

import pytest

from hodman import BlockPos, Box
from tests.support.sea_job import SeaJob, box, door, pier, room

COAST, RIVER = ("cold-coast", -28, 390), ("forest-river", 29, 36)
HUT = room((5, 5, 5))


@pytest.mark.parametrize(
    ("ground", "corner"), [(COAST, (-44, 57, 361)), (RIVER, (2, 57, 22))], ids=["sea", "river with seagrass"]
)
def test_a_box_is_drained_and_a_dry_room_is_built_in_it(ground, corner):
    area = Box.sized(BlockPos(*corner), (12, 6, 12))
    blocks = room((8, 5, 8), "oak_planks") | door(0, 1, 3, "east") | {(3, 1, 3): "torch"}
    job = SeaJob(blocks, ground=ground, goods={"dirt": 600, "cobblestone": 448})
    under = Box.sized(area.low.offset(0, -1, 0), (12, 1, 12))
    stems = [cell for cell in under if str(job.world.block_at(cell)) == "tall_seagrass[half=lower]"]
    assert job.run_job(f"area {area.low} {area.high}", "area drain").startswith("Done")
    assert (job.wet(area), job.changed_outside(area).keys(), job.mishaps()) == ([], set(stems), [])
    assert not stems or f"{len(stems)} tall_seagrass nearby" in job.question
    seals = sum(block.name == "dirt" for block in job.world.changed_since(job.before).values())
    assert job.server.census()["dirt"] + seals == job.census["dirt"]
    assert job.build(area.low.offset(2, 1, 2)).startswith("Done")
    assert (job.unlike(), job.wet(area), job.changed_outside(area), job.mishaps()) == ({}, [], {}, [])


def test_a_pier_stands_on_legs_that_are_let_into_the_sea_bed():
    job = SeaJob(pier(13, 14), ground=COAST, goods={"dirt": 64})
    assert job.build((-38, 49, 372)).startswith("Done")
    assert (job.unlike(), job.changed_outside(box(-38, 49, 372, -26, 63, 374)), job.mishaps()) == ({}, {}, [])


@pytest.mark.parametrize(
    ("area", "scene"),
    [
        (box(12, 60, 0, 16, 63, 4), {"depth": 10}),
        (box(10, 60, 0, 14, 63, 4), {"depth": 4, "fills": [(box(6, 63, -14, 34, 63, 20), "ice")]}),
        (box(10, 58, 0, 14, 61, 4), {"depth": 6}),
    ],
    ids=["clear of the bed", "under ice", "under the surface"],
)
def test_a_box_is_drained(area, scene):
    job = SeaJob(goods={"dirt": 128, "cobblestone": 128}, **scene)
    assert job.run_job(f"area {area.low} {area.high}", "area drain").startswith("Done")
    assert (job.wet(area), job.changed_outside(area), job.mishaps()) == ([], {}, [])


def test_it_waits_for_fill_and_says_how_much():
    area = box(10, 60, 0, 15, 63, 5)
    job = SeaJob(depth=4, goods={"dirt": 20, "cobblestone": 80})
    job.start(f"area {area.low} {area.high}", "area drain")
    assert job.ending().startswith("Waiting: for 44 dirt")
    job.world.stock(job.chest.offset(0, 0, 1), {"dirt": 44})
    job.until(lambda: job.owner.whispers[-1].startswith("Done"), 600)
    assert (job.wet(area), job.mishaps()) == ([], [])


@pytest.mark.parametrize("seconds", [9, 14])
@pytest.mark.parametrize("blocks", [HUT, HUT | door(0, 1, 2, "east")], ids=["shut", "with a door"])
def test_a_room_under_water_is_finished_however_often_the_bot_is_killed(blocks, seconds):
    job = SeaJob(blocks, depth=8, goods={"dirt": 64})
    job.origin = BlockPos(10, 56, 0)
    job.start("load plan", f"at {job.origin}", "set obstacles clear", "build")
    for _ in range(30):
        job.wait(seconds)
        if job.owner.whispers[-1].startswith("Done"):
            break
        job.kill_bot()
        job.start_bot()
    assert job.owner.whispers[-1].startswith("Done")
    assert (job.unlike(), job.mishaps()) == ({}, [])
    assert job.server.players["Hodman"].position.block not in Box.sized(job.origin, (5, 5, 5))


def test_an_undo_lets_the_sea_back_into_a_drained_box():
    area = box(10, 61, 0, 13, 63, 3)
    job = SeaJob(depth=3, goods={"dirt": 64, "cobblestone": 36})
    assert job.run_job(f"area {area.low} {area.high}", "area drain").startswith("Done")
    before = job.before
    assert job.run_job("undo").startswith("Done")
    assert (job.world.changed_since(before), job.mishaps()) == ({}, [])


def test_legs_that_are_too_deep_are_named_and_nobody_drowns():
    job = SeaJob(pier(1, 32), depth=32, goods={"dirt": 64})
    ending = job.build((8, 32, 0), "around")
    assert ending.startswith("Finished")
    assert "unreachable" in ending
    assert job.mishaps() == []
