"""Whatever stops a job, what it has dug is collected, and it digs nothing whose drop would be destroyed."""

import pytest

from hodman import BlockPos, Box, CannotPlace, ItemStack
from hodman_features.practice.rules.falling import lose
from hodman_features.supplies.trip import Trip
from tests.support.homestead import CHEST, ORIGIN, Homestead, floor

KIT = {"bricks": 16, "diamond_pickaxe": 1, "dirt": 32}
ORE = Box.sized(ORIGIN, (4, 2, 4))


def quarry(goods=KIT):
    home = Homestead(floor("bricks", 4, 4) | floor("air", 4, 4, y=1))
    home.world.fill(ORE, "diamond_ore")
    home.link(goods)
    home.tell("load plan", f"at {ORIGIN}", "set obstacles clear", "build", "yes")
    return home


def ore_left(home):
    return sum(state.name == "diamond_ore" for state in home.world.blocks_in(ORE).values())


def assert_all_collected(home):
    assert home.server.drops == home.server.log.of("loss") == []
    assert home.server.census()["diamond"] + ore_left(home) == ORE.volume


@pytest.mark.slow
@pytest.mark.parametrize("mishap", ["cancel", "pause", "kill", "cut"])
def test_an_interruption_loses_no_drop(mishap):
    home = quarry()
    home.until(lambda: len(home.server.drops) >= 6)
    if mishap == "kill":
        home.kill_bot()
        home.start_bot()
    elif mishap == "cut":
        home.network.cut()
    else:
        home.ask(mishap)
    home.wait(220 if mishap == "pause" else 100)

    assert_all_collected(home)


@pytest.mark.slow
def test_a_pickaxe_that_is_taken_away_in_mid_dig_is_waited_for():
    home = quarry()
    home.until(lambda: len(home.server.log.breaks) == 5)
    home.wait(0.5)
    home.player.inventory[home.player.inventory.index(home.player.held)] = None

    assert "I need 1 iron_pickaxe or better, as diamond_ore drops nothing" in home.ending()
    assert_all_collected(home)
    home.world.slots(CHEST)[20] = ItemStack("iron_pickaxe")
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 300)
    assert_all_collected(home)


def test_too_soft_a_pickaxe_is_not_used_on_ore():
    home = quarry({"bricks": 16, "stone_pickaxe": 1})

    assert "iron_pickaxe" in home.ending()
    assert home.server.log.breaks == []


@pytest.mark.slow
def test_the_drops_are_in_before_it_says_that_it_waits_for_materials():
    home = quarry({"bricks": 2, "diamond_pickaxe": 1})

    assert "need 14 bricks" in home.ending()
    assert_all_collected(home)


def test_a_script_is_told_which_tool_a_dig_takes():
    home, cell = Homestead(), BlockPos(2, 64, 0)
    home.world.set_block(cell, "obsidian")
    home.player.give("iron_pickaxe")
    home.wait(0.5)

    with pytest.raises(CannotPlace, match="no diamond_pickaxe"):
        home.drive(home.bot, lambda body: body.dig(cell))


@pytest.mark.slow
@pytest.mark.parametrize("filling", ["air", "water"])
def test_drops_are_fetched_out_of_a_shaft_under_the_site(filling):
    home = Homestead(floor("air", 2, 2) | {(2, 0, 0): "bricks"})
    home.world.fill(Box(ORIGIN.offset(-1, -5, -1), ORIGIN.offset(2, -1, 2)), "stone")
    home.world.fill(Box(ORIGIN.offset(0, -4, 0), ORIGIN.offset(1, -1, 1)), filling)
    home.world.fill(Box.sized(ORIGIN, (2, 1, 2)), "diamond_ore")
    home.link(KIT | {"iron_shovel": 1})
    home.tell("load plan", f"at {ORIGIN}", "set obstacles clear", "build", "yes")
    home.ending()

    assert home.stored()["diamond"] == 4
    assert home.player.position.y >= ORIGIN.y


def test_an_idle_bot_fetches_food():
    home = Homestead(rules={"hunger": True})
    home.link({"bread": 32, "diamond": 1})
    home.player.give("oak_log", 3)
    home.player.vitals.food = 5
    home.wait(30)

    assert home.player.vitals.food >= 18
    assert home.player.items()["oak_log"] == 3


def test_a_chore_that_fails_is_tried_again(monkeypatch, logged_errors):
    home = Homestead(rules={"hunger": True})
    home.link({"bread": 32})
    home.player.vitals.food = 5
    with monkeypatch.context() as patch:
        patch.setattr(Trip, "fetch", None)
        home.wait(10)
    assert "Fetching food failed" in logged_errors.take()[0]
    home.wait(50)

    assert home.player.vitals.food >= 18


def test_a_bot_that_waits_for_materials_fetches_food():
    home = Homestead(floor("bricks", 2, 1), rules={"hunger": True})
    home.link({"bread": 32, "bricks": 1})
    assert home.build().startswith("Waiting")
    home.player.vitals.food = 5
    home.wait(40)

    assert home.player.vitals.food >= 18


@pytest.mark.slow
def test_a_drop_that_is_destroyed_before_its_eyes_is_named():
    home = quarry()
    home.until(lambda: home.server.drops)
    home.wait(0.4)
    lose(home.server.drops[0], "destroyed")

    assert "I lost 1 diamond" in home.ending()


@pytest.mark.slow
def test_drops_that_merge_are_neither_lost_nor_given_away():
    home = quarry()

    assert home.ending() == "Done. 16/16 verified."
    assert home.stored()["diamond"] == ORE.volume


def test_status_says_that_it_is_on_its_way_to_a_far_chest():
    home, far = Homestead(floor("bricks", 1, 1)), BlockPos(40, 64, 0)
    home.world.stock(far, {"bricks": 1})
    home.tell("load plan", f"at {ORIGIN}")
    home.owner.whisper("Hodman", f"chest add {far}")
    home.wait(2)

    assert "I am looking in the chests" in home.ask("status")


@pytest.mark.slow
@pytest.mark.parametrize(("corner", "roof"), [((0, 11), [(0, 0)]), ((11, 0), [(0, 0), (-1, 0), (0, 1)])])
def test_a_drop_in_a_hole_under_an_overhang_is_dug_free_before_its_layer_gets_there(corner, roof):
    pit = Box.sized(ORIGIN.offset(0, -1, 0), (12, 1, 12))
    home, hole = Homestead(floor("air", 12, 12)), pit.low.offset(corner[0], 0, corner[1])
    home.world.fill(pit, "obsidian")
    home.world.set_block(hole, "air")
    for dx, dz in roof:
        home.world.set_block(hole.offset(dx, 2, dz), "glass")
    home.link({"diamond_pickaxe": 1, "dirt": 16})
    home.tell("load plan", f"at {pit.low}", "set obstacles clear", "build", "yes")
    home.until(lambda: home.server.log.breaks)
    drop = home.server.drop_item(ItemStack("flint"), hole.floor_centre.offset(0.3, 0, 0))
    home.wait(0.3)
    home.bot.context.drops.adopt(home.bot.world.entities[drop.entity_id])

    home.until(lambda: drop not in home.server.drops, 310)

    assert home.server.log.of("loss") == []
    assert all(entry.position in pit for entry in home.server.log.breaks)


@pytest.mark.slow
def test_no_block_that_it_may_not_clear_is_dug_to_get_at_a_drop():
    pit = Box.sized(ORIGIN.offset(0, -1, 0), (12, 1, 12))
    home, hole = Homestead(floor("air", 12, 12)), pit.high.offset(-1, 0, -1)
    home.world.fill(pit, "obsidian")
    home.world.set_block(hole, "air")
    home.world.set_block(hole.offset(0, 2, 0), "glass")
    home.link({"diamond_pickaxe": 1, "dirt": 16})
    home.tell("load plan", f"at {pit.low}", "set obstacles clear", "build", "yes")
    home.until(lambda: home.server.log.breaks)
    newcomers = set(Box(hole.offset(-1, 0, -1), hole.offset(1, 0, 1))) - {hole}
    for cell in newcomers:
        home.world.set_block(cell, "gold_block")
    drop = home.server.drop_item(ItemStack("flint"), hole.floor_centre.offset(0.3, 0, 0))
    home.wait(0.3)
    home.bot.context.drops.adopt(home.bot.world.entities[drop.entity_id])

    home.until(lambda: drop not in home.server.drops, 310)

    assert newcomers.isdisjoint(entry.position for entry in home.server.log.breaks)


def test_the_item_that_give_shows_for_a_tick_is_no_loss():
    home = Homestead(floor("bricks", 4, 4))
    home.link(KIT)
    home.start()
    home.until(lambda: home.server.log.placements)

    home.player.throw(ItemStack("bricks"))
    home.wait(0.1)
    home.server.drops[0].remove()

    assert "lost" not in home.ending()
