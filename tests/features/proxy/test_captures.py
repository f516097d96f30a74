"""The cache, fed with what other people's servers sent."""

from pathlib import Path

import pytest

from hodman.runtime import EventBus, FaultLog
from hodman.world import World
from hodman.world.tracking import WorldTracker
from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.packets import to_client, without_signature
from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.recording import Captured, read_recording
from hodman_protocol.registry import registry_for
from hodman_protocol.transport import Direction, State
from tests.support.real_packets import real_packets

RECORDINGS = sorted((Path(__file__).parents[3] / "fixtures").glob("*.hodman"))


def as_a_client_sees(version, packets):
    world, reader = World(registry_for(version)), Translator(version, Direction.TO_CLIENT)
    inbox = EventBus(FaultLog(float))
    WorldTracker(world, inbox, EventBus(FaultLog(float)))
    inbox.subscribe(m.JoinGame, lambda join: world.enter(world.registry, join.dimension))
    for packet in packets:
        if packet.name == "registry_data":
            reader.context.synced.hear(packet.payload)
        elif packet.state is State.PLAY:
            inbox.emit(reader.read(packet.name, packet.payload))
    layers = range(world.min_y >> 4, world.max_y >> 4)
    near = [chunk for chunk in world.chunks if max(map(abs, chunk)) <= 1]
    blocks = {(x, y, z): world.section(x, y, z).tobytes() for x, z in near for y in layers}
    entities = {key: (each.kind, each.position, each.item) for key, each in world.entities.items()}
    return set(world.chunks), blocks, entities, world.players


@pytest.mark.parametrize("path", RECORDINGS, ids=lambda path: path.stem)
def test_the_replay_shows_what_the_whole_stream_showed(path, caplog):
    recording = read_recording(path)
    packets = [entry.packet for entry in recording if isinstance(entry, Captured) and not entry.withheld]
    heard = [
        each for each in packets if each.direction is Direction.TO_CLIENT and each.state is not State.LOGIN
    ]
    cache = PacketCache(recording.version, float)
    for packet in heard:
        cache.note(packet)

    replay = [*cache.configuration.replay(), *cache.opening(), *cache.surroundings(ChunkPos(0, 0))]

    seen = as_a_client_sees(recording.version, replay)
    assert seen[1] and seen == as_a_client_sees(recording.version, heard)
    assert "cannot keep" not in caplog.text


def test_packets_from_vanilla_servers_are_understood(caplog):
    samples = [each for each in real_packets() if each.direction is Direction.TO_CLIENT]
    for sample in (each for each in samples if each.state is State.PLAY):
        cache, packet = PacketCache(sample.version, float), to_client(sample.name, sample.payload)
        cache.note(packet)
        if sample.name == "player_chat":
            packet = without_signature(cache.codec, packet)
            cache.codec.decode(packet.name, packet.payload)
        for row in cache.players.replay():
            assert cache.codec.decode(row.name, row.payload)["data"][0]["player"]["name"]
    assert samples and "cannot keep" not in caplog.text
