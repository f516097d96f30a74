import re

import pytest

from hodman_features.schematics import cottage
from hodman_protocol.geometry import BlockPos, Box, Vec3
from tests.support.homestead import Homestead
from tests.support.talk import Talk
from tests.support.works import solid


@pytest.fixture
def talk():
    talk = Talk({"slab": solid((5, 2, 3)), "cottage": cottage()})
    talk.tell("load slab", "at 10 64 10")
    return talk


def fill(talk, first, second, block):
    talk.world.fill(Box(BlockPos(*first), BlockPos(*second)), block)
    talk.wait(0.2)


def plant_a_tree(talk, x, z):
    for dx in range(-2, 3):
        for dz in range(-2, 3):
            leaves = f"oak_leaves[distance={max(abs(dx) + abs(dz), 1)},persistent=false]"
            talk.world.set_block(BlockPos(x + dx, 66, z + dz), leaves)
    fill(talk, (x, 64, z), (x, 66, z), "oak_log[axis=y]")


@pytest.mark.parametrize("word", ["centre", "center"])
def test_here_centre_puts_the_middle_at_the_callers_feet(talk, word):
    talk.owner.move(Vec3(-7.5, 64, 3.5))
    assert "Box -9 64 1 to -7 65 5" in talk.tell("rotate", f"here {word}")


def test_move_takes_its_words_in_either_order(talk):
    assert "Box 8 65 10 " in talk.tell("move up 1", "move 2 west")
    assert "a number and a direction" in talk.ask("move up north")


def test_where_follows_the_door_as_the_build_is_turned(talk):
    assert "door" not in talk.ask("where")
    assert "main door faces south" in talk.tell("load cottage", "where")
    assert "main door faces east" in talk.tell("at 9 64 9", "rotate", "mirror x", "where")


def test_ground_takes_the_middle_of_a_slope_and_minds_no_tree_or_cave(talk):
    for x, top in zip(range(11, 15), (64, 65, 66, 71), strict=True):
        fill(talk, (x, 64, 10), (x, top, 12), "dirt")
    fill(talk, (10, 75, 10), (14, 76, 12), "oak_leaves")
    fill(talk, (10, 36, 10), (14, 39, 12), "air")

    assert talk.tell("at 10 100 10", "ground").startswith("Moved 34 down. Box 10 66 10 ")
    assert talk.tell("at 10 37 10", "ground").startswith("Moved 1 down. Box 10 36 10 ")
    assert "no ground there" in talk.tell("at 900 64 10", "ground")


def test_ground_keeps_a_build_over_the_water(talk):
    fill(talk, (10, 58, 10), (13, 63, 12), "water")
    assert talk.ask("ground").startswith("It is on the ground already.")


def test_check_names_water_lava_and_the_trees_that_touch(talk):
    fill(talk, (10, 63, 10), (12, 63, 10), "water")
    fill(talk, (14, 64, 12), (14, 64, 12), "lava")
    for x, z in ((7, 11), (17, 11), (12, 20)):
        plant_a_tree(talk, x, z)
    fill(talk, (12, 64, 9), (12, 65, 9), "oak_log[axis=y]")

    reply = " ".join(talk.ask("check").split())

    assert "water: 0 in the box, 3 beside it (first at 10 63 10)" in reply
    assert "lava: 1 in the box, 0 beside it" in reply
    assert "2 trees touch it (first at 7 64 11)" in reply


def test_the_estimate_allows_for_digging_with_the_tools_in_stock():
    home = Homestead(solid((8, 4, 8), "air") | {(0, 0, 0): "bricks"})
    fill(home, (10, 64, 10), (17, 67, 17), "stone")
    home.tell("load plan", "at 10 64 10", "set obstacles clear")
    minutes = []
    for tool in ("wooden_pickaxe", "diamond_pickaxe"):
        home.link({tool: 1, "bricks": 1}, at=BlockPos(4 + 2 * len(minutes), 64, 0))
        minutes.append(int(re.search(r"About (\d+)\s+min", home.ask("check"))[1]))
    # Stone takes 1.15 s with the one and 0.3 s with the other, so 256 blocks differ by 3.6 minutes.
    assert minutes[0] - minutes[1] in (3, 4)
