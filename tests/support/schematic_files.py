"""Schematic files of each format, made with nbtlib and plain integers and none of hodman's own code."""

import gzip
import io
import struct
import zlib

import nbtlib
import numpy as np
from nbtlib import ByteArray, Compound, Int, IntArray, List, LongArray, Short, String


def tag(value):
    if isinstance(value, nbtlib.Base):
        return value
    if isinstance(value, dict):
        return Compound({key: tag(item) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return List([tag(item) for item in value])
    return {str: String, float: nbtlib.Double}.get(type(value), Int)(value)


def encode(root, *, zipped=True, byteorder="big"):
    out = io.BytesIO()
    nbtlib.File(tag(root)).write(out, byteorder)
    return gzip.compress(out.getvalue(), 1, mtime=0) if zipped else out.getvalue()


def entry(text, keys=("Name", "Properties")):
    name, _, listed = text.rstrip("]").partition("[")
    properties = dict(pair.split("=") for pair in listed.split(",") if pair)
    return {keys[0]: name if ":" in name else f"minecraft:{name}"} | (
        {keys[1]: properties} if properties else {}
    )


def xyz(values):
    return dict(zip("xyz", values, strict=True))


def packed(indices, palette_size):
    bits = max(2, (palette_size - 1).bit_length())
    number = sum(index << bits * place for place, index in enumerate(indices))
    return LongArray(np.frombuffer(number.to_bytes(-(-len(indices) * bits // 64) * 8, "little"), "<i8"))


def region(size, cells, *, at=(0, 0, 0), **more):
    """`cells` are states' texts, with x running fastest and y slowest."""
    palette = {name: index for index, name in enumerate(dict.fromkeys(["air", *cells]))}
    return {
        "Position": xyz(at),
        "Size": xyz(size),
        "BlockStatePalette": [entry(name) for name in palette],
        "BlockStates": packed([palette[name] for name in cells], len(palette)),
    } | more


def litematic(*regions, **more):
    named = {f"region {number}": each for number, each in enumerate(regions)}
    return {"Version": 6, "MinecraftDataVersion": 3465, "Regions": named} | more


def byte_array(values):
    return ByteArray(np.frombuffer(bytes(values), np.int8))


def shorts(size):
    return dict(zip(("Width", "Height", "Length"), map(Short, size), strict=True))


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def sponge(size, cells, *, version=2, step=1, entities=(), **more):
    palette = {name: index * step for index, name in enumerate(dict.fromkeys(cells))}
    data = byte_array(b"".join(varint(palette[name]) for name in cells))
    head = {"Version": version, "DataVersion": 3465} | shorts(size) | more
    placed = [{"Pos": IntArray(at)} | ({"Data": held} if version == 3 else held) for at, held in entities]
    if version == 3:
        return {"Schematic": head | {"Blocks": {"Palette": palette, "Data": data, "BlockEntities": placed}}}
    key = "TileEntities" if version == 1 else "BlockEntities"
    return head | {"Palette": palette, "BlockData": data, key: placed}


def mcedit(size, cells, **more):
    """`cells` are (id, data)."""
    ids, data = zip(*cells, strict=True)
    return shorts(size) | {"Materials": "Alpha", "Blocks": byte_array(ids), "Data": byte_array(data)} | more


def structure(size, cells, *, keys=("pos", "state"), entities=(), **more):
    """A cell that is None is not listed."""
    palette = {name: index for index, name in enumerate(dict.fromkeys(filter(None, cells)))}
    width, height, length = size
    places = [(x, y, z) for y in range(height) for z in range(length) for x in range(width)]
    held = dict(entities)
    blocks = [
        {key: at if key == "pos" else palette[name] for key in keys}
        | ({"nbt": held[at]} if at in held else {})
        for at, name in zip(places, cells, strict=True)
        if name
    ]
    return {"DataVersion": 3465, "size": size, "palette": list(map(entry, palette)), "blocks": blocks} | more


def small_files():
    """One root of each format, with a little of everything that it can hold."""
    cells = ["stone", "air", "oak_sign[rotation=3]", "oak_stairs[facing=east,half=top]"] * 2
    sign = {
        "front_text": {"messages": ['{"text":"a","extra":["b"]}', '""', '""', '""']},
        "Items": [{"id": "dirt"}],
    }
    old = [(1, 2), (64, 1), (54, 2), (54, 2), (144, 1), (64, 9), (140, 0), (26, 0)]
    old_entities = [xyz((0, 1, 0)) | {"SkullType": 2}, xyz((0, 1, 1)) | {"Item": "sapling", "Data": 1}]
    return {
        "litematic": litematic(
            region((2, 2, 2), cells, TileEntities=[xyz((0, 0, 1)) | sign], Entities=[{"id": "pig"}]),
            region((-1, 1, 2), ["dirt", "glass"], at=(3, 0, 0)),
        ),
        "old litematic": litematic(
            region((3, 1, 1), ["wool[color=red]", "log[axis=x,variant=oak]", "lever[facing=up_x]"]), Version=4
        ),
        "sponge 2": sponge((2, 2, 2), cells, step=100, entities=[((0, 0, 1), sign)]),
        "sponge 3": sponge((2, 2, 2), cells, version=3, entities=[((0, 0, 1), sign)]),
        "mcedit": mcedit(
            (2, 2, 2), old, TileEntities=old_entities, AddBlocks=byte_array(4), SchematicaMapping={"a:b": 300}
        ),
        "structure": structure((2, 2, 2), [*cells[:-1], None], entities=[((0, 0, 1), sign)]),
    }


def key(kind, name):
    return struct.pack(">BH", kind, len(name)) + name.encode()


def repeating(head, unit, count, tail=b""):
    """A gzip file of `head`, `count` times `unit`, and `tail`, made without holding it unpacked."""
    packer = zlib.compressobj(1, wbits=31)
    batch = max(1, (1 << 20) // len(unit))
    pieces = [packer.compress(head)]
    pieces += [packer.compress(unit * min(batch, count - done)) for done in range(0, count, batch)]
    return b"".join([*pieces, packer.compress(tail), packer.flush()])
