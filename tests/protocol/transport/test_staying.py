from dataclasses import replace

import pytest

from hodman_protocol import messages as m
from hodman_protocol.transport import Address, Direction, EndingKind, carrier
from hodman_protocol.versions import version_named
from hodman_protocol.wire.varint import varint
from tests.support.links import Pair

JOIN = m.JoinGame(1, m.Dimension(), m.GameMode.CREATIVE)


@pytest.fixture
def pair():
    pair = Pair().join()
    pair.server.link.send(JOIN)
    pair.settle()
    return pair


def only_ending(end):
    (ending,) = end.endings
    return ending


def test_keep_alives_hold_a_quiet_connection_open(pair):
    pair.clock.advance(600)
    assert pair.client.link.is_open
    assert len(pair.server.fields_of("keep_alive", Direction.TO_SERVER)) == 40


def test_pings_and_chunk_batches_are_answered(pair):
    pair.serve("ping", id=-7)
    pair.serve("chunk_batch_finished", batchSize=9)
    assert pair.server.fields_of("pong", Direction.TO_SERVER) == [{"id": -7}]
    assert pair.server.fields_of("chunk_batch_received", Direction.TO_SERVER) == [{"chunksPerTick": 64}]


def test_silence_ends_both_sides(pair):
    pair.network.stall(100)
    pair.clock.advance(29)
    assert pair.client.link.is_open
    pair.clock.advance(2)
    assert only_ending(pair.client).kind is only_ending(pair.server).kind is EndingKind.TIMED_OUT
    assert only_ending(pair.client).may_reconnect


def test_a_cut_is_a_loss(pair):
    pair.network.cut()
    assert only_ending(pair.client).kind is only_ending(pair.server).kind is EndingKind.LOST


def test_leaving_sends_what_was_written_and_leaves_no_timer(pair):
    pair.client.link.send(m.Swing())
    pair.client.link.close()
    pair.client.link.send(m.SelectSlot(1))
    pair.settle()
    assert pair.server.messages == [m.Swing()]
    assert only_ending(pair.client).kind is only_ending(pair.server).kind is EndingKind.LEFT
    assert not pair.clock.getDelayedCalls()


def test_a_kick_is_heard_and_then_ends_it(pair):
    kick = m.Disconnect({"translate": "multiplayer.disconnect.kicked"})
    pair.server.link.send(kick)
    pair.settle()
    ending = only_ending(pair.client)
    assert pair.client.messages[-1] == kick
    assert (ending.kind, ending.text) == (EndingKind.KICKED, "Kicked by an operator")


def test_cookies_go_along_on_a_transfer():
    cookies = {}
    first = Pair().join(cookies=cookies)
    first.serve("store_cookie", key="example:ticket", value=b"123")
    first.serve("transfer", host="lobby.example", port=25570)
    assert only_ending(first.client).transfer_to == Address("lobby.example", 25570)

    second = Pair().join(cookies=cookies, transferred=True)
    second.serve("cookie_request", cookie="example:ticket")
    second.serve("cookie_request", cookie="example:other")
    assert second.client.fields_of("set_protocol", Direction.TO_SERVER)[0]["nextState"] == 3
    assert [reply["value"] for reply in second.server.fields_of("cookie_response", Direction.TO_SERVER)] == [
        b"123",
        None,
    ]


@pytest.mark.parametrize("version", ["1.20.2", "1.21.4", "26.2"])
def test_nothing_of_play_is_sent_during_a_server_switch(version):
    pair = Pair(version_named(version)).join()
    # The listener's last words must precede the acknowledgement.
    pair.client.message_received = lambda message: pair.client.link.send(m.AcknowledgeChat(3))
    pair.factory.options = replace(pair.factory.options, resource_pack=True)
    pair.server.link.send(m.StartConfiguration())
    for _ in range(40):
        pair.client.link.send(m.Swing())
        pair.clock.advance(0.005)
    assert pair.client.link.is_open
    assert pair.server.reentries == 1
    assert m.AcknowledgeChat(3) in pair.server.messages
    assert 0 < pair.server.messages.count(m.Swing()) < 40
    assert pair.server.fields_of("resource_pack_receive", Direction.TO_SERVER)[-1]["result"] == 0


def test_an_unasked_acknowledgement_is_fatal(pair):
    pair.client.link.send_raw("configuration_acknowledged", b"")
    pair.settle()
    assert only_ending(pair.server).kind is EndingKind.PROTOCOL_ERROR


@pytest.mark.parametrize(
    ("name", "payload", "complaint"),
    [
        ("system_chat", b"\x0a" + b"\x0a\0\0" * 600, "nested too deeply"),
        ("entity_destroy", varint(2**31 - 1), "a length of 2147483647"),
        ("player_remove", varint(-1), "a length of -1"),
        ("keep_alive", b"\1", "cut short"),
        ("respawn", b"\x7f\0" + bytes(16), "dimension type 127"),
        ("store_cookie", b"\1k" + varint(6000) + bytes(6000), "cookie is longer"),
        ("transfer", b"\3a/b\1", "not an address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_server_is_left_with_the_cause(pair, name, payload, complaint):
    pair.server.link.send_raw(name, payload)
    pair.server.link.send(m.SystemChat("Never heard"))
    pair.settle()
    assert only_ending(pair.client).kind is EndingKind.PROTOCOL_ERROR
    assert complaint in only_ending(pair.client).text
    assert pair.client.messages == [JOIN]


def test_a_listeners_fault_costs_only_that_message(pair, logged_errors):
    pair.client.message_received = lambda message: 1 / 0
    pair.server.link.send(m.SystemChat("Hello"))
    pair.serve("ping", id=1)
    assert "ZeroDivisionError" in logged_errors.take()[0]
    assert pair.server.fields_of("pong", Direction.TO_SERVER)


def test_a_slow_reader_is_measured_and_in_the_end_dropped(pair, monkeypatch):
    monkeypatch.setattr(carrier, "MAX_BACKLOG_BYTES", 1000)
    pair.client.link.pause_reading()
    pair.server.link.send(m.BlockAck(1))
    assert (pair.server.link.is_congested, pair.server.link.backlog) == (True, 4)
    pair.client.link.resume_reading()
    pair.settle()
    assert (pair.server.link.is_congested, pair.client.messages[-1]) == (False, m.BlockAck(1))

    pair.client.link.pause_reading()
    for _ in range(300):
        pair.server.link.send(m.BlockAck(2))
    pair.settle()
    assert only_ending(pair.server).text == "The client stopped reading."
