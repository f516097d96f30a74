import numpy as np
import pytest

from hodman.paths import Airspace
from hodman_protocol.geometry import BlockPos, Box
from tests.support.walker import fill, finished, flat_world, put

AREA = Box(BlockPos(-3, 62, -3), BlockPos(9, 72, 9))
ROOM = set(Box(BlockPos(1, 64, 1), BlockPos(3, 64, 3)))


def reached(world, start=None):
    mask = finished(Airspace(world, AREA).flood(start))
    return {AREA.low.offset(x, y, z) for y, z, x in np.argwhere(mask).tolist()}


@pytest.mark.parametrize(
    ("block", "seals"), [("air", False), ("white_carpet", False), ("stone_slab", True), ("oak_door", True)]
)
def test_what_is_in_the_doorway_decides_whether_the_room_is_reached(block, seals):
    world = flat_world(1)
    fill(world, (0, 64, 0), (4, 66, 4), "stone")
    fill(world, (1, 64, 1), (3, 65, 3), "air")
    fill(world, (0, 64, 2), (0, 65, 2), "air")
    put(world, (0, 64, 2), block)
    assert reached(world) & ROOM == (set() if seals else ROOM)
    assert (reached(world, BlockPos(2, 64, 2)) == ROOM) is seals


@pytest.mark.parametrize(
    ("rungs", "depth", "is_reached"),
    [("air", 1, True), ("air", 2, False), ("vine", 2, True), ("water", 2, True)],
)
def test_on_foot_a_hole_counts_only_if_it_can_be_left_without_a_pillar(rungs, depth, is_reached):
    world = flat_world(1)
    fill(world, (0, 64, 0), (2, 63 + depth, 2), "stone")
    fill(world, (1, 64, 1), (1, 63 + depth, 1), rungs)
    y, z, x = 64 - AREA.low.y, 1 - AREA.low.z, 1 - AREA.low.x

    assert finished(Airspace(world, AREA).flood(on_foot=True))[y, z, x] == is_reached
