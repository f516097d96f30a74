"""The bot joins, mirrors, chats and places on minecraft-protocol, which reads all that a client sends."""

import io

from twisted.internet import reactor
from twisted.internet.defer import Deferred
from twisted.internet.threads import deferToThread

from fixtures import scene
from fixtures.record import play_scene
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.transport import Address, Direction, connect, tcp_connector
from tests.live.protocol.plain_server import NODE_NAMES, PlainServer
from tests.live.rigs.process import wait_until
from tests.support.links import End
from tests.support.samples import CELL, client_messages

# One of each era of items and chunks. The long tests take the others.
QUICK = [version for version in NODE_NAMES if version.protocol in (763, 766, 769, 775)]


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


async def check_version(version):
    with PlainServer(NODE_NAMES[version]) as server:
        up = (0, server.ground, 0)
        mirrored = await play_scene(server, io.BytesIO())
        in_scene, _ = server.heard()
        assert mirrored == scene.LANDMARKS
        assert server.block(scene.PLACED_AT.offset(*up)) == scene.PLACED_BLOCK
        assert [row["data"]["message"] for row in in_scene if row["name"] == "chat_message"] == [scene.ANSWER]

        sent = await send_every_message(server, version)
        heard, faults = server.heard()

    assert faults == []
    assert [row["name"] for row in heard[-len(sent) :]] == sent
    last = {row["name"]: row["data"] for row in heard}
    assert (last["use_entity"]["target"], last["use_entity"]["sneaking"]) == (300, True)
    click, window = last["block_place"], last["window_click"]
    assert (click["location"], click["direction"]) == (CELL._asdict(), 5)
    assert (click["cursorY"], click["insideBlock"], click["sequence"]) == (0.75, True, 200)
    assert (window["stateId"], window["mode"], window["cursorItem"]["itemCount"]) == (11, 1, 20)
    assert last["update_sign"]["text3"] == "ü"
