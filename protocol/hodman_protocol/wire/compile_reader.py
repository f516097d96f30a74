"""Turns a ProtoDef type into the source of a function that reads it."""

from __future__ import annotations

import struct
from collections.abc import Callable, Mapping
from typing import Any

from hodman_protocol.errors import ProtocolError
from hodman_protocol.wire.primitives import Reader, check_count, check_length, spend
from hodman_protocol.wire.schema import NUMBER_CODES, Field, Schema, Scopes, Source, Type
from hodman_protocol.wire.varint import read_varint

_NAMESPACE = {
    "read_varint": read_varint,
    "check_count": check_count,
    "check_length": check_length,
    "spend": spend,
    "unpack_from": struct.unpack_from,
    "ProtocolError": ProtocolError,
}


def compile_reader(kind: Type, schema: Schema, named: Callable[[str], Reader], label: str) -> Reader:
    """`named` gives the reader of another type by its name."""
    source = Source(_NAMESPACE)
    value = _Compiler(source, schema, named).read(kind, [])
    source.add(f"return {value}, at")
    return source.build("data, at, budget", label)


class _Compiler:
    """Each method adds the lines that read a value, and returns an expression for it."""

    def __init__(self, source: Source, schema: Schema, named: Callable[[str], Reader]) -> None:
        self._source = source
        self._schema = schema
        self._named = named

    def read(self, kind: Type, scopes: Scopes) -> str:
        plain = self._schema.plain(kind)
        if plain == "void":
            return "None"
        if plain == "varint":
            return self._varint()
        if code := self._schema.number_code(plain):
            return self._numbers(code)[0]
        if isinstance(plain, str) or isinstance(kind, str):
            value = self._source.variable()
            reader = self._source.constant(self._named(plain if isinstance(plain, str) else kind))
            self._source.add(f"{value}, at = {reader}(data, at, budget)")
            return value
        return _STRUCTURES[plain[0]](self, plain[1], scopes)

    def _assign(self, code: str) -> str:
        value = self._source.variable()
        self._source.add(f"{value} = {code}")
        return value

    def _varint(self) -> str:
        value = self._assign("data[at]")
        self._source.add(f"if {value} < 128: at += 1")
        self._source.add(f"else: {value}, at = read_varint(data, at)")
        return value

    def _numbers(self, codes: str) -> list[str]:
        layout = self._source.layout(codes)
        values = [self._source.variable() for _ in codes]
        self._source.add(f"{', '.join(values)}, = {self._source.constant(layout.unpack_from)}(data, at)")
        self._source.add(f"at += {layout.size}")
        return values

    def _count(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        if "countType" in arguments:
            return self.read(arguments["countType"], scopes)
        count = arguments["count"]
        return str(count) if isinstance(count, int) else self._schema.look_up(count, scopes).code

    def container(self, fields: list[dict[str, Any]], scopes: Scopes) -> str:
        scope: dict[str, Field] = {}
        entries = []
        for codes, run in self._schema.runs(fields):
            values = self._numbers(codes) if codes else [self.read(run[0]["type"], [*scopes, scope])]
            for field, value in zip(run, values, strict=True):
                if field.get("anon"):
                    entries.append(f"**({value} or {{}})")
                else:
                    scope[field["name"]] = Field(value, field["type"])
                    entries.append(f"{field['name']!r}: {value}")
        return self._assign(f"{{{', '.join(entries)}}}")

    def array(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        source = self._source
        count = self._count(arguments, scopes)
        code = self._schema.number_code(arguments["type"])
        if code == NUMBER_CODES["u8"]:
            return self._slice(count)
        source.add(f"check_count({count}, data, at, budget)")
        if code:
            values = self._assign(f"list(unpack_from(f'>{{{count}}}{code}', data, at))")
            source.add(f"at += {count} * {source.layout(code).size}")
            return values
        values = self._assign("[]")
        with source.block(f"for _ in range({count})"):
            source.add(f"{values}.append({self.read(arguments['type'], scopes)})")
        return values

    def _slice(self, count: str) -> str:
        self._source.add(f"check_length({count}, data, at)")
        value = self._assign(f"data[at : at + {count}]")
        self._source.add(f"at += {count}")
        return value

    def buffer(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        return self._slice(self._count(arguments, scopes))

    def option(self, kind: Type, scopes: Scopes) -> str:
        value = self._assign("None")
        self._source.add("at += 1")
        with self._source.block("if data[at - 1]"):
            self._source.add(f"{value} = {self.read(kind, scopes)}")
        return value

    def switch(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        source = self._source
        subject = self._schema.look_up(arguments["compareTo"], scopes)
        value = source.variable()
        keyword = "if"
        for labels, kind in self._schema.cases(arguments, subject):
            with source.block(f"{keyword} {subject.code} in {source.constant(labels)}"):
                source.add(f"{value} = {self.read(kind, scopes)}")
            keyword = "elif"
        if known := self._schema.mapping(subject.type):
            # Nothing tells how long an unknown kind is, so reading on would give nonsense.
            with source.block(f"{keyword} {subject.code} not in {source.constant(known)}"):
                what = arguments["compareTo"]
                source.add(f"raise ProtocolError(f'it has an unknown {what}, {{{subject.code}}}')")
        with source.block("else"):
            source.add(f"{value} = {self.read(arguments.get('default', 'void'), scopes)}")
        return value

    def bitfield(self, parts: list[dict[str, Any]], scopes: Scopes) -> str:
        left = sum(part["size"] for part in parts)
        packed = self._assign(f"int.from_bytes({self._slice(str(left // 8))})")
        entries = []
        for part in parts:
            left -= part["size"]
            sign = 1 << part["size"] - 1 if part["signed"] else 0
            mask = (1 << part["size"]) - 1
            entries.append(f"{part['name']!r}: ({packed} >> {left} & {mask} ^ {sign}) - {sign}")
        return self._assign(f"{{{', '.join(entries)}}}")

    def holder(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        """A registry id, or else an entry given in place, as {"inline": entry}."""
        value = self._assign(f"{self._varint()} - 1")
        with self._source.block(f"if {value} == -1"):
            self._source.add(f"{value} = {{'inline': {self.read(arguments['otherwise']['type'], scopes)}}}")
        return value

    def holder_set(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        """A tag's name, or a list of registry ids."""
        value = self._assign(f"{self._varint()} - 1")
        with self._source.block(f"if {value} == -1"):
            self._source.add(f"{value} = {self.read(arguments['base']['type'], scopes)}")
        with self._source.block("else"):
            array = {"count": "length", "type": arguments["otherwise"]["type"]}
            self._source.add(f"{value} = {self.array(array, [{'length': Field(value, 'varint')}])}")
        return value

    def terminated(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        values = self._assign("[]")
        with self._source.block(f"while data[at] != {arguments['endVal']}"):
            self._source.add("spend(1, budget)")
            self._source.add(f"{values}.append({self.read(arguments['type'], scopes)})")
        self._source.add("at += 1")
        return values

    def chained(self, arguments: Mapping[str, Any], scopes: Scopes) -> str:
        """Entries whose first field's top bit says that another follows."""
        first = arguments["type"][1][0]["name"]
        values, more = self._assign("[]"), self._assign("True")
        with self._source.block(f"while {more}"):
            self._source.add("spend(1, budget)")
            self._source.add(f"{more} = data[at] > 127")
            self._source.add(f"{values}.append({self.read(arguments['type'], scopes)})")
            self._source.add(f"{values}[-1][{first!r}] &= 127")
        return values


_STRUCTURES: dict[str, Callable[[_Compiler, Any, Scopes], str]] = {
    "container": _Compiler.container,
    "array": _Compiler.array,
    "buffer": _Compiler.buffer,
    "option": _Compiler.option,
    "switch": _Compiler.switch,
    "bitfield": _Compiler.bitfield,
    "registryEntryHolder": _Compiler.holder,
    "registryEntryHolderSet": _Compiler.holder_set,
    "entityMetadataLoop": _Compiler.terminated,
    "topBitSetTerminatedArray": _Compiler.chained,
}
