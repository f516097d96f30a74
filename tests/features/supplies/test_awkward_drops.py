"""Drops that fall where a plain walk does not reach them."""

from hodman import BlockPos, Box, ItemStack, Vec3
from tests.support.homestead import ORIGIN, Homestead, floor


def perform(home, task):
    return home.drive(home.bot, task)


def test_a_drop_at_the_far_end_of_a_low_gap_is_reached_from_the_edge_of_a_cell():
    home, gap = Homestead(), BlockPos(6, 64, 6)
    home.world.fill(Box(gap.offset(-1, 0, -1), gap.offset(1, 2, 1)), "stone")
    home.world.fill(Box(gap.offset(-1, 0, 0), gap), "air")
    home.server.drop_item(ItemStack("diamond"), Vec3(6.02, 64, 6.5))
    home.wait(1)

    assert perform(home, lambda body: body.collect(Box(gap, gap))) == {"diamond": 1}


def test_a_block_over_powder_snow_is_dug_from_where_its_drop_is_caught():
    home = Homestead(floor("air", 1, 1))
    home.world.fill(Box(ORIGIN.offset(0, -3, 0), ORIGIN.offset(0, -1, 0)), "powder_snow")
    home.world.set_block(ORIGIN, "bricks")
    home.player.give("diamond_pickaxe")

    home.start("set obstacles clear")
    home.tell("yes")

    assert home.ending().startswith("Done")
    assert home.player.items()["bricks"] == 1 and home.server.log.of("death") == []


def test_after_a_cancel_it_fills_in_a_hole_that_it_does_not_fit_into_and_breaks_nothing_more():
    home = Homestead(floor("bricks", 8, 8))
    home.player.give("dirt", 4)
    home.player.give("bricks", 64)
    home.tell("load plan", f"at {ORIGIN.offset(0, -1, 0)}", "set obstacles clear", "build", "yes")
    home.until(lambda: home.server.log.breaks)
    hole = home.server.log.breaks[0].position
    home.world.set_block(hole.offset(0, 2, 0), "bedrock")
    (drop,) = home.server.drops
    drop.velocity = Vec3(0, 0, 0)
    drop.move(hole.floor_centre)

    home.ask("cancel")

    assert home.ending() == "Stopped: plan is cancelled. No scaffolding is left."
    assert home.server.drops == [] and len(home.server.log.breaks) == 1
    assert home.world.block_at(hole).name in ("dirt", "grass_block")


def test_the_hole_that_it_stands_in_is_filled_and_the_block_that_it_climbed_out_on_is_kept():
    home = Homestead(floor("bricks", 1, 1) | floor("bricks", 1, 1, y=1))
    bottom = ORIGIN.offset(0, -2, 0)
    home.world.fill(Box(bottom, ORIGIN), "air")
    home.player.teleport(bottom.floor_centre)
    for item, count in {"bricks": 2, "dirt": 8}.items():
        home.player.give(item, count)
    home.wait(1)

    home.tell("load plan", f"at {bottom}", "build")

    assert home.ending().startswith("Done")
    assert home.server.drops == [] and home.player.items()["dirt"] == 8
