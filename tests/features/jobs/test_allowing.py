"""What an owner allows holds for that design, in that place, in a job of an owner's."""

import pytest

from hodman import BlockPos
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from tests.support.talk import Talk

ROW = {(x, y, 0): "bricks" for x in range(12) for y in range(6)} | {(0, 0, 1): "chest[facing=south]"}
CELL, CHEST = BlockPos(11, 64, 10), BlockPos(10, 64, 11)


@pytest.fixture
def talk():
    talk = Talk({"row": ROW, "other": ROW | {(0, 0, 0): "stone"}}, rules=Rules(view_distance=2))
    talk.guest = talk.server.add_visitor("Guest")
    talk.tell("trust add Guest", "load row", "at 10 64 10")
    return talk


def allowed_in_job(talk):
    talk.until(lambda: talk.bot.feature(Jobs).at_work is not None, 10)
    return talk.bot.feature(Jobs).at_work.state.options.allowed


def test_an_empty_cell_may_be_allowed_and_stays_so_after_a_kill(talk):
    assert "may act beyond the build" in talk.ask(f"allow {CELL}")
    talk.kill_bot()
    talk.start_bot()
    talk.ask("build")
    talk.kill_bot()
    talk.start_bot()
    assert allowed_in_job(talk) == {CELL}


def test_only_an_owner_allows_and_only_in_the_site(talk):
    assert "owner" in talk.ask(f"allow {CELL}", talk.guest)
    assert "outside the build" in talk.ask("allow 9 64 10")
    talk.ask("build")
    assert allowed_in_job(talk) == set()


def test_a_trusted_players_job_has_nothing_allowed(talk):
    talk.ask(f"allow {CELL}")
    talk.ask("build", talk.guest)
    assert allowed_in_job(talk) == set()
    talk.ask("stop", talk.guest)
    talk.ask("resume", talk.guest)
    assert allowed_in_job(talk) == set()


@pytest.mark.parametrize(
    "lines",
    [
        "move 1 east",
        "rotate 180",
        "mirror x",
        "skip chest",
        "layers 1 2",
        "replace bricks piston",
        "load other;at 10 64 10",
    ],
)
def test_a_trusted_players_change_withdraws_what_was_allowed(talk, lines):
    talk.ask(f"allow {CELL}")
    replies = [talk.ask(line, talk.guest) for line in lines.split(";")]
    assert lines.startswith("load") or "1 cell is no longer allowed" in replies[0]
    talk.ask("build")
    assert allowed_in_job(talk) == set()


def test_so_does_a_change_to_a_running_job(talk):
    talk.tell(f"allow {CELL}", "build")
    talk.ask("skip chest", talk.guest)
    assert allowed_in_job(talk) == set()


def test_only_an_owner_takes_up_a_job_with_allowed_cells(talk):
    talk.tell(f"allow {CELL}", "build", "stop")
    for line in ("resume", "build"):
        assert "only an owner" in talk.ask(line, talk.guest)


@pytest.mark.parametrize("substitute", ["chest[facing=east]", "oak_slab[waterlogged=true]", "soul_fire"])
def test_a_trusted_player_cannot_have_a_block_dug_or_flooded_by_replacing_it(talk, substitute):
    talk.ask("build")
    talk.ending()
    assert "Only an owner" in talk.ask(f"replace chest {substitute}", talk.guest)
    broken = talk.server.log.count("break")
    talk.ask("resume", talk.guest)
    talk.ending(talk.guest)
    assert (talk.server.log.count("break"), talk.world.block_at(CHEST)["facing"]) == (broken, "south")
