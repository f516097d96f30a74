"""Playing as oneself through hodman."""

import pytest

from hodman_features.practice import Rules
from hodman_protocol import messages as m
from hodman_protocol.errors import JoinError
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.identity import offline_uuid
from tests.support.proxied import WALL, Proxied

NEAR = Rules(view_distance=2)
SITE = Box.sized(BlockPos(6, 64, 6), (8, 4, 3))


@pytest.mark.slow
@pytest.mark.parametrize("version", ["1.20.1", "1.20.2", "1.21.4", "26.2"])
def test_a_relayed_player_stays_themselves_and_watches_the_bot_build(version):
    scene = Proxied(version=version, rules=NEAR)
    game = scene.join_relay()
    scene.drive(game.bot, lambda body: body.walk_to(BlockPos(6, 64, 6)))

    game.say("!load wall")
    assert "6 64 6" in game.say("!here")
    scene.drive(game.bot, lambda body: body.walk_to(BlockPos(-3, 64, 0)))
    game.say("hello")
    game.say("!build")
    scene.until(lambda: any("Done" in line for line in game.lines))
    scene.wait(40)

    assert game.bot.me.uuid == offline_uuid("Guest") and not scene.bot.me.driven
    assert scene.server.player("Guest").position.block == BlockPos(-3, 64, 0)
    assert len(scene.world.blocks_in(SITE)) == len(WALL)
    assert (game.bot.world.read(SITE) == scene.world.read(SITE)).all()
    assert [(line.sender, line.text) for line in scene.owner.heard if line.kind == "chat"] == [
        ("Guest", "hello")
    ]
    game.leave()
    assert not scene.server.player("Guest").online and not scene.server.log.kicks


@pytest.mark.parametrize("version", ["1.20.1", "1.21.11"])
def test_a_relayed_player_follows_a_switch_of_servers(version):
    worlds = []
    lobby = m.Dimension("lobby", hashed_seed=7)
    scene = Proxied(version=version, rules=NEAR, prepare=lambda s: worlds.append(s.server.add_world(lobby)))
    game = scene.join_relay()

    scene.server.send_to("Guest", worlds[0], reconfigure=True)
    scene.wait(3)

    assert game.bot.world.dimension.name == "lobby" and game.bot.me.in_world
    game.say("!load wall")
    assert "can't see you" in game.say("!here")


def test_the_servers_reasons_reach_the_player():
    scene = Proxied(rules=NEAR)
    game = scene.join_relay()

    scene.server.player("Guest").kick("Time for bed")
    with pytest.raises(JoinError, match="Time for bed"):
        scene.run(game.bot.stopped())
    scene.server.ban("Guest")
    with pytest.raises(JoinError, match="banned"):
        scene.join_relay()

    assert scene.player.online and not scene.bot.chat.direct


def test_a_relayed_player_who_sends_rubbish_or_stops_reading_loses_only_that_connection():
    scene = Proxied(rules=NEAR)
    for misdeed in (lambda link: link.send_raw("position", b"\1"), lambda link: link.pause_reading()):
        misdeed(scene.join_relay().link)
        scene.until(lambda: not scene.server.player("Guest").online, 60)
    assert scene.player.online
