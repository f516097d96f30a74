"""What has a name is the owner's, and is not reckoned as stock."""

import pytest

from hodman import ItemStack
from tests.support.homestead import Homestead
from tests.support.survival_job import tower


@pytest.mark.slow
def test_named_dirt_and_bricks_in_its_pockets_are_neither_used_nor_counted_on():
    blocks = tower(10, 3)
    home = Homestead(blocks)
    named = [ItemStack(name, 64, custom_name="keep") for name in ("dirt", "stone_bricks")]
    home.player.inventory[9:11] = named
    home.link({"stone_bricks": len(blocks), "dirt": 64, "iron_shovel": 1})

    assert home.build().startswith("Done. 81/81 verified.")
    assert all(stack in home.player.inventory for stack in named)
    assert home.balance() == {}
