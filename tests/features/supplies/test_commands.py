import pytest

from hodman import BlockPos, ItemStack
from hodman_protocol.messages import Dimension
from tests.support.homestead import CHEST, Homestead, filled_box


def test_a_trapped_chest_is_linked_and_opened_only_when_named():
    home = Homestead()
    home.world.set_block(BlockPos(0, 64, -4), "trapped_chest")
    home.wait(0.3)

    assert home.ask("chest add near").startswith("I see no chest")
    assert home.server.log.of("window") == []
    assert home.ask("chest add 0 64 -4").startswith("Linked")


def test_near_links_every_kind_and_says_what_they_hold():
    home = Homestead()
    blocks = [
        "chest[facing=north,type=left]",
        "chest[facing=north,type=right]",
        "barrel",
        "shulker_box",
        "furnace",
    ]
    goods = [{"dirt": 190}, {"bread": 5}, {"iron_axe": 1}, {"stone": 1000}, {}]
    for x, block, stock in zip((-5, -4, -2, 0, 2), blocks, goods, strict=True):
        home.world.set_block(BlockPos(x, 64, -6), block)
        home.world.stock(BlockPos(x, 64, -6), stock)
    home.world.stock(BlockPos(9, 64, -6), {"diamond": 1})
    home.wait(0.3)

    assert home.ask("chest add near 6") == (
        "Linked 1 double chest, 1 barrel and 1 shulker box: 1,196 items, food, axe, 190 dirt for scaffolding."
    )
    assert "double chest -5 64 -6: 190 dirt, 5 bread; 50 slots free" in home.ask("chest list")
    assert home.ask("chest remove -4 64 -6") == "Unlinked 1 double chest."
    assert home.ask("chest remove all") == "Unlinked 1 barrel and 1 shulker box."


def test_the_chest_that_the_owner_looks_at_is_remembered_after_a_restart_and_by_dimension():
    home = Homestead()
    home.world.stock(CHEST, [filled_box(("stone", 9)), ItemStack("stone", 3, custom_name="Mine")])
    home.owner.look_at(CHEST)
    home.wait(0.3)
    assert home.ask("chest add") == "Linked 1 chest, 1 shulker box inside: 9 items."

    home.kill_bot()
    home.start_bot()
    assert "chest 4 64 0: 9 stone; 25 slots free" in home.ask("chest list")

    home.server.send_to("Hodman", home.server.add_world(Dimension(name="elsewhere")))
    home.wait(2)
    assert home.ask("chest list").startswith("No chests are linked")


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("chest add 0 63 0", "There is grass_block at 0 63 0, not a chest"),
        ("chest add near 3", "I see no chest"),
        ("chest add near 999", "The radius must be from 1 to 32"),
        ("chest add 1 2 3 4", "A radius goes with near"),
        ("chest remove 1 2 3", "Nothing is linked there"),
        ("deposit", "No chests are linked"),
        ("inv", "I carry nothing"),
    ],
)
def test_a_slip_gets_a_plain_answer(line, reply):
    assert Homestead().ask(line).startswith(reply)


def test_deposit_keeps_tools_food_and_special_items_and_inv_lists_them():
    home = Homestead()
    for stack in (("stone", 70), ("bread", 4), ("iron_axe", 1)):
        home.player.give(*stack)
    home.player.give(ItemStack("stick", custom_name="/op Stranger"))
    home.link({"sand": 26 * 64})

    assert home.ask("deposit") == "Stored 64 stone. Storage is full. I still carry 6 stone."
    assert home.ask("inv") == "6 stone, 4 bread, 1 iron_axe, 1 stick (special). 32 slots free."


def test_a_chest_whose_stored_contents_are_damaged_stays_linked():
    home = Homestead()
    home.link({"stone": 9})
    home.bot.database.execute("UPDATE containers SET slots = '[[1]'")
    home.kill_bot()
    home.start_bot()

    assert "chest 4 64 0: not opened yet" in home.ask("chest list")
