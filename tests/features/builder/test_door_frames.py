"""The game hangs a door on the side with more full blocks, whatever the click."""

import pytest

from tests.support.survival_job import SurvivalJob


@pytest.mark.slow
@pytest.mark.parametrize("hinge", ["left", "right"])
@pytest.mark.parametrize("windows", [1, 2])
def test_a_door_beside_a_window_gets_the_hinge_that_the_file_has(hinge, windows):
    wall = {(x, y, 0): "oak_planks" for x in range(3) for y in range(4)}
    wall |= {(0, 1 + up, 0): "glass_pane" for up in range(windows)}
    for y, half in ((1, "lower"), (2, "upper")):
        wall[1, y, 0] = f"oak_door[facing=south,half={half},hinge={hinge}]"
    job = SurvivalJob(wall)
    job.ask("build")

    assert job.finish().startswith("Done")

    assert job.unlike() == {}
    assert not job.server.drops
