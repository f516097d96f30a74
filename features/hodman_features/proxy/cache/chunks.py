"""Each chunk as it came, and what has changed in it since.

Changes are replayed as block updates. The client then works out light and heightmaps itself, as it would
have at the time: a server sends neither for a block that changes near the player.
"""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hodman_features.proxy.packets import Latest, to_client
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.transport import Packet
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import read_varint, varint

_COLUMN = struct.Struct(">ii")
_UNCHANGED = 0xFFFF
_SEPTETS = np.array([0, 7, 14, 21], np.uint32)
_MORE_FOLLOWS = np.array([128, 128, 128, 0], np.uint32)
_MOST_EXTRAS = 4096


class _Column:
    __slots__ = ("changes", "extras", "packet")

    def __init__(self, packet: Packet) -> None:
        # The compressed form is a tenth of the size, and is the one that is sent.
        self.packet = packet._replace(payload=b"") if packet.deflated else packet
        # By a section's y: the new state of each cell, in the order of a section update's records.
        self.changes: dict[int, NDArray[np.uint16]] = {}
        # Light, biomes and block entities.
        self.extras = Latest(_MOST_EXTRAS)

    def section(self, y: int) -> NDArray[np.uint16]:
        if y not in self.changes:
            self.changes[y] = np.full(4096, _UNCHANGED, np.uint16)
        return self.changes[y]

    def original(self) -> Packet:
        deflated = self.packet.deflated
        if not deflated:
            return self.packet
        whole = zlib.decompressobj().decompress(deflated[read_varint(deflated, 0)[1] :])
        return self.packet._replace(payload=whole[read_varint(whole, 0)[1] :])


class Chunks:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._columns: dict[tuple[int, int], _Column] = {}
        self.handlers = {
            "map_chunk": self._load,
            "unload_chunk": self._unload,
            "block_change": self._change_block,
            "multi_block_change": self._change_blocks,
            "tile_entity_data": self._change_block_entity,
            "update_light": self._change_light,
            "chunk_biomes": self._change_biomes,
        }

    def clear(self) -> None:
        self._columns.clear()

    def replay(self, centre: ChunkPos) -> Iterator[Packet]:
        def urgency(place: tuple[int, int]) -> tuple[bool, bool, int]:
            # A client lights only its first chunks at once, and changes to the others would stay unlit.
            distance = max(abs(place[0] - centre.x), abs(place[1] - centre.z))
            return distance > 0, not self._columns[place].changes, distance

        for x, z in sorted(self._columns, key=urgency):
            column = self._columns[x, z]
            yield column.original()
            for y, states in column.changes.items():
                yield _section_update(x, y, z, states)
            yield from column.extras

    def _load(self, packet: Packet) -> None:
        self._columns[_COLUMN.unpack_from(packet.payload)] = _Column(packet)

    def _unload(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        self._columns.pop((fields["chunkX"], fields["chunkZ"]), None)

    def _change_block(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        x, y, z = fields["location"]
        if column := self._columns.get((x >> 4, z >> 4)):
            column.section(y >> 4)[(x & 15) << 8 | (z & 15) << 4 | y & 15] = fields["type"]

    def _change_blocks(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        section = fields["chunkCoordinates"]
        if column := self._columns.get((section["x"], section["z"])):
            records = np.array(fields["records"], np.int64)
            column.section(section["y"])[records & 4095] = records >> 12

    def _change_block_entity(self, packet: Packet) -> None:
        position = self._codec.read("position", packet.payload)[0]
        if column := self._columns.get((position.x >> 4, position.z >> 4)):
            column.extras.put(position, packet)

    def _change_light(self, packet: Packet) -> None:
        fields, end = self._codec.decode_through(packet.name, "emptyBlockLightMask", packet.payload)
        if column := self._columns.get((fields["chunkX"], fields["chunkZ"])):
            # The masks say which sections it replaces.
            column.extras.put(packet.payload[:end], packet)

    def _change_biomes(self, packet: Packet) -> None:
        for row in self._codec.decode(packet.name, packet.payload)["biomes"]:
            if column := self._columns.get((row["position"]["x"], row["position"]["z"])):
                alone = self._codec.encode(packet.name, {"biomes": [row]})
                column.extras.put(packet.name, to_client(packet.name, alone))


def _section_update(x: int, y: int, z: int, states: NDArray[np.uint16]) -> Packet:
    cells = np.flatnonzero(states != _UNCHANGED).astype(np.uint32)
    records = states[cells].astype(np.uint32) << 12 | cells
    # A VarLong may be padded, and four bytes hold any record, so they can all be written at once.
    padded = (records[:, None] >> _SEPTETS & 127 | _MORE_FOLLOWS).astype(np.uint8)
    where = (x & 0x3FFFFF) << 42 | (z & 0x3FFFFF) << 20 | y & 0xFFFFF
    return to_client("multi_block_change", where.to_bytes(8) + varint(len(cells)) + padded.tobytes())
