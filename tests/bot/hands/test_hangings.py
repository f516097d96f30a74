"""The game drops an item frame, a painting or a lead whose block is dug, or whose cell is filled."""

from uuid import UUID

import pytest

from hodman import BlockPos, Box, CannotPlace, Vec3
from hodman.foresight import cells_to_spare
from hodman_protocol.geometry import Face, Look
from hodman_protocol.messages import EntitySpawned
from tests.support.stage import Stage
from tests.support.survival_job import ORIGIN, SurvivalJob, tower
from tests.support.talk import Talk

BLOCK = BlockPos(3, 66, 0)


def hang(stage, kind, cell, look=Look(0, 0)):
    """The game gives such an entity's position as its cell's corner."""
    corner = Vec3(*map(float, cell))
    stage.server.spawn_mob(kind, corner).teleport(corner, look)
    stage.wait(0.5)


@pytest.mark.parametrize(
    ("side", "look"),
    [
        ((0, 0, 1), Look(0, 0)),
        ((-1, 0, 0), Look(90, 0)),
        ((0, 1, 0), Look(0, -90)),
        ((0, -1, 0), Look(0, 90)),
    ],
)
def test_a_frames_block_is_not_dug_and_its_cell_is_not_filled(side, look):
    stage = Stage()
    stage.world.set_block(BLOCK, "stone")
    bot = stage.join()
    hang(stage, "item_frame", BLOCK.offset(*side), look)

    with pytest.raises(CannotPlace, match="an item frame is in the way"):
        stage.drive(bot, lambda body: body.dig(BLOCK))
    with pytest.raises(CannotPlace, match="an item frame is in the way"):
        stage.drive(bot, lambda body: body.place(BLOCK.offset(*side), "bricks"))
    stage.drive(bot, lambda body: body.place(BLOCK.offset(1, 0, 0), "bricks"))

    assert stage.server.log.breaks == [] and len(stage.server.log.placements) == 1


@pytest.mark.parametrize(
    ("size", "low", "high"),
    [
        ((1, 1), (4, 65), (4, 65)),
        ((2, 1), (4, 65), (5, 65)),
        ((1, 2), (4, 65), (4, 66)),
        ((4, 3), (3, 64), (6, 66)),
    ],
)
def test_a_painting_is_spared_by_its_own_size_and_falls_with_any_block_of_its_wall(size, low, high):
    stage = Stage()
    stage.world.fill(Box(BlockPos(0, 64, 5), BlockPos(9, 68, 5)), "stone")
    bot = stage.join()
    painting = stage.server.hang("painting", BlockPos(4, 65, 6), Face.SOUTH, size=size)
    stage.wait(0.5)
    assert set(cells_to_spare(bot.world)) == set(Box(BlockPos(*low, 5), BlockPos(*high, 6)))

    for beside in (BlockPos(*low, 5).offset(-1, 0, 0), BlockPos(*high, 5).offset(0, 1, 0)):
        stage.world.set_block(beside, "air")
    stage.wait(5)
    assert painting in stage.server.entities
    stage.world.set_block(BlockPos(*high, 5), "air")
    stage.wait(5)
    assert painting not in stage.server.entities


def test_a_painting_of_unknown_size_is_spared_as_far_as_the_largest_could_reach_on_its_wall():
    stage = Stage()
    stage.world.fill(Box(BlockPos(0, 64, 5), BlockPos(9, 65, 5)), "stone")
    bot = stage.join()
    stage.server.player("Hodman").send(EntitySpawned(9000, UUID(int=1), "painting", Vec3(4.0, 64.0, 6.0)))
    stage.wait(0.5)

    assert set(cells_to_spare(bot.world)) == set(Box(BlockPos(3, 64, 5), BlockPos(6, 65, 6)))


def test_clearing_leaves_the_fence_that_a_lead_is_tied_to_and_says_so():
    talk = Talk({"row": {(x, 0, 0): "bricks" for x in range(3)}})
    talk.world.fill(Box(BlockPos(10, 64, 10), BlockPos(12, 64, 10)), "oak_fence")
    talk.server.spawn_mob("leash_knot", BlockPos(11, 64, 10))

    talk.tell("load row", "at 10 64 10", "set obstacles clear", "build", "yes")

    assert "1 blocked by a leash knot" in talk.ending()
    assert [talk.world.block_at(BlockPos(x, 64, 10)).name for x in (10, 11, 12)] == [
        "bricks",
        "oak_fence",
        "bricks",
    ]


@pytest.mark.slow
def test_a_job_on_foot_ends_and_puts_no_scaffolding_where_frames_lie():
    job = SurvivalJob(tower(height=8, width=3))
    ground = [cell for cell in Box(ORIGIN, ORIGIN.offset(2, 0, 2)).grown(1) if cell.y == ORIGIN.y]
    framed = {cell for cell in ground if cell.offset(-ORIGIN.x, -ORIGIN.y, -ORIGIN.z) not in job.blocks}
    for cell in framed:
        hang(job, "item_frame", cell, Look(0, -90))

    assert job.build().startswith("Done")
    assert framed.isdisjoint(entry.position for entry in job.log.placements)
    assert job.strays() == {}
