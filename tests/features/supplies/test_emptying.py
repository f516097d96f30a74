"""What a job is about to break is looked into first."""

import pytest

from hodman import BlockPos, ItemStack, Priority
from hodman.tasks.ledger import Ledger
from hodman_features.builder import supply_for
from hodman_features.builder.model.options import BuildOptions
from hodman_features.builder.model.site import Site
from hodman_features.builder.run.build import Build
from hodman_features.builder.run.emptying import empty_containers
from hodman_protocol.messages import GameMode
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor
from tests.support.talk import schematic_of

HEIRLOOM = ItemStack("diamond_sword", custom_name="Heirloom")


def staying(home, *cells):
    bot = home.bot
    site = Site(schematic_of(floor("stone", 3, 3)), ORIGIN)
    build = Build(bot, site, BuildOptions(), Ledger(bot.database, "job"), supply=supply_for(bot))

    async def empty():
        async with build._working(Priority.JOB) as worker:
            return await empty_containers(worker.place, cells)

    home.wait(0.5)
    task = bot.spawn(empty())
    home.until(lambda: task.done, 300)
    return {cell: why.detail for cell, why in task.result.items()}


def put(home, block, *stacks, at=ORIGIN):
    home.world.set_block(at, block)
    for slot, stack in enumerate(stacks):
        home.world.slots(at)[slot] = stack


@pytest.mark.slow
@pytest.mark.parametrize(
    "block",
    ["chest", "barrel", "hopper", "dropper", "dispenser", "furnace", "smoker", "crafter", "red_shulker_box"],
)
def test_the_contents_go_to_the_linked_chest(block):
    home = Homestead()
    home.link({"bread": 1})
    put(home, block, HEIRLOOM, None, ItemStack("diamond", 40))

    assert staying(home, ORIGIN) == {}
    assert not any(home.world.slots(ORIGIN))
    assert home.stored() == {"bread": 1, "diamond": 40, "diamond_sword": 1}
    assert HEIRLOOM in home.world.slots(CHEST)


def test_the_contents_go_where_the_owner_can_see_them_though_an_ender_chest_is_nearer():
    home, ender = Homestead(), ORIGIN.offset(-2, 0, 0)
    home.link()
    home.world.set_block(ender, "ender_chest")
    home.wait(0.3)
    home.ask(f"chest add {ender}")
    put(home, "chest", HEIRLOOM)

    assert staying(home, ORIGIN) == {}
    assert HEIRLOOM in home.world.slots(CHEST)


def test_only_the_half_that_goes_is_emptied():
    home, other = Homestead(), ORIGIN.offset(1, 0, 0)
    home.link()
    put(home, "chest[facing=north,type=left]", filled_box(("gold_ingot", 5)))
    put(home, "chest[facing=north,type=right]", ItemStack("emerald", 3), at=other)

    assert staying(home, ORIGIN) == {}
    assert (home.stored(), home.stored(other)) == ({"shulker_box": 1}, {"emerald": 3})


def test_a_bot_with_full_pockets_makes_several_trips():
    home = Homestead()
    home.link()
    for _ in range(32):
        home.player.give(HEIRLOOM)
    put(home, "barrel", *[ItemStack("cobblestone", 64)] * 20)

    assert staying(home, ORIGIN) == {}
    assert home.stored() == {"cobblestone": 1280}


def test_without_room_for_all_of_it_nothing_is_moved():
    home = Homestead()
    home.link({"dirt": 26 * 64})
    put(home, "chest", ItemStack("diamond"), ItemStack("emerald"))

    assert "link another chest" in staying(home, ORIGIN)[ORIGIN]
    assert home.stored(ORIGIN) == {"diamond": 1, "emerald": 1}


def test_in_creative_a_full_one_stays_and_an_empty_one_may_go():
    home, empty = Homestead(rules={"game_mode": GameMode.CREATIVE}), ORIGIN.offset(2, 0, 0)
    put(home, "chest", ItemStack("diamond"))
    put(home, "furnace", at=empty)

    assert staying(home, ORIGIN, empty) == {ORIGIN: "chest holds items. Empty it"}


def test_what_cannot_be_opened_stays_unless_it_shows_itself_empty():
    home = Homestead()
    home.link()
    full = ["lectern[has_book=true]", "jukebox[has_record=true]", "chiseled_bookshelf[slot_3_occupied=true]"]
    full += ["decorated_pot", "chest"]
    empty = ["lectern", "jukebox", "chiseled_bookshelf", "campfire[lit=false]", "ender_chest", "stone"]
    cells = {block: BlockPos(10 + 2 * index, 64, 10) for index, block in enumerate(full + empty)}
    for block, cell in cells.items():
        home.world.set_block(cell, block)
    home.world.set_block(cells["chest"].offset(0, 1, 0), "stone")

    assert staying(home, *cells.values()).keys() == {cells[block] for block in full}


@pytest.mark.parametrize("is_killed", [False, True])
def test_an_undo_stores_what_the_owner_has_put_in_since(is_killed):
    home = Homestead({(0, 0, 0): "barrel"})
    home.link({"barrel": 1})
    home.build()
    home.world.slots(ORIGIN)[:2] = HEIRLOOM, ItemStack("diamond", 9)
    home.tell("undo", "yes")
    if is_killed:
        home.until(lambda: home.player.items()["diamond"])
        home.kill_bot()
        home.start_bot()

    assert home.ending().startswith("Done")
    assert home.stored() == {"barrel": 1, "diamond": 9, "diamond_sword": 1}


@pytest.mark.slow
def test_it_climbs_to_look_into_a_container_that_no_walk_leads_to():
    home = Homestead({(0, y, 0): "oak_planks" for y in range(7)} | {(0, 7, 0): "barrel"})
    home.link({"barrel": 1, "oak_planks": 7, "dirt": 32, "iron_axe": 1, "iron_shovel": 1})
    home.build()
    home.world.slots(ORIGIN.offset(0, 7, 0))[0] = HEIRLOOM
    home.tell("undo", "yes")

    assert home.ending().startswith("Done")
    assert HEIRLOOM in home.world.slots(CHEST)
    assert home.standing() == {}
