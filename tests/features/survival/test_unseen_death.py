import pytest

from hodman import Died, Vec3
from hodman_features.practice import Rules
from hodman_protocol.messages import GameMode
from tests.support.talk import Talk


@pytest.mark.parametrize("blow", ["the link is cut", "the process is killed", "it is cut after it has heard"])
def test_items_are_fetched_after_a_death_that_a_disconnect_hid(blow):
    talk = Talk(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=3))
    player, deaths = talk.server.player("Hodman"), []
    player.give("diamond", 5)
    player.teleport(Vec3(25.5, 64, 0.5))
    talk.wait(2)

    talk.bot.on(Died)(deaths.append)
    player.kill()
    talk.wait(0.5 if "heard" in blow else 0)
    if "process" in blow:
        talk.kill_bot()
        talk.start_bot()
    else:
        talk.network.cut()
    talk.wait(40)

    assert player.items()["diamond"] == 5
    assert len(deaths) == (0 if "process" in blow else 1)


@pytest.mark.parametrize("ticks", [0, 1, 3, 12])
def test_items_are_fetched_after_a_death_just_after_joining(ticks):
    talk = Talk(rules=Rules(game_mode=GameMode.SURVIVAL, view_distance=3))
    player = talk.server.player("Hodman")
    player.give("diamond", 5)
    player.teleport(Vec3(25.5, 64, 0.5))
    talk.wait(2)
    talk.network.cut()
    talk.wait(1)
    talk.until(lambda: player.online)

    talk.wait(ticks / 20)
    player.kill()
    talk.wait(40)

    assert player.items()["diamond"] == 5
