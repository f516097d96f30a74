"""Faults that users meet, driven by chat and judged in the server's world."""

import pytest

from hodman import BlockPos
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from hodman_protocol.geometry import FACES
from tests.support import schematic_files
from tests.support.survival_job import SurvivalJob
from tests.support.talk import Talk


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_thirteen_fussy_blocks_are_right_first_time_in_every_lagging_run(seed):
    blocks = {(0, 0, 8): "stone", (1, 0, 8): "redstone_torch"}
    for column, facing in enumerate(FACES):
        for row, name in enumerate(("piston", "observer")):
            # A piston faces down only for a player who looks up at it.
            blocks[3 * column, 3 * (facing.axis == "y"), 4 * row] = f"{name}[facing={facing.label}]"
    job = SurvivalJob(blocks, latency=0.075, jitter=0.04, seed=seed)

    assert job.build().startswith("Done")

    job.assert_exact()
    assert sum(entry.block.name != "dirt" for entry in job.log.placements) == 14


def test_the_carpets_of_a_structure_from_1_12_keep_their_colours(home):
    talk = Talk()
    cells = [f"carpet[color={colour}]" for colour in ("orange", "silver", "lime")]
    old = schematic_files.structure([3, 1, 1], cells, DataVersion=1343)
    (home / "schematics" / "old.nbt").write_bytes(schematic_files.encode(old))
    carpets = ["orange_carpet", "light_gray_carpet", "lime_carpet"]

    assert "3 blocks" in talk.ask("load old")
    materials = talk.ask("materials")
    talk.tell("at 10 64 10", "build")

    assert all(f"{carpet} 1" in materials for carpet in carpets)
    assert talk.ending() == "Done. 3/3 verified."
    assert [talk.world.block_at(BlockPos(x, 64, 10)).name for x in (10, 11, 12)] == carpets


def test_a_block_that_somebody_puts_there_first_is_never_taken_for_the_bots_own():
    talk, cell = Talk({"post": {(0, 0, 0): "oak_planks"}}, latency=0.2), BlockPos(3, 64, 0)
    talk.tell("load post", f"at {cell}")
    talk.owner.whisper("Hodman", "build")
    jobs = talk.bot.feature(Jobs)
    talk.until(lambda: jobs.queue.active and jobs.queue.ledger(1).actions())

    talk.world.set_block(cell, "diamond_block")

    assert "1 in the way" in talk.ending()
    assert talk.ask("undo").startswith("There is nothing")
    assert talk.world.block_at(cell).name == "diamond_block"


def test_a_walk_to_see_the_site_is_announced():
    talk = Talk({"post": {(0, 0, 0): "stone"}}, rules=Rules(view_distance=2))
    talk.tell("load post", "at 90 64 0")

    assert talk.ask("check", timeout=1).startswith("I am going to look")
    talk.until(lambda: talk.owner.whispers[-1].startswith("1 to place"))
