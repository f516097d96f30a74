"""Several jobs: their order, their numbers, and who may run while another waits."""

import json

import msgspec
import pytest

from hodman import BlockPos, Box
from hodman_features.jobs import Jobs
from hodman_features.practice import Rules
from tests.support.homestead import CHEST, Homestead, floor
from tests.support.talk import Talk

PLANS = {"pad": floor("bricks", 6, 5), "path": floor("stone", 2, 3)}
PAD, PATH = Box.sized(BlockPos(10, 64, 10), (6, 1, 5)), Box.sized(BlockPos(20, 64, 10), (2, 1, 3))


def count(talk, box, name):
    return sum(talk.world.block_at(cell).name == name for cell in box)


def states(talk):
    return [job.state for job in talk.bot.feature(Jobs).queue.snapshot()]


def until_all_ended(talk):
    talk.until(lambda: set(states(talk)) == {"ended"}, 300)
    talk.wait(5)


def two_jobs(*, dirt_at=None):
    talk = Talk(PLANS, rules=Rules(view_distance=2))
    if dirt_at:
        talk.world.set_block(dirt_at, "dirt")
    talk.tell("set pace careful", "set obstacles clear", "load pad", "at 10 64 10")
    for line in ("build", "load path", "at 20 64 10"):
        talk.owner.whisper("Hodman", line)
        talk.wait(0.3)
    talk.wait(1)
    talk.reply = talk.ask("queue")
    return talk


def short_of_bricks(path_at):
    home = Homestead(schematics=PLANS)
    home.link({"bricks": 4, "stone": 6})
    home.open_books()
    home.tell("load pad", "at 10 64 10", "build", "load path", f"at {path_at}", "queue")
    return home


def test_queued_builds_are_built_in_order_and_each_end_names_its_job():
    talk = two_jobs()

    assert "Queued path as job 2" in talk.reply
    assert talk.ask("jobs").splitlines() == [
        "1. pad at 10 64 10, for Owner: building",
        "2. path at 20 64 10, for Owner: queued",
    ]
    until_all_ended(talk)

    assert [entry.block.name for entry in talk.server.log.placements] == ["bricks"] * 30 + ["stone"] * 6
    assert [line for line in talk.owner.whispers if line.startswith("Done")] == [
        "Done (job 1, pad). 30/30 verified.",
        "Done (job 2, path). 6/6 verified.",
    ]


def test_the_queue_and_its_consent_outlast_a_kill():
    talk = two_jobs(dirt_at=PATH.low)
    assert "This breaks 1 block" in talk.reply
    talk.ask("yes")
    talk.world.set_block(PATH.high, "gold_block")
    assert states(talk) == ["working", "queued"]

    talk.kill_bot()
    talk.start_bot()
    until_all_ended(talk)

    assert (count(talk, PAD, "bricks"), count(talk, PATH, "stone")) == (30, 5)
    assert talk.world.block_at(PATH.high).name == "gold_block"


def test_cancel_and_undo_reach_a_job_by_its_number():
    talk = two_jobs()

    assert "no job 7" in talk.ask("cancel 7")
    assert "path is cancelled" in talk.ask("cancel 2")
    until_all_ended(talk)
    assert (count(talk, PAD, "bricks"), count(talk, PATH, "stone")) == (30, 0)

    talk.tell("at 20 64 11", "build")
    until_all_ended(talk)
    assert talk.ask("undo 1").startswith("This removes my 30 blocks. That is job 1, pad.")
    talk.ask("yes")
    until_all_ended(talk)

    assert (count(talk, PAD, "bricks"), count(talk, PATH.grown(1), "stone")) == (0, 6)


def test_stop_holds_the_whole_queue_and_resume_frees_it():
    talk = two_jobs()

    assert "2 jobs kept" in talk.ask("stop")
    talk.kill_bot()
    talk.start_bot()
    placed = len(talk.server.log.placements)
    talk.wait(10)
    assert len(talk.server.log.placements) == placed < 30

    talk.ask("resume")
    until_all_ended(talk)
    assert (count(talk, PAD, "bricks"), count(talk, PATH, "stone")) == (30, 6)


def test_with_resume_off_no_job_starts_after_a_restart():
    talk = two_jobs()
    talk.settings.build.resume = False

    talk.kill_bot()
    talk.start_bot()
    talk.wait(10)

    assert states(talk) == ["paused", "paused"]
    assert count(talk, PATH, "stone") == 0


def test_a_trusted_player_resumes_only_the_jobs_that_break_nothing():
    talk = two_jobs(dirt_at=PATH.low)
    guest = talk.server.add_visitor("Guest")
    talk.tell("yes", "stop", "trust add Guest")

    assert "Not job 2" in talk.ask("resume", guest)
    talk.ending(guest)
    talk.wait(5)

    assert states(talk) == ["ended", "paused"] and not talk.server.log.breaks


@pytest.mark.slow
def test_a_job_that_lacks_materials_lets_the_next_run_and_is_finished_later():
    home = short_of_bricks(PATH.low)

    home.until(lambda: states(home) == ["waiting", "ended"], 200)
    home.until(lambda: "pad is waiting: need 26 bricks" in home.ask("status"), 60)
    assert (count(home, PAD, "bricks"), count(home, PATH, "stone")) == (4, 6)
    (told,) = [line for line in home.owner.whispers if line.startswith("Waiting")]
    assert told.endswith("Fill any linked chest, or say: resume 1, then skip bricks")
    assert home.balance() == {}

    home.world.stock(CHEST, {"bricks": 26})
    until_all_ended(home)
    assert count(home, PAD, "bricks") == 30


def test_a_job_waits_behind_one_whose_site_it_touches():
    home = short_of_bricks(BlockPos(16, 64, 10))

    home.wait(60)

    assert home.built() == {"bricks": 4}
    assert "queued: its site touches that of job 1" in home.ask("jobs")
    home.tell("resume 1", "skip bricks")
    until_all_ended(home)
    assert home.built() == {"bricks": 4, "stone": 6}


def test_undoing_the_job_at_work_comes_before_the_next():
    talk = two_jobs()

    talk.ask("undo")
    talk.wait(10)
    assert count(talk, PATH, "stone") == 0
    talk.ask("yes")
    until_all_ended(talk)

    assert (count(talk, PAD, "bricks"), count(talk, PATH, "stone")) == (0, 6)
    assert "1. pad at 10 64 10, for Owner: Done. pad is undone." in talk.ask("jobs")


def test_a_job_is_not_held_up_by_what_the_one_before_did_to_its_ground():
    talk = Talk({"yard": floor("bricks", 7, 7), **PLANS}, rules=Rules(view_distance=2))
    talk.tell("set obstacles clear", "set pace careful", "load yard", "at 8 63 8", "build", "yes", "stop")
    talk.tell("load path", "at 10 64 10", "queue", "resume")

    until_all_ended(talk)

    assert count(talk, PAD, "stone") == 6


def test_a_new_order_is_stored_and_the_snapshot_is_plain_data():
    talk = two_jobs()
    talk.ask("stop")

    talk.bot.feature(Jobs).queue.move(2, before=1)
    talk.kill_bot()
    talk.start_bot()
    talk.ask("resume")

    first, second = json.loads(msgspec.json.encode(talk.bot.feature(Jobs).queue.snapshot()))
    assert (first["id"], first["state"], second["state"]) == (2, "working", "queued")
    assert first["activity"]["steps"][0]["total"] == 6
