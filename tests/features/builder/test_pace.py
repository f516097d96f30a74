"""Bounds on game time, which is simulated: a quarter over what the builder takes today."""

import pytest

from hodman_features.schematics import cottage
from tests.support.survival_job import CreativeJob, SurvivalJob, tower

COTTAGE = {at: str(block) for at, block in cottage().blocks()}
# Two upper floors and a roof, all out of reach from the ground.
TALL_HOUSE = tower(17, 6) | {
    (x, y, z): "oak_planks" for x in range(1, 5) for y in (6, 11) for z in range(1, 5)
}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("scene", "blocks", "most_ticks_a_block"),
    [
        pytest.param(CreativeJob, COTTAGE, 1.9, id="cottage in flight"),
        pytest.param(SurvivalJob, COTTAGE, 6.4, id="cottage on foot"),
        pytest.param(CreativeJob, TALL_HOUSE, 1.7, id="tall house in flight"),
        pytest.param(SurvivalJob, TALL_HOUSE, 5.0, id="tall house on foot"),
    ],
)
def test_a_house_goes_up_in_good_time(scene, blocks, most_ticks_a_block):
    job = scene(blocks)
    began = job.bot.runtime.tick
    job.ask("build")
    assert job.ending(timeout=600).startswith("Done")
    ticks = job.bot.runtime.tick - began
    assert job.unlike() == job.strays() == {}
    assert ticks / len(blocks) <= most_ticks_a_block
