"""Reading real chunks, beside prismarine-chunk, and small packets through both roles."""

import time

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.adapters.world import section_format
from hodman_protocol.messages import BlockAck, BlockUpdates, Move, Swing
from hodman_protocol.wire.packets import Direction
from hodman_protocol.wire.palettes import read_sections
from tests.live.protocol.peer_chunks import ask_prismarine, digest, section_data
from tests.support.links import Pair
from tests.support.real_packets import real_packets
from tests.support.samples import CELL, LOOK, POINT

SECONDS = 2.0
ROUNDS = 5
SECTIONS = 24
# Flat worlds are nearly all sky, and would flatter any reader.
LEAST_TERRAIN_BYTES = 10_000


def rate(action, items):
    """Items a second of CPU time, in the best round."""
    best = 0.0
    for _ in range(ROUNDS):
        start, count = time.process_time(), 0
        while (used := time.process_time() - start) < SECONDS / ROUNDS:
            for item in items:
                action(*item)
            count += len(items)
        best = max(best, count / used)
    return best


def compare_chunks():
    columns = [(sample.version, sample.payload) for sample in real_packets() if sample.name == "map_chunk"]
    columns = [column for column in columns if len(section_data(*column)) > LEAST_TERRAIN_BYTES]
    packets = [(Translator(version, Direction.TO_CLIENT), payload) for version, payload in columns]
    sections = [
        (section_data(version, payload), SECTIONS, section_format(version)) for version, payload in columns
    ]
    peer = ask_prismarine(columns, SECONDS)
    assert peer["digests"] == [digest(client.read("map_chunk", payload)) for client, payload in packets]

    def unpack(*column):
        return [section.unpack() for section in read_sections(*column)]

    print(f"{len(columns)} real columns of terrain. Columns a second of CPU time:")
    for label, ours, theirs in (
        ("sections, left packed", rate(read_sections, sections), peer["load"]),
        (
            "whole packet to message",
            rate(lambda client, data: client.read("map_chunk", data), packets),
            peer["load"],
        ),
        ("every block into arrays", rate(unpack, sections), peer["unpack"]),
    ):
        print(f"  {label:<26}{ours:>8,.0f}   prismarine-chunk {theirs:>7,.0f}   {ours / theirs:.1f}x")


def time_small_packets():
    pair = Pair().join()
    for end in (pair.client, pair.server):
        end.message_received = end.packet_seen = lambda news: None

    def exchange():
        for _ in range(25):
            pair.client.link.send(Move(POINT, LOOK, True))
            pair.client.link.send(Swing())
            pair.server.link.send(BlockUpdates(((CELL, 1),)))
            pair.server.link.send(BlockAck(300))
        pair.clock.advance(0.05)

    print(f"Small packets through both roles: {100 * rate(exchange, [()]):,.0f} a second")


if __name__ == "__main__":
    compare_chunks()
    time_small_packets()
