"""Faults that users reported against other builders, in survival."""

import pytest

from hodman import BlockPos, BlockState, ItemStack
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor, hut, row


def test_blocks_of_several_items_are_billed_and_built_with_nothing_left_over():
    blocks = {
        (0, 0, 0): "oak_slab[type=double]",
        (2, 0, 0): "stone",
        (2, 1, 0): "stone",
        (3, 1, 0): "oak_slab[type=bottom]",
        (0, 0, 2): "candle[candles=4]",
        (2, 0, 2): "snow[layers=3]",
        (0, 0, 4): "oak_door[facing=south,half=lower]",
        (0, 1, 4): "oak_door[facing=south,half=upper]",
        (3, 0, 3): "red_bed[facing=south,part=foot]",
        (3, 0, 4): "red_bed[facing=south,part=head]",
    }
    bill = {"oak_slab": 3, "candle": 4, "snow": 3, "oak_door": 1, "red_bed": 1, "stone": 2}
    home = Homestead(blocks)
    home.link(bill)
    materials = home.tell("load plan", "materials")

    assert home.build().startswith("Done")
    assert all(f"{item} {count}, {count} in stock" in materials for item, count in bill.items())
    for at, block in blocks.items():
        wanted, found = BlockState.parse(block), home.world.block_at(ORIGIN.offset(*at))
        assert found.name == wanted.name and wanted.properties.items() <= found.properties.items()
    assert not home.server.census()


@pytest.mark.parametrize("door", ["oak_door", "iron_door"])
def test_a_chest_behind_a_door_is_reached_through_it_or_said_to_be_unreachable(door):
    home, chest = Homestead(row(*["stone"] * 20)), BlockPos(-8, 64, 10)
    for at, block in hut(5, 3).items():
        home.world.set_block(BlockPos(-10, 64, 7).offset(*at), block)
    for y, half in ((64, "lower"), (65, "upper")):
        home.world.set_block(BlockPos(-9, y, 7), f"{door}[facing=south,half={half}]")
    home.link({"stone": 20}, chest)

    ending = home.build()

    if door == "oak_door":
        assert ending.startswith("Done")
        home.assert_tidy((20, 1, 1))
    else:
        assert ending.startswith("Waiting") and "unreachable" in ending
    assert home.server.log.breaks == []


def test_one_free_slot_means_several_trips_and_nothing_dropped():
    home = Homestead(row(*["stone", "oak_planks", "bricks"] * 3))
    home.player.give("wheat", 35 * 64)
    home.link({"diamond": 10, "stone": 3, "oak_planks": 3, "bricks": 3})
    home.server.log.clear()

    assert home.build().startswith("Done")
    assert home.server.log.count("window") >= 3
    assert home.stored() == {"diamond": 10}
    assert home.player.items() == {"wheat": 35 * 64}
    home.assert_tidy((9, 1, 1))


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.1", "26.2"])
def test_fancy_items_do_not_hide_the_stone_and_keep_their_data(version):
    fancy = [
        ItemStack("player_head", custom_name="A face"),
        ItemStack("written_book", custom_name="A diary"),
        ItemStack("diamond_pickaxe", damage=3, enchantments=(("efficiency", 5),)),
        filled_box(("stone", 64), ("diamond", 3)),
        ItemStack("stone", 20, custom_name="Lucky stone"),
    ]
    home = Homestead(floor("stone", 5, 4), version=version)
    for stack in (*fancy, ItemStack("stone", 8)):
        home.player.give(stack)
    home.link([*fancy, ItemStack("stone", 12)])

    assert home.build().startswith("Done")
    assert list(filter(None, home.world.slots(CHEST))) == fancy
    assert list(filter(None, home.player.inventory)) == fancy
    home.assert_tidy((5, 1, 4))


def test_pockets_full_of_part_stacks_do_not_make_it_dig_without_its_tool():
    home = Homestead(row("bricks", "bricks"))
    home.link({"bricks": 2, "iron_pickaxe": 1})
    home.build()
    home.player.inventory[9:45] = [ItemStack("kelp")] * 36
    home.wait(1)

    home.tell("undo", "yes")

    assert home.ending().startswith("Done")
    assert home.server.census()["bricks"] == 2 and home.server.census()["kelp"] == 36
