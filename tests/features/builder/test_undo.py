"""An undo finds what the job's pistons have moved, and gives back what clearing took out."""

import pytest

from hodman_features.builder import plan_undo
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText
from tests.support.furnished import Furnished
from tests.support.homestead import CHEST, ORIGIN, Homestead, filled_box, floor

PUSHER = {(0, 0, 0): "sticky_piston[facing=east]", (1, 0, 0): "white_wool", (2, 0, 0): "quartz_block"}
HELD = [ItemStack("diamond_sword", custom_name="Heirloom"), None, filled_box(("gold_ingot", 5))]
HELD += [None, ItemStack("diamond", 40)]
TEXT = SignText(("Keep", "[Out], é", "", ""), ("the back", "", "", ""))


def left_of(job):
    box = job.site.box.grown(3)
    return {
        cell: block.name for cell, block in job.world.blocks_in(box).items() if cell.y >= job.cell(0, 0, 0).y
    }


def switch_on(job):
    job.world.set_block(job.cell(-1, 0, 0), "redstone_block")
    job.server.disturb(job.cell(0, 0, 0))
    job.clock.advance(0.3)


@pytest.mark.parametrize("survival", [False, True], ids=["creative", "survival"])
def test_blocks_that_a_piston_has_pushed_since_come_down_where_they_are(survival):
    job = Furnished(PUSHER, survival=survival)
    job.go()
    switch_on(job)
    assert job.world.block_at(job.cell(3, 0, 0)).name == "quartz_block"

    report = job.undo()

    assert (report.state, report.notes) == ("done", ())
    assert left_of(job) == {job.cell(-1, 0, 0): "redstone_block"}


def test_blocks_that_a_piston_moves_once_the_undo_is_planned_come_down_too():
    job = Furnished(PUSHER)
    job.go()
    undo = job.run(plan_undo(job.bot, job.ledger)).build()
    switch_on(job)

    assert job.run(undo.run(), 120).state == "done"
    assert left_of(job) == {job.cell(-1, 0, 0): "redstone_block"}


def test_somebody_elses_block_before_a_piston_is_not_taken_for_one_that_it_moved():
    job = Furnished(PUSHER)
    job.go()
    job.world.set_block(job.cell(3, 0, 0), "quartz_block")
    job.world.set_block(job.cell(4, 0, 0), "white_wool")
    job.clock.advance(1)

    assert job.undo().state == "done"
    assert left_of(job) == {job.cell(3, 0, 0): "quartz_block", job.cell(4, 0, 0): "white_wool"}


def built_over_a_barrel_and_a_sign():
    home, sign = Homestead(floor("bricks", 2, 1)), ORIGIN.offset(1, 0, 0)
    home.link({"bricks": 2, "iron_pickaxe": 1, "iron_axe": 1})
    home.world.set_block(ORIGIN, "barrel[facing=up]")
    home.world.slots(ORIGIN)[: len(HELD)] = HELD
    home.world.set_block(sign, "oak_sign[rotation=4]")
    home.world.set_sign_text(sign, TEXT)
    home.wait(0.3)
    home.tell("load plan", f"at {ORIGIN}", "set obstacles clear", f"allow {ORIGIN}", f"allow {sign}")
    home.tell("build", "yes")
    assert home.ending().startswith("Done")
    return home


@pytest.mark.slow
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_cleared_container_gets_its_contents_back_and_a_sign_its_text(is_killed):
    home = built_over_a_barrel_and_a_sign()
    home.tell("undo", "yes")
    if is_killed:
        home.until(lambda: home.world.block_at(ORIGIN).name == "barrel")
        home.kill_bot()
        home.start_bot()

    assert home.ending().startswith("Done")
    assert home.world.slots(ORIGIN)[: len(HELD)] == HELD
    assert home.world.sign_text(ORIGIN.offset(1, 0, 0)) == TEXT
    assert home.stored()["diamond"] == 0


def test_contents_that_have_left_the_chests_since_are_named():
    home = built_over_a_barrel_and_a_sign()
    slots = home.world.slots(CHEST)
    slots[:] = [None if each and each.name == "diamond" else each for each in slots]
    home.tell("undo", "yes")

    ending = home.ending()
    assert ending.startswith("Finished")
    assert f"barrel at {ORIGIN}: it lacks 40 diamond" in ending
    assert home.world.slots(ORIGIN)[:3] == HELD[:3]
