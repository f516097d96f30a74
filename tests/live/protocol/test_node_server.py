"""Each version against the npm package minecraft-protocol, whose codec we did not write."""

import io
from pathlib import Path

import pytest
import pytest_twisted
from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread

from fixtures import scene
from fixtures.record import play_scene
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.connection.configuration import own_configuration
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.transport import Address, Direction, connect, tcp_connector
from hodman_protocol.wire.codec import codec_for
from tests.live.protocol.plain_server import NODE_NAMES, PlainServer
from tests.live.rigs.process import wait_until
from tests.live.rigs.tools import run_node
from tests.support.links import End
from tests.support.samples import CELL, client_messages, server_messages


async def send_every_message(server, version):
    """The names of the packets that went."""
    earlier = len(server.heard()[0])
    client, joined = End(), Deferred()
    client.message_received = lambda message: None if joined.called else joined.callback(None)
    where = {"version": version, "connector": tcp_connector(reactor), "clock": reactor}
    link = await connect(Address.parse(server.address), OfflineIdentity("Guest"), client, **where)
    await joined
    for message in client_messages(version):
        link.send(message)
    sent = [packet.name for packet in client.packets if packet.direction is Direction.TO_SERVER]
    await deferToThread(wait_until, lambda: len(server.heard()[0]) >= earlier + len(sent), timeout=5)
    link.close()
    return sent


@pytest.mark.parametrize("version", NODE_NAMES, ids=str)
@pytest_twisted.ensureDeferred
async def test_the_bot_plays_and_the_server_reads_all_that_it_sends(version, caplog):
    with PlainServer(NODE_NAMES[version]) as server:
        up = (0, server.ground, 0)
        mirrored = await play_scene(server, io.BytesIO())
        in_scene, _ = server.heard()
        assert mirrored == scene.LANDMARKS
        assert server.block(scene.PLACED_AT.offset(*up)) == scene.PLACED_BLOCK
        assert [row["data"]["message"] for row in in_scene if row["name"] == "chat_message"] == [scene.ANSWER]

        sent = await send_every_message(server, version)
        heard, faults = server.heard()

    assert (faults, caplog.messages) == ([], [])
    assert [row["name"] for row in heard[-len(sent) :]] == sent
    last = {row["name"]: row["data"] for row in heard}
    click, window = last["block_place"], last["window_click"]
    assert (click["location"], click["direction"]) == (CELL._asdict(), 5)
    assert (click["cursorY"], click["insideBlock"], click["sequence"]) == (0.75, True, 200)
    assert (window["stateId"], window["mode"], window["cursorItem"]["itemCount"]) == (11, 1, 20)
    assert last["update_sign"]["text3"] == "ü"


def test_its_client_reads_all_that_the_server_role_sends():
    requests = []
    for version, name in NODE_NAMES.items():
        server = Translator(version, Direction.TO_SERVER)
        packets = [
            ("play", *packet) for message in server_messages(version) for packet in server.write(message)
        ]
        packets += [
            (state, kind, body) for state, _, kind, body, _ in own_configuration(version, (), "Hello", True)
        ]
        for state, kind, payload in packets:
            # There the tables correct minecraft-data's layout.
            if kind != "explosion" or name not in ("1.20.4", "1.21.3"):
                whole = codec_for(version, state, Direction.TO_CLIENT).prefixes[kind] + payload
                requests.append({"version": name, "state": state, "name": kind, "hex": whole.hex()})
    assert len(requests) > 800
    assert run_node(Path(__file__).with_name("decode.js"), stdin=requests, timeout=120) == []
