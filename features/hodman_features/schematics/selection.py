"""Read only the wanted parts of a file's NBT.

Much of a real file is mobs' minds and repeated items, which as Python objects would take ten times the room.
A shape says what to keep: a dict picks keys of a compound (`ANY` stands for every key) and applies to each
member of a list; `VALUE` keeps numbers, text and arrays; a function reads the tag itself.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import numpy as np

from hodman_features.schematics.errors import SchematicError, damaged
from hodman_features.schematics.limits import Limits, in_megabytes, past_limit
from hodman_protocol.wire import nbt

Shape: TypeAlias = "Mapping[bytes | None, Shape] | Callable[[Selector, int, int], tuple[Any, int]]"
ANY = None
VALUE: Shape = {}
EVERYTHING: dict[bytes | None, Shape] = {}
EVERYTHING[ANY] = EVERYTHING

_NUMBERS = {tag: struct.Struct(f">{code}") for tag, code in enumerate("bhiqfd", nbt.BYTE)}
_WIDTHS = (0, *(number.size for number in _NUMBERS.values()))
_ARRAYS: dict[int, np.dtype[Any]] = {
    nbt.BYTE_ARRAY: np.dtype("u1"),
    nbt.INT_ARRAY: np.dtype(">i4"),
    nbt.LONG_ARRAY: np.dtype(">u8"),
}
_read_length = struct.Struct(">I").unpack_from
# A few kilobytes can unpack to a hundred million tiny values, so size alone bounds neither time nor memory.
# The budget counts skipped numbers. A kept value and a skipped container cost more.
_BYTES_A_VALUE, _LEAST_BUDGET = 42, 1 << 20
_KEPT, _NESTED = 8, 4


def select(data: bytes, shape: Shape, limits: Limits) -> dict[str, Any]:
    """The parts of the root compound that `shape` names."""
    selector = Selector(data, limits)
    try:
        root: dict[str, Any] = selector.read(nbt.COMPOUND, 3 + (data[1] << 8 | data[2]), shape)[0]
    except (IndexError, struct.error):
        raise _cut_short() from None
    except RecursionError:
        raise selector.too_deep() from None
    except nbt.NbtError as error:
        raise damaged(str(error)) from None
    return root


def repeating(selector: Selector, tag: int, at: int) -> tuple[list[Any], int]:
    """A shape that keeps a list of compounds whole. One that has come before is the same object."""
    member, count = selector.list_header(at) if tag == nbt.LIST else (nbt.END, 0)
    if member != nbt.COMPOUND:
        return [], selector.skip(tag, at, selector.depth)
    members, at = [], at + 5
    for _ in range(count):
        start, at = at, selector.skip(member, at, selector.depth - 1)
        if (raw := selector.data[start:at]) not in selector.seen:
            selector.seen[raw] = selector.read(member, start, EVERYTHING)[0]
        members.append(selector.seen[raw])
    return members, at


def _cut_short() -> SchematicError:
    return damaged("it is cut short")


class Selector:
    """Each method takes the offset of a tag's payload, and returns the offset after it."""

    def __init__(self, data: bytes, limits: Limits) -> None:
        self.data = data
        self.limits = limits
        self.depth = limits.max_depth
        self.seen: dict[bytes, Any] = {}
        self._budget = max(limits.max_unpacked_bytes // _BYTES_A_VALUE, _LEAST_BUDGET)

    def too_deep(self) -> SchematicError:
        return past_limit("The file's NBT is nested too deeply", str(self.limits.max_depth), "max_depth")

    def spend(self, tags: int) -> None:
        self._budget -= tags
        if self._budget < 0:
            limit = f"what is usual in {in_megabytes(self.limits.max_unpacked_bytes)}"
            raise past_limit("The file holds too many NBT values", limit, "max_unpacked_mb")

    def list_header(self, at: int) -> tuple[int, int]:
        tag, count = self.data[at], _read_length(self.data, at + 1)[0]
        if count and not nbt.END < tag <= nbt.LONG_ARRAY:
            raise damaged("its NBT holds a list of no known type")
        if at + 5 + count > len(self.data):
            raise _cut_short()
        return tag, count

    def read(self, tag: int, at: int, shape: Shape) -> tuple[Any, int]:
        self.spend(_KEPT)
        if callable(shape):
            return shape(self, tag, at)
        if tag in _NUMBERS:
            return _NUMBERS[tag].unpack_from(self.data, at)[0], at + _WIDTHS[tag]
        if tag == nbt.STRING:
            return self._text(at)
        if tag in _ARRAYS:
            end = self.skip(tag, at, 1)
            return np.frombuffer(self.data, _ARRAYS[tag], _read_length(self.data, at)[0], at + 4), end
        if tag not in (nbt.LIST, nbt.COMPOUND):
            raise damaged("its NBT holds a value of no known type")
        if self.depth <= 0:
            raise self.too_deep()
        self.depth -= 1
        result = self._list(at, shape) if tag == nbt.LIST else self._compound(at, shape)
        self.depth += 1
        return result

    def _text(self, at: int) -> tuple[str, int]:
        end = at + 2 + (self.data[at] << 8 | self.data[at + 1])
        if end > len(self.data):
            raise _cut_short()
        self.spend((end - at) >> 3)
        return nbt.decode_java_text(self.data[at + 2 : end]), end

    def _list(self, at: int, shape: Shape) -> tuple[list[Any], int]:
        tag, count = self.list_header(at)
        if count * _KEPT > self._budget:
            self.spend(count * _KEPT)
        at += 5
        items = []
        for _ in range(count):
            item, at = self.read(tag, at, shape)
            items.append(item)
        return items, at

    def _compound(self, at: int, shape: Mapping[bytes | None, Shape]) -> tuple[dict[str, Any], int]:
        data, fields, other = self.data, {}, shape.get(ANY)
        while tag := data[at]:
            end = at + 3 + (data[at + 1] << 8 | data[at + 2])
            wanted = shape.get(data[at + 3 : end], other)
            if wanted is None:
                at = self.skip(tag, end, self.depth)
            else:
                key = self._text(at + 1)[0]
                fields[key], at = self.read(tag, end, wanted)
        return fields, at + 1

    def skip(self, tag: int, at: int, depth: int) -> int:
        data = self.data
        self.spend(_NESTED)
        if tag in (nbt.COMPOUND, nbt.LIST) and depth <= 0:
            raise self.too_deep()
        if tag == nbt.COMPOUND:
            # The hot loop of every real file, so numbers and text are stepped over in line.
            left = self._budget
            while (child := data[at]) and left >= 0:
                at += 3 + (data[at + 1] << 8 | data[at + 2])
                left -= 1
                if child <= nbt.DOUBLE:
                    at += _WIDTHS[child]
                elif child == nbt.STRING:
                    at += 2 + (data[at] << 8 | data[at + 1])
                else:
                    self._budget = left
                    at = self.skip(child, at, depth - 1)
                    left = self._budget
            self.spend(self._budget - left)
            return at + 1
        if tag == nbt.LIST:
            child, count = self.list_header(at)
            at += 5
            if child <= nbt.DOUBLE:
                return at + count * _WIDTHS[child]
            if count * _NESTED > self._budget:
                self.spend(count * _NESTED)
            for _ in range(count):
                at = self.skip(child, at, depth - 1)
            return at
        return self._skip_flat(tag, at)

    def _skip_flat(self, tag: int, at: int) -> int:
        if tag in _NUMBERS:
            return at + _WIDTHS[tag]
        if tag == nbt.STRING:
            return at + 2 + (self.data[at] << 8 | self.data[at + 1])
        if tag not in _ARRAYS:
            raise damaged("its NBT holds a value of no known type")
        end: int = at + 4 + _read_length(self.data, at)[0] * _ARRAYS[tag].itemsize
        if end > len(self.data):
            raise _cut_short()
        return end
