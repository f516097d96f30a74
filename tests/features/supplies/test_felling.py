"""Trees that have to be climbed. The other shapes, and more mishaps, are among the long tests."""

from hodman import BlockPos
from tests.support.trees import plant_big_tree
from tests.support.woodland import MIDDLE, Woodland, fell_big_tree


def test_a_forked_tree_comes_down_whole():
    fell_big_tree("acacia")


def test_killed_up_a_tree_it_comes_down_and_carries_on():
    fell_big_tree("spruce", blows=["kill"])


def test_a_tree_whose_crown_leaves_the_box_is_left():
    wood = Woodland(trees=[])
    plant_big_tree(wood.world, BlockPos(-6, 64, MIDDLE.z), "giant_spruce")
    wood.mark()

    assert wood.get("1 spruce_log").startswith("Waiting")
    assert wood.standing() == {}
