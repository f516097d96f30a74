import pytest

from hodman import BlockPos, BlockState, Box
from hodman.world import World
from hodman_features.supplies.gathering.survey import Survey
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST

LAND = Box(BlockPos(-12, 58, -12), BlockPos(20, 75, 20))
HOUSE = Box(BlockPos(0, 64, 0), BlockPos(12, 67, 12))


def wild_cells(block, cells):
    world = World.flat(registry_for(NEWEST))
    for cell in cells:
        world.set_block(cell, BlockState(block))
    return set(filter(Survey(world, LAND).is_wild, LAND))


@pytest.mark.parametrize("block", ["dirt", "stone"])
def test_a_house_of_plain_ground_is_spared_with_its_floor(block):
    inside = Box(HOUSE.low.offset(1, 0, 1), HOUSE.high.offset(-1, -1, -1))
    wild = wild_cells(block, [cell for cell in HOUSE if cell not in inside])

    assert wild.isdisjoint(Box(HOUSE.low.offset(0, -1, 0), HOUSE.high))
    assert BlockPos(-5, 63, -5) in wild


def test_a_hill_is_not_taken_for_a_house():
    assert wild_cells("stone", HOUSE) == set(LAND)
