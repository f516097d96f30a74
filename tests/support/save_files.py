"""Saves written with nbtlib, from the format's description and apart from the reader."""

import gzip
import io
import struct
import zlib

import lz4.block
import nbtlib
from nbtlib import Byte, Compound, Int, List, LongArray, String

from hodman_protocol.blocks import BlockState


def _lz4(data):
    blocks = [data[at : at + 65536] for at in range(0, len(data), 65536)]
    packed = [lz4.block.compress(block, store_size=False) for block in blocks]
    stream = (
        b"LZ4Block" + struct.pack("<BIII", 0x26, len(small), len(block), 0) + small
        for block, small in zip(blocks, packed, strict=True)
    )
    return b"".join(stream) + b"LZ4Block" + struct.pack("<BIII", 0x16, 0, 0, 0)


METHODS = {1: gzip.compress, 2: zlib.compress, 3: bytes, 4: _lz4}


def _entry(text):
    state = BlockState.parse(text)
    entry = Compound(Name=String(state.name if ":" in state.name else f"minecraft:{state.name}"))
    if state.properties:
        entry["Properties"] = Compound({key: String(value) for key, value in state.properties.items()})
    return entry


def _section(y, cells):
    palette = list(dict.fromkeys(cells))
    states = Compound(palette=List[Compound](map(_entry, palette)))
    if len(palette) > 1:
        bits, index = max(4, (len(palette) - 1).bit_length()), {text: n for n, text in enumerate(palette)}
        step = 64 // bits
        longs = (
            sum(index[cell] << bits * n for n, cell in enumerate(cells[at : at + step]))
            for at in range(0, 4096, step)
        )
        states["data"] = LongArray([each - (each >> 63 << 64) for each in longs])
    return Compound(Y=Byte(y), block_states=states)


def chunk(x, z, block_at, *, sections=(3, 4), status="minecraft:full", version=3955, entities=()):
    """`block_at(x, y, z)` takes the world's coordinates."""
    cells = {
        y: [block_at(x * 16 + (n & 15), y * 16 + (n >> 8), z * 16 + (n >> 4 & 15)) for n in range(4096)]
        for y in sections
    }
    return Compound(
        DataVersion=Int(version),
        xPos=Int(x),
        zPos=Int(z),
        Status=String(status),
        sections=List[Compound](_section(y, each) for y, each in cells.items()),
        block_entities=List[Compound](map(nbtlib.parse_nbt, entities)),
    )


def as_bytes(root):
    out = io.BytesIO()
    nbtlib.File(root).write(out)
    return out.getvalue()


def write_save(folder, chunks, *, method=2, under="region"):
    """`chunks` maps x and z to NBT, or to its bytes. A method over 128 puts each in a file of its own."""
    regions, place = {}, folder / under
    place.mkdir(parents=True, exist_ok=True)
    for (x, z), root in chunks.items():
        data = regions.setdefault((x >> 5, z >> 5), bytearray(8192))
        packed = METHODS[method & 127](root if isinstance(root, bytes) else as_bytes(root))
        if method > 128:
            (place / f"c.{x}.{z}.mcc").write_bytes(packed)
            packed = b""
        record = struct.pack(">IB", len(packed) + 1, method) + packed
        record += bytes(-len(record) % 4096)
        struct.pack_into(">I", data, 4 * (z % 32 * 32 + x % 32), len(data) // 4096 << 8 | len(record) // 4096)
        data += record
    for (x, z), data in regions.items():
        (place / f"r.{x}.{z}.mca").write_bytes(data)
    return folder


def slope(x, y, z):
    """Grass that rises by one in every four blocks eastwards, from y 63 at x 0."""
    top = 63 + x // 4
    return "air" if y > top else "grass_block[snowy=false]" if y == top else "dirt"
