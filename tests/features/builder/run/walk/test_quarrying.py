import pytest

from hodman_protocol.geometry import BlockPos
from tests.support.survival_job import SurvivalJob


@pytest.mark.slow
def test_the_bot_digs_a_layer_from_within_it_and_so_passes_over_the_drops():
    job = SurvivalJob({(0, 0, 0): "stone"})
    low, high, feet = BlockPos(14, 63, 14), BlockPos(21, 63, 21), []
    job.bot.world.watch(lambda *_: feet.append(job.player.position.y))
    job.tell(f"area {low} {high}", "area dig")
    job.ask("yes")

    assert job.finish().startswith("Done")

    assert job.log.count("break") == 64
    assert feet.count(low.y) > 64 / 2
    assert not job.server.drops
