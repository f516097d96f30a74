"""Oversized files of each kind, read in a process that has only 700 MB. `-s` prints how long each takes."""

import gzip
import struct
import subprocess
import sys

import pytest

from tests.support import schematic_files as files
from tests.support.schematic_files import key, repeating

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")

MB = 1 << 20
ROOT = b"\x0a\0\0"
CAPPED = """
import resource, sys, time
resource.setrlimit(resource.RLIMIT_AS, (700 << 20, 700 << 20))
from hodman_features.schematics import SchematicError, read_schematic
try:
    print(read_schematic(sys.argv[1]).block_count, "blocks")
except SchematicError as error:
    print(error)
print(f"{time.process_time():.1f} s of CPU")
"""


def listed(name, kind, unit, count, *, head=ROOT, tail=b"\0"):
    return repeating(head + key(9, name) + struct.pack(">BI", kind, count), unit, count, tail)


def opened(root, ends=1):
    """A file's bytes without its last End tags, so that more can follow."""
    return files.encode(root, zipped=False)[:-ends]


def text(value):
    return struct.pack(">H", len(value)) + value


def cell(more=b""):
    return key(9, "pos") + struct.pack(">BI3i", 3, 3, 0, 0, 0) + key(3, "state") + bytes(4) + more + b"\0"


def many_states():
    head = opened(files.litematic({"Position": files.xyz((0, 0, 0)), "Size": files.xyz((1, 1, 1))}), 3)
    return listed(
        "BlockStatePalette", 10, key(8, "Name") + text(b"a") + b"\0", 65_536, head=head, tail=bytes(3)
    )


def largest(kind):
    count = 400**3
    if kind == "litematic":
        region = files.region((400, 400, 400), ["stone"])
        del region["BlockStates"]
        head = opened(files.litematic(region), 3) + key(12, "BlockStates") + struct.pack(">I", count // 32)
        return repeating(head, b"\x55", count // 4, bytes(3))
    if kind == "sponge":
        head = opened(files.shorts((400, 400, 400)) | {"Palette": {"stone": 20_000}})
        return repeating(
            head + key(7, "BlockData") + struct.pack(">I", count * 3), files.varint(20_000), count, b"\0"
        )
    head = opened(files.shorts((400, 400, 400))) + key(7, "Blocks") + struct.pack(">I", count)
    chests = repeating(head, b"\x36", count)
    return chests + repeating(key(7, "Data") + struct.pack(">I", count), b"\x02", count, b"\0")


HUGE = (4096, 4096, 4096)
TOO_MANY = "too many NBT values"
CASES = {
    "on disk": (lambda: ROOT + bytes(32 * MB), "max_file_mb"),
    "unpacked": (
        lambda: repeating(ROOT + key(7, "a") + struct.pack(">I", 1 << 30), b"\0", 1 << 30),
        "max_unpacked_mb",
    ),
    "unpacked twice": (lambda: gzip.compress(repeating(ROOT, b"\0", 1 << 30)), "max_unpacked_mb"),
    "side": (lambda: files.encode(files.sponge((4097, 1, 1), ["a"] * 4097)), "max_side"),
    "litematic cells": (lambda: files.encode(files.litematic(files.region(HUGE, ["a"]))), "max_cells"),
    "sponge cells": (lambda: files.encode(files.sponge(HUGE, ["a"])), "max_cells"),
    "mcedit cells": (lambda: files.encode(files.mcedit(HUGE, [(1, 0)])), "max_cells"),
    "structure cells": (
        lambda: files.encode(files.structure((1, 1, 1), ["a"]) | {"size": HUGE}),
        "max_cells",
    ),
    "regions": (
        lambda: files.encode(files.litematic(*[files.region((1, 1, 1), ["a"])] * 257)),
        "max_regions",
    ),
    "states": (many_states, "max_states"),
    "depth": (lambda: repeating(ROOT, key(10, "a"), 50 * MB), "max_depth"),
    "skipped numbers": (
        lambda: repeating(ROOT + key(10, "a"), key(1, "") + b"\0", 60 * MB, bytes(2)),
        TOO_MANY,
    ),
    "numbers in the root": (lambda: repeating(ROOT, key(1, "") + b"\0", 60 * MB, b"\0"), TOO_MANY),
    "empty compounds": (lambda: listed("a", 10, b"\0", 250 * MB), TOO_MANY),
    "lists of lists": (lambda: listed("a", 9, b"\x09\0\0\0\x09" + bytes(45), 2 * MB), TOO_MANY),
    "kept compounds": (lambda: listed("TileEntities", 10, key(7, "x") + bytes(5), 1_000_000), TOO_MANY),
    "kept text": (lambda: listed("palette", 8, text(b"a" * 60_000 + "🏠".encode()), 4000), TOO_MANY),
    "slow cells": (lambda: listed("blocks", 10, cell(key(1, "") + b"\0"), 5 * MB), TOO_MANY),
    "the longest structure": (
        lambda: listed(
            "blocks", 10, cell(), 7 * MB, head=opened({"size": (400,) * 3, "palette": [files.entry("a")]})
        ),
        "1 blocks",
    ),
    **{
        f"the largest {kind}": (lambda kind=kind: largest(kind), "64000000 blocks")
        for kind in ("litematic", "sponge", "mcedit")
    },
}


@pytest.mark.parametrize("case", CASES)
def test_the_limits_hold_under_a_memory_cap(case, tmp_path, monkeypatch):
    make, expected = CASES[case]
    path = tmp_path / "large"
    path.write_bytes(make())
    # numpy reserves address space for each core, which would make the cap depend on the machine.
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")

    result = subprocess.run([sys.executable, "-c", CAPPED, path], capture_output=True, text=True, timeout=120)

    assert expected in result.stdout, result.stdout + result.stderr
    print(f"{case}: {result.stdout.splitlines()[-1]}")
