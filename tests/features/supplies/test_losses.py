"""Nothing is lost without a word, and what lies round the site does not hold the job up."""

from collections import Counter

import pytest

from hodman import Box, ItemStack
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor, hut
from tests.support.survival_job import tower


def test_a_job_ends_beside_a_farm_that_never_stops_dropping():
    home = Homestead(floor("stone", 3, 3))
    home.link({"stone": 9})
    corners = [ORIGIN.offset(-3, 0, -3), ORIGIN.offset(5, 0, 5)]
    home.start()
    for second in range(120):
        if home.owner.whispers[-1].startswith("Done"):
            break
        home.server.drop_item(ItemStack("cactus"), corners[second % 2])
        home.wait(1)

    assert home.owner.whispers[-1].startswith("Done")


def test_it_builds_no_way_into_a_pen_beside_the_site_for_an_egg():
    home, pen = Homestead(floor("stone", 3, 3)), Box.sized(ORIGIN.offset(4, 0, -2), (5, 2, 5))
    home.world.fill(pen, "glass")
    home.world.fill(Box.sized(pen.low.offset(1, 0, 1), (3, 2, 3)), "air")
    home.link({"stone": 9, "dirt": 64})
    home.server.drop_item(ItemStack("egg"), pen.low.offset(2, 0, 2))

    assert home.build().startswith("Done")
    assert {entry.block.name for entry in home.server.log.placements} == {"stone"}


def test_without_a_pickaxe_it_climbs_on_no_cobblestone():
    home = Homestead(tower(height=9, width=1, block="oak_planks"))
    home.link({"oak_planks": 9, "cobblestone": 64})

    assert "unreachable" in home.build()
    assert home.balance() == {}


def test_a_borrowed_box_that_is_gone_is_reported():
    home = Homestead(floor("stone", 3, 3))
    home.link([filled_box(("stone", 64))])
    home.start()
    home.until(lambda: home.server.drops)
    home.server.drops[0].remove()

    assert "I have lost a shulker_box from the chest at 4 64 0" in home.ending()


@pytest.mark.slow
def test_scaffolding_that_lies_on_a_roof_is_fetched_before_a_long_wait():
    home = Homestead(hut(5, 3) | {(6, 0, 0): "oak_log"})
    home.link({"oak_planks": 64, "cobblestone": 25, "dirt": 64, "iron_shovel": 1})
    home.start()
    home.until(lambda: home.built()["cobblestone"] == 25)
    stray = home.server.drop_item(ItemStack("dirt"), ORIGIN.offset(2, 4, 2))
    home.until(lambda: stray.entity_id in home.bot.world.entities)
    home.bot.context.drops.adopt(home.bot.world.entities[stray.entity_id])

    assert home.ending().startswith("Waiting")
    home.wait(320)
    assert home.server.log.of("loss") == []
    assert "dirt" not in home.built()


def test_it_waits_for_a_pickaxe_that_it_cannot_get_at_and_digs_nothing_by_hand():
    home, cage = Homestead(floor("bricks", 2, 1)), Box(CHEST.offset(-1, 0, -1), CHEST.offset(1, 1, 1))
    home.link({"bricks": 2, "iron_pickaxe": 1})
    home.build()
    home.player.teleport(ORIGIN.offset(0, 0, -2).floor_centre)
    walls = [cell for cell in cage if cell != CHEST]
    for cell in walls:
        home.world.set_block(cell, "glass")
    home.wait(1)

    home.tell("undo", "yes")
    home.wait(40)
    assert any("can't fetch the iron_pickaxe" in said for said in home.owner.whispers)
    assert home.server.log.breaks == []

    for cell in walls:
        home.world.set_block(cell, "air")
    home.until(lambda: home.owner.whispers[-1].startswith("Done"))
    assert home.server.census()["bricks"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("spares", [0, 1])
def test_it_climbs_on_no_more_cobblestone_than_its_pickaxes_will_get_back(spares):
    home = Homestead(tower(height=12, width=1, block="oak_planks"))
    home.player.give(ItemStack("iron_pickaxe", damage=237))
    home.link(+Counter(oak_planks=12, cobblestone=64, stone_pickaxe=spares))

    assert home.build().startswith("Done" if spares else "Finished")
    assert home.balance() == {}
    assert "cobblestone" not in home.built()
