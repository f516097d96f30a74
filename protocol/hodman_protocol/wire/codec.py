"""Packets to plain values and back. Each packet's code is compiled from the tables when first needed."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeAlias

from hodman_protocol.data import load_table
from hodman_protocol.errors import ProtocolError
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.compile_reader import compile_reader
from hodman_protocol.wire.compile_writer import compile_writer
from hodman_protocol.wire.limits import MAX_PACKET_VALUES, LimitError
from hodman_protocol.wire.packets import Direction, State
from hodman_protocol.wire.primitives import NATIVES, Reader, Writer
from hodman_protocol.wire.schema import Schema, Type
from hodman_protocol.wire.stacks import ComponentStacks, NbtStacks
from hodman_protocol.wire.varint import varint

Fields: TypeAlias = dict[str, Any]

# A component's layout is a type named by this and the component's name.
COMPONENT = "component:"
_PACKET = "packet:"


class Codec:
    """The packets of one version that go one way in one state."""

    def __init__(self, version: GameVersion, state: State, direction: Direction) -> None:
        table = load_table(version, "protocol")
        types = table["types"] | table.get(state, {}).get(direction, {}).get("types", {})
        self._natives = dict(NATIVES)
        self.schema = Schema(types, self._natives)
        self.names: Mapping[int, str] = {}
        if "packet" in types:
            selector, bodies = (field["type"] for field in types["packet"][1])
            self.names = self.schema.mapping(selector) or {}
            layouts = bodies[1]["fields"]
            types |= {_PACKET + name: layouts.get(name, "void") for name in self.names.values()}
        # Each packet's id, encoded.
        self.prefixes: Mapping[str, bytes] = {name: varint(number) for number, name in self.names.items()}
        self._natives |= self._stacks(types).natives()
        self._readers: dict[str, Reader] = {name: pair[0] for name, pair in self._natives.items()}
        self._writers: dict[str, Writer] = {name: pair[1] for name, pair in self._natives.items()}

    def decode(self, name: str, payload: bytes) -> Fields:
        """Read a packet to its last byte. Raises ProtocolError, and nothing else, on bad bytes."""
        fields: Fields
        fields, end = self.read(_PACKET + name, payload)
        if end != len(payload):
            raise ProtocolError(f"it has {len(payload) - end} bytes left over")
        return fields or {}

    def decode_through(self, name: str, last_field: str, payload: bytes) -> tuple[Fields, int]:
        """Read a packet's first fields only, and say where they end."""
        key = f"{_PACKET}{name}:{last_field}"
        if key not in self._readers:
            fields = self.schema.resolve(_PACKET + name)[1]
            count = [field.get("name") for field in fields].index(last_field) + 1
            self._readers[key] = compile_reader(["container", fields[:count]], self.schema, self.reader, key)
        return self.read(key, payload)

    def encode(self, name: str, fields: Fields) -> bytes:
        return self.write(_PACKET + name, fields)

    def read(self, kind: str, data: bytes, at: int = 0, budget: list[int] | None = None) -> tuple[Any, int]:
        """Read one value of a named type."""
        reader = self._readers.get(kind) or self.reader(kind)
        try:
            return reader(data, at, budget or [MAX_PACKET_VALUES])
        except (IndexError, struct.error):
            raise ProtocolError("it is cut short") from None
        except RecursionError:
            raise LimitError("it is nested too deeply") from None

    def read_array(self, kind: str, data: bytes, at: int = 0) -> tuple[list[Any], int]:
        """Read a count, and then that many values of a named type."""
        key = f"array:{kind}"
        if key not in self._readers:
            array = ["array", {"countType": "varint", "type": kind}]
            self._readers[key] = compile_reader(array, self.schema, self.reader, key)
        return self.read(key, data, at)

    def write(self, kind: str, value: Any) -> bytes:
        out = bytearray()
        (self._writers.get(kind) or self.writer(kind))(out, value)
        return bytes(out)

    def field_type(self, name: str, *path: str) -> Type:
        """The type of a packet's field, looking through arrays."""
        kind = _PACKET + name
        for step in path:
            kind = self.schema.resolve(kind)
            while kind[0] != "container":
                kind = self.schema.resolve(kind[1]["type"])
            kind = next(field["type"] for field in kind[1] if field.get("name") == step)
        return kind

    def reader(self, kind: str) -> Reader:
        return self._compiled(kind, self._readers, compile_reader, self.reader)

    def writer(self, kind: str) -> Writer:
        return self._compiled(kind, self._writers, compile_writer, self.writer)

    def _compiled(
        self, kind: str, known: dict[str, Any], compiler: Callable[..., Any], named: Callable[[str], Any]
    ) -> Callable[..., Any]:
        if kind not in known:
            layout = self.schema.resolve(self.schema.types[kind])
            # A type that holds itself finds this while it is being compiled.
            known[kind] = lambda *arguments: known[kind](*arguments)
            try:
                known[kind] = compiler(layout, self.schema, named, kind)
            except BaseException:
                del known[kind]
                raise
        function: Callable[..., Any] = known[kind]
        return function

    def _stacks(self, types: dict[str, Type]) -> NbtStacks | ComponentStacks:
        if "SlotComponent" not in types:
            return NbtStacks(named_root="anonOptionalNbt" not in repr(types["slot"]))
        layouts = types["SlotComponent"][1][1]["type"][1]["fields"]
        types |= {COMPONENT + name: layout for name, layout in layouts.items()}
        names = self.schema.mapping("SlotComponentType") or {}
        known = {number: name for number, name in names.items() if name in layouts}
        return ComponentStacks(known, lambda name: self.reader(COMPONENT + name))


@cache
def codec_for(version: GameVersion, state: State, direction: Direction) -> Codec:
    return Codec(version, state, direction)
