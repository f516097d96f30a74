"""What the bot makes to work with, and what it makes in the world."""

from collections import Counter

import pytest

from hodman import BlockPos, Box, ItemStack
from hodman_features.supplies import Offer, Supplies, raw_bill
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.homestead import CHEST, ORIGIN, Homestead, floor, row
from tests.support.woodland import MIDDLE, Woodland

POND = Box(BlockPos(8, 63, 4), BlockPos(10, 63, 6))
TOOLS = {"iron_axe": 1, "iron_pickaxe": 1}


def get(home, order):
    home.open_books()
    home.ask(f"get {order}")
    return home.ending()


@pytest.mark.parametrize(
    ("goods", "kept", "item"),
    [
        ({"dirt": 2}, {"glass_bottle": 1}, "mud"),
        ({"waxed_oxidized_copper": 2}, TOOLS, "copper_block"),
        ({"weathered_cut_copper_stairs": 2}, TOOLS, "exposed_cut_copper_stairs"),
        ({"exposed_copper": 2, "honeycomb": 2}, {}, "waxed_exposed_copper"),
        ({"pumpkin": 2, "torch": 2}, {"shears": 1}, "jack_o_lantern"),
    ],
)
def test_it_is_made_in_the_world_and_leaves_no_trace(goods, kept, item):
    home = Homestead()
    home.world.fill(POND, "water")
    home.link(goods | kept)

    assert get(home, f"2 {item}") == f"Done. 2 {item} in the chests."

    assert (
        home.stored()
        == home.server.census()
        == +Counter({item: 2, **kept}, pumpkin_seeds=4 * goods.get("pumpkin", 0))
    )
    assert home.standing() == {}


def test_raw_materials_lie_behind_handiwork_too():
    bill = {"mud_bricks": 4, "exposed_copper": 1}
    assert raw_bill(registry_for(NEWEST), bill) == {"dirt": 4, "wheat": 4, "exposed_copper": 1}


def test_what_is_at_hand_is_not_asked_for():
    at_hand = {"birch_log": 9, "paper": 9}
    assert raw_bill(registry_for(NEWEST), {"bookshelf": 1}, at_hand) == {"leather": 3}


def test_a_stonecutter_is_made_where_it_saves_stone():
    home = Homestead()
    home.link({"stone": 3, "iron_ingot": 1, "oak_planks": 4, "bricks": 12, "iron_pickaxe": 1})

    assert get(home, "12 brick_stairs").startswith("Done")

    assert home.stored() == {"brick_stairs": 12, "stonecutter": 1, "crafting_table": 1, "iron_pickaxe": 1}
    assert home.standing() == {}


def test_with_storage_full_it_makes_a_chest_and_says_so():
    home = Homestead()
    home.link([ItemStack("kelp", 64)] * 26 + [ItemStack("oak_log", 64)])

    assert get(home, "4 stick") == "Done. 4 stick in the chests."

    ((cell, block),) = home.standing().items()
    assert (block.name, home.stored(cell)["stick"]) == ("chest", 4)
    assert f"Storage was full, so I set a chest down at {cell} and linked it." in home.owner.whispers
    assert home.ask("chest list").startswith("2 chests")


def test_a_dig_goes_on_into_a_chest_of_its_own():
    home = Homestead(floor("air", 3, 3))
    home.world.fill(Box(ORIGIN, ORIGIN.offset(2, 0, 2)), "dirt")
    home.link([ItemStack("kelp", 64)] * 26 + [ItemStack("chest", 2)])
    home.start("set obstacles clear")
    home.tell("yes")
    home.until(lambda: home.server.log.breaks, 60)
    home.player.give("gravel", 26 * 64)

    assert "no room" not in home.ending()
    assert home.built()["chest"] == 1


def test_two_ender_chests_are_one_store():
    home, ender = Homestead(row("glass", "glass", "glass")), BlockPos(4, 64, 3)
    home.player.ender_chest[0] = ItemStack("glass", 2)
    for cell in (CHEST, ender):
        home.world.set_block(cell, "ender_chest")
        home.wait(0.3)
        assert home.ask(f"chest add {cell}").startswith("Linked 1 ender chest: 2 items.")

    assert "Short: 1 glass" in home.start()
    assert home.ending().startswith("Waiting")
    assert home.built() == {"glass": 2}


def test_the_ender_chest_is_the_bots_though_its_name_was_not_known_before_it_joined():
    home = Homestead()
    me, stores = home.bot.me, home.bot.feature(Supplies).stores
    name, me.name = me.name, "someone@example.org"
    stores.stocks.clear()
    assert not stores.stock.containers
    me.name = name
    home.player.ender_chest[0] = ItemStack("glass", 2)
    home.world.set_block(CHEST, "ender_chest")
    home.wait(0.3)

    assert home.ask(f"chest add {CHEST}").startswith("Linked 1 ender chest: 2 items.")


def test_an_ender_chest_is_filled_last():
    home, ender = Homestead(), BlockPos(1, 64, 1)
    home.world.set_block(ender, "ender_chest")
    home.link()
    home.ask(f"chest add {ender}")
    home.player.give("stone", 5)
    home.wait(0.3)

    assert home.ask("deposit") == "Stored 5 stone."
    assert home.stored() == {"stone": 5}


def test_shears_are_made_from_ore_in_sight_and_only_grown_sheep_in_the_box_are_shorn():
    wood = Woodland(trees=[])
    wood.link({"oak_planks": 4, "furnace": 1, "coal": 1, "stone_pickaxe": 1})
    for z in (7, 8):
        wood.world.set_block(BlockPos(-5, 63, z), "iron_ore")
    spawn = wood.server.spawn_mob
    flock = [spawn("sheep", MIDDLE.offset(6, 0, z)) for z in (-3, 0, 3)]
    flock += [spawn("sheep", BlockPos(-4, 64, 10), scale=0.5), spawn("sheep", BlockPos(2, 64, 8))]
    for sheep in flock[1:]:
        sheep.colour = "black"
    wood.mark()

    assert wood.get("2 black_wool").startswith("Done")

    assert [sheep.is_sheared for sheep in flock] in (
        [False, True, each, False, False] for each in (True, False)
    )
    assert wood.stored()["black_wool"] >= 2
    assert wood.server.census()["shears"] == 1
    assert wood.server.drops == []


def test_lava_is_taken_from_the_box_and_from_nowhere_else():
    wood, inside, outside = Woodland(row("lava_cauldron"), trees=[]), BlockPos(-6, 63, 7), BlockPos(3, 63, 5)
    wood.link({"bucket": 2})
    for cell in (inside, outside):
        wood.world.set_block(cell, "lava")
    wood.mark()

    assert wood.get("2 lava_bucket").startswith("Waiting: I have 1 of 2 lava_bucket.")

    assert {cell: state.name for cell, state in wood.standing().items()} == {inside: "air"}
    assert wood.player.health == 20


def test_a_fruit_is_picked_from_its_stem_and_an_ornament_is_left():
    wood, fruit = Woodland(trees=[]), BlockPos(-6, 64, 7)
    wood.world.set_block(fruit.offset(1, -1, 0), "farmland[moisture=7]")
    wood.world.set_block(fruit.offset(1, -1, 1), "water")
    for cell in (fruit, fruit.offset(0, 0, 6)):
        wood.world.set_block(cell, "pumpkin")
    wood.world.set_block(fruit.offset(1, 0, 0), "attached_pumpkin_stem[facing=west]")
    wood.mark()

    assert wood.get("2 pumpkin").startswith("Waiting: I have 1 of 2 pumpkin.")
    assert [entry.position for entry in wood.server.log.breaks] == [fruit]


class Quay:
    """It hands things over for nothing but time."""

    def __init__(self, home, **costs):
        self.home, self.costs, self.taken = home, costs, {}
        home.bot.feature(Supplies).add_source(self)

    def offer(self, item, count):
        return Offer(item, count, self.costs[item]) if item in self.costs else None

    async def take(self, body, offer):
        self.taken[offer.item] = offer.count
        self.home.player.give(offer.item, offer.count)
        await body.bot.sleep(0.5)


@pytest.mark.parametrize(("glass", "taken"), [(9, {"glass": 2}), (60, {"sand": 2, "coal": 1})])
def test_a_plugins_offers_chain_through_a_furnace_where_that_costs_less(glass, taken):
    home = Homestead()
    home.link({"furnace": 1, "iron_pickaxe": 1})
    quay = Quay(home, glass=glass, sand=2, coal=2)

    assert get(home, "2 glass").startswith("Done")
    assert quay.taken == taken


def test_a_build_does_not_say_that_it_waits_for_what_it_is_smelting():
    furnace = BlockPos(4, 64, 2)
    home = Homestead({(0, 0, 0): "glass", (0, 1, 0): "white_carpet"})
    home.world.set_block(furnace, "furnace")
    home.link({"sand": 1, "coal": 1, "white_carpet": 1})
    home.ask(f"chest add {furnace}")

    assert home.build().startswith("Done")
