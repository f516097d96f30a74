import pytest

from hodman_protocol.geometry import BlockPos, Box
from tests.support.survival_job import SurvivalJob

CHEST = BlockPos(3, 64, 0)


def cellar(depth, width=3):
    box = Box.sized(BlockPos(0, 0, 0), (width, depth, width))
    return {cell: "air" if cell.y else "bricks" for cell in box}


def job_with_chest(blocks, origin, fills=()):
    """The bricks and the dirt are in the chest, so it has to come up for them."""
    job = SurvivalJob(blocks, origin=origin, stocked=False)
    job.world.fill(Box(BlockPos(5, 45, 5), BlockPos(20, 63, 20)), "cobblestone")
    for box, block in fills:
        job.world.fill(box, block)
    job.world.stock(CHEST, {"bricks": 32, "dirt": 64, "diamond_pickaxe": 1, "diamond_shovel": 1})
    job.wait(1)
    job.ask(f"chest add {CHEST}")
    job.remember()
    return job


def dig_and_floor(depth):
    job = job_with_chest(cellar(depth), BlockPos(10, 64 - depth, 10))
    job.tell("set obstacles clear", "build")
    return job, job.build("yes")


@pytest.mark.slow
@pytest.mark.parametrize("depth", [3, 7])
def test_it_digs_a_cellar_floors_it_and_loses_nothing(depth):
    job, ending = dig_and_floor(depth)
    assert ending.startswith("Done")
    assert "I stay in the pit" in ending
    assert job.unlike() == job.strays() == {}
    assert job.server.census()["dirt"] == 64
    assert job.server.census()["cobblestone"] == 9 * depth
    assert not job.server.drops


@pytest.mark.slow
def test_the_next_job_climbs_out_of_the_cellar_and_leaves_no_scaffolding_in_it():
    job, _ = dig_and_floor(7)
    job.remember()
    job.tell("load scene", "at 22 64 10")
    assert job.build().startswith("Done")
    assert set(job.strays().values()) == {"bricks"}
    assert job.player.position.y >= 64


def test_it_gets_down_a_sheer_pit_to_a_site_on_its_floor():
    pit = Box(BlockPos(8, 55, 8), BlockPos(15, 63, 15))
    job = job_with_chest(cellar(1), BlockPos(11, 55, 11), [(pit, "air")])
    assert job.build().startswith("Done")
    assert job.unlike() == job.strays() == {}
    assert job.server.census()["dirt"] == 64


@pytest.mark.slow
def test_it_gets_into_a_pit_whose_sides_are_all_to_be_walled():
    pit = Box(BlockPos(10, 58, 10), BlockPos(13, 63, 13))
    walls = cellar(6, 4) | {
        cell: "bricks" for cell in Box.sized(BlockPos(0, 0, 0), pit.size) if {cell.x, cell.z} & {0, 3}
    }
    job = job_with_chest(walls, pit.low, [(Box(pit.low.offset(0, 1, 0), pit.high), "air")])
    job.give({"bricks": 64})
    job.tell("set obstacles clear", "build")
    assert job.build("yes").startswith("Done")
    last_dug = max(entry.tick for entry in job.log.breaks if entry.block.name == "cobblestone")
    assert all(entry.tick > last_dug for entry in job.log.of("place") if entry.block.name == "bricks")
    assert job.unlike() == job.strays() == {}


@pytest.mark.slow
def test_it_tunnels_into_a_site_that_shows_one_face_of_a_hill():
    hill = Box(BlockPos(10, 64, 7), BlockPos(19, 71, 15))
    room = {cell: "air" if cell.y else "bricks" for cell in Box.sized(BlockPos(0, 0, 0), (7, 4, 2))}
    job = job_with_chest(room, BlockPos(10, 64, 10), [(hill, "cobblestone")])
    job.tell("set obstacles clear", "build")
    assert job.build("yes").startswith("Done")
    assert job.unlike() == job.strays() == {}
