import pytest

from hodman.paths import Near, plan_path
from hodman_protocol.geometry import BlockPos, Vec3
from tests.support.walker import fill, finished, flat_world


@pytest.mark.parametrize("is_roofed", [False, True])
def test_a_path_that_must_lead_back_keeps_out_of_a_stream_that_runs_under_a_roof(is_roofed):
    world, goal = flat_world(), Near(BlockPos(4, 63, 0))
    for level in range(7):
        fill(world, (3 + level, 63, 0), (3 + level, 63, 0), f"water[level={level}]")
    if is_roofed:
        fill(world, (7, 65, 0), (9, 65, 0), "glass")
    start = Vec3(0.5, 64, 0.5)

    assert finished(plan_path(world, start, goal, flying=False))
    assert bool(finished(plan_path(world, start, goal, flying=False, reversible=True))) is not is_roofed
