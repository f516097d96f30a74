"""Trees that have to be climbed. The other shapes, and more mishaps, are among the long tests."""

import pytest

from hodman import BlockPos, Box, ItemStack
from tests.support.trees import plant_big_tree
from tests.support.woodland import MIDDLE, Woodland, fell_big_tree


def test_a_forked_tree_comes_down_whole():
    fell_big_tree("acacia")


@pytest.mark.slow
def test_killed_up_a_tree_it_comes_down_and_carries_on():
    fell_big_tree("spruce", blows=["kill"])


def test_a_tree_whose_crown_leaves_the_box_is_left():
    wood = Woodland(trees=[])
    plant_big_tree(wood.world, BlockPos(-6, 64, MIDDLE.z), "giant_spruce")
    wood.mark()

    assert wood.get("1 spruce_log").startswith("Waiting")
    assert wood.standing() == {}


def test_it_takes_what_the_crown_sheds_and_leaves_a_strangers_sticks_under_it():
    wood = Woodland(trees=[MIDDLE])
    wood.server.drop_item(ItemStack("stick", 7), MIDDLE.offset(3, 0, 3))
    wood.mark()
    wood.ask("get 5 oak_log")
    wood.until(lambda: wood.server.log.count("break"))
    leaves = MIDDLE.offset(-2, 3, -2)
    wood.world.set_block(leaves, "air")
    wood.world.set_block(leaves.offset(0, -1, 0), "air")
    wood.server.drop_item(ItemStack("apple"), leaves)
    wood.until_done()
    wood.wait(10)

    assert wood.player.items()["apple"] == 1
    assert 7 in [drop.stack.count for drop in wood.server.drops if drop.stack.name == "stick"]


def test_a_mushroom_that_pops_off_as_it_cuts_its_way_to_the_trunk_is_kept():
    wood = Woodland(trees=[MIDDLE])
    skirt = [cell for cell in Box(MIDDLE, MIDDLE.offset(0, 1, 0)).grown(2) if cell.y >= MIDDLE.y]
    for cell in (cell for cell in skirt if wood.world.block_at(cell).is_air and cell.y <= MIDDLE.y + 1):
        wood.world.set_block(cell, "oak_leaves[distance=2]")
    wood.world.set_block(mushroom := MIDDLE.offset(3, 0, 3), "brown_mushroom")
    wood.mark()
    wood.ask("get 5 oak_log")
    wood.until(lambda: wood.server.log.count("break"))
    wood.world.set_block(mushroom, "air")
    wood.server.drop_item(ItemStack("brown_mushroom"), mushroom)
    wood.until_done()
    wood.wait(10)

    assert wood.player.items()["brown_mushroom"] == 1
