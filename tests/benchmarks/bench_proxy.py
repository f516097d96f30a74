"""The proxy and the relay beside quarry's stock Bridge: the same chunks, over loopback sockets.

Each runs in a process of its own. This one is both the server and the game, with frames made beforehand.
The Bridge speaks 1.19.2 and hodman 1.20.1, whose logins are alike.
"""

import math
import re
import socket
import statistics
import sys
import tempfile
import threading
import time
from contextlib import ExitStack
from pathlib import Path
from uuid import UUID

import numpy as np

from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.geometry import ChunkPos, Look, Vec3
from hodman_protocol.transport import Direction
from hodman_protocol.versions import version_named
from hodman_protocol.wire.framing import NO_COMPRESSION, Framer
from hodman_protocol.wire.palettes import PackedSection
from hodman_protocol.wire.varint import read_varint, varint
from tests.live.rigs.command import Command

VERSION, THRESHOLD = version_named("1.20.1"), 256
CHUNKS, TURNS, ROUNDS, PINGS = 1000, 2, 2, 200
# The protocol number, what ends a login request, and the ids of a chunk and of a small packet.
OURS, QUARRYS = (763, b"\0", 0x24, 0x42), (760, b"\0\0", 0x21, 0x3F)
BRIDGE = """
import sys
from twisted.internet import reactor
from quarry.net.proxy import DownstreamFactory
factory = DownstreamFactory()
factory.online_mode, factory.force_protocol_version = False, 760
factory.connect_host, factory.connect_port = "127.0.0.1", int(sys.argv[1])
port = reactor.listenTCP(0, factory, interface="127.0.0.1").getHost().port
print(f"The bridge is on 127.0.0.1:{port}. Join", file=sys.stderr, flush=True)
reactor.run()
"""


def string(text):
    return varint(len(text)) + text.encode()


def terrain_chunks():
    """Rock with veins and caves up to y=64, and its light: about as large as a real chunk."""
    random, writer, chunks = np.random.default_rng(1), Translator(VERSION, Direction.TO_SERVER), []
    codec = writer.context.to_client
    for number in range(100):
        sections = []
        for _ in range(8):
            veins = np.where(random.random((8, 8, 8)) < 0.2, random.integers(0, 20, (8, 8, 8)), 1)
            cells = veins.repeat(2, 0).repeat(2, 1).repeat(2, 2)
            cells = np.where(random.random(cells.shape) < 0.03, random.integers(0, 20, cells.shape), cells)
            sections.append(PackedSection.of(cells.astype(np.uint16)))
        column = m.ChunkData(ChunkPos(number % 10, number // 10), sections + [PackedSection.filled(0)] * 16)
        light = [bytes(2048)] * 8 + [b"\xff" * 2048] * 4
        fields = codec.decode(*writer.write(column)[0]) | {"skyLightMask": [0xFFF], "skyLight": light}
        chunks.append(codec.encode("map_chunk", fields))
    return chunks


class End:
    def __init__(self, connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connection.settimeout(60)
        self.socket, self.framer = connection, Framer()

    def send(self, packet):
        self.socket.sendall(self.framer.frame(packet))

    def receive(self):
        while (packet := self.framer.next_packet()) is None:
            self.framer.feed(self.socket.recv(1 << 20) or sys.exit("The connection was closed."))
        return packet

    def receive_a(self, number):
        while self.receive()[0] != number:
            pass


def admit(listener, dialect):
    end = End(listener.accept()[0])
    end.receive(), end.receive()
    end.send(b"\3" + varint(THRESHOLD))
    end.framer.threshold = THRESHOLD
    end.send(b"\2" + UUID(int=1).bytes + string("Hodman") + b"\0")
    if dialect is OURS:
        writer = Translator(VERSION, Direction.TO_SERVER)
        for message in (
            m.JoinGame(1, m.Dimension(), m.GameMode.CREATIVE),
            m.Teleport(1, Vec3(0, 64, 0), Look(0, 0)),
        ):
            for name, payload in writer.write(message):
                end.send(writer.context.to_client.prefixes[name] + payload)
    return end


def knock(port, dialect):
    end = End(socket.create_connection(("127.0.0.1", port)))
    end.send(b"\0" + varint(dialect[0]) + string("127.0.0.1") + port.to_bytes(2) + b"\2")
    end.send(b"\0" + string("Owner") + dialect[1])
    return end


def enter(game):
    game.framer.threshold = read_varint(game.receive(), 1)[0]
    game.receive_a(2)
    time.sleep(1)


def throughput(server, game, dialect, chunks):
    frames = [server.framer.frame(bytes([dialect[2]]) + chunk) for chunk in chunks]
    stream = b"".join(frames) * (CHUNKS // len(chunks))
    sender = threading.Thread(target=server.socket.sendall, args=(stream,))
    started = time.perf_counter()
    sender.start()
    # The game's work is not what is measured, so it knows a chunk by its size and does not inflate it.
    game.framer.threshold = NO_COMPRESSION
    for _ in range(CHUNKS):
        while len(game.receive()) < 2000:
            pass
    game.framer.threshold = THRESHOLD
    sender.join()
    return CHUNKS / (time.perf_counter() - started)


def delay(server, game, dialect):
    times = []
    for _ in range(PINGS):
        started = time.perf_counter()
        server.send(bytes([dialect[3], 9, 0]))
        game.receive_a(dialect[3])
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1000


def connect(what, stack, home):
    """The server's end and the game's, with `what` between them."""
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    listener.settimeout(60)
    upstream, dialect = listener.getsockname()[1], QUARRYS if what == "bridge" else OURS
    port = upstream
    if what == "bridge":
        middle = Command(upstream, home=home, program=(sys.executable, "-c", BRIDGE))
    elif what != "direct":
        options = ("--owner", "Owner", "--game-version", VERSION.name, f"--{what}", 0)
        middle = Command("run", f"127.0.0.1:{upstream}", *options, home=home)
    if what != "direct":
        stack.callback(middle.kill)
        port = int(re.search(r":(\d+)\. Join", middle.wait_for_line(f"The {what} is on"))[1])
    if what in ("proxy", "relay"):
        server = admit(listener, dialect)
        stack.callback(server.socket.close)
    game = knock(port, dialect)
    if what != "proxy":
        server = admit(listener, dialect)
    enter(game)
    return server, game, dialect


def main():
    chunks, results = terrain_chunks(), {}
    framer = Framer()
    framer.threshold = THRESHOLD
    plain, compressed = len(chunks[0]) / 1000, len(framer.frame(chunks[0])) / 1000
    print(f"A chunk is {plain:.0f} KB, and {compressed:.1f} KB compressed.")
    # They take turns, so that a busy spell falls on all alike. No turn lasts until a keep-alive is due.
    for what in ("direct", "bridge", "proxy", "relay") * TURNS:
        with tempfile.TemporaryDirectory() as home, ExitStack() as stack:
            ends = connect(what, stack, Path(home))
            for _ in range(ROUNDS):
                least, most = results.get(what, (math.inf, 0))
                results[what] = min(least, delay(*ends)), max(most, throughput(*ends, chunks))
    for what, (milliseconds, rate) in results.items():
        added, ratio = milliseconds - results["direct"][0], rate / results["bridge"][1]
        print(f"{what:7} adds {added:.3f} ms; {rate:6.0f} chunks/s, {ratio:.1f} times the Bridge")


if __name__ == "__main__":
    main()
