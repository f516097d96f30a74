import contextlib
import math
import random

import pytest

from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.versions import NEWEST, SUPPORTED, version_named
from hodman_protocol.wire.packets import Direction
from tests.support.mangling import mangle
from tests.support.samples import CELL, LOOK, OWNER, POINT, client_messages, column, server_messages


def ends(version=NEWEST):
    return Translator(version, Direction.TO_CLIENT), Translator(version, Direction.TO_SERVER)


def sent_by_client(version, *messages):
    client, _ = ends(version_named(version))
    packets = [packet for message in messages for packet in client.write(message)]
    return [(name, client.context.to_server.decode(name, payload)) for name, payload in packets]


@pytest.mark.parametrize("version", SUPPORTED, ids=str)
def test_mangled_packets_raise_nothing_but_protocol_errors(version):
    chance = random.Random(version.protocol)
    client, server = ends(version)
    for writer, reader, messages in ((server, client, server_messages), (client, server, client_messages)):
        for name, payload in (packet for message in messages(version) for packet in writer.write(message)):
            for _ in range(12):
                with contextlib.suppress(ProtocolError):
                    reader.read(name, mangle(payload, chance))


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("1.21.1", [("entity_action", 0), ("entity_action", 1), ("entity_action", 3)]),
        (
            "1.21.4",
            [
                ("player_input", 32),
                ("entity_action", 0),
                ("player_input", 65),
                *[("entity_action", n) for n in (1, 3)],
            ],
        ),
        ("1.21.6", [("player_input", 32), ("player_input", 65), ("entity_action", 1)]),
    ],
)
def test_sneaking_and_sprinting_take_each_versions_form(version, expected):
    packets = sent_by_client(version, m.Input(sneak=True), m.Input(forward=True, sprint=True))
    assert [(name, fields.get("actionId", fields.get("inputs"))) for name, fields in packets] == expected


@pytest.mark.parametrize(("sneaks", "action"), [(True, 0), (False, 1)])
def test_a_key_that_was_down_at_a_respawn_is_stated_afresh_once(sneaks, action):
    client, server = ends(version_named("1.21.1"))
    client.write(m.Input(sneak=True))
    client.read(*server.write(m.Respawn(m.Dimension(), m.GameMode.SURVIVAL))[0])
    ((name, payload),) = client.write(m.Input(sneak=sneaks))
    assert client.context.to_server.decode(name, payload)["actionId"] == action
    assert client.write(m.Input(sneak=sneaks)) == []


def test_a_confirmed_teleport_is_followed_by_its_move():
    packets = sent_by_client("1.21.4", m.ConfirmTeleport(9, POINT, LOOK))
    assert [name for name, _ in packets] == ["teleport_confirm", "position_look"]


def test_what_a_version_lacks_is_not_sent():
    assert sent_by_client("1.21.1", m.PlayerLoaded(), m.TickEnd()) == []


def test_a_relative_teleport_keeps_the_velocity_on_old_versions():
    client, server = ends(version_named("1.20.1"))
    (packet,) = server.write(m.Teleport(1, POINT, LOOK, m.Relative.Y))
    assert client.read(*packet).relative == m.Relative.Y | m.Relative.VELOCITY_Y


def test_changes_in_two_sections_travel_apart():
    client, server = ends()
    changes = ((BlockPos(-1, -1, -1), 5), (BlockPos(0, 0, 0), 6), (BlockPos(-16, -16, -2), 7))
    heard = [client.read(*packet).changes for packet in server.write(m.BlockUpdates(changes))]
    assert heard == [changes[::2], changes[1:2]]


def test_an_unwanted_packet_is_not_decoded():
    client, _ = ends()
    assert client.read("system_chat", b"\xff", lambda kind: False) is None
    assert not client.faults


def test_a_bad_cosmetic_packet_is_logged_once(caplog):
    client, _ = ends()
    assert [client.read("boss_bar", b"\1\2") for _ in range(3)] == [None] * 3
    assert caplog.messages == ["The server sent a bad boss_bar packet: it is cut short. It was skipped."]


@pytest.mark.parametrize(
    "message",
    [
        m.ChunkData(CELL.chunk, column()[:23]),
        m.BlockUpdates(((CELL, 60_000),)),
        m.BlockUpdates(((CELL, 1), (CELL.offset(1, 0, 0), 60_000))),
    ],
    ids=["short chunk", "unknown block", "unknown blocks"],
)
def test_blocks_that_cannot_be_read_make_their_column_unknown(message):
    client, server = ends()
    (packet,) = server.write(message)
    assert client.read(*packet) == m.ChunkUnloaded(CELL.chunk)


def test_a_teleport_to_nowhere_is_fatal():
    client, server = ends()
    (packet,) = server.write(m.Teleport(1, Vec3(math.nan, 0, 0), LOOK))
    with pytest.raises(ProtocolError, match="not finite"):
        client.read(*packet)


def test_a_teleport_with_no_velocity_set_is_a_standstill():
    client, server = ends()
    (packet,) = server.write(m.Teleport(1, POINT, LOOK, velocity=Vec3(math.nan, math.nan, math.nan)))
    assert client.read(*packet) == m.Teleport(1, POINT, LOOK)


def test_a_chat_type_given_in_place_is_known_by_its_key():
    client, server = ends()
    ((name, payload),) = server.write(m.PlayerChat(OWNER, "Owner", "status"))
    codec = client.context.to_client
    style = {"translationKey": "commands.message.display.incoming", "parameters": [], "style": {}}
    fields = codec.decode(name, payload) | {"type": {"inline": {"chat": style, "narration": style}}}
    assert client.read(name, codec.encode(name, fields)).kind == "msg_command_incoming"


def test_a_message_for_the_other_role_is_refused():
    with pytest.raises(TypeError, match="cannot send Health"):
        ends()[0].write(m.Health(1.0, 1, 1.0))
