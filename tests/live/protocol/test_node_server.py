"""Each version against the npm package minecraft-protocol, whose codec we did not write."""

from pathlib import Path

import pytest
import pytest_twisted

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.connection.configuration import own_configuration
from hodman_protocol.transport import Direction
from hodman_protocol.wire.codec import codec_for
from tests.live.protocol.node_check import QUICK, check_version
from tests.live.protocol.plain_server import NODE_NAMES
from tests.live.rigs.tools import run_node
from tests.support.samples import server_messages


@pytest.mark.parametrize("version", QUICK, ids=str)
@pytest_twisted.ensureDeferred
async def test_the_bot_plays_and_the_server_reads_all_that_it_sends(version, caplog):
    await check_version(version)
    assert caplog.messages == []


def test_its_client_reads_all_that_the_server_role_sends():
    requests = []
    for version, name in NODE_NAMES.items():
        server = Translator(version, Direction.TO_SERVER)
        # The tables correct minecraft-data, which gives a potion its name before 1.21.2.
        sent = [
            message
            for message in server_messages(version)
            if name not in ("1.20.6", "1.21.1")
            or not getattr(getattr(message, "stack", None), "potion", None)
        ]
        packets = [("play", *packet) for message in sent for packet in server.write(message)]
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
