"""Item stacks as they travel, with each component's bytes kept beside its value so that none is lost."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.nbt import COMPOUND, END, NbtError, decode_java_text, read_nbt
from hodman_protocol.wire.primitives import (
    Budget,
    Reader,
    Writer,
    check_count,
    read_bytes,
    spend,
    write_bytes,
)
from hodman_protocol.wire.varint import read_varint, varint


class RawComponent(NamedTuple):
    """Before 1.20.5 it is an entry of the item's NBT, and `data` is that whole named tag."""

    name: str
    value: Any
    data: bytes


class RawStack(NamedTuple):
    item_id: int
    size: int
    components: Sequence[RawComponent] = ()
    # Components that the item has by default and this stack lacks.
    removed: Sequence[str] = ()


class NbtStacks:
    """The form up to 1.20.4."""

    def __init__(self, named_root: bool) -> None:
        self._root = bytes([COMPOUND, 0, 0] if named_root else [COMPOUND])

    def natives(self) -> dict[str, tuple[Reader, Writer]]:
        return {"slot": (self._read, self._write), "Slot": (self._read, self._write)}

    def _read(self, data: bytes, at: int, budget: Budget) -> tuple[RawStack | None, int]:
        if not data[at]:
            return None, at + 1
        item_id, at = read_varint(data, at + 1)
        size = (data[at] ^ 128) - 128
        at += 1
        components = []
        if data[at] == COMPOUND:
            at += 3 + int.from_bytes(data[at + 1 : at + 3]) if len(self._root) > 1 else 1
            while data[at] != END:
                spend(1, budget)
                value, end = read_nbt(data, at, named=True, budget=budget)
                name = decode_java_text(data[at + 3 : at + 3 + int.from_bytes(data[at + 1 : at + 3])])
                components.append(RawComponent(name, value, data[at:end]))
                at = end
        elif data[at] != END:
            raise NbtError("an item's NBT is not a compound")
        return RawStack(item_id, size, components or ()) if size > 0 else None, at + 1

    def _write(self, out: bytearray, stack: RawStack | None) -> None:
        out.append(stack is not None)
        if stack is not None:
            out += varint(stack.item_id) + stack.size.to_bytes(1, signed=True)
            if stack.components:
                out += self._root + b"".join(component.data for component in stack.components)
            out.append(END)


class ComponentStacks:
    """The forms from 1.20.5. `reader` gives a component's reader by its name."""

    def __init__(self, names: Mapping[int, str], reader: Callable[[str], Reader]) -> None:
        self._names = names
        self._ids = {name: varint(number) for number, name in names.items()}
        self._reader = reader

    def natives(self) -> dict[str, tuple[Reader, Writer]]:
        return {
            "Slot": self._slot(delimited=False),
            # What a creative client sends: each component is preceded by its length.
            "UntrustedSlot": self._slot(delimited=True),
            # A stack inside another from 26.1: never empty, with the item first.
            "ItemStackTemplate": (self._read_template, self._write_template),
        }

    def _slot(self, delimited: bool) -> tuple[Reader, Writer]:
        def read(data: bytes, at: int, budget: Budget) -> tuple[RawStack | None, int]:
            size, at = read_varint(data, at)
            if size <= 0:
                return None, at
            item_id, at = read_varint(data, at)
            return self._read_patch(item_id, size, data, at, budget, delimited)

        def write(out: bytearray, stack: RawStack | None) -> None:
            if stack is None or stack.size <= 0:
                out.append(0)
            else:
                out += varint(stack.size) + varint(stack.item_id)
                self._write_patch(out, stack, delimited)

        return read, write

    def _read_template(self, data: bytes, at: int, budget: Budget) -> tuple[RawStack, int]:
        item_id, at = read_varint(data, at)
        size, at = read_varint(data, at)
        return self._read_patch(item_id, size, data, at, budget, delimited=False)

    def _write_template(self, out: bytearray, stack: RawStack) -> None:
        out += varint(stack.item_id) + varint(stack.size)
        self._write_patch(out, stack, delimited=False)

    def _read_name(self, data: bytes, at: int) -> tuple[str, int]:
        number, at = read_varint(data, at)
        if number not in self._names:
            raise ProtocolError(f"an item has an unknown component, {number}")
        return self._names[number], at

    def _read_patch(
        self, item_id: int, size: int, data: bytes, at: int, budget: Budget, delimited: bool
    ) -> tuple[RawStack, int]:
        added, at = read_varint(data, at)
        lacking, at = read_varint(data, at)
        if not (added or lacking):
            return RawStack(item_id, size), at
        check_count(added, data, at, budget)
        check_count(lacking, data, at, budget)
        components, removed = [], []
        for _ in range(added):
            name, start = self._read_name(data, at)
            if delimited:
                raw, at = read_bytes(data, start, budget)
                value, _ = self._reader(name)(raw, 0, budget)
            else:
                value, at = self._reader(name)(data, start, budget)
                raw = data[start:at]
            components.append(RawComponent(name, value, raw))
        for _ in range(lacking):
            name, at = self._read_name(data, at)
            removed.append(name)
        return RawStack(item_id, size, components, removed), at

    def _write_patch(self, out: bytearray, stack: RawStack, delimited: bool) -> None:
        out += varint(len(stack.components)) + varint(len(stack.removed))
        for component in stack.components:
            out += self._ids[component.name]
            if delimited:
                write_bytes(out, component.data)
            else:
                out += component.data
        for name in stack.removed:
            out += self._ids[name]
