"""A client that misbehaves costs only its own connection."""

import math
from random import Random

import pytest
from twisted.internet.protocol import Factory, Protocol

from hodman_features.practice import Rules
from hodman_protocol import messages as m
from hodman_protocol.geometry import Vec3
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.varint import varint
from tests.support.proxied import Proxied

NEAR = Rules(view_distance=2)


def finishes_unharmed(scene):
    scene.until(lambda: scene.owner.whispers[-1].startswith("Done"))
    return scene.player.online and not [kick for kick in scene.server.log.kicks if kick.player == "Hodman"]


MISDEEDS = {
    "stops reading": lambda game: game.link.pause_reading(),
    "a broken move": lambda game: game.link.send_raw("position", b"\1\2\3"),
    "a move to nowhere": lambda game: game.link.send(m.Move(Vec3(math.nan, 0, 0), None, True)),
    "a flood": lambda game: [game.link.send(m.Swing()) for _ in range(5000)],
    "a stray keep-alive": lambda game: game.link.send_raw("keep_alive", bytes(8)),
    "a stray reconfiguration": lambda game: game.link.send_raw("configuration_acknowledged", b""),
}


@pytest.mark.slow
@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_driver_is_dropped_and_the_build_is_finished(misdeed):
    scene = Proxied(rules=NEAR)
    scene.start_building()
    game = scene.attach()

    MISDEEDS[misdeed](game)

    assert finishes_unharmed(scene)
    assert not scene.bot.me.driven and not scene.bot.chat.direct


def test_noise_at_either_port_is_shrugged_off():
    scene, random = Proxied(rules=NEAR), Random(9)
    scene.start_building()
    for address in (scene.proxy, scene.relay) * 20:
        noisy = scene.clock.run(scene.network.connect(address, Factory.forProtocol(Protocol)))
        noisy.transport.write(random.randbytes(random.choice((1, 10, 5000))))
    assert finishes_unharmed(scene)


def test_no_packet_that_the_server_could_not_read_is_passed_on():
    scene, random = Proxied(rules=NEAR), Random(4)
    codec, passed = codec_for(scene.version, "play", "toServer"), []
    scene.bot.on_packet(lambda packet: packet.direction == "toServer" and passed.append(packet))
    game = scene.attach()
    for name in codec.prefixes:
        game = game if game.link else scene.attach()
        game.link.send_raw(name, b"\xff" * 6 + random.randbytes(50))
        scene.wait(0.2)

    for packet in passed:
        codec.decode(packet.name, packet.payload)
    assert passed and scene.player.online and not scene.server.log.kicks


def test_a_driver_cannot_make_the_bot_attack_itself():
    scene = Proxied(rules=NEAR)
    game, passed = scene.attach(), []
    scene.bot.on_packet(lambda packet: packet.name == "use_entity" and passed.append(packet.payload))

    for target in (scene.player, scene.owner):
        game.link.send_raw("use_entity", varint(target.entity_id) + b"\1\0")
    scene.wait(0.5)

    assert passed == [varint(scene.owner.entity_id) + b"\1\0"]


def test_a_game_that_freezes_in_mid_jump_does_not_leave_the_bot_hanging():
    scene = Proxied(rules=Rules(game_mode=m.GameMode.SURVIVAL, view_distance=2))
    game = scene.attach()

    game.bot.runtime.stop()
    for height in (0.42, 0.75, 1.0):
        game.link.send(m.Move(game.bot.me.position.offset(0, height, 0), None, False))
        scene.wait(0.05)
    scene.wait(8)

    assert scene.player.position.y == 64 and not scene.server.log.kicks
    game.bot.runtime.start()
    scene.wait(2)
    assert scene.bot.me.driven
