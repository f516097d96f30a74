import pytest

from hodman_features.builder.model.options import Obstacles
from hodman_protocol.errors import JoinError
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import Dimension, GameMode
from tests.support.crews import CrewWorks, check_dropping_out, sheds

SMALL = sheds(16, 8, 3)


@pytest.mark.slow
def test_each_bot_builds_a_part_and_no_cell_is_clicked_twice():
    works = CrewWorks(sheds(), 3, latency=0.05).start()

    report = works.assert_exact()

    assert min(works.placed_by().values()) > len(works.blocks) / 6
    assert works.placed_by().total() == report.placed == len(works.blocks)
    assert works.server.log.refusals == works.server.log.kicks == []
    assert all(map(works.is_outside, works.placed_by()))


def test_nobody_starts_on_a_site_that_is_refused():
    works = CrewWorks(SMALL, 2, there={(15, 0, 7): "andesite"}).start(obstacles=Obstacles.STOP)

    assert works.finish().stopped
    assert works.strays() == {} and not works.placed_by()


@pytest.mark.slow
def test_the_clearing_is_shared_too():
    there = {(x, 1, z): "andesite" for x in range(1, 16, 2) for z in range(0, 8, 2)}
    works = CrewWorks(SMALL, 2, there=there).start(obstacles=Obstacles.CLEAR)

    report = works.finish()

    assert works.unlike() == {} and report.broken == len(there)
    assert {entry.player for entry in works.server.log.breaks} == {"Hodman", "Hodman2"}


@pytest.mark.slow
def test_a_helper_leads_once_the_leader_is_banned():
    works = CrewWorks(SMALL, 2).start()
    works.build_until(50)

    works.server.ban("Hodman")

    works.assert_exact()
    assert works.crew.leader.is_stopped


def test_the_job_ends_with_the_reason_when_all_are_banned():
    works = CrewWorks(SMALL, 2).start()
    works.build_until(20)

    works.server.ban("Hodman2")
    works.server.ban("Hodman")

    with pytest.raises(JoinError, match="banned"):
        works.finish(30)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "lobby", "after"),
    [("Hodman2", Dimension(), 0), ("Hodman2", Dimension(hashed_seed=7), 40), ("Hodman", Dimension(), 40)],
    ids=["a twin world, at the start", "another seed", "the leader, to a twin world"],
)
def test_a_bot_in_a_lobby_places_nothing_and_carries_on_when_it_is_back(name, lobby, after):
    works = CrewWorks(sheds(), 2)
    world = works.server.add_world(lobby)
    untouched = world.snapshot()
    if after:
        works.start().build_until(after)
    works.server.send_to(name, world, reconfigure=True)
    works.wait(2)
    if not after:
        works.start()
    works.wait(8)
    assert "lobby" in works.crew.describe()
    placed = works.placed_by()[name]

    works.server.send_to(name, works.world, Vec3(0.5, 64, 0.5), reconfigure=True)

    works.assert_exact()
    assert works.placed_by()[name] > placed
    assert not world.changed_since(untouched)


def test_a_helper_in_another_game_mode_stays_out_and_says_so():
    works = CrewWorks(sheds(9, 5, 3), 2)
    works.server.players["Hodman2"].game_mode = GameMode.SURVIVAL
    works.wait(1)
    works.start().wait(2)

    assert "Hodman2 waiting (I am not in creative mode" in works.crew.describe()
    works.assert_exact()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, 132])
def test_crews_finish_whoever_drops_out(seed):
    check_dropping_out(seed)
