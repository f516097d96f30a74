"""Earthworks in a chosen box, judged by the server's world."""

from collections import Counter

import pytest

from hodman import BlockPos, Box
from hodman_features.practice import Rules
from tests.support.crews import CrewTalk
from tests.support.homestead import Homestead
from tests.support.talk import Talk


def box(*corners):
    return Box(BlockPos(*corners[:3]), BlockPos(*corners[3:]))


def scene(*fills):
    talk = Talk(rules=Rules(view_distance=2))
    for area, block in fills:
        talk.world.fill(area, block)
    talk.wait(0.3)
    talk.before = talk.world.snapshot()
    return talk


def carry_out(talk, area, command):
    talk.question = talk.tell(f"area {area.low} {area.high}", command)
    if talk.question.endswith("Say: yes"):
        talk.ask("yes")
    return talk.ending(timeout=1200)


def names_in(talk, area):
    return Counter(talk.world.block_at(cell).name for cell in area)


def changed(talk):
    return {cell: state.name for cell, state in talk.world.changed_since(talk.before).items()}


def test_each_player_has_a_box_of_their_own_that_outlasts_a_restart():
    talk = scene()
    friend = talk.server.add_visitor("Friend")
    assert talk.ask("area dig").startswith("Choose a box first")
    assert talk.ask("pos1 12 66 10").endswith("say: pos2")
    assert talk.ask("pos2 10 64 13") == "Box 10 64 10 to 12 66 13: 3x3x4, 36 cells."
    talk.ask("trust add Friend")
    assert "1 cell" in talk.ask("area 0 0 0 0 0 0", friend)
    assert talk.ask("area dig", friend) == "Only an owner may use area dig."
    talk.kill_bot()
    talk.start_bot()
    assert "36 cells" in talk.ask("area")


@pytest.mark.parametrize(
    ("commands", "reply"),
    [
        (["area 0 64 0 9 400 9"], "Only y -64 to 319"),
        (["area 0 0 0 9000 64 9000", "area dig"], "The most is 512 a side"),
        (["area 0 64 0"], "Give two corners"),
        (["area 5 64 5 6 65 6", "area fill brciks"], "Did you mean bricks?"),
        (["area 5 64 5 6 65 6", "area fill bedrock"], "No player can place bedrock"),
        (["area 5 64 5 6 65 6", "area drain sand"], "sand will not do as a dam"),
        (["area 5 64 5 6 65 6", "area dig"], "There is nothing that I can dig there."),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(commands, reply):
    assert reply in scene().tell(*commands)


def test_digging_waits_for_yes_and_can_be_undone():
    hill = box(10, 64, 10, 12, 65, 12)
    talk = scene((hill, "stone"))
    assert talk.tell(f"area {hill.low} {hill.high}", "area dig").startswith("This breaks 18 blocks")
    talk.wait(3)
    assert not changed(talk)
    talk.ask("yes")
    assert talk.ending() == "Done. 18/18 verified."
    assert changed(talk) == dict.fromkeys(hill, "air")
    talk.tell("undo", "yes")
    assert talk.ending().startswith("Done")
    assert not changed(talk)


def test_walls_and_a_fill_are_queued_in_order():
    yard, talk = box(10, 64, 10, 14, 65, 14), scene()
    assert talk.tell(f"area {yard.low} {yard.high}", "area walls bricks").startswith("Starting area walls")
    assert talk.tell("area 11 64 11 13 64 13", "area fill sand").startswith("Queued area fill as job 2")
    talk.until(lambda: talk.owner.whispers[-1].startswith("Done (job 2"), 120)
    assert Counter(changed(talk).values()) == {"bricks": 32, "sand": 9}


def test_replacing_keeps_the_facing_and_outlasts_a_kill():
    steps, talk = box(10, 64, 10, 17, 64, 13), scene()
    talk.world.fill(steps, "oak_stairs[facing=east]")
    talk.world.set_block(steps.high, "gold_block")
    talk.wait(0.3)
    talk.tell(f"area {steps.low} {steps.high}", "area replace oak_stairs brick_stairs", "yes")
    talk.until(lambda: talk.server.log.count("break") > 10, 60)
    talk.kill_bot()
    talk.start_bot()
    assert talk.ending() == "Done. 31/31 verified."
    assert names_in(talk, steps) == {"brick_stairs": 31, "gold_block": 1}
    assert talk.world.block_at(steps.low)["facing"] == "east"


def test_levelling_fills_the_lowest_layer_and_empties_the_rest():
    talk = scene((box(10, 64, 10, 11, 66, 13), "stone"))
    assert carry_out(talk, box(10, 64, 10, 13, 67, 13), "area level").startswith("Done")
    assert names_in(talk, box(10, 64, 10, 13, 64, 13)) == {"stone": 8, "dirt": 8}
    assert names_in(talk, box(10, 65, 10, 13, 67, 13)) == {"air": 48}


def test_draining_half_a_pond_leaves_a_dam_inside_the_box():
    talk = scene((box(9, 60, 9, 18, 63, 14), "stone"), (box(10, 62, 10, 17, 63, 13), "water"))
    assert carry_out(talk, box(10, 62, 10, 13, 63, 13), "area drain").startswith("Done")
    talk.wait(5)
    dam = dict.fromkeys(box(13, 62, 10, 13, 63, 13), "cobblestone")
    assert changed(talk) == dict.fromkeys(box(10, 62, 10, 12, 63, 13), "air") | dam


def test_a_chest_in_the_box_is_dug_only_once_allowed():
    chest = BlockPos(10, 64, 10)
    talk = scene((Box(chest, chest), "chest"))
    assert "1 that I never break will stay" in talk.tell(f"area {chest} {chest}", "area dig")
    talk.ask(f"allow {chest}")
    assert carry_out(talk, Box(chest, chest), "area dig").startswith("Done")
    assert changed(talk) == {chest: "air"}


@pytest.mark.slow
def test_a_pit_beside_water_and_lava_keeps_its_banks_and_stores_its_spoil():
    home, pit = Homestead(), box(10, 59, 10, 13, 63, 13)
    home.world.fill(box(8, 55, 8, 15, 63, 15), "stone")
    home.world.fill(box(14, 61, 11, 14, 61, 12), "water")
    home.world.fill(box(9, 60, 11, 9, 60, 11), "lava")
    home.link({"diamond_pickaxe": 1, "bread": 16})
    home.open_books()
    assert carry_out(home, pit, "area dig").startswith("Done")
    assert "3 blocks will stay" in home.question
    assert names_in(home, pit) == {"air": 77, "stone": 3}
    assert all(cell in pit for cell in home.standing())
    assert home.server.census()["cobblestone"] == 77
    assert home.stored()["cobblestone"] > 60


def test_grass_and_hidden_ore_are_the_ground_that_was_agreed_to_and_a_strangers_block_is_not():
    bank = box(10, 64, 10, 12, 64, 10)
    talk = scene((bank, "stone"), (Box(bank.low, bank.low), "dirt"))
    talk.tell(f"area {bank.low} {bank.high}", "area dig")
    for cell, block in zip(bank, ("grass_block", "iron_ore", "gold_block"), strict=True):
        talk.world.set_block(cell, block)
    talk.ask("yes")
    ending = talk.ending()
    assert ending.startswith("Finished with 1 exception") and ending.endswith("say: area dig")
    assert names_in(talk, bank) == {"air": 2, "gold_block": 1}


@pytest.mark.slow
def test_a_crew_shares_a_dig():
    hill, crew = box(20, 64, 10, 39, 65, 19), CrewTalk({(0, 0, 0): "bricks"}, 2)
    crew.ending()
    crew.world.fill(hill, "stone")
    crew.wait(0.3)
    assert carry_out(crew, hill, "area dig") == "Done. 400/400 verified."
    assert names_in(crew, hill) == {"air": 400}
    assert {entry.player for entry in crew.server.log.breaks} == {"Hodman", "Hodman2"}


@pytest.mark.slow
def test_from_the_floor_of_its_pit_the_bot_does_not_fill_in_with_the_blocks_that_lead_out():
    home, pit = Homestead(), box(10, 60, 10, 12, 63, 12)
    home.world.fill(pit.grown(1).overlap(box(0, 0, 0, 20, 63, 20)), "dirt")
    home.link({"diamond_shovel": 1})
    assert "I stay in the pit" in carry_out(home, pit, "area dig")
    dug = home.server.log.count("break")
    home.tell("undo", "yes")
    assert home.ending().startswith("Done")
    assert names_in(home, pit).keys() <= {"dirt", "grass_block"}
    # The pillar that it left on is part of the filling.
    assert home.server.log.count("break") == dug


def test_a_cave_that_a_pit_breaks_into_is_not_taken_for_the_way_to_the_chests():
    home, pit = Homestead(), box(10, 58, 10, 11, 63, 11)
    home.world.fill(box(5, 55, 5, 60, 63, 16), "dirt")
    home.world.fill(box(12, 58, 10, 58, 59, 11), "air")
    home.link({"diamond_shovel": 1})
    ending = carry_out(home, pit, "area dig")
    assert ending.startswith("Done") and "unreachable" not in ending
    assert names_in(home, pit) == {"air": 24}
    assert home.stored()["dirt"] >= 24 - 6


def test_a_build_that_is_queued_behind_a_fill_may_dig_what_that_puts_in_its_way():
    talk, hollow = Talk({"pad": {(0, 0, 0): "bricks", (1, 0, 0): "air"}}), box(8, 63, 8, 12, 63, 12)
    talk.world.fill(hollow, "air")
    talk.wait(0.3)
    talk.tell(f"area {hollow.low} {hollow.high}", "area fill dirt", "pause")

    question = talk.tell("set obstacles clear", "load pad", "at 9 63 9", "queue")
    talk.tell("yes", "resume 1")
    talk.until(lambda: sum(line.startswith("Done") for line in talk.owner.whispers) == 2, 120)

    assert "whatever job 1 will have put in its way" in question
    assert names_in(talk, hollow) == {"dirt": 23, "bricks": 1, "air": 1}


def test_an_earthwork_that_is_over_can_be_asked_about():
    talk = scene((box(4, 64, 4, 5, 64, 4), "stone"), (box(6, 63, 4, 6, 63, 4), "air"))
    carry_out(talk, box(4, 63, 4, 6, 64, 4), "area level")
    talk.world.set_block(BlockPos(6, 63, 4), "air")
    talk.wait(1)

    assert talk.ask("status") == "Idle. Job 1, area level: Done. 4/4 verified."
    assert talk.ask("verify") == talk.ask("verify 1")
    assert talk.ask("verify").startswith("3/4 verified. Missing: 1 dirt.")
    assert talk.ask("resume").endswith("say area 4 63 4 6 64 4, and then: area level dirt")
    assert talk.ask("area levle") == 'I don\'t know "area levle". Did you mean level?'


def test_a_fill_of_rails_needs_no_shape():
    talk = scene()
    talk.tell("area 10 64 10 10 64 13", "area fill rail")

    assert talk.ending().startswith("Done")
    assert Counter(changed(talk).values()) == {"rail": 4}
