"""A region file: a table of 32 by 32 chunks, and each one's compressed NBT."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path

import lz4.block

from hodman_features.saves.errors import DamageError
from hodman_protocol.geometry import ChunkPos

_SECTOR = 4096
_HEADER_SECTORS = 2
_IN_OWN_FILE = 0x80
# Far more than a chunk full of written books takes.
_LARGEST_CHUNK = 64 << 20
_LZ4_HEADER = struct.Struct("<8sBIII")
_LZ4_STORED = 0x10


class Region:
    """The file is opened for each read, so that the game may keep it meanwhile."""

    def __init__(self, path: Path) -> None:
        self._path = path
        size = path.stat().st_size
        # The game leaves an empty file where it only looked for chunks.
        if 0 < size < _HEADER_SECTORS * _SECTOR:
            raise DamageError("it is cut short")
        with path.open("rb") as file:
            table = file.read(_SECTOR).ljust(_SECTOR, b"\0")
        self._sectors = [entry >> 8 for entry in struct.unpack(">1024I", table)]
        if max(self._sectors) * _SECTOR > size:
            raise DamageError("it is cut short, or is no region file")

    def chunks(self, region_x: int, region_z: int) -> list[ChunkPos]:
        return [
            ChunkPos(region_x * 32 + index % 32, region_z * 32 + index // 32)
            for index, sector in enumerate(self._sectors)
            if sector
        ]

    def read(self, chunk: ChunkPos) -> bytes | None:
        """None for a chunk that the game never began."""
        sector = self._sectors[(chunk.z & 31) * 32 + (chunk.x & 31)]
        if not sector:
            return None
        with self._path.open("rb") as file:
            file.seek(sector * _SECTOR)
            length = int.from_bytes(file.read(4))
            if sector < _HEADER_SECTORS or not 0 < length <= _LARGEST_CHUNK:
                raise DamageError("its table of chunks points at no chunk")
            record = file.read(length)
        if len(record) < length:
            raise DamageError("it is cut short")
        method, packed = record[0], record[1:]
        if method & _IN_OWN_FILE:
            with self._path.with_name(f"c.{chunk.x}.{chunk.z}.mcc").open("rb") as file:
                packed = file.read(_LARGEST_CHUNK)
        if (unpack := _METHODS.get(method & ~_IN_OWN_FILE)) is None:
            raise DamageError("a chunk is compressed in an unknown way")
        try:
            return unpack(packed)
        except (zlib.error, struct.error, lz4.block.LZ4BlockError):
            raise DamageError("a chunk's compressed data is corrupt") from None


def _inflate(packed: bytes) -> bytes:
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    plain = inflater.decompress(packed, _LARGEST_CHUNK)
    if not inflater.eof:
        raise DamageError("a chunk's compressed data does not end")
    return plain


def _from_lz4(packed: bytes) -> bytes:
    """The block stream of lz4-java, which ends with an empty block."""
    plain, at = bytearray(), 0
    while True:
        magic, token, length, size, _ = _LZ4_HEADER.unpack_from(packed, at)
        if magic != b"LZ4Block" or len(plain) + size > _LARGEST_CHUNK:
            raise DamageError("a chunk's compressed data is corrupt")
        if not size:
            return bytes(plain)
        at += _LZ4_HEADER.size + length
        block = packed[at - length : at]
        plain += block if token & 0xF0 == _LZ4_STORED else lz4.block.decompress(block, size)


_METHODS: dict[int, Callable[[bytes], bytes]] = {1: _inflate, 2: _inflate, 3: bytes, 4: _from_lz4}
