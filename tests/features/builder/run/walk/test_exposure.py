import pytest

from hodman_protocol.geometry import BlockPos, Box, Vec3
from hodman_protocol.items import ItemStack
from tests.support.survival_job import ORIGIN, SurvivalJob

LENGTH = 7


def channel_to_pour():
    """All of it stands but the water, which runs west over a hopper."""
    shell = Box.sized(BlockPos(0, 0, 0), (LENGTH + 2, 2, 3))
    walls = {cell: "glass" for cell in shell if not (cell.z == 1 and cell.y and 0 < cell.x <= LENGTH)}
    walls |= {BlockPos(1, 0, 1): "hopper"}
    flow = {(x, 1, 1): f"water[level={LENGTH - x}]" for x in range(1, LENGTH + 1)}
    job = SurvivalJob(walls | flow, stocked=False)
    job.give({"water_bucket": 1, "dirt": 32, "iron_shovel": 1})
    for cell, name in walls.items():
        job.world.set_block(ORIGIN.offset(*cell), name)
    job.remember()
    return job


def leave_a_drop(job, x, y, z):
    drop = job.server.drop_item(ItemStack("dirt"), Vec3(*ORIGIN).offset(x + 0.5, y + 0.2, z + 0.5))
    job.wait(1)
    job.bot.context.drops.adopt(job.bot.world.entities[drop.entity_id])


def test_a_drop_in_a_channel_is_fetched_before_the_water_is_poured():
    job = channel_to_pour()
    job.player.teleport(Vec3(*ORIGIN).offset(LENGTH + 1.5, 2, 1.5))
    leave_a_drop(job, 3, 1, 1)
    assert job.build().startswith("Done")
    assert job.log.of("hopper") == job.log.of("loss") == []
    assert job.player.items()["dirt"] == 33


@pytest.mark.slow
def test_a_drop_that_nobody_can_get_at_is_not_washed_into_a_hopper():
    job = channel_to_pour()
    for cell in Box(BlockPos(0, 0, -2), BlockPos(LENGTH - 1, 3, 4)):
        if cell not in job.blocks:
            job.world.set_block(ORIGIN.offset(*cell), "stone")
    leave_a_drop(job, 3, 1, 1)
    job.build(timeout=600)
    assert job.at((LENGTH, 1, 1)).name == "water"
    assert job.log.of("hopper") == []


def test_it_does_not_pour_from_where_the_water_will_run():
    job = channel_to_pour()
    job.player.teleport(Vec3(*ORIGIN).offset(LENGTH - 1.5, 1, 1.5))
    job.wait(1)
    job.ask("build")
    job.until(lambda: job.at((LENGTH, 1, 1)).name == "water")
    feet = job.player.position
    assert feet.y >= ORIGIN.y + 2 or feet.block.z != ORIGIN.z + 1
    assert job.finish().startswith("Done")


def test_no_block_is_put_up_to_pour_against_while_the_pour_would_flood():
    job = SurvivalJob({(0, 0, 0): "stone", (2, 2, 0): "water[level=0]"})
    assert "unsafe" in job.build()
    assert [entry.block.name for entry in job.log.placements] == ["stone"]
