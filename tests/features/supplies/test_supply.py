import pytest

from hodman import BlockPos, Box, ItemStack
from hodman_features.supplies import Supplies
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor, row

OTHER = BlockPos(4, 64, 2)


def test_it_takes_only_what_the_job_needs():
    home = Homestead(floor("stone", 3, 3))
    home.link({"stone": 100, "diamond": 5, "bread": 9, "iron_pickaxe": 1, "dirt": 64})
    home.start()
    home.until(lambda: home.player.items())
    home.wait(0.5)

    assert home.stored() == {"stone": 91, "diamond": 5, "bread": 9, "iron_pickaxe": 1, "dirt": 64}
    assert home.ending().startswith("Done")


def test_it_builds_all_it_can_then_waits_and_carries_on_by_itself():
    home = Homestead(row("stone", "stone", "lantern", "lantern", "stone"))
    home.link({"stone": 3})

    ending = home.build()
    assert ending.startswith("Waiting") and "2 lantern" in ending
    assert home.built() == {"stone": 3}

    home.world.stock(CHEST, {"lantern": 2})
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 45)
    assert home.built() == {"stone": 3, "lantern": 2}


def test_a_memory_that_is_wrong_is_corrected_and_the_other_chest_used():
    home = Homestead(floor("stone", 3, 3))
    home.link({"stone": 9})
    home.link({}, OTHER)
    home.world.slots(CHEST)[0] = None
    home.world.stock(OTHER, {"stone": 9})

    assert home.build().startswith("Done")


def test_skip_uses_what_there_is_and_crafts_no_more():
    home = Homestead(row(*["oak_planks"] * 5))
    home.link({"oak_planks": 2, "oak_log": 9})

    assert home.build("skip oak_planks").startswith(("Done", "Finished"))
    assert home.built() == {"oak_planks": 2}
    assert home.stored() == {"oak_log": 9}


def test_it_clears_with_a_borrowed_tool_and_stores_the_drops_and_the_tool():
    home = Homestead(floor("bricks", 3, 3))
    home.world.fill(Box.sized(ORIGIN, (3, 1, 3)), "stone")
    home.player.give("apple", 3)
    home.link({"bricks": 9, "iron_pickaxe": 1, "iron_axe": 1})
    home.start("set obstacles clear")
    home.ask("yes")

    assert home.ending().startswith("Done")
    assert home.stored() == {"cobblestone": 9, "iron_pickaxe": 1, "iron_axe": 1}
    assert ItemStack("iron_pickaxe", damage=9) in home.world.slots(CHEST)
    assert home.player.items() == {"apple": 3}


@pytest.mark.slow
def test_a_worn_out_tool_is_changed_for_another():
    home = Homestead(floor("bricks", 5, 5))
    home.world.fill(Box.sized(ORIGIN, (5, 1, 5)), "stone")
    home.player.give(ItemStack("iron_pickaxe", damage=235))
    home.link({"bricks": 25, "stone_pickaxe": 1})
    home.start("set obstacles clear")
    home.ask("yes")

    assert home.ending().startswith("Done")
    assert home.server.census() == {"cobblestone": 25, "iron_pickaxe": 1, "stone_pickaxe": 1}


@pytest.mark.slow
def test_with_storage_full_it_waits_and_says_so():
    home = Homestead(floor("bricks", 3, 2))
    home.world.fill(Box.sized(ORIGIN, (3, 1, 2)), "clay")
    home.player.give("bricks", 6)
    home.player.give("wheat", 35 * 64)
    home.link({"sand": 27 * 64})
    home.start("set obstacles clear")
    home.ask("yes")

    ending = home.ending()
    assert ending.startswith("Waiting") and "storage is full" in ending

    home.world.slots(CHEST)[:5] = [None] * 5
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 120)
    assert home.server.census()["clay_ball"] == 24
    home.assert_tidy((3, 1, 2))


@pytest.mark.parametrize("version", ["1.20.1", "26.2"])
def test_a_box_inside_a_chest_is_unpacked_and_put_back(version):
    home = Homestead(floor("stone", 4, 4) | row("bricks", z=4), version=version)
    named = filled_box(("bricks", 5), name="red_shulker_box", custom_name="Private")
    home.link([named, filled_box(("diamond", 2), ("stone", 64)), filled_box(("bricks", 9))])

    assert home.build().startswith("Done")
    boxes = sorted(filter(None, home.world.slots(CHEST)), key=repr)
    assert [list(filter(None, box.contents)) for box in boxes] == [
        [ItemStack("bricks", 5)],
        [ItemStack("bricks", 8)],
        [ItemStack("diamond", 2), ItemStack("stone", 48)],
    ]
    assert not home.player.items()
    home.assert_tidy((4, 1, 5))


@pytest.mark.parametrize("moment", ["carried", "set down", "dug"])
def test_a_borrowed_box_is_put_back_even_after_a_kill(moment):
    home = Homestead(floor("stone", 3, 3))
    home.link([filled_box(("stone", 64))])
    home.start()
    log = home.server.log
    signs = {"carried": home.player.items, "set down": lambda: log.placements, "dug": lambda: log.breaks}
    home.until(signs[moment])
    home.kill_bot()
    home.start_bot()

    assert home.ending().startswith("Done")
    assert home.stored()["shulker_box"] == 1
    assert home.balance() == {}
    home.assert_tidy((3, 1, 3))


def test_buckets_are_refilled_where_the_water_comes_back_and_kept():
    blocks = floor("stone", 9, 3) | {(x, 0, 1): "water" for x in (1, 3, 5, 7)}
    home = Homestead(blocks)
    home.world.fill(Box(BlockPos(0, 63, 5), BlockPos(1, 63, 6)), "water")
    home.link({"stone": 23, "bucket": 2})

    assert home.build().startswith("Done")
    assert home.built() == {"stone": 23, "water": 4}
    assert home.server.census() == {"bucket": 2}


def test_a_lone_source_is_not_drained():
    home = Homestead(floor("stone", 3, 3) | {(1, 0, 1): "water"})
    home.world.set_block(BlockPos(0, 63, 5), "water")
    home.link({"stone": 8, "bucket": 1})

    ending = home.build()
    assert ending.startswith("Waiting") and "a pool to refill at" in ending
    assert home.built() == {"stone": 8}


@pytest.mark.slow
def test_a_hungry_bot_fetches_food_and_eats():
    home = Homestead(floor("stone", 12, 12), rules={"hunger": True})
    home.link({"stone": 144, "bread": 20, "golden_apple": 2})
    home.start()
    home.until(lambda: home.server.log.placements)
    home.player.food = 8

    assert home.ending().startswith("Done")
    assert home.player.food >= 17
    assert home.stored() == {"bread": 18, "golden_apple": 2}


def test_what_one_bot_has_reserved_is_not_offered_to_another():
    home = Homestead()
    home.link({"stone": 100})
    stock, registry = home.bot.feature(Supplies).stores.stock, home.world.registry
    helper = home.join("Hodman2", features=[Supplies]).feature(Supplies)
    helper.share_with(home.bot.feature(Supplies))

    stock.reserve("Hodman", {"stone": 64})

    assert helper.materials({"stone": 50})[0].short == 14
    assert stock.counts(registry, "Hodman") == {"stone": 100}


def test_worn_tools_from_the_chest_till_and_flatten():
    home = Homestead(row("farmland", "farmland", "stone", "dirt_path", "dirt_path"))
    tools = [ItemStack("iron_hoe", damage=9), ItemStack("stone_shovel", damage=9)]
    home.link([ItemStack("dirt", 4), ItemStack("stone"), *tools])

    assert home.build().startswith("Done")
    assert home.built() == {"farmland": 2, "stone": 1, "dirt_path": 2}
    assert home.stored() == {"iron_hoe": 1, "stone_shovel": 1}


@pytest.mark.slow
def test_it_goes_back_for_drops_that_it_lost_sight_of_on_the_way_to_the_chest():
    home, far = Homestead(row("stone", "stone", "stone")), BlockPos(-55, 64, 10)
    for x, block in enumerate(("oak_log", "sand", "pumpkin")):
        home.world.set_block(ORIGIN.offset(x, 0, 0), block)
    home.player.give("wheat", 35 * 64)
    home.world.stock(far, {"stone": 3})
    home.bot.feature(Supplies).link(far)
    home.start("set obstacles clear")
    home.ask("yes")

    assert home.ending().startswith("Done")
    assert home.server.drops == []
    assert home.server.census() == {"oak_log": 1, "sand": 1, "pumpkin": 1, "wheat": 35 * 64}
