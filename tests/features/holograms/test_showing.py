import itertools

import numpy as np
import pytest

from hodman import BlockPos, Box
from hodman.chat import TERMINAL
from hodman_features.holograms import Holograms
from hodman_features.holograms.clouds import CYAN, GREEN, RED, WHITE
from hodman_features.multiblock import Multiblocks
from hodman_features.practice import Rules
from hodman_features.render import Effects
from hodman_protocol.messages import (
    BossBarRemoved,
    BossBarShown,
    CommandNode,
    CommandTree,
    DisplayText,
    EntitiesRemoved,
    EntitySpawned,
    Particles,
)
from tests.support.screens import FakeScreen, points_of
from tests.support.talk import Talk

WALL = {(x, y, 0): "bricks" for x, y in itertools.product(range(8), range(5))}
PLACE = ("load wall", "at 10 64 10")


def talking(*, ops=(), name="wall", **options):
    return Talk(
        {name: WALL},
        features=[Effects, Holograms, Multiblocks],
        rules=Rules(ops=ops, view_distance=3),
        **options,
    )


@pytest.fixture
def talk():
    talk = talking()
    talk.screen = FakeScreen()
    talk.bot.feature(Effects).attach(talk.screen)
    return talk


def second_of(talk):
    """All that the screen is sent in one lifetime of its dust."""
    talk.wait(0.5)
    talk.screen.take()
    talk.wait(1)
    return talk.screen.take()


def bounds(points):
    return np.min(points, axis=0).round().tolist(), np.max(points, axis=0).round().tolist()


def test_it_follows_move_and_rotate_and_each_point_is_drawn_once_a_lifetime(talk):
    assert talk.tell(*PLACE, "show") == "Showing every block."
    points = points_of(second_of(talk), CYAN)
    assert bounds(points) == ([10, 64, 10], [18, 69, 11])
    assert len(points) == len(set(points))
    assert talk.ask("status").startswith("wall is previewing")

    talk.tell("move 2 up", "rotate")

    assert bounds(points_of(second_of(talk), CYAN)) == ([13, 66, 7], [14, 71, 15])


def test_red_marks_what_is_in_the_way_for_as_long_as_it_is(talk):
    talk.world.set_block(BlockPos(12, 65, 10), "dirt")

    assert talk.tell(*PLACE, "show").endswith("Red marks 1 block in the way.")
    assert bounds(points_of(second_of(talk), RED)) == ([12, 65, 10], [13, 66, 11])

    talk.world.set_block(BlockPos(12, 65, 10), "air")
    talk.wait(3)
    assert not points_of(second_of(talk), RED)


def test_a_layer_and_the_errors_narrow_it(talk):
    talk.tell(*PLACE, "show layer 2")
    assert bounds(points_of(second_of(talk), CYAN)) == ([10, 65, 10], [18, 66, 11])
    assert "1 to 5" in talk.ask("show layer 6")

    for x, y, _ in WALL.keys() - {(7, 4, 0)}:
        talk.world.set_block(BlockPos(10 + x, 64 + y, 10), "bricks")
    talk.wait(0.5)

    assert "0 wrong or extra in red, and 1 missing" in talk.ask("show errors")
    assert bounds(points_of(second_of(talk), CYAN)) == ([17, 68, 10], [18, 69, 11])


def test_hiding_stops_it_and_frees_its_memory_a_minute_later(talk):
    talk.tell(*PLACE, "show", "hide")
    projector = talk.bot.feature(Holograms)._projector

    assert not second_of(talk) and projector._pictures
    talk.wait(60)
    assert not projector._pictures


def test_it_stays_during_the_build_with_streaks_and_a_status_and_goes_at_the_end(talk):
    talk.tell("set pace careful", *PLACE, "build")
    talk.until(lambda: len(talk.server.log.placements) > 10)

    during = second_of(talk)
    assert bounds(points_of(during, CYAN)) == ([10, 64, 10], [18, 69, 11])
    placed = {entry.position.centre for entry in talk.server.log.placements}
    assert len(placed & set(points_of(during, WHITE))) >= 4
    bar = next(each for each in during if isinstance(each, BossBarShown))
    assert "wall: building" in bar.title["text"] and 0.2 < bar.progress < 0.7
    assert "[#" in next(each for each in during if isinstance(each, DisplayText)).text["text"]

    talk.ending()
    talk.wait(1)
    assert BossBarRemoved in map(type, talk.screen.take())
    assert not second_of(talk)


def test_the_floating_text_names_the_next_block_and_why_a_job_is_paused(talk):
    def texts():
        return [each.text["text"] for each in talk.screen.take() if isinstance(each, DisplayText)]

    talk.tell("set pace careful", *PLACE, "build")
    talk.wait(4)
    assert any("Next: " in text for text in texts())

    talk.ask("stop")
    talk.wait(2)
    last = texts()[-1]
    assert last.startswith("wall: paused") and last.endswith("Owner said stop.")


def test_the_floating_text_goes_from_idle_by_ready_to_complete_with_a_bar_only_for_the_work(talk):
    def last_text():
        talk.wait(1)
        return [each.text["text"] for each in talk.screen.received if isinstance(each, DisplayText)][-1]

    def last_place():
        return [each.position for each in talk.screen.received if isinstance(each, EntitySpawned)][-1]

    assert last_text().startswith("Hodman: idle") and last_place().block == BlockPos(0, 66, 0)
    talk.ask("load wall")
    assert last_text() == "wall: ready\nStand at its corner and say: here"
    talk.ask("at 10 64 10")
    assert last_text().startswith("wall: ready") and last_place() == (14, 70.5, 10.5)
    talk.ask("show")
    assert last_text().startswith("wall: previewing")
    assert BossBarShown not in map(type, talk.screen.received)

    talk.ask("build")
    talk.ending()
    assert last_text() == "wall: complete\nDone. 40/40 verified."
    assert not points_of(second_of(talk), CYAN)

    talk.screen.take()
    talk.ask("hide")
    talk.wait(1)
    assert list(map(type, talk.screen.take())) == [EntitiesRemoved]


def test_the_floating_text_does_not_call_a_build_with_exceptions_complete(talk):
    talk.world.set_block(BlockPos(12, 64, 10), "dirt")
    talk.tell(*PLACE, "build")
    talk.ending()
    talk.wait(1)

    texts = [each.text["text"] for each in talk.screen.take() if isinstance(each, DisplayText)]
    assert texts[-1].startswith("wall: finished\nFinished with 1 exception")


def test_a_watched_multiblock_is_outlined_green_as_it_forms_and_red_as_it_breaks(talk):
    talk.ask("watch wall")
    wall = Box(BlockPos(10, 64, 10), BlockPos(17, 68, 10))

    talk.world.fill(wall, "bricks")
    assert bounds(points_of(second_of(talk), GREEN)) == ([10, 64, 10], [18, 69, 11])
    talk.world.set_block(wall.high, "air")
    broken = second_of(talk)
    assert points_of(broken, RED) and not points_of(broken, GREEN)

    talk.wait(4)
    assert not second_of(talk)


def test_with_no_sink_it_gives_the_reason_and_the_corners_and_walks_them():
    talk = talking()

    reply = talk.tell(*PLACE, "show")
    assert "may not use /particle" in reply and "10 64 10; 17 64 10" in reply

    talk.ask("show corners")
    talk.until(lambda: talk.owner.whispers[-1] == "That was all four corners.", 60)


def test_an_operator_shows_it_to_the_asker_alone_for_a_minute():
    talk = talking(ops=("Hodman",))
    guest = talk.server.add_visitor("Guest")

    assert "/particle commands a second" in talk.tell(*PLACE, "show")
    talk.wait(65)

    assert bounds(points_of(talk.owner.shown, CYAN)) == ([10, 64, 10], [18, 69, 11])
    assert len(talk.owner.shown) <= 40 * 61 and not guest.shown
    talk.owner.shown.clear()
    talk.wait(5)
    assert not talk.owner.shown and not talk.server.log.kicks


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.21.4", "26.2"])
@pytest.mark.parametrize("crashes", [False, True])
def test_an_operators_boss_bar_and_text_are_cleaned_up_even_after_a_crash(version, crashes):
    talk = talking(ops=("Hodman",), version=version, name="wall'} ,x")
    talk.tell("set pace careful", "set resume off", *PLACE, "build")
    talk.until(lambda: len(talk.server.log.placements) > 32)
    (bar,), (text,) = talk.server.boss_bars.values(), talk.server.entities
    assert bar.viewers == {"Owner"} and bar.value > 0 and "building" in str(text.text)

    if crashes:
        talk.kill_bot()
        talk.start_bot()
    talk.wait(10)

    assert not talk.server.boss_bars and not talk.server.entities
    assert not talk.server.log.of("command failed")
    assert not any(isinstance(each, Particles) for each in talk.owner.shown)


def test_the_text_is_removed_with_the_games_own_kill_where_a_plugin_may_have_the_name():
    talk = talking(ops=("Hodman",))
    names = ("msg", "bossbar", "kill", "minecraft:kill")
    root = CommandNode(None, children=tuple(range(len(names))))
    talk.server.players["Hodman"].send(CommandTree((*map(CommandNode, names), root), root=len(names)))
    talk.tell("set pace careful", *PLACE, "build")
    talk.until(lambda: talk.server.entities)

    talk.ask("cancel")
    talk.until(lambda: not talk.server.entities)

    assert talk.server.log.of("command")[-1].reason.startswith("minecraft:kill @e")


def test_a_console_is_told_when_nobody_is_there_to_see_it():
    talk, lines = talking(ops=("Hodman",)), []
    talk.tell(*PLACE)
    talk.owner.leave()
    talk.wait(1)

    talk.bot.chat.run_as(TERMINAL, "show", lines.append)
    talk.wait(1)

    assert lines[0] == "No particles: no owner is online to see them."


def test_an_empty_layer_is_said_to_show_nothing():
    talk = Talk({"posts": {(0, 0, 0): "bricks", (0, 2, 0): "bricks"}}, features=[Effects, Holograms])
    talk.bot.feature(Effects).attach(FakeScreen())

    reply = talk.tell("load posts", "at 10 64 10", "show layer 2")

    assert reply == "Showing layer 2: nothing, as it has no blocks."
