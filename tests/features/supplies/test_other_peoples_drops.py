"""What lies about and is not the bot's stays lying there."""

import pytest

from hodman import BlockPos, Box, ItemStack
from hodman_protocol.messages import GameMode
from tests.support.homestead import CHEST, ORIGIN, Homestead, floor
from tests.support.nights import Night

HEIRLOOM = ItemStack("diamond_sword", custom_name="Heirloom")


def lying(home):
    return {drop.stack: drop.position for drop in home.server.drops}


def assert_back(home, stack, cell, within=1.5):
    assert lying(home)[stack].distance_to(cell.floor_centre) <= within


def test_it_walks_round_a_drop_that_is_in_its_way():
    home, cell = Homestead(), BlockPos(8, 64, 0)
    home.server.drop_item(HEIRLOOM, cell)
    home.wait(1)
    home.ask("goto 16 64 0")
    home.until(lambda: home.player.position.x > 16)

    assert home.server.log.of("pickup") == []


@pytest.mark.slow
@pytest.mark.parametrize("stack", [HEIRLOOM, ItemStack("bricks", 5), ItemStack("iron_pickaxe", damage=9)])
def test_what_lies_by_the_chest_is_neither_stored_nor_used(stack):
    home, cell = Homestead(floor("bricks", 3, 3)), CHEST.offset(-2, 0, 0)
    home.link({"bricks": 7, "iron_pickaxe": 1})
    home.player.teleport(cell.floor_centre)
    home.server.drop_item(stack, cell)

    assert "need 2 bricks" in home.build()
    assert home.server.log.of("pickup")
    assert_back(home, stack, cell)


@pytest.mark.slow
@pytest.mark.parametrize("mode", [GameMode.SURVIVAL, GameMode.CREATIVE])
def test_what_lay_in_the_site_ends_up_on_the_build(mode):
    home, cell = Homestead(floor("bricks", 7, 7), rules={"game_mode": mode}), ORIGIN.offset(3, 0, 3)
    home.link({"bricks": 49})
    home.server.drop_item(ItemStack("diamond"), cell)
    home.player.teleport(cell.floor_centre)
    home.until(lambda: home.player.items()["diamond"])

    assert home.build().startswith("Done")
    home.wait(10)
    assert_back(home, ItemStack("diamond"), cell, within=2)


def test_a_find_is_handed_back_after_a_kill_and_not_beside_the_lava():
    home, cell = Homestead(), BlockPos(0, 64, 0)
    home.world.fill(Box(BlockPos(-1, 63, 1), BlockPos(1, 63, 2)), "lava")
    home.player.give("emerald", 3)
    home.server.drop_item(ItemStack("emerald", 20), cell)
    home.until(lambda: home.player.items()["emerald"] == 23)
    home.wait(0.2)
    home.kill_bot()
    home.start_bot()
    home.wait(20)

    assert home.player.items() == {"emerald": 3}
    assert_back(home, ItemStack("emerald", 20), cell, within=2)


def test_of_a_heap_that_has_merged_only_the_strangers_share_goes_back():
    home = Homestead(floor("air", 1, 1) | {(1, 0, 0): "bricks"})
    home.world.fill(Box(ORIGIN.offset(-1, 0, -1), ORIGIN.offset(0, 0, 1)), "glass")
    home.world.set_block(ORIGIN, "clay")
    home.link({"bricks": 1, "dirt": 8})
    home.tell("load plan", f"at {ORIGIN}", "set obstacles clear", "build", "yes")
    home.until(lambda: home.server.drops)
    home.wait(0.45)
    home.server.drop_item(ItemStack("clay_ball", 30), home.server.drops[0].position)

    assert home.ending().startswith("Done")
    assert home.stored()["clay_ball"] == 4
    assert list(lying(home)) == [ItemStack("clay_ball", 30)]


def test_a_strangers_share_is_counted_after_a_hopper_has_taken_from_the_heap():
    home, cell = Homestead(), BlockPos(6, 64, 0)
    own = home.server.drop_item(ItemStack("clay_ball", 10), cell)
    home.wait(2)
    home.bot.context.drops.adopt(home.bot.world.entities[own.entity_id])
    home.server.drop_item(ItemStack("clay_ball", 2), cell.offset(0, 2, 0))
    home.wait(3)
    own.shrink_to(ItemStack("clay_ball", 6))
    home.wait(1)
    home.server.drop_item(ItemStack("clay_ball", 3), cell.offset(0, 2, 0))
    home.wait(3)

    home.player.teleport(own.position)
    home.until(lambda: home.bot.inventory.count("clay_ball") == 9)

    assert [(find.name, find.number) for find in home.bot.inventory.finds] == [("clay_ball", 5)]


def test_what_its_owner_tosses_to_it_is_kept():
    home = Homestead()
    home.owner.teleport(BlockPos(1, 64, 0).floor_centre)
    home.wait(1)
    home.server.drop_item(HEIRLOOM, home.owner.position.offset(0, 1.32, 0))
    home.wait(15)

    assert home.player.items() == {"diamond_sword": 1}


def test_at_its_grave_it_leaves_what_was_not_its_own():
    home, cell = Homestead(), BlockPos(20, 64, 6)
    home.player.give("bread", 9)
    home.player.teleport(BlockPos(20, 64, 0).floor_centre)
    home.server.drop_item(ItemStack("bread", 2), cell)
    home.wait(6)
    home.player.kill()
    home.wait(40)

    assert home.player.items() == {"bread": 9}
    assert_back(home, ItemStack("bread", 2), cell)


@pytest.mark.slow
@pytest.mark.parametrize("mode", [GameMode.SURVIVAL, GameMode.CREATIVE])
@pytest.mark.parametrize(("command", "seconds"), [("cancel", 0), ("pause", 12)])
def test_a_find_goes_back_however_the_job_stops(mode, command, seconds):
    home, cell = Homestead(floor("bricks", 12, 12), rules={"game_mode": mode}), ORIGIN.offset(3, 0, 3)
    home.link({"bricks": 144})
    home.player.teleport(cell.floor_centre)
    home.server.drop_item(HEIRLOOM, cell)
    home.until(lambda: home.player.items()["diamond_sword"])
    home.start()
    home.until(lambda: home.server.log.placements)

    home.ask(command)
    home.until(lambda: command == "pause" or home.owner.whispers[-1].startswith("Stopped"))
    home.wait(seconds)

    assert_back(home, HEIRLOOM, cell, within=3)


@pytest.mark.slow
@pytest.mark.parametrize(("is_a_den", "roof"), [(True, "stone"), (True, "glass"), (False, "stone")])
def test_a_find_goes_back_into_a_room_only_if_no_monster_is_there(is_a_den, roof):
    night, cell = Night(armed=True), BlockPos(24, 64, 8)
    room = Box(BlockPos(11, 64, 1), BlockPos(29, 66, 15))
    night.server.drop_item(HEIRLOOM, cell)
    night.player.teleport(cell.floor_centre)
    night.until(lambda: night.player.items()["diamond_sword"])
    night.player.teleport(BlockPos(0, 64, 0).floor_centre)
    night.world.fill(room.grown(1), roof)
    night.world.fill(room, "air")
    night.world.fill(Box(BlockPos(10, 64, 2), BlockPos(10, 65, 2)), "air")
    if is_a_den:
        lurker = night.spawn("creeper", 28, 14)
        lurker.species = lurker.species._replace(follows=0)
    night.wait(50)

    assert (lying(night)[HEIRLOOM].block in room) != is_a_den


@pytest.mark.slow
def test_a_find_is_not_put_back_again_and_again_across_the_only_way_out():
    home, cell = Homestead(floor("bricks", 8, 8)), BlockPos(1, 64, 12)
    home.world.fill(Box(BlockPos(-1, 64, 10), BlockPos(6, 67, 13)), "stone")
    home.world.fill(Box(BlockPos(0, 64, 12), BlockPos(5, 66, 12)), "air")
    home.world.fill(Box(BlockPos(0, 64, 10), BlockPos(0, 65, 11)), "air")
    home.link({"bricks": 64})
    home.start()
    home.until(lambda: home.server.log.placements)
    home.server.drop_item(HEIRLOOM, cell)
    home.player.teleport(cell.floor_centre)

    assert home.ending(timeout=200).startswith("Done")
    home.wait(30)
    assert_back(home, HEIRLOOM, cell, within=8)


def test_what_a_stranger_throws_from_the_spot_where_the_bot_stands_is_not_kept():
    home = Homestead()
    stranger = home.server.add_visitor("Stranger", home.player.position)
    home.wait(1)
    stranger.look_at(home.player.position.offset(0.3, -1, 0))
    stranger.throw(ItemStack("emerald"))
    home.until(lambda: home.player.items()["emerald"])

    home.until(lambda: not home.player.items()["emerald"], 60)
