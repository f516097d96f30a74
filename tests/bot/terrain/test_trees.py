"""Which logs are a tree."""

import pytest

from hodman.terrain import leaves_orphaned_by, tree_at
from hodman.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.trees import plant_oak

ROOT = BlockPos(0, 64, 0)
TRUNK = set(Box(ROOT, ROOT.offset(0, 4, 0)))


class Garden:
    def __init__(self):
        self.world = World.flat(registry_for(NEWEST), floor="dirt")
        self.oak = plant_oak(self, ROOT)

    def set_block(self, cell, block):
        self.world.set_block(cell, self.world.registry.complete(BlockState.parse(block)))

    def fill(self, first, second, block):
        for cell in Box.between(BlockPos(*first), BlockPos(*second)):
            self.set_block(cell, block)


def test_any_log_leads_to_the_whole_tree():
    garden = Garden()
    limb = {BlockPos(1, 67, 1), BlockPos(2, 68, 1)}
    for cell in limb:
        garden.set_block(cell, "oak_log[axis=x]")
    for cell in TRUNK | limb:
        assert tree_at(garden.world, cell) == ({ROOT}, TRUNK | limb)
    assert tree_at(garden.world, ROOT).leaves(garden.world) == garden.oak - TRUNK - limb


@pytest.mark.parametrize(
    ("first", "second", "block"),
    [
        ((2, 64, 0), (2, 65, 0), "oak_log"),
        ((1, 64, 0), (4, 65, 0), "oak_log[axis=x]"),
        ((9, 64, 9), (9, 68, 9), "oak_log"),
    ],
    ids=["a post under the crown", "a wall against the trunk", "a post in the open"],
)
def test_what_a_player_built_is_no_tree_and_no_part_of_one(first, second, block):
    garden = Garden()
    garden.fill(first, second, block)
    assert tree_at(garden.world, BlockPos(*first)) is None
    assert tree_at(garden.world, ROOT).logs == TRUNK


def test_a_tree_with_placed_leaves_is_a_build():
    garden = Garden()
    for cell in garden.oak - TRUNK:
        garden.set_block(cell, "oak_leaves[persistent=true]")
    assert tree_at(garden.world, ROOT) is None


def test_leaves_within_six_steps_of_another_trunk_live_on():
    garden = Garden()
    other = plant_oak(garden, ROOT.offset(5, 0, 0))
    orphans = leaves_orphaned_by(garden.world, TRUNK, TRUNK)
    assert BlockPos(-2, 66, 0) in orphans
    assert orphans.isdisjoint({BlockPos(1, 66, 0), *other})
