"""What real ground showed, each in its smallest scene."""

from hodman import BlockPos
from tests.features.jobs.test_areas import box
from tests.features.jobs.test_ground import placed
from tests.support.homestead import Homestead
from tests.support.trees import plant_oak
from tests.support.works import solid


def test_snow_that_hides_the_ground_is_taken_before_the_ground_is():
    talk = placed(solid((2, 2, 2), "bricks"), "10 63 10", (box(5, 64, 5, 16, 64, 16), "snow"))
    talk.tell("set obstacles tight", "build", "yes")
    assert talk.ending() == "Done. 8/8 verified."
    assert talk.server.log.count("break") == 8


def test_a_lamp_on_a_frozen_lake_is_placed_once_the_thaw_is_agreed_to():
    lake = (box(5, 61, 5, 15, 62, 15), "water"), (box(5, 63, 5, 15, 63, 15), "ice")
    talk = placed({(0, 0, 0): "bricks", (0, 1, 0): "lantern[hanging=false]"}, "10 64 10", *lake)
    assert "Unsafe to place: 1 lantern" in talk.ask("check")

    assert " ice nearby, which would break, melt or decay" in talk.tell("set obstacles clear", "build")
    talk.ask("yes")

    assert talk.ending() == "Done. 2/2 verified."


def test_a_plant_of_the_build_holds_no_rock_up():
    crag = (box(10, 64, 10, 10, 65, 10), "stone"), (box(10, 65, 9, 10, 65, 9), "stone")
    talk = placed({(0, 0, 0): "dirt", (0, 1, 0): "fern"}, "10 64 10", *crag)
    talk.tell("set obstacles clear", "build", "yes")
    assert talk.ending() == "Done. 2/2 verified."
    assert talk.world.block_at(BlockPos(10, 65, 9)).is_air


def test_a_foundation_puts_soil_under_plants():
    garden = {(0, 0, 0): "poppy", (1, 0, 0): "poppy", (2, 0, 0): "bricks"}
    talk = placed(garden, "10 65 10", (box(11, 64, 10, 11, 64, 10), "stone"))
    talk.tell("set obstacles tight", "set foundation cobblestone", "build", "yes")
    assert talk.ending() == "Done. 3/3 verified."
    assert [talk.world.block_at(BlockPos(x, 64, 10)).name for x in (10, 11, 12)] == [
        "dirt",
        "dirt",
        "cobblestone",
    ]


def on_foot(blocks, at, goods, *fills, oaks=()):
    home = Homestead(blocks)
    for area, block in fills:
        home.world.fill(area, block)
    for root in oaks:
        plant_oak(home.world, BlockPos(*root))
    home.link({"diamond_shovel": 1, "diamond_axe": 1, "diamond_hoe": 1, "shears": 1, "dirt": 16} | goods)
    home.tell("load plan", f"at {at}", "set obstacles tight", "build", "yes")
    return home


def test_it_climbs_out_of_a_posts_hole_to_fill_it():
    home = on_foot(solid((1, 3, 1), "bricks"), "10 62 10", {"bricks": 3})
    assert home.ending().startswith("Done. 3/3 verified.")
    assert (home.server.drops, home.stored()["dirt"]) == ([], 18)


def test_a_felled_tree_gives_its_logs_and_no_leaves():
    home = on_foot({(0, 0, 0): "bricks"}, "10 64 10", {"bricks": 1}, oaks=[(10, 64, 10)])
    assert home.ending().startswith("Done")
    assert (home.stored()["oak_log"], home.server.census()["oak_leaves"]) == (5, 0)


def test_a_limb_in_the_next_trees_crown_is_opened_from_below():
    crown = (box(11, 67, 9, 14, 69, 11), "oak_leaves[distance=2,persistent=false]")
    trees = (box(10, 64, 10, 10, 68, 10), "oak_log"), (box(11, 68, 10, 12, 68, 10), "oak_log[axis=x]")
    other = (box(14, 64, 10, 14, 68, 10), "birch_log")
    talk = placed({(0, 0, 0): "bricks"}, "10 64 10", crown, *trees, other)
    talk.tell("set obstacles tight", "build", "yes")
    assert talk.ending() == "Done. 1/1 verified."
    assert [talk.world.block_at(BlockPos(12, y, 10)).name for y in (67, 68, 69)] == [
        "air",
        "air",
        "oak_leaves",
    ]
