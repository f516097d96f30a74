"""A job outlasts disconnects, restarts and kills, and is only ever done in its own world."""

import itertools
import random

import pytest

from hodman import BlockPos, Box, HodmanError, Vec3
from hodman.storage import Database
from hodman_features.builder.run.worker import Worker
from hodman_features.jobs import Jobs, JobState
from hodman_features.practice import Rules
from hodman_protocol.messages import Dimension
from tests.support.talk import Talk

# A hut with a floating ring inside its box, which needs temporary supports.
HUT = {
    (x, y, z): "oak_planks" if y < 4 else "stone_slab[type=top]"
    for x, y, z in itertools.product(range(7), range(5), range(5))
    if x in (0, 6) or z in (0, 4) or y in (0, 4)
} | {(x, 8, 2): f"oak_stairs[facing={facing}]" for x, facing in ((1, "north"), (3, "east"), (5, "west"))}
ORIGIN = BlockPos(10, 64, 10)
START = ("load hut", "rotate 90", "at 10 64 10", "build")


def started(*, resource_pack=False, **options):
    talk = Talk({"hut": HUT}, rules=Rules(view_distance=3, resource_pack=resource_pack), **options)
    talk.before = talk.world.snapshot()
    talk.tell(*START)
    return talk


def build_until(talk, placements):
    talk.until(lambda: len(talk.server.log.placements) >= placements)


def assert_finished_exactly(talk):
    talk.until(lambda: talk.owner.whispers[-1].startswith(("Done", "Finished", "Stopped")))
    assert talk.owner.whispers[-1] == f"Done. {len(HUT)}/{len(HUT)} verified."
    expected = {ORIGIN.offset(4 - z, y, x): block.partition("[")[0] for (x, y, z), block in HUT.items()}
    assert {at: talk.world.block_at(at).name for at in talk.world.changed_since(talk.before)} == expected
    assert not [entry for entry in talk.server.log.breaks if expected.get(entry.position) == entry.block.name]


def test_it_carries_on_after_the_server_restarts():
    talk = started()
    build_until(talk, len(HUT) // 2)

    talk.server.stop()
    talk.wait(60)
    talk.server.start()
    talk.owner.join()

    assert_finished_exactly(talk)
    assert any(line.startswith("Back at hut") for line in talk.owner.whispers)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_a_job_killed_at_any_moment_finishes_with_no_correct_block_broken(seed):
    rng = random.Random(seed)
    talk = started(latency=rng.choice([0.005, 0.06]), seed=seed)
    # Half of the kills come near the end, while the temporary supports stand.
    build_until(talk, rng.randrange(len(HUT) if seed % 2 else 1, len(HUT) + 2) - rng.randrange(4))
    talk.wait(rng.uniform(0, 0.1))

    talk.kill_bot()
    talk.start_bot()

    assert_finished_exactly(talk)


def test_the_job_keeps_its_schematic_when_the_file_goes(home):
    talk = started()
    build_until(talk, 20)

    talk.kill_bot()
    (home / "schematics" / "hut.litematic").unlink()
    talk.start_bot()

    assert_finished_exactly(talk)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lobby", "ground_y"),
    [(Dimension(hashed_seed=7), 64), (Dimension(), 60), (Dimension(), 64), (Dimension(name="lobby"), 64)],
    ids=["another seed", "other ground", "the very same ground", "another dimension"],
)
def test_nothing_is_placed_in_a_lobby(lobby, ground_y):
    talk = started(resource_pack=True)
    build_until(talk, 60)
    world = talk.server.add_world(lobby, ground_y=ground_y)
    untouched = world.snapshot()

    talk.server.send_to("Hodman", world, reconfigure=True)
    assert talk.ending(timeout=20).startswith("Waiting")
    talk.kill_bot()
    talk.start_bot()
    talk.wait(30)
    assert talk.ask("status").startswith("hut is waiting")
    talk.server.send_to("Hodman", talk.world, Vec3(0.5, 64, 0.5), reconfigure=True)

    assert_finished_exactly(talk)
    assert not world.changed_since(untouched)
    assert not talk.server.log.kicks


def test_an_owner_can_vouch_for_a_site_that_has_changed():
    talk = started()
    build_until(talk, 60)
    talk.kill_bot()
    talk.world.fill(Box(ORIGIN, ORIGIN.offset(4, 8, 6)), "air")
    talk.start_bot()
    assert "say: resume" in talk.ending(timeout=20)

    talk.ask("resume")

    assert_finished_exactly(talk)


def test_it_can_be_set_to_wait_for_resume():
    talk = started()
    talk.ask("set resume off")
    build_until(talk, 60)

    talk.network.cut()
    assert talk.ending(timeout=20).startswith("Waiting")
    placed = len(talk.server.log.placements)
    talk.wait(10)
    assert len(talk.server.log.placements) == placed

    talk.ask("resume")
    assert_finished_exactly(talk)


def test_a_paused_job_stays_paused_across_a_restart():
    talk = started()
    build_until(talk, 30)
    talk.ask("pause")

    talk.kill_bot()
    talk.start_bot()

    assert talk.bot.feature(Jobs).state is JobState.PAUSED
    talk.ask("resume")
    assert_finished_exactly(talk)


def test_cancel_takes_the_scaffolding_down():
    talk = started()
    is_temporary = lambda entry: entry.block.name == "cobblestone"  # noqa: E731
    talk.until(lambda: any(map(is_temporary, talk.server.log.placements)))

    talk.ask("cancel")

    assert talk.ending().endswith("No scaffolding is left.")
    assert "cobblestone" not in {talk.world.block_at(at).name for at in talk.world.changed_since(talk.before)}
    assert talk.bot.feature(Jobs).state is JobState.READY


def test_an_error_stops_the_job_tells_its_starter_and_leaves_the_bot_online(monkeypatch, logged_errors):
    async def fail(self):
        raise ZeroDivisionError("a fault")

    with monkeypatch.context() as patch:
        patch.setattr(Worker, "work", fail)
        talk = started()
        assert talk.ending().startswith("Stopped: an error (ZeroDivisionError)")
        talk.tell("resume", "resume")

    assert len(logged_errors.take()) == 1
    talk.ask("resume")
    assert_finished_exactly(talk)


def test_a_second_process_on_the_same_jobs_is_refused(home):
    talk = Talk()
    first = talk.join("First", features=[Jobs], database=Database(home / "hodman.db"))
    second = talk.make_bot("Second", features=[Jobs], database=Database(home / "hodman.db"))

    second.start()

    with pytest.raises(HodmanError, match="Another hodman"):
        talk.run(second.stopped())
    assert "Second" not in talk.server.players
    first.stop()
    assert talk.join("Third", features=[Jobs], database=Database(home / "hodman.db")).feature(Jobs)
