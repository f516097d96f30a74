import pytest

from hodman import BlockPos
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk


@pytest.mark.slow
def test_an_undo_that_is_cut_off_still_fetches_what_it_dug_before():
    row = {(x, 0, 0): "oak_planks" for x in range(0, 28, 2)}
    talk = Talk({"row": row}, rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=3))
    talk.world.stock(BlockPos(0, 64, -3), {"oak_planks": len(row)})
    talk.wait(1)
    talk.tell("chest add 0 64 -3", "load row", "at 4 64 4", "build")
    talk.ending()
    talk.tell("undo", "yes")
    talk.until(lambda: len(talk.server.log.breaks) == len(row) - 2)
    assert talk.server.drops

    talk.network.cut()

    assert talk.ending().startswith("Done")
    assert not talk.server.drops
