"""The one reader of NBT from outside, and a writer that encodes strings as Java does.

Values are plain: dict, list, str, int, float, and big-endian numpy arrays for the three array tags.
Those arrays are views of the input, so they are read-only when it is.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.limits import LimitError

END, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE = range(7)
BYTE_ARRAY, STRING, LIST, COMPOUND, INT_ARRAY, LONG_ARRAY = range(7, 13)

MAX_DEPTH = 512
# One byte of a list can become a 64-byte dict, so the input's length alone does not bound memory.
MAX_VALUES = 1 << 24

_NUMBER_CODES = {BYTE: "b", SHORT: "h", INT: "i", LONG: "q", FLOAT: "f", DOUBLE: "d"}
_NUMBERS = {tag: struct.Struct(f">{code}") for tag, code in _NUMBER_CODES.items()}
_ARRAYS: dict[int, np.dtype[Any]] = {
    BYTE_ARRAY: np.dtype("i1"),
    INT_ARRAY: np.dtype(">i4"),
    LONG_ARRAY: np.dtype(">i8"),
}
_ARRAY_TAGS = {dtype.itemsize: tag for tag, dtype in _ARRAYS.items()}
_INT = _NUMBERS[INT]
_read_int = _INT.unpack_from
_CUT_SHORT = "the NBT data is cut short"


class NbtError(ProtocolError):
    """Bytes that are not NBT or exceed its limits, or a value that NBT cannot hold."""


class NbtLimitError(NbtError, LimitError):
    """NBT that is deeper or larger than any that the game accepts."""


class Byte(int):
    tag_id = BYTE


class Short(int):
    tag_id = SHORT


class EncodedNbt(bytes):
    """A nameless tag, to be written as it is. It keeps the number widths that plain values lose."""

    @classmethod
    def compound(cls, named_tags: Iterable[bytes]) -> EncodedNbt:
        return cls(bytes([COMPOUND]) + b"".join(named_tags) + bytes([END]))

    @property
    def tag_id(self) -> int:
        return self[0]


def read_nbt(
    data: bytes,
    offset: int = 0,
    *,
    named: bool,
    max_depth: int = MAX_DEPTH,
    budget: list[int] | None = None,
) -> tuple[Any, int]:
    """Read one root tag, and return its value and the offset after it. A lone End tag reads as None.

    Files, and packets before 1.20.2, are `named`. The root's name is dropped. `budget` holds one number,
    which each list entry and each field lowers, and which may not fall below zero.
    """
    try:
        tag, offset = _read_root(data, offset, named)
        if tag == END:
            return None, offset
        return _read(data, offset, tag, max_depth, budget or [MAX_VALUES])
    except (IndexError, struct.error):
        raise NbtError(_CUT_SHORT) from None
    except RecursionError:
        raise _too_deep() from None


def skip_nbt(data: bytes, offset: int = 0, *, named: bool, max_depth: int = MAX_DEPTH) -> int:
    """The offset after one root tag, found without building its value."""
    try:
        tag, offset = _read_root(data, offset, named)
        end = offset if tag == END else _skip(data, offset, tag, max_depth)
    except (IndexError, struct.error):
        raise NbtError(_CUT_SHORT) from None
    except RecursionError:
        raise _too_deep() from None
    if end > len(data):
        raise NbtError(_CUT_SHORT)
    return end


def write_nbt(value: Any, *, name: str | None) -> bytes:
    """Encode a root tag, nameless if `name` is None. A value of None is a lone End tag.

    nbtlib tags keep their types. Otherwise a bool is a Byte, an int is an Int (a Long if it must be),
    a float is a Double, and a numpy array is the array tag of its width.
    """
    if value is None:
        return b"\0"
    tag = _tag_of(value)
    out = bytearray([tag])
    try:
        if name is not None:
            _write(out, STRING, name)
        _write(out, tag, value)
    except (struct.error, OverflowError, RecursionError) as error:
        raise NbtError(f"a value does not fit in NBT: {error}") from None
    return bytes(out)


def decode_java_text(raw: bytes) -> str:
    """Read modified UTF-8. Half of a surrogate pair becomes U+FFFD, so the result is always printable."""
    try:
        return raw.decode()
    except UnicodeDecodeError:
        pass
    try:
        units = raw.replace(b"\xc0\x80", b"\0").decode("utf-8", "surrogatepass")
    except UnicodeDecodeError:
        raise NbtError("an NBT string is not valid text") from None
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def encode_java_text(text: str) -> bytes:
    if not text.isascii():
        units = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
        text = "".join(map(chr, units.tolist()))
    return text.encode("utf-8", "surrogatepass").replace(b"\0", b"\xc0\x80")


def _read_root(data: bytes, at: int, named: bool) -> tuple[int, int]:
    tag = data[at]
    if named and tag != END:
        return tag, at + 3 + (data[at + 1] << 8 | data[at + 2])
    return tag, at + 1


def _too_deep() -> NbtError:
    return NbtLimitError("the NBT data is nested too deeply")


def _too_many() -> NbtError:
    return NbtLimitError("the NBT data holds too many values")


def _read_length(data: bytes, at: int, item_size: int) -> int:
    length: int = _read_int(data, at)[0]
    if length < 0 or at + 4 + length * item_size > len(data):
        raise NbtError(f"an NBT list claims {length} entries, which the data does not hold")
    return length


def _read(data: bytes, at: int, tag: int, depth: int, budget: list[int]) -> tuple[Any, int]:
    if tag == COMPOUND:
        if depth <= 0:
            raise _too_deep()
        fields: dict[str, Any] = {}
        while child := data[at]:
            budget[0] -= 1
            if budget[0] < 0:
                raise _too_many()
            start = at + 3
            at = start + (data[at + 1] << 8 | data[at + 2])
            try:
                key = data[start:at].decode()
            except UnicodeDecodeError:
                key = decode_java_text(data[start:at])
            if child <= DOUBLE:
                number = _NUMBERS[child]
                (fields[key],) = number.unpack_from(data, at)
                at += number.size
            else:
                fields[key], at = _read(data, at, child, depth - 1, budget)
        return fields, at + 1
    if tag == STRING:
        end = at + 2 + (data[at] << 8 | data[at + 1])
        if end > len(data):
            raise NbtError(_CUT_SHORT)
        return decode_java_text(data[at + 2 : end]), end
    if tag == LIST:
        if depth <= 0:
            raise _too_deep()
        child = data[at]
        size = _NUMBERS[child].size if child in _NUMBERS else 1
        length = _read_length(data, at + 1, size)
        at += 5
        budget[0] -= length
        if budget[0] < 0:
            raise _too_many()
        if child in _NUMBERS:
            return list(struct.unpack_from(f">{length}{_NUMBER_CODES[child]}", data, at)), at + length * size
        items = []
        for _ in range(length):
            item, at = _read(data, at, child, depth - 1, budget)
            # The game wraps the members of a mixed list.
            items.append(item[""] if child == COMPOUND and len(item) == 1 and "" in item else item)
        return items, at
    if tag in _NUMBERS:
        return _NUMBERS[tag].unpack_from(data, at)[0], at + _NUMBERS[tag].size
    if tag in _ARRAYS:
        dtype = _ARRAYS[tag]
        length = _read_length(data, at, dtype.itemsize)
        return np.frombuffer(data, dtype, length, at + 4), at + 4 + length * dtype.itemsize
    raise NbtError(f"{tag} is not the type of an NBT value")


def _skip(data: bytes, at: int, tag: int, depth: int) -> int:
    if tag in _NUMBERS:
        return at + _NUMBERS[tag].size
    if tag == STRING:
        return at + 2 + (data[at] << 8 | data[at + 1])
    if tag in _ARRAYS:
        size = _ARRAYS[tag].itemsize
        return at + 4 + size * _read_length(data, at, size)
    if depth <= 0:
        raise _too_deep()
    if tag == COMPOUND:
        while child := data[at]:
            at = _skip(data, at + 3 + (data[at + 1] << 8 | data[at + 2]), child, depth - 1)
        return at + 1
    if tag != LIST:
        raise NbtError(f"{tag} is not the type of an NBT value")
    child = data[at]
    length = _read_length(data, at + 1, 1)
    at += 5
    if child in _NUMBERS:
        return at + length * _NUMBERS[child].size
    for _ in range(length):
        at = _skip(data, at, child, depth - 1)
    return at


def _tag_of(value: Any) -> int:
    if tag := getattr(value, "tag_id", None):
        return int(tag)
    match value:
        case bool():
            return BYTE
        case int():
            return INT if -(1 << 31) <= value < 1 << 31 else LONG
        case float():
            return DOUBLE
        case str():
            return STRING
        case Mapping():
            return COMPOUND
        case list() | tuple():
            return LIST
        case np.ndarray() if value.dtype.kind in "iu" and value.dtype.itemsize in _ARRAY_TAGS:
            return _ARRAY_TAGS[value.dtype.itemsize]
    raise NbtError(f"NBT cannot hold a {type(value).__name__}")


def _write(out: bytearray, tag: int, value: Any) -> None:
    if isinstance(value, EncodedNbt):
        out += value[1:]
    elif tag in _NUMBERS:
        out += _NUMBERS[tag].pack(value)
    elif tag == STRING:
        raw = encode_java_text(value)
        out += len(raw).to_bytes(2) + raw
    elif tag == COMPOUND:
        for key, item in value.items():
            child = _tag_of(item)
            out.append(child)
            _write(out, STRING, key)
            _write(out, child, item)
        out.append(END)
    elif tag == LIST:
        tags = set(map(_tag_of, value))
        if len(tags) > 1 and not tags <= {INT, LONG, DOUBLE}:
            tags = {COMPOUND}
            value = [item if isinstance(item, Mapping) else {"": item} for item in value]
        child = max(tags, default=END)
        out.append(child)
        out += _INT.pack(len(value))
        for item in value:
            _write(out, child, item)
    else:
        out += _INT.pack(value.size) + np.asarray(value).astype(_ARRAYS[tag]).tobytes()
