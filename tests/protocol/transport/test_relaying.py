"""What a proxy needs of the transport: to tell a client who it is, and to stand back."""

import pytest

from hodman_protocol.errors import JoinError
from hodman_protocol.identity import Profile, offline_uuid
from hodman_protocol.transport import Direction, Packet, State
from tests.support.links import Pair


def test_a_client_is_told_the_profile_that_it_is_welcomed_as():
    other = Profile("Guest", offline_uuid("Guest"))

    async def welcome(link):
        return other

    pair = Pair(welcome=welcome).join()

    assert (pair.client.link.profile, pair.server.link.profile.name) == (other, "Hodman")


def test_a_failed_welcome_is_the_reason_that_the_client_gets():
    async def welcome(link):
        raise JoinError("Not today.")

    with pytest.raises(JoinError, match="Not today"):
        Pair(welcome=welcome).join()


def test_passive_ends_answer_nothing_and_follow_a_reconfiguration():
    pair = Pair().join()
    client, server = pair.client, pair.server
    for end in (client, server):
        end.link.pass_through(end)
        end.packets.clear()
    steps = [
        (server, Packet(State.PLAY, Direction.TO_CLIENT, "keep_alive", bytes(8))),
        (server, Packet(State.PLAY, Direction.TO_CLIENT, "start_configuration", b"")),
        (client, Packet(State.PLAY, Direction.TO_SERVER, "configuration_acknowledged", b"")),
        (server, Packet(State.CONFIGURATION, Direction.TO_CLIENT, "finish_configuration", b"")),
        (client, Packet(State.CONFIGURATION, Direction.TO_SERVER, "finish_configuration", b"")),
        (client, Packet(State.PLAY, Direction.TO_SERVER, "keep_alive", bytes(8))),
    ]

    for sender, packet in steps:
        sender.link.send_packet(packet)
        pair.clock.advance(4)

    assert client.packets == server.packets == [packet for _, packet in steps]
    assert client.link.is_open and server.link.is_open
