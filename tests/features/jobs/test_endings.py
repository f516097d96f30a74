"""A job's last message is true, and outlasts a kill."""

import pytest

from hodman import BlockPos, Box
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk

PAD = {(x, 0, z): "bricks" for x in range(6) for z in range(6)}


def digging():
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2, game_mode=GameMode.SURVIVAL))
    talk.world.fill(Box(BlockPos(10, 64, 10), BlockPos(15, 64, 15)), "coal_ore")
    talk.server.player("Hodman").give("iron_pickaxe")
    talk.tell("load pad", "at 10 64 10", "set obstacles clear", "build", "yes")
    talk.until(lambda: talk.server.log.count("break") >= 12)
    return talk


def test_cancel_picks_up_the_drops_though_no_scaffolding_stands():
    talk = digging()
    assert talk.ask("cancel") == "Cancelled. I am picking up my drops."
    assert talk.ending() == "Stopped: pad is cancelled. No scaffolding is left."
    assert list(talk.server.drops) == []
    assert talk.server.census()["coal"] == talk.server.log.count("break")


def test_a_second_cancel_stops_at_once_and_says_what_that_leaves():
    talk = digging()
    talk.ask("cancel")
    assert talk.ask("cancel").endswith("Any drops stay where they lie.")
    assert "6x1x6" in talk.ask("load pad")


@pytest.mark.parametrize(("line", "word"), [("status", "Done"), ("cancel", "is cancelled")])
def test_the_last_message_outlasts_a_kill_as_the_job_ends(line, word):
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2))
    talk.tell("load pad", "at 10 64 10", "build")
    for each in ["help"] * 4 + [line]:
        talk.owner.whisper("Hodman", each)
    talk.until(lambda: "ended" in talk.database.query("SELECT details FROM jobs")[0][0])
    talk.kill_bot()
    talk.start_bot()
    talk.wait(30)
    assert any(word in heard for heard in talk.owner.whispers)


def test_status_says_what_has_the_body_when_no_job_does():
    talk = Talk({"pad": PAD}, rules=Rules(view_distance=2, game_mode=GameMode.SURVIVAL))
    talk.world.stock(BlockPos(30, 64, 30), {"bricks": 1})
    talk.tell("load pad", "at 10 64 10")
    talk.owner.whisper("Hodman", "chest add 30 64 30")
    talk.wait(2)
    assert " I am " in talk.ask("status")
