import re
from collections import Counter

import pytest

from hodman import BlockPos, Box, ItemStack
from hodman_features.cli.demo_audit import Audit
from hodman_features.supplies import raw_bill
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.homestead import ORIGIN, Homestead, floor, hut, row
from tests.support.woodland import LAND, TREES, Woodland, get_through_mishaps


def test_from_bare_hands_to_a_stone_pickaxe_with_a_sapling_for_each_tree():
    wood = Woodland()
    assert "30 oak_log" in wood.mark()

    assert wood.get("1 stone_pickaxe") == "Done. 1 stone_pickaxe with me."

    assert wood.player.items()["stone_pickaxe"] == 1
    assert Counter(wood.world.block_at(root).name for root in TREES) == {"oak_log": 5, "oak_sapling": 1}
    assert wood.taken()["oak_log"] == 5
    assert "crafting_table" not in wood.built()
    wood.assert_no_trace_outside()


@pytest.mark.slow
def test_it_burns_charcoal_in_a_furnace_of_its_own_and_stores_the_glass():
    wood = Woodland()
    wood.link()
    wood.mark()

    assert wood.get("4 glass") == "Done. 4 glass in the chests."

    assert wood.stored()["glass"] == 4 == wood.taken()["sand"]
    assert wood.ask("chest list").startswith("1 chest:")
    assert {"furnace", "crafting_table"}.isdisjoint(wood.built())
    wood.assert_no_trace_outside()


def test_with_no_chest_linked_it_keeps_what_it_has_smelted():
    home = Homestead()
    for item in ("furnace", "chest", "iron_pickaxe", "sand", "coal"):
        home.player.give(item)
    home.wait(0.3)

    home.ask("get 1 glass")

    assert home.ending() == "Done. 1 glass with me."


def test_under_snow_it_makes_a_shovel_to_get_at_the_rock():
    wood = Woodland(trees=[])
    wood.world.fill(Box(LAND.low._replace(y=64), LAND.high._replace(y=64)), "snow")
    wood.link({"oak_log": 3, "iron_pickaxe": 1})
    wood.mark()

    assert wood.get("2 cobblestone").startswith("Done")


def test_a_cabin_and_a_wall_are_left_and_what_is_lacking_is_named():
    wood = Woodland(trees=TREES[:1])
    built = {
        BlockPos(-12, 64, 14).offset(*at): block for at, block in hut(4, 3, "oak_log", "oak_log").items()
    }
    built |= dict.fromkeys(Box(BlockPos(-6, 64, 8), BlockPos(-6, 65, 20)), "cobblestone")
    for cell, block in built.items():
        wood.world.set_block(cell, block)
    wood.mark()

    ending = wood.get("9 oak_log")

    assert ending.startswith("Waiting: I have 5 of 9 oak_log. I lack 4 oak_log.")
    assert wood.get("4 cobblestone").startswith("Done")
    assert {cell: wood.world.block_at(cell).name for cell in built} == built


def test_what_it_asks_for_is_enough_for_the_workshop_too():
    home = Homestead()

    asked = re.findall(r"(\d+) (\w+)", home.ask("get 1 glass").partition("bring")[2].partition(".")[0])
    home.link({item: int(count) for count, item in asked})
    home.ask("resume")

    assert home.ending().startswith("Done. 1 glass")


def test_it_takes_nothing_until_a_box_is_marked_nor_once_that_is_removed():
    wood = Woodland()
    wood.mark()
    assert wood.ask("gather list").startswith(f"1: {LAND}: about")
    wood.ask("gather remove 1")

    assert "bring 1 oak_log" in wood.ask("get 4 oak_planks")
    wood.wait(10)

    assert wood.server.log.breaks == []


def test_it_digs_an_ore_that_it_has_seen_and_none_that_is_hidden():
    wood = Woodland(trees=[])
    wood.player.give("iron_pickaxe")
    in_the_grass, buried, in_a_cave = BlockPos(-5, 63, 7), BlockPos(-5, 59, 12), BlockPos(-8, 57, 8)
    for cell in (in_the_grass, buried, in_a_cave):
        wood.world.set_block(cell, "diamond_ore")
    wood.world.set_block(in_a_cave.offset(0, 1, 0), "air")
    wood.mark()

    assert wood.get("3 diamond").startswith("Waiting: I have 1 of 3 diamond.")
    assert [entry.position for entry in wood.server.log.breaks] == [in_the_grass]


def test_only_ripe_crops_are_harvested_and_they_are_sown_again():
    wood = Woodland(trees=[])
    field = [BlockPos(-5, 64, z) for z in (7, 8, 9)]
    wood.world.set_block(BlockPos(-4, 63, 8), "water")
    for cell, age in zip(field, (7, 3, 7), strict=True):
        wood.world.set_block(cell.offset(0, -1, 0), "farmland[moisture=7]")
        wood.world.set_block(cell, f"wheat[age={age}]")
    wood.mark()

    assert wood.get("2 wheat").startswith("Done")
    assert [str(wood.world.block_at(cell)) for cell in field] == [f"wheat[age={age}]" for age in (0, 3, 0)]


@pytest.mark.slow
def test_a_build_says_what_it_will_gather_and_then_does():
    wood = Woodland(floor("oak_planks", 3, 3) | row("cobblestone", "stripped_oak_log", "oak_stairs", z=3))
    wood.mark()

    assert "I will gather" in wood.start()

    assert wood.ending(timeout=900).startswith("Done. 12/12")
    assert "crafting_table" not in wood.built()


def test_each_item_is_in_stock_made_gathered_or_to_be_brought():
    from_the_land = (
        "oak_planks",
        "oak_stairs",
        "stone_bricks",
        "glass",
        "stripped_oak_log",
        "torch",
        "furnace",
    )
    wood = Woodland(row(*from_the_land, "dirt", "bricks", "bookshelf"))
    wood.link({"dirt": 1, "brick": 4})
    wood.mark()
    wood.tell("load plan", f"at {ORIGIN}")

    materials, check = wood.ask("materials"), wood.ask("check")

    assert all(f"{item} 1, 0 in stock, 1 from the land, " in materials for item in from_the_land)
    assert "dirt 1, 1 in stock" in materials and "bricks 1, 0 in stock, 1 craftable" in materials
    assert "bookshelf 1, 0 in stock, 1 to bring" in materials
    assert "In stock: 1 dirt. To make: 1 bricks. From the land: " in check
    assert "Short: 1 bookshelf." in check and "bring 9 sugar_cane, 3 leather." in check


def test_what_the_clearing_gives_is_not_gathered():
    wood = Woodland(row("air", "air", "cobblestone", "cobblestone"))
    wood.world.fill(Box(ORIGIN, ORIGIN.offset(1, 0, 0)), "stone")
    wood.link({"iron_pickaxe": 1, "dirt": 64})
    wood.mark()
    wood.start("set obstacles clear")
    wood.tell("yes")

    assert wood.ending().startswith("Done")
    assert not any(entry.position in LAND for entry in wood.server.log.breaks)


def test_with_planks_and_no_table_it_sets_one_down_and_takes_it_up():
    home = Homestead(row("oak_stairs"))
    home.link({"oak_planks": 10})

    assert home.build().startswith("Done")

    assert home.built() == {"oak_stairs": 1}
    assert home.stored() == {"oak_stairs": 3, "crafting_table": 1}


def test_powder_is_hardened_in_a_pond_that_is_left_as_it_was():
    home = Homestead()
    home.world.fill(Box(BlockPos(8, 63, 4), BlockPos(10, 63, 6)), "water")
    home.link({"red_concrete_powder": 3, "iron_pickaxe": 1})
    home.open_books()

    home.ask("get 3 red_concrete")

    assert home.ending() == "Done. 3 red_concrete in the chests."
    assert home.stored() == {"red_concrete": 3, "iron_pickaxe": 1}
    assert home.standing() == {}


def test_a_pickaxe_that_wears_out_is_replaced():
    home = Homestead(floor("air", 3, 2))
    home.world.fill(Box(BlockPos(10, 64, 10), BlockPos(12, 64, 11)), "stone")
    home.player.give(ItemStack("wooden_pickaxe", damage=46))
    home.link({"oak_log": 4})
    home.start("set obstacles clear")
    home.tell("yes")

    assert home.ending(timeout=300).startswith("Done")
    assert home.server.census()["cobblestone"] == 6


@pytest.mark.parametrize(("goods", "words"), [({"oak_log": 3}, "Done"), ({}, "I need a hoe")])
def test_a_hoe_is_made_or_asked_for(goods, words):
    home = Homestead(row("farmland[moisture=7]", "water[level=0]"))
    home.world.set_block(BlockPos(11, 63, 10), "water")
    home.link(goods | {"dirt": 4})

    home.tell("load plan", "at 10 63 10", "build")

    assert words in home.ending()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_items_are_conserved_through_mishaps(seed):
    get_through_mishaps(seed)


@pytest.mark.parametrize(
    ("bill", "raw"),
    [
        ({"spruce_stairs": 8, "torch": 8}, {"spruce_log": 3, "oak_log": 1, "coal": 2}),
        ({"stone_bricks": 16, "glass_pane": 16}, {"cobblestone": 16, "sand": 6, "coal": 3}),
        ({"stripped_birch_log": 2, "sponge": 1}, {"birch_log": 2, "wet_sponge": 1, "coal": 1}),
    ],
)
def test_a_bill_in_raw_materials(bill, raw):
    assert raw_bill(registry_for(NEWEST), bill) == raw


def test_a_rehearsal_does_not_count_what_an_enderman_takes_against_the_bot():
    home, heap = Homestead(rules={"mobs": True, "spawning": False}), BlockPos(-20, 64, -20)
    home.world.fill(Box(heap.offset(-2, 0, -2), heap.offset(2, 3, 2)), "gravel")
    home.world.fill(Box(heap, heap.offset(0, 3, 0)), "air")
    audit = Audit(home.server)
    home.server.spawn_mob("enderman", heap)
    home.until(lambda: home.server.log.of("pop"), 300)
    home.wait(3)
    home.world.set_block(ORIGIN, "stone")

    assert list(audit.harm(lambda _: False).changed_outside) == [ORIGIN]


@pytest.mark.parametrize("item", ["oak_log", "dirt", "cobblestone"])
def test_it_stops_gathering_in_a_box_that_is_removed_meanwhile(item):
    wood = Woodland()
    wood.player.give("iron_pickaxe")
    wood.mark()
    wood.ask(f"get 20 {item}")
    wood.until(lambda: wood.player.items()[item], 120)

    assert wood.ask("gather remove all").startswith("I no longer gather")

    assert wood.ending().startswith("Waiting")
    # A tree that is begun is finished.
    assert wood.taken()[item] <= 5
    assert wood.server.drops == []


def test_what_an_earlier_get_lacks_does_not_make_a_count_negative():
    home = Homestead()
    home.ask("get 10 diamond")
    home.ending()

    home.ask("get 2 diamond")

    assert "I have 0 of 2 diamond. I lack 12 diamond." in home.ending()
