import pytest

from tests.support.crews import CrewTalk, sheds

SCENE = sheds(18, 8, 3)


@pytest.mark.slow
def test_one_bot_speaks_for_all_and_status_shows_each():
    talk = CrewTalk(SCENE, 3)
    talk.build_until(30)

    status = talk.ask("status")
    talk.owner.say("!inv")

    assert all(f"{name} building" in status for name in ("Hodman", "Hodman2", "Hodman3"))
    assert talk.ending().startswith("Done")
    assert talk.unlike() == {} and len(talk.placed_by()) == 3
    assert {line.sender for line in talk.owner.heard} <= {"Hodman", "Owner", None}


@pytest.mark.slow
def test_stop_halts_all_and_resume_and_undo_take_all_along():
    talk = CrewTalk(SCENE, 2)
    talk.build_until(60)

    talk.ask("stop")
    placed, places = talk.placed_by(), [bot.me.position for bot in talk.crew.bots]
    talk.wait(5)

    assert talk.placed_by() == placed
    assert all(bot.me.position.distance_to(at) < 3 for bot, at in zip(talk.crew.bots, places, strict=True))
    talk.ask("resume")
    assert talk.ending().startswith("Done")
    assert len(talk.placed_by() - placed) == 2
    talk.tell("undo", "yes")
    talk.ending()
    assert not talk.world.changed_since(talk.before)


@pytest.mark.slow
def test_nothing_is_built_while_the_bot_that_hears_stop_is_away():
    talk = CrewTalk(SCENE, 2)
    talk.build_until(60)

    talk.server.players["Hodman"].disconnect()
    talk.wait(0.5)
    placed = talk.placed_by()
    talk.wait(4)

    assert talk.placed_by() == placed
    assert talk.ending().startswith("Done")
    assert talk.unlike() == talk.strays() == {}


def test_the_owner_hears_of_a_helper_that_is_gone_for_good():
    talk = CrewTalk(sheds(12, 6, 3), 2)
    talk.build_until(20)

    talk.server.ban("Hodman2")

    assert talk.ending().startswith("Done")
    assert any(line.startswith("Hodman2 is gone") and "banned" in line for line in talk.owner.whispers)
