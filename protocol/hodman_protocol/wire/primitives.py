"""The types that compiled readers and writers are built from.

A reader takes the data, an offset and the packet's budget, and returns a value and the offset after it.
Running off the end raises IndexError or struct.error, which the codec turns into a ProtocolError.
"""

from __future__ import annotations

import math
import struct
from collections.abc import Callable
from typing import Any, TypeAlias
from uuid import UUID

from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.wire.limits import MAX_PACKET_BYTES, LimitError
from hodman_protocol.wire.nbt import read_nbt, write_nbt
from hodman_protocol.wire.varint import read_varint, read_varlong, varint, varlong

# How many more values a packet may hold, in a list so that every reader can draw on it.
Budget: TypeAlias = list[int]
Reader: TypeAlias = Callable[[bytes, int, Budget], tuple[Any, int]]
Writer: TypeAlias = Callable[[bytearray, Any], None]

_LONG = struct.Struct(">q")
_LOW_PRECISION_STEPS = 32766


def check_length(length: int, data: bytes, at: int) -> None:
    if not 0 <= length <= len(data) - at:
        error = ProtocolError if 0 <= length <= MAX_PACKET_BYTES else LimitError
        raise error(f"a length of {length} is claimed where {max(0, len(data) - at)} bytes are left")


def spend(count: int, budget: Budget) -> None:
    budget[0] -= count
    if budget[0] < 0:
        raise LimitError("it holds too many values")


def check_count(count: int, data: bytes, at: int, budget: Budget) -> None:
    check_length(count, data, at)
    spend(count, budget)


def read_bytes(data: bytes, at: int, budget: Budget) -> tuple[bytes, int]:
    length, at = read_varint(data, at)
    check_length(length, data, at)
    return data[at : at + length], at + length


def write_bytes(out: bytearray, value: bytes) -> None:
    out += varint(len(value))
    out += value


def read_string(data: bytes, at: int, budget: Budget) -> tuple[str, int]:
    raw, at = read_bytes(data, at, budget)
    return raw.decode(errors="replace"), at


def write_string(out: bytearray, value: str) -> None:
    write_bytes(out, value.encode(errors="replace"))


def read_uuid(data: bytes, at: int, budget: Budget) -> tuple[UUID, int]:
    if at + 16 > len(data):
        raise IndexError
    return UUID(bytes=data[at : at + 16]), at + 16


def read_position(data: bytes, at: int, budget: Budget) -> tuple[BlockPos, int]:
    (packed,) = _LONG.unpack_from(data, at)
    y = (packed & 0xFFF ^ 0x800) - 0x800
    z = (packed >> 12 & 0x3FFFFFF ^ 0x2000000) - 0x2000000
    return BlockPos(packed >> 38, y, z), at + 8


def write_position(out: bytearray, position: BlockPos) -> None:
    x, y, z = map(int, position)
    if not (-0x800 <= y < 0x800 and -0x2000000 <= z < 0x2000000):
        raise OverflowError(f"{position} is outside every world")
    out += _LONG.pack(x << 38 | (z & 0x3FFFFFF) << 12 | y & 0xFFF)


def read_low_precision_vector(data: bytes, at: int, budget: Budget) -> tuple[Vec3, int]:
    """Three 15-bit fractions of a shared whole scale, as velocities are sent from 1.21.9."""
    if data[at] == 0:
        return Vec3(0.0, 0.0, 0.0), at + 1
    low, middle, high = struct.unpack_from(">BBI", data, at)
    packed = high << 16 | middle << 8 | low
    scale, at = low & 3, at + 6
    if low & 4:
        more, at = read_varint(data, at)
        scale |= (more & 0xFFFFFFFF) << 2
    steps = (min(packed >> shift & 0x7FFF, _LOW_PRECISION_STEPS) for shift in (3, 18, 33))
    return Vec3(*((step * 2 / _LOW_PRECISION_STEPS - 1) * scale for step in steps)), at


def write_low_precision_vector(out: bytearray, vector: Vec3) -> None:
    largest = max(map(abs, vector))
    if largest < 1 / _LOW_PRECISION_STEPS:
        out.append(0)
        return
    scale = math.ceil(largest)
    packed = scale & 3 | (scale > 3) << 2
    for part, shift in zip(vector, (3, 18, 33), strict=True):
        packed |= round((part / scale + 1) / 2 * _LOW_PRECISION_STEPS) << shift
    out += struct.pack(">BBI", packed & 255, packed >> 8 & 255, packed >> 16)
    if scale > 3:
        out += varint(scale >> 2)


def _nbt(named: bool) -> tuple[Reader, Writer]:
    def read(data: bytes, at: int, budget: Budget) -> tuple[Any, int]:
        return read_nbt(data, at, named=named, budget=budget)

    def write(out: bytearray, value: Any) -> None:
        out += write_nbt(value, name="" if named else None)

    return read, write


NATIVES: dict[str, tuple[Reader, Writer]] = {
    "string": (read_string, write_string),
    "ByteArray": (read_bytes, write_bytes),
    "restBuffer": (lambda data, at, _: (data[at:], max(at, len(data))), bytearray.extend),
    "UUID": (read_uuid, lambda out, value: out.extend(value.bytes)),
    "varlong": (lambda data, at, _: read_varlong(data, at), lambda out, value: out.extend(varlong(value))),
    "position": (read_position, write_position),
    "lpVec3": (read_low_precision_vector, write_low_precision_vector),
    "nbt": _nbt(named=True),
    "optionalNbt": _nbt(named=True),
    "anonymousNbt": _nbt(named=False),
    "anonOptionalNbt": _nbt(named=False),
}
