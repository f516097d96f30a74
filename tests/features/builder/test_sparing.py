"""What clearing leaves, by hand and by command."""

import pytest

from hodman import BlockPos, Box
from hodman_features.practice import Rules
from tests.support.talk import Talk

ROW = Box(BlockPos(10, 64, 10), BlockPos(13, 64, 10))


def names(talk):
    return [talk.world.block_at(cell).name for cell in ROW]


def clear(talk, command):
    talk.wait(0.5)
    talk.tell("load row", "at 10 64 10", "set obstacles clear", command, "yes")
    return talk.ending()


def talking(**options):
    talk = Talk({"row": {(x, 0, 0): "bricks" for x in range(4)}}, rules=Rules(ops=("Hodman",)), **options)
    talk.world.fill(ROW, "stone")
    return talk


@pytest.mark.parametrize("command", ["build", "override"])
def test_a_bed_stays_on_a_version_where_it_has_no_block_entity(command):
    talk = talking(version="26.2")
    talk.world.set_block(ROW.low, "red_bed[facing=east,part=foot]")
    talk.world.set_block(ROW.low.offset(1, 0, 0), "red_bed[facing=east,part=head]")

    assert "2 protected" in clear(talk, command)
    assert names(talk) == ["red_bed", "red_bed", "bricks", "bricks"]


def test_override_leaves_the_block_that_a_frame_hangs_on():
    talk = talking()
    talk.server.spawn_mob("item_frame", BlockPos(11, 64, 11))

    assert "1 blocked by an item frame" in clear(talk, "override")
    assert names(talk) == ["bricks", "stone", "bricks", "bricks"]
