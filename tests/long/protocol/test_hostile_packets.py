"""The costliest packets that fit the frame limits. Run with -s to see each one's time."""

import contextlib
import itertools
import logging
import subprocess
import sys

import pytest

from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import ProtocolError
from hodman_protocol.versions import NEWEST
from hodman_protocol.wire.packets import Direction
from hodman_protocol.wire.varint import varint

if sys.platform != "linux":
    pytest.skip("peak memory is read as Linux reports it", allow_module_level=True)

import resource

ROOM = 8_000_000
WINDOW = b"\1\1" + varint(1000)
ODD_ITEM = b"\1\1\1\0" + varint(999)
CUSTOM_DATA = b"\1\1\1\0\0"


def many_keys():
    names = itertools.islice(itertools.product(range(32, 127), repeat=4), ROOM // 8)
    compound = bytearray(b"\x0a")
    for name in names:
        compound += b"\x0a\0\4" + bytes(name) + b"\0"
    return bytes(compound) + b"\0"


PACKETS = {
    "a list of empty compounds": lambda: ("system_chat", b"\x09\x0a" + ROOM.to_bytes(4) + bytes(ROOM + 1)),
    "a compound of a million keys": lambda: ("system_chat", many_keys() + b"\0"),
    "the same as item data": lambda: ("window_items", WINDOW + CUSTOM_DATA + many_keys()),
    "millions of slots": lambda: ("window_items", b"\1\1" + varint(ROOM) + bytes(ROOM + 1)),
    "an odd item before ones": lambda: ("window_items", WINDOW + ODD_ITEM + b"\1" * ROOM),
    "an odd item before nested items": lambda: ("window_items", WINDOW + ODD_ITEM + b"\1\1\1\0\x19" * 13_000),
    "an odd item before unclosed NBT": lambda: (
        "window_items",
        WINDOW + ODD_ITEM + b"\1\0\6\1\1\1\0\0\x0a\1" * 6500,
    ),
    "millions of block changes": lambda: ("multi_block_change", bytes(8) + varint(ROOM) + bytes(ROOM)),
    "many command nodes": lambda: ("declare_commands", varint(260_000) + bytes(520_001)),
}


def measure(label):
    """CPU seconds, and how many MB the process's peak grew by."""
    name, payload = PACKETS[label]()
    client = Translator(NEWEST, Direction.TO_CLIENT)
    before = resource.getrusage(resource.RUSAGE_SELF)
    with contextlib.suppress(ProtocolError):
        client.read(name, payload)
    after = resource.getrusage(resource.RUSAGE_SELF)
    return after.ru_utime - before.ru_utime, (after.ru_maxrss - before.ru_maxrss) >> 10


@pytest.mark.parametrize("label", PACKETS)
def test_memory_stays_bounded(label):
    command = [sys.executable, "-m", "tests.long.protocol.test_hostile_packets", label]
    seconds, megabytes = map(float, subprocess.check_output(command, timeout=120).split())
    print(f"{label}: {seconds:.2f} s, {megabytes:.0f} MB")
    assert megabytes < 150


if __name__ == "__main__":
    logging.disable()
    print(*measure(sys.argv[1]))
