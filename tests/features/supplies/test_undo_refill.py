"""In survival an undo cannot always have the very block that was there."""

from collections import Counter

import pytest

from hodman import Box
from tests.support.homestead import ORIGIN, Homestead, floor

KIT = {"bricks": 16, "iron_pickaxe": 1, "iron_shovel": 1}


def built_over(blocks, goods=()):
    home = Homestead(floor("bricks", len(blocks), 1))
    for x, block in enumerate(blocks):
        home.world.set_block(ORIGIN.offset(x, 0, 0), block)
    home.link(KIT | dict(goods))
    home.tell("load plan", f"at {ORIGIN}", "set obstacles clear", "build", "yes")
    assert home.ending().startswith("Done")
    home.row = Box.sized(ORIGIN, (len(blocks), 1, 1))
    return home


def undo(home):
    home.tell("undo", "yes")
    return home.ending(), [home.world.block_at(cell).name for cell in home.row]


@pytest.mark.slow
def test_holes_are_filled_with_what_came_out_of_them():
    ending, row = undo(built_over(["stone", "grass_block", "deepslate", "dirt_path", "oak_log", "clay"]))

    assert row == ["cobblestone", "dirt", "cobbled_deepslate", "dirt_path", "oak_log", "clay"]
    assert ending.startswith("Done")


def test_the_very_block_is_used_as_far_as_it_goes():
    _, row = undo(built_over(["stone"] * 3 + ["coal_ore"], {"stone": 2}))

    assert Counter(row) == {"stone": 2, "cobblestone": 2}


def test_what_cannot_be_had_is_left_out_and_not_waited_for():
    home = built_over(["glass", "oak_leaves[persistent=true]", "sand"])
    ending, row = undo(home)

    assert row == ["air", "air", "sand"]
    assert ending.startswith("Done")
    assert home.stored()["bricks"] == 16
