"""A damaged stored row costs what it held, and nothing else."""

import pytest

from hodman import BlockPos
from hodman_features.holograms import Holograms
from hodman_features.multiblock import Multiblocks
from hodman_features.practice import Rules
from hodman_features.render import Effects
from tests.support.talk import Talk

PAD = {(x, y, 0): "bricks" for x in range(8) for y in range(4)}
DIRT = BlockPos(10, 67, 10)
GARBAGE = ["'{\"cut'", "'[[7]]'", "'{\"a\": 7}'", "CAST(x'ff00fe' AS TEXT)", "x'c1'"]


def killed_at_work():
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2), features=[Multiblocks, Effects, Holograms])
    talk.world.set_block(DIRT, "dirt")
    talk.tell("load pad", "at 10 64 10", "set obstacles clear", "build")
    talk.owner.whisper("Hodman", "yes")
    talk.until(lambda: talk.database.query("SELECT * FROM jobs"))
    talk.kill_bot()
    return talk


@pytest.mark.slow
@pytest.mark.parametrize("garbage", GARBAGE)
def test_a_damaged_job_is_told_of_and_can_be_built_again(garbage):
    talk = killed_at_work()
    talk.database.execute(f"UPDATE jobs SET details = {garbage}")
    talk.start_bot()
    assert "record of the last job is damaged" in talk.ending()
    talk.tell("build", "yes")
    assert talk.ending() == "Done. 32/32 verified."


@pytest.mark.parametrize("garbage", GARBAGE[::4])
def test_a_damaged_consent_is_no_consent(garbage):
    talk = killed_at_work()
    talk.database.execute(f"UPDATE job_consent_grids SET blocks = {garbage}")
    talk.start_bot()
    assert talk.ending().startswith("Finished with 1 exception: 31/32")
    assert talk.world.block_at(DIRT).name == "dirt"


@pytest.mark.slow
@pytest.mark.parametrize("garbage", GARBAGE)
def test_damaged_values_leave_every_command_working(garbage):
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2), features=[Multiblocks, Effects, Holograms])
    talk.tell("load pad", "trust add Guest")
    talk.kill_bot()
    server = talk.bot.server_key
    for owner, key in (("multiblocks", "watches"), ("multiblocks", "schematics"), ("holograms", "board")):
        talk.database.execute(
            "INSERT OR REPLACE INTO stored_values VALUES (?, ?, ?, '')", (owner, server, key)
        )
    talk.database.execute(f"UPDATE stored_values SET value = {garbage} WHERE owner != 'hodman.chat'")
    talk.start_bot()
    assert talk.ask("status").startswith("Idle")
    assert talk.bot.feature(Multiblocks) and talk.bot.feature(Holograms)
    talk.tell("load pad", "at 10 64 10", "build")
    assert talk.ending() == "Done. 32/32 verified."


@pytest.mark.parametrize("column", ["purpose", "x", "after"])
def test_a_damaged_entry_in_the_log_costs_an_undo_that_cell_only(column):
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2))
    before = talk.world.snapshot()
    talk.tell("load pad", "at 10 64 10", "build")
    talk.ending()
    talk.database.execute(f"UPDATE builder_actions SET {column} = '[' WHERE id = 5")
    talk.database.execute("INSERT INTO builder_scaffold VALUES ('job 1', 0, 70, 0, '[')")
    talk.tell("undo", "yes")
    talk.ending()
    assert len(talk.world.changed_since(before)) == 1
