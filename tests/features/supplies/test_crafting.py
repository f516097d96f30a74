import pytest

from hodman import BlockPos
from tests.support.homestead import CHEST, Homestead, floor, row

BESIDE = CHEST.offset(2, 0, 0)
FURNACE = BlockPos(4, 64, 2)


def test_planks_are_made_in_its_own_grid():
    home = Homestead(floor("oak_planks", 5, 2))
    home.link({"oak_log": 10})

    assert home.build().startswith("Done")
    assert home.stored() == {"oak_log": 7, "oak_planks": 2}


@pytest.mark.parametrize(("version", "latency"), [("1.20.1", 0.005), ("26.2", 0.15)])
def test_it_crafts_down_the_tree_at_a_table_and_spares_what_the_build_needs(version, latency):
    blocks = row(*["oak_stairs"] * 8) | row(*["oak_fence"] * 3, z=2) | row("oak_log", "oak_log", z=4)
    home = Homestead(blocks, version=version, latency=latency)
    home.world.set_block(BESIDE, "crafting_table")
    # 12 planks for the stairs, 4 for the fences and 2 for their sticks.
    home.link({"oak_log": 7})

    assert home.build().startswith("Done")
    assert home.built() == {"oak_stairs": 8, "oak_fence": 3, "oak_log": 2}
    assert home.server.census() == {"oak_planks": 2, "stick": 2}
    home.assert_tidy((8, 1, 5))


def test_a_full_inventory_makes_room_to_craft():
    home = Homestead(row(*["oak_slab"] * 12))
    home.world.set_block(BESIDE, "crafting_table")
    home.player.give("wheat", 36 * 64)
    home.link({"oak_log": 2})

    assert home.build().startswith("Done")
    assert home.server.census() == {"wheat": 36 * 64, "oak_planks": 2}
    home.assert_tidy((12, 1, 1))


def test_a_stonecutter_is_preferred_as_it_wastes_less():
    home = Homestead(row(*["stone_brick_stairs"] * 6) | row("stone_slab", "stone_slab", z=2))
    home.world.set_block(BESIDE, "stonecutter")
    home.world.set_block(BESIDE.offset(1, 0, 0), "crafting_table")
    home.link({"stone": 10})

    assert home.build().startswith("Done")
    assert home.server.census() == {"stone": 3}


def test_glass_is_smelted_in_a_linked_furnace_and_made_into_panes():
    home = Homestead(row(*["glass"] * 3) | row("glass_pane", z=2) | row("bricks", z=4))
    home.world.set_block(BESIDE, "crafting_table")
    home.world.set_block(FURNACE, "furnace")
    home.link({"sand": 20, "coal": 5, "bricks": 1})
    home.ask(f"chest add {FURNACE}")
    home.start()
    home.wait(15)

    assert "being crafted" in home.ask("materials")
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 200)
    assert home.server.census() == {"sand": 11, "coal": 3, "glass_pane": 15}


@pytest.mark.parametrize(
    ("goods", "lack"), [({"oak_planks": 6}, "a crafting_table near the chests"), ({}, "oak_planks")]
)
def test_a_failed_plan_names_what_it_lacks_and_is_tried_again(goods, lack):
    home = Homestead(row(*["oak_stairs"] * 4))
    home.link(goods)

    ending = home.build()
    assert ending.startswith("Waiting") and f"For oak_stairs I lack {lack}" in ending

    home.world.set_block(BESIDE, "crafting_table")
    home.player.give("oak_log", 2)
    home.until(lambda: home.server.log.of("craft"), 13)
    home.until(lambda: home.owner.whispers[-1].startswith("Done"), 60)
