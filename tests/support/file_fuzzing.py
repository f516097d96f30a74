"""Spoilt schematics and saves, and what must hold for each: it is read whole, or refused in one line."""

import json
import struct
from functools import cache

import nbtlib

from hodman_features.cli.inspect import describe
from hodman_features.practice import World
from hodman_features.saves import Save, SaveError
from hodman_features.schematics import (
    Filling,
    Limits,
    Report,
    SchematicError,
    adapt,
    read_schematic,
    transform,
    write_litematic,
)
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import NEWEST, SUPPORTED
from tests.support import furnished_files, save_files, schematic_files as files

LIMITS = Limits(max_unpacked_bytes=1 << 20, max_cells=4096)
FIRST_CHUNK = Box.sized(BlockPos(0, 64, 0), (16, 16, 16))
ODD_VALUES = [
    *(0, 1, -1, 4, 127, 1343, 1631, 65535, 2**31 - 1, nbtlib.Long(-(2**63)), nbtlib.Long(2**62)),
    *(nbtlib.Double("nan"), nbtlib.Double("inf"), 1e300, 0.5, [1e300] * 3, [nbtlib.Double("inf")] * 3),
    *("", "minecraft:", "[", "a[=]", "²", "null", '{"text":1}', "\n§", "\0", "x" * 300, "true", "up", "left"),
    *("oak_sign", "skull", "chest", "wooden_door", "mod:chest", "mod:banner", "mod:a_boat", "stone"),
    *([], {}, [{}], [[]], [1, 2, 3], ["a"], {"": {}}, {"\n": 1}, files.xyz((0, 0, 0))),
    *(nbtlib.ByteArray([]), nbtlib.ByteArray([-1] * 8), nbtlib.IntArray([0, 0, 99]), nbtlib.LongArray([-1])),
]


@cache
def schematic_roots():
    furnished = (
        furnished_files.roots(items) for items in (furnished_files.TAGGED, furnished_files.WITH_COMPONENTS)
    )
    modded = furnished_files.machine(lambda name: name.replace("chest[facing=north,", "mod:chest["))
    roots = [modded, *files.small_files().values(), *(root for each in furnished for root in each.values())]
    return [files.tag(root) for root in (*roots, *[furnished_files.machine()] * 6)]


@cache
def chunk_root():
    blocks = {(1, 64, 1): "chest[facing=west]", (2, 64, 1): "oak_sign", (3, 64, 1): "furnace"}
    entities = (
        '{x:1,y:64,z:1,Items:[{Slot:2b,id:"dirt",count:9},{Slot:3b,id:"minecraft:egg",Count:1b}]}',
        """{x:2,y:64,z:1,Text1:'{"text":"a"}',front_text:{messages:["a"]}}""",
        '{x:3,y:64,z:1,Items:[{Slot:0b,id:"sand",count:9}]}',
    )
    return save_files.chunk(0, 0, lambda *cell: blocks.get(cell, "air"), entities=entities)


def spoil(root, chance):
    """A copy with a few values removed, made odd, or taken from elsewhere in it."""
    root = _copy_of(root)
    for _ in range(chance.randint(1, 3)):
        if not (places := list(_places_in(root))):
            break
        (holder, key), (other, its_key) = chance.choice(places), chance.choice(places)
        if (dice := chance.random()) < 0.2:
            del holder[key]
        else:
            holder[key] = _copy_of(other[its_key]) if dice < 0.4 else files.tag(chance.choice(ODD_VALUES))
    return root


def _copy_of(value):
    if isinstance(value, dict):
        return nbtlib.Compound({key: _copy_of(item) for key, item in value.items()})
    return type(value)(map(_copy_of, value)) if isinstance(value, list) else value


def _places_in(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(value, dict):
            yield value, key
        if isinstance(item, dict | list):
            yield from _places_in(item)


def check_schematic(data, folder):
    """Gives whether it was read."""
    try:
        schematic = read_schematic(data, limits=LIMITS)
    except SchematicError as error:
        assert str(error).isprintable()
        return False
    registry = registry_for(NEWEST if len(data) % 2 else SUPPORTED[0])
    turned = transform(adapt(schematic, registry), rotation=90, mirror="x")
    report = Report.of(turned, registry, Filling.ALL if len(data) % 3 else Filling.WORKING)
    assert json.loads(json.dumps(report.as_json(), allow_nan=False))["blocks"] == schematic.block_count
    assert all(line.lstrip("\n").isprintable() for line in describe(report))
    report.as_csv().encode()
    write_litematic(turned, folder / "copy")
    again = read_schematic(folder / "copy")
    assert again.block_count == schematic.block_count
    assert len(again.furnishings.figures) == len(schematic.furnishings.figures)
    return True


def region_of(chunk, method=3):
    """A region file with this NBT as its first chunk."""
    packed = save_files.METHODS[method](chunk)
    return struct.pack(">I", 0x201).ljust(8192, b"\0") + struct.pack(">IB", len(packed) + 1, method) + packed


def check_region(data, folder):
    """Gives whether it was read."""
    (folder / "r.0.0.mca").write_bytes(data)
    save, registry = Save(folder), registry_for(NEWEST)
    try:
        save.require(FIRST_CHUNK)
    except SaveError as error:
        assert str(error).isprintable()
        return False
    world = World(registry, save.dimension, 64, save)
    assert world.read(FIRST_CHUNK).max() < registry.state_count
    for stack in filter(None, (stack for each in world.containers.values() for stack in each.slots)):
        assert 0 < stack.count <= 99
    return True
