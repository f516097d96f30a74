"""Fitting a build to the ground: tight clearing, trees, floating ground and foundations."""

from collections import Counter

import pytest

from hodman import BlockPos
from hodman_features.practice import Rules
from tests.features.jobs.test_areas import box, changed, names_in
from tests.support.homestead import Homestead, floor
from tests.support.talk import Talk
from tests.support.trees import plant_oak

PAD = floor("bricks", 3, 3)
DOOR = {(1, y, 0): f"oak_door[facing=south,half={half}]" for y, half in ((1, "lower"), (2, "upper"))}
# One block far off widens the box, and its corner is no part of the footprint.
SHED = PAD | DOOR | {(5, 2, 5): "bricks"}


def placed(blocks, at, *fills, oaks=()):
    talk = Talk({"plan": blocks}, rules=Rules(view_distance=2))
    for area, block in fills:
        talk.world.fill(area, block)
    talk.oaks = [plant_oak(talk.world, BlockPos(*root)) for root in oaks]
    talk.tell("load plan", f"at {at}")
    talk.before = talk.world.snapshot()
    return talk


def test_tight_digs_the_footprint_and_the_doorstep_and_check_gives_both_counts():
    talk = placed(SHED, "10 64 10", (box(7, 64, 7, 18, 66, 18), "stone"))
    # Nine columns, the lone block and a doorstep two long and two high, or six by six columns.
    assert "tight (breaks 32) or clear (108)" in talk.ask("check")
    assert talk.tell("set obstacles tight", "build").startswith("This breaks 32 blocks")
    talk.ask("yes")
    assert talk.ending().startswith("Done. 12/12 verified.")
    expected = {*box(10, 64, 10, 12, 66, 12), (15, 66, 15), *box(11, 65, 8, 11, 66, 9)}
    assert changed(talk).keys() == expected
    assert "Extra" not in talk.ask("verify")


def test_a_tree_that_is_cut_comes_down_whole_and_its_neighbour_keeps_its_crown():
    talk = placed(PAD, "10 64 10", oaks=[(10, 64, 10), (22, 64, 10)])
    question = talk.tell("set obstacles clear", "build")
    assert question.startswith(f"This breaks {len(talk.oaks[0])} blocks") and "1 tree" in question
    talk.ask("yes")
    assert talk.ending() == "Done. 9/9 verified."
    assert changed(talk) == dict.fromkeys(talk.oaks[0], "air") | dict.fromkeys(
        box(10, 64, 10, 12, 64, 12), "bricks"
    )


def test_a_felling_that_is_killed_half_way_goes_on_without_the_crown():
    talk = placed(PAD, "10 64 10", oaks=[(10, 64, 10)])
    talk.tell("set obstacles tight", "build", "yes")
    talk.until(lambda: talk.server.log.count("break") >= len(talk.oaks[0]) - 3, 120)
    talk.kill_bot()
    talk.start_bot()
    assert talk.ending() == "Done. 9/9 verified."
    assert names_in(talk, box(7, 65, 7, 13, 72, 13)).keys() == {"air"}


def test_a_post_of_logs_is_not_a_tree():
    talk = placed(PAD, "10 64 10", (box(10, 64, 10, 10, 68, 10), "oak_log"))
    assert talk.tell("set obstacles clear", "build").startswith("This breaks 1 block and")


def test_ground_that_would_float_goes_too_with_what_grows_on_it():
    crag = box(10, 64, 10, 11, 67, 11)
    talk = placed(
        PAD | {(0, 1, 2): "bricks"}, "10 64 10", (crag, "dirt"), (box(10, 68, 10, 10, 68, 10), "poppy")
    )
    assert "8 dirt, 1 poppy nearby" in talk.tell("set obstacles clear", "build")
    talk.ask("yes")
    assert talk.ending().startswith("Done")
    assert names_in(talk, box(10, 65, 10, 11, 68, 11)).keys() == {"air"}


def test_ground_that_somebody_built_on_is_left_and_told_of():
    fills = (box(10, 64, 10, 11, 67, 11), "dirt"), (box(10, 68, 10, 10, 68, 10), "gold_block")
    question = placed(PAD | {(0, 1, 2): "bricks"}, "10 64 10", *fills).tell("set obstacles clear", "build")
    assert question.startswith("This breaks 8 blocks") and "at 10 66 10 would be left floating" in question


def test_ice_that_would_float_is_left_and_told_of():
    talk = placed(PAD | {(0, 1, 2): "bricks"}, "10 64 10", (box(10, 64, 10, 11, 67, 11), "ice"))
    question = talk.tell("set obstacles clear", "build")
    assert question.startswith("This breaks 8 blocks") and "at 10 66 10 would be left floating" in question


def test_a_build_that_would_hang_says_so_and_a_foundation_carries_its_rim_down():
    talk = placed(floor("bricks", 4, 4), "10 67 10", (box(10, 64, 10, 10, 66, 13), "stone"))
    assert "12 of 16 columns would hang" in talk.ask("check")
    assert "will not do as a foundation" in talk.ask("set foundation sand")
    assert "cobblestone 24" in talk.tell("set foundation cobblestone", "materials")
    assert "The foundation takes 24 blocks." in talk.ask("build")
    assert talk.ending().startswith("Done. 16/16 verified.")
    rim = set(box(11, 64, 10, 13, 66, 13)) - set(box(11, 64, 11, 12, 66, 12))
    assert {cell for cell, name in changed(talk).items() if name == "cobblestone"} == rim
    talk.tell("undo", "yes")
    assert talk.ending().startswith("Done")
    assert not changed(talk)


@pytest.mark.slow
def test_on_foot_the_timber_is_stored():
    home = Homestead(PAD)
    oak = plant_oak(home.world, BlockPos(10, 64, 10))
    home.link({"bricks": 9, "dirt": 32, "diamond_axe": 1, "diamond_shovel": 1})
    home.start("set obstacles tight")
    home.ask("yes")
    assert home.ending() == "Done. 9/9 verified."
    assert Counter(home.world.block_at(cell).name for cell in oak) == {"air": len(oak) - 1, "bricks": 1}
    assert home.stored()["oak_log"] == 5
    assert home.server.drops == []
