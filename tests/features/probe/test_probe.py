import pytest

from hodman.placement import rulebook_for
from hodman_features.practice import Rules
from hodman_features.probe import probe
from hodman_features.probe.trials import trials_for
from hodman_protocol.errors import HodmanError, UsageError
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST
from tests.support.stage import Stage

AT = BlockPos(3, 64, 3)


def test_it_agrees_with_the_practice_server_and_leaves_nothing():
    stage = Stage()
    bot, before = stage.join(), stage.world.snapshot()
    report = stage.run(probe(bot, AT, only=["stairs", "chests", "water", "cocoa", "beds"]))
    assert report.disagreements == report.left_behind == []
    assert set(report.agreeing) == {"stairs", "chests", "water", "waterlogging", "cocoa", "beds"}
    stage.wait(3)
    assert stage.world.changed_since(before) == {} and not stage.server.census()


def test_a_server_with_its_own_rule_is_named_for_each_trial():
    stage = Stage()
    bot = stage.join()

    def turn_north():
        for entry in stage.server.log.placements:
            if stage.world.block_at(entry.position).name == "furnace":
                stage.world.set_block(entry.position, "furnace[facing=north]")

    bot.runtime.every_tick(1, turn_north)
    report = stage.run(probe(bot, AT, only=["furnaces", "pillars"]))
    assert report.agreeing == ["pillars"]
    assert {each.wanted["facing"] for each in report.disagreements} == {"south", "west", "east"}
    assert report.as_json()["disagreements"][0]["got"] == "minecraft:furnace[facing=north,lit=false]"
    assert "agrees on 1 of 2 families" in report.lines()[-1]


@pytest.mark.parametrize(
    ("offset", "block", "own_left"),
    [((0, 0, 0), "chest", []), ((2, 5, 2), "diamond_block", []), ((2, 5, 2), "torch", [(2, 4, 2)])],
)
def test_it_stops_for_a_block_that_somebody_else_puts_in_its_area_and_leaves_it(offset, block, own_left):
    stage = Stage()
    bot, before, cell = stage.join(), stage.world.snapshot(), AT.offset(*offset)

    def intrude(_family, done, _total):
        if done == 1:
            stage.world.set_block(cell, block)

    with pytest.raises(HodmanError, match=f"{block} at {cell} that I did not place"):
        stage.run(probe(bot, AT, only=["chests", "ladders"], on_trial=intrude))
    assert stage.world.block_at(cell).name == block
    assert set(stage.world.changed_since(before)) == {cell, *(AT.offset(*each) for each in own_left)}
    stage.wait(1)
    assert not stage.server.census()


def test_a_pedestal_that_cannot_be_finished_is_taken_down():
    stage = Stage()
    bot, before, cell = stage.join(), stage.world.snapshot(), AT.offset(2, 3, 2)
    bot.runtime.every_tick(1, lambda: stage.server.log.placements and stage.world.set_block(cell, "bricks"))
    with pytest.raises(HodmanError, match=f"could not place stone at {cell}"):
        stage.run(probe(bot, AT, only=["ladders"]))
    assert set(stage.world.changed_since(before)) == {cell}


def test_a_block_that_the_server_makes_wet_is_taken_away_with_its_water():
    stage = Stage()
    bot, before, seen = stage.join(), stage.world.snapshot(), set()

    def wet_new_ladders():
        for entry in set(stage.server.log.placements) - seen:
            seen.add(entry)
            if entry.block.name == "ladder":
                stage.world.set_block(entry.position, entry.block.with_properties(waterlogged="true"))

    bot.runtime.every_tick(1, wet_new_ladders)
    report = stage.run(probe(bot, AT, only=["ladders"]))
    stage.wait(10)
    assert report.trials["ladders"] == 4 and not report.left_behind
    assert stage.world.changed_since(before) == {}


def test_nearly_every_family_has_a_trial():
    book = rulebook_for(registry_for(NEWEST))
    families = {book.family(block.state_ids[0]).name for block in book.registry.blocks.values()}
    assert families - {trial.family for trial in trials_for(book)} == {"lily pads", "water and lava"}


@pytest.mark.parametrize(
    ("rules", "at", "only", "error", "words"),
    [
        (Rules(game_mode=GameMode.SURVIVAL), AT, ("stairs",), UsageError, "needs creative mode"),
        (Rules(), AT.offset(0, -1, 0), (), UsageError, "must be empty, but there is a block at 3 63 3"),
        (Rules(), AT.offset(0, 1, 0), (), UsageError, "must lie on solid ground"),
        (Rules(), AT.offset(0, 300, 0), (), UsageError, "outside the world's height"),
        (Rules(), AT, ("stares",), UsageError, "No family is called 'stares'"),
        (Rules(protected=(Box(AT, AT).grown(9),)), AT, (), HodmanError, "could not place stone"),
    ],
)
def test_where_it_cannot_run_it_says_why_and_touches_nothing(rules, at, only, error, words):
    stage = Stage(rules=rules)
    bot, before = stage.join(), stage.world.snapshot()
    with pytest.raises(error, match=words):
        stage.run(probe(bot, at, only=only))
    assert stage.world.changed_since(before) == {}
