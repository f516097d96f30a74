from hodman_protocol.adapters.translator import Translator
from hodman_protocol.messages import ChunkData
from hodman_protocol.versions import SUPPORTED
from hodman_protocol.wire.packets import Direction
from tests.live.protocol.peer_chunks import ask_prismarine, digest
from tests.support.real_packets import real_packets
from tests.support.samples import CELL, column


def test_real_chunks_equal_prismarine_chunks():
    columns = [(sample.version, sample.payload) for sample in real_packets() if sample.name == "map_chunk"]
    ours = [
        digest(Translator(version, Direction.TO_CLIENT).read("map_chunk", data)) for version, data in columns
    ]
    assert len(set(ours)) > 10
    assert ours == ask_prismarine(columns)["digests"]


def test_prismarine_chunk_reads_the_chunks_that_we_write():
    chunk = ChunkData(CELL.chunk, column())
    columns = [
        (version, Translator(version, Direction.TO_SERVER).write(chunk)[0][1]) for version in SUPPORTED
    ]
    assert ask_prismarine(columns)["digests"] == [digest(chunk)] * len(SUPPORTED)
