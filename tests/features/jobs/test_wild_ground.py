"""What real ground showed, each in its smallest scene."""

from hodman import BlockPos
from tests.features.jobs.test_areas import box
from tests.features.jobs.test_ground import placed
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
