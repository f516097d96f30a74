"""What the fuzzer runs, apart from it, so that its finds can be run again without it.

An input's first byte picks a parser, and its second a version. Any outcome but a value, a ProtocolError or
an orderly ending is a fault.
"""

import contextlib
import zlib

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.connection.base import BaseListener
from hodman_protocol.connection.client import ClientConnection, ConnectOptions
from hodman_protocol.connection.server import ServerConnection
from hodman_protocol.connection.status import StatusConnection
from hodman_protocol.errors import ProtocolError
from hodman_protocol.identity import OfflineIdentity
from hodman_protocol.messages import ChunkData, ClickMode, ClickWindow, SetCreativeSlot, WindowContents
from hodman_protocol.transport import Address, Direction
from hodman_protocol.versions import SUPPORTED
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.framing import Framer
from hodman_protocol.wire.nbt import read_nbt, skip_nbt
from hodman_protocol.wire.varint import varint
from tests.support.links import Pair
from tests.support.real_packets import real_packets
from tests.support.samples import client_messages, server_messages
from tests.support.schematic_files import encode, small_files

PROFILE = OfflineIdentity("Hodman").profile


class Bystander(BaseListener):
    """A driver and a listener that let either role run on."""

    def wants(self, message_type):
        return True

    def write(self, data):
        pass

    ended = logged_in = write

    def encryption_requested(self, *request):
        pass

    def status(self):
        return {}

    def login_requested(self, name):
        self.server.admit(PROFILE, None)

    def configuration_needed(self):
        self.server.configure([])

    def entered_play(self):
        self.server.listener = self


def check_nbt(version, data):
    with contextlib.suppress(ProtocolError):
        skip_nbt(data, named=False)
    try:
        _, end = read_nbt(data, named=False)
    except ProtocolError:
        return
    assert skip_nbt(data, named=False) == end


def check_framing(version, data):
    def read(pieces):
        framer, packets = Framer(), []
        framer.threshold = 0 if version.protocol % 2 else -1
        with contextlib.suppress(ProtocolError):
            for piece in pieces:
                framer.feed(piece)
                while (packet := framer.next_packet()) is not None:
                    packets.append(packet)
        return packets

    assert read([data]) == read(data[at : at + 3] for at in range(0, len(data), 3))


def check_clientbound(version, data):
    client = Translator(version, Direction.TO_CLIENT)
    codec = client.context.to_client
    if not data or data[0] not in codec.names:
        return
    name, payload, message = codec.names[data[0]], data[1:], None
    with contextlib.suppress(ProtocolError):
        codec.decode(name, payload)
    with contextlib.suppress(ProtocolError):
        message = client.read(name, payload)
    # What was read is used later, where a fault could no longer be blamed on the packet.
    if isinstance(message, ChunkData):
        assert (
            max(section.unpack().max() for section in message.sections) < client.context.registry.state_count
        )
    if isinstance(message, WindowContents):
        for stack in message.slots[:8]:
            client.write(ClickWindow(0, 0, 0, 0, ClickMode.PICK_UP, (), stack))
            if stack and stack.name in client.context.registry.items:
                client.write(SetCreativeSlot(36, stack))


def check_serverbound(version, data):
    server = Translator(version, Direction.TO_SERVER)
    if data and (name := server.context.to_server.names.get(data[0])):
        with contextlib.suppress(ProtocolError):
            server.read(name, data[1:])


def check_client(version, data):
    client = ClientConnection(version, Bystander(), Bystander(), ConnectOptions())
    client.log_in(Address("localhost"), PROFILE)
    client.receive(data)


def check_server(version, data):
    driver = Bystander()
    driver.server = ServerConnection(version, driver)
    driver.server.receive(data)


def check_status(version, data):
    connection = StatusConnection(Bystander())
    connection.ask(Address("localhost"))
    connection.receive(data)


CHECKS = (
    check_nbt,
    check_framing,
    check_clientbound,
    check_serverbound,
    check_client,
    check_server,
    check_status,
)


def check(data):
    if len(data) >= 2:
        CHECKS[data[0] % len(CHECKS)](SUPPORTED[data[1] % len(SUPPORTED)], data[2:])


def seeds():
    """Well-formed inputs for every parser and version."""
    for number, version in enumerate(SUPPORTED):
        for parser, data in _seeds_of(version):
            yield bytes([CHECKS.index(parser), number]) + data


def captured_seeds():
    for sample in real_packets():
        if sample.state == "play":
            parser = check_clientbound if sample.direction is Direction.TO_CLIENT else check_serverbound
            prefix = codec_for(sample.version, sample.state, sample.direction).prefixes[sample.name]
            yield bytes([CHECKS.index(parser), SUPPORTED.index(sample.version)]) + prefix + sample.payload


def _seeds_of(version):
    pair = Pair(version, compression_threshold=None, resource_pack=True).join()
    for message in server_messages(version):
        pair.server.link.send(message)
    for message in client_messages(version):
        pair.client.link.send(message)
    pair.settle()
    streams = {Direction.TO_CLIENT: b"", Direction.TO_SERVER: b""}
    for state, direction, name, payload, _ in pair.client.packets:
        packet = codec_for(version, state, direction).prefixes[name] + payload
        if state == "play":
            yield check_clientbound if direction is Direction.TO_CLIENT else check_serverbound, packet
        if len(packet) < 400:
            streams[direction] += varint(len(packet)) + packet
    yield check_client, streams[Direction.TO_CLIENT]
    yield check_server, streams[Direction.TO_SERVER]
    yield check_framing, streams[Direction.TO_SERVER]
    squeezed = varint(300) + zlib.compress(bytes(300))
    yield check_framing, (varint(len(squeezed)) + squeezed) * 2
    for root in small_files().values():
        # On the network the root has no name.
        yield check_nbt, b"\x0a" + encode(root, zipped=False)[3:]
    yield check_nbt, b"\x0a\x09\0\1a\x08\0\0\0\1\0\1b\x0b\0\1c\0\0\0\1\0\0\0\2\0"
    status = b'{"version":{"name":"a","protocol":5},"players":{"max":1},"description":{"translate":"b"}}'
    yield check_status, bytes([len(status) + 2, 0, len(status)]) + status
