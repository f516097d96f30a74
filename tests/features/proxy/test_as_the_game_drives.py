"""What a real game sends while it drives, and hodman's own client does not."""

import pytest

from hodman_protocol import messages as m
from hodman_protocol.geometry import Vec3
from hodman_protocol.transport import Direction
from tests.support.proxied import Proxied


def passed_up(scene):
    packets = []
    scene.bot.on_packet(lambda packet: packet.direction is Direction.TO_SERVER and packets.append(packet))
    return packets


def most_positions_in_a_tick(packets):
    """26.3 kicks at two. ViaBackwards folds the move that follows a confirmation into it."""
    most = count = 0
    names = [packet.name for packet in packets]
    for before, name in zip(["", *names], names, strict=False):
        if name == "tick_end":
            count = 0
        elif name in ("position", "position_look") and before != "teleport_confirm":
            count += 1
        most = max(most, count)
    return most


@pytest.mark.parametrize("is_driven", [True, False])
def test_a_teleport_does_not_put_two_positions_in_one_tick(is_driven):
    scene = Proxied(version="26.2")
    mover, packets = scene.attach() if is_driven else scene, passed_up(scene)

    scene.player.teleport(Vec3(5.5, 66, 5.5))
    scene.wait(2)

    assert scene.player.position == Vec3(5.5, 64, 5.5) and mover.bot.me.in_world
    assert most_positions_in_a_tick(packets) == 1


def test_a_driver_who_leaves_in_mid_tick_does_not_put_two_positions_in_it():
    scene = Proxied(version="26.2")
    game, packets = scene.attach(), passed_up(scene)

    game.link.send(m.Move(scene.player.position.offset(0, 0.42, 0), None, False))
    game.leave()
    scene.wait(2)

    assert scene.player.position.y == 64
    assert most_positions_in_a_tick(packets) == 1


@pytest.mark.parametrize("version", ["1.21.6", "26.2"])
def test_a_long_answer_to_a_dialog_reaches_the_server(version):
    scene = Proxied(version=version)
    game, packets = scene.attach(), passed_up(scene)
    answer = b"\x03a:b" + b"\xcb\x01" + b"\x08\x00\xc8" + b"x" * 200

    game.link.send_raw("custom_click_action", answer)
    scene.wait(0.5)

    assert [packet.payload for packet in packets if packet.name == "custom_click_action"] == [answer]
