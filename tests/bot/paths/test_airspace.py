from random import Random

import numpy as np
import pytest

from hodman.paths import Airspace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from tests.support.walker import fill, finished, flat_world, put

AREA = Box(BlockPos(-3, 62, -3), BlockPos(9, 72, 9))


def stone(world):
    return world.registry.state_id(BlockState("stone"))


def test_the_last_block_of_a_doorway_seals_the_room():
    world = flat_world(1)
    fill(world, (0, 64, 0), (4, 66, 4), "stone")
    fill(world, (1, 64, 1), (3, 65, 3), "air")
    fill(world, (0, 64, 2), (0, 65, 2), "air")
    space, lintel = Airspace(world, AREA), [(BlockPos(0, 65, 2), stone(world))]
    assert space.sealed_by(lintel) == set(Box(BlockPos(1, 64, 1), BlockPos(3, 64, 3)))
    assert space.cuts_way_out(BlockPos(2, 64, 2), lintel)
    assert not space.cuts_way_out(BlockPos(-1, 64, 2), lintel)


@pytest.mark.parametrize("seed", range(3))
def test_the_quick_test_agrees_with_flooding_afresh(seed):
    random, world = Random(seed), flat_world(1)
    space = Airspace(world, AREA)
    cells = list(Box(BlockPos(0, 64, 0), BlockPos(6, 69, 6)))
    sealings = 0
    for cell in random.sample(cells, 170):
        before, said = finished(space.flood()), space.sealed_by([(cell, stone(world))])
        put(world, cell, "stone")
        space.set_block(cell, stone(world))
        fresh = Airspace(world, AREA)
        assert (space.open == fresh.open).all()
        lost = before & fresh.open & ~finished(fresh.flood())
        was_reached = {each for each in said if before[each.y - 62, each.z + 3, each.x + 3]}
        assert was_reached == {AREA.low.offset(x, y, z) for y, z, x in np.argwhere(lost).tolist()}
        sealings += bool(was_reached)
    assert sealings
