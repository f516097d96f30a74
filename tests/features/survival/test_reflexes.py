import math

import pytest

from hodman import BlockPos, Box, HodmanError, ItemStack, Vec3
from tests.support.homestead import Homestead, floor


def test_it_eats_the_best_wholesome_food_until_it_can_heal():
    home = Homestead(rules={"hunger": True})
    for food in ("rotten_flesh", "golden_apple", "apple", "cooked_beef"):
        home.player.give(food, 5)
    home.player.food = 4
    home.wait(10)

    assert [entry.reason for entry in home.server.log.of("eat")] == ["cooked_beef"] * 2


def test_it_runs_from_a_monster_that_hurts_it():
    home = Homestead()
    zombie = home.server.spawn_mob("zombie", Vec3(1.5, 64, 0.5))
    home.wait(0.5)
    home.player.hurt(3, cause="mob")
    home.wait(8)

    assert home.player.position.distance_to(zombie.position) > 16


def test_it_steps_out_of_a_fire():
    home = Homestead()
    home.world.set_block(BlockPos(0, 64, 0), "fire")
    home.wait(5)

    assert home.server.log.count("damage") <= 2


def test_a_fall_is_nothing_to_run_from():
    home = Homestead()
    home.player.teleport(Vec3(0.5, 70, 0.5))
    home.wait(5)

    assert home.server.log.count("damage") == 1
    assert home.player.position.block == (0, 64, 0)


@pytest.mark.slow
@pytest.mark.parametrize("is_killed_too", [False, True])
def test_after_a_death_it_collects_its_items_and_carries_on(is_killed_too):
    home = Homestead(floor("stone", 12, 12))
    heirloom = ItemStack("diamond_pickaxe", custom_name="Heirloom")
    home.player.give(heirloom)
    home.link({"stone": 144, "bread": 5})
    home.start()
    home.until(lambda: len(home.server.log.placements) > 30)
    home.player.kill()
    if is_killed_too:
        home.wait(0.5)
        home.kill_bot()
        home.start_bot()

    assert home.ending().startswith("Done")
    assert heirloom in home.player.inventory
    assert any("picked up" in line for line in home.owner.whispers)
    assert not any("Missing" in line for line in home.owner.whispers)
    assert home.balance() == {}
    home.assert_tidy((12, 1, 12))


def test_items_that_are_gone_after_a_death_are_counted():
    home = Homestead()
    home.player.give("diamond", 3)
    home.player.give("stone", 20)
    home.wait(1)
    home.player.kill()
    next(drop for drop in home.server.drops if drop.stack.name == "diamond").remove()

    home.until(lambda: "picked up" in home.owner.whispers[-1])

    assert "picked up 20 items. Missing: at least 3," in home.owner.whispers[-1]


def test_items_that_it_cannot_get_to_are_reported():
    home = Homestead()
    home.world.fill(Box(BlockPos(6, 64, 6), BlockPos(18, 70, 18)), "stone")
    home.player.give("diamond", 3)
    home.player.teleport(Vec3(12.5, 71, 12.5))
    home.wait(1)
    home.player.kill()
    home.wait(20)

    assert "3 are out of my reach" in home.owner.whispers[-1]


@pytest.mark.slow
@pytest.mark.parametrize(("apart", "logs_off"), [(5, True), (301, False)])
def test_three_deaths_in_ten_minutes_make_it_log_off_and_say_why(apart, logs_off):
    home = Homestead()
    for pause in (apart, apart, 3):
        home.player.kill()
        home.wait(pause)

    assert home.player.online != logs_off
    if logs_off:
        assert home.owner.whispers[-1].startswith(
            "Stopped: I am logging off after three deaths in ten minutes"
        )
        with pytest.raises(HodmanError, match="three deaths"):
            home.run(home.bot.stopped())


def test_items_that_a_death_high_up_flings_far_are_all_collected():
    home = Homestead()
    home.world.set_block(BlockPos(0, 83, 0), "stone")
    home.player.give("wheat", 36 * 64)
    home.player.teleport(Vec3(0.5, 84, 0.5))
    home.wait(1)
    home.player.kill()
    home.wait(3)
    assert max(math.hypot(drop.position.x, drop.position.z) for drop in home.server.drops) > 12

    home.until(lambda: "picked up" in home.owner.whispers[-1])
    assert all(drop.position.y == 84 for drop in home.server.drops)
