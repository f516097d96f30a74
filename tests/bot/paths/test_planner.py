from itertools import pairwise

import pytest

from hodman.paths import AnyOf, InReach, Near, Outside, plan_path
from hodman.paths.path import swept_cells
from hodman_protocol.geometry import BlockPos, Box, Vec3
from tests.support.walker import fill, finished, flat_world

START = Vec3(0.5, 64, 0.5)

pytestmark = pytest.mark.parametrize("flying", [False, True])


def plan(world, goal, flying, **options):
    return finished(plan_path(world, START, goal, flying=flying, **options))


def test_takes_the_nearest_of_several_cells(flying):
    assert plan(flat_world(), AnyOf([BlockPos(9, 64, 0), BlockPos(0, 64, -4)]), flying).end == (0, 64, -4)


def test_stops_as_soon_as_a_block_is_in_reach(flying):
    assert plan(flat_world(), InReach(BlockPos(10, 65, 0), 4.1), flying).end == (6, 64, 0)


def test_leaves_a_box_by_its_nearest_side(flying):
    box = Box(BlockPos(-1, 64, -9), BlockPos(9, 80, 9))
    assert plan(flat_world(), Outside(box), flying).end.x == -2


def test_keeps_out_of_cells_to_avoid(flying):
    avoid = set(Box(BlockPos(3, 64, -2), BlockPos(3, 67, 2)))
    points = plan(flat_world(), Near(BlockPos(6, 64, 0)), flying, avoid=avoid).points
    for leg in pairwise(points):
        assert not avoid & swept_cells(*leg, flying=flying)


def test_looks_wider_for_the_end_of_a_long_wall(flying):
    world = flat_world()
    fill(world, (3, 64, -25), (3, 95, 25), "stone")
    assert plan(world, Near(BlockPos(6, 64, 0)), flying).length > 50


def test_finds_nothing_into_a_closed_room_or_a_block(flying):
    world = flat_world()
    fill(world, (5, 64, -1), (7, 66, 1), "stone")
    fill(world, (6, 64, 0), (6, 65, 0), "air")
    assert plan(world, Near(BlockPos(6, 64, 0)), flying, max_nodes=5000) is None
    assert plan(world, Near(BlockPos(5, 64, 0)), flying) is None


def test_goes_towards_a_goal_that_is_not_loaded(flying):
    path = plan(flat_world(), Near(BlockPos(500, 64, 0)), flying)
    assert not path.complete
    assert 44 <= path.end.x <= 47
