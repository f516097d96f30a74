"""Faults that users of other builders report, and that need many runs or an old file."""

import pytest

from hodman import BlockPos
from hodman_protocol.geometry import FACES
from tests.support import schematic_files
from tests.support.survival_job import SurvivalJob
from tests.support.talk import Talk


@pytest.mark.parametrize("seed", range(10))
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
