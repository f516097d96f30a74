"""Turns a ProtoDef type into the source of a function that writes it.

A writer ignores keys that its version has no field for, so one dict can serve every version.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from hodman_protocol.wire.primitives import Writer
from hodman_protocol.wire.schema import NUMBER_CODES, Field, Schema, Scopes, Source, Type
from hodman_protocol.wire.varint import varint


def compile_writer(kind: Type, schema: Schema, named: Callable[[str], Writer], label: str) -> Writer:
    """`named` gives the writer of another type by its name."""
    source = Source({"varint": varint})
    _Compiler(source, schema, named).write(kind, "value", [])
    return source.build("out, value", label)


class _Compiler:
    """Each method adds the lines that write the value of an expression."""

    def __init__(self, source: Source, schema: Schema, named: Callable[[str], Writer]) -> None:
        self._source = source
        self._schema = schema
        self._named = named

    def write(self, kind: Type, value: str, scopes: Scopes) -> None:
        plain = self._schema.plain(kind)
        if plain == "void":
            return
        if plain == "varint":
            self._source.add(f"out += varint({value})")
        elif code := self._schema.number_code(plain):
            self._numbers(code, [value])
        elif isinstance(plain, str) or isinstance(kind, str):
            writer = self._source.constant(self._named(plain if isinstance(plain, str) else kind))
            self._source.add(f"{writer}(out, {value})")
        else:
            _STRUCTURES[plain[0]](self, plain[1], value, scopes)

    def _numbers(self, codes: str, values: list[str]) -> None:
        pack = self._source.constant(self._source.layout(codes).pack)
        self._source.add(f"out += {pack}({', '.join(values)})")

    def _count(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        if "countType" in arguments:
            self.write(arguments["countType"], f"len({value})", scopes)
            return
        count = arguments["count"]
        expected = count if isinstance(count, int) else self._schema.look_up(count, scopes).code
        self._source.add(f"if len({value}) != {expected}: raise ValueError('a field has the wrong length')")

    def container(self, fields: list[dict[str, Any]], value: str, scopes: Scopes) -> None:
        scope: dict[str, Field] = {}
        for codes, run in self._schema.runs(fields):
            values = [value if field.get("anon") else f"{value}[{field['name']!r}]" for field in run]
            if codes:
                self._numbers(codes, values)
            else:
                self.write(run[0]["type"], values[0], [*scopes, scope])
            for field, code in zip(run, values, strict=True):
                scope[field.get("name", "")] = Field(code, field["type"])

    def array(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        if self._schema.number_code(arguments["type"]) == NUMBER_CODES["u8"]:
            self.buffer(arguments, value, scopes)
            return
        self._count(arguments, value, scopes)
        self._each(arguments["type"], value, scopes)

    def _each(self, kind: Type, values: str, scopes: Scopes) -> None:
        item = self._source.variable()
        with self._source.block(f"for {item} in {values}"):
            self.write(kind, item, scopes)

    def buffer(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        self._count(arguments, value, scopes)
        self._source.add(f"out += {value}")

    def option(self, kind: Type, value: str, scopes: Scopes) -> None:
        self._source.add(f"out.append({value} is not None)")
        with self._source.block(f"if {value} is not None"):
            self.write(kind, value, scopes)

    def switch(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        subject = self._schema.look_up(arguments["compareTo"], scopes)
        keyword = "if"
        for labels, kind in self._schema.cases(arguments, subject):
            with self._source.block(f"{keyword} {subject.code} in {self._source.constant(labels)}"):
                self.write(kind, value, scopes)
            keyword = "elif"
        with self._source.block("else"):
            self.write(arguments.get("default", "void"), value, scopes)

    def bitfield(self, parts: list[dict[str, Any]], value: str, scopes: Scopes) -> None:
        left = size = sum(part["size"] for part in parts)
        terms = []
        for part in parts:
            left -= part["size"]
            terms.append(f"(int({value}[{part['name']!r}]) & {(1 << part['size']) - 1}) << {left}")
        self._source.add(f"out += ({' | '.join(terms)}).to_bytes({size // 8})")

    def holder(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        with self._source.block(f"if isinstance({value}, int)"):
            self._source.add(f"out += varint({value} + 1)")
        with self._source.block("else"):
            self._source.add("out.append(0)")
            self.write(arguments["otherwise"]["type"], f"{value}['inline']", scopes)

    def holder_set(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        with self._source.block(f"if isinstance({value}, str)"):
            self._source.add("out.append(0)")
            self.write(arguments["base"]["type"], value, scopes)
        with self._source.block("else"):
            self._source.add(f"out += varint(len({value}) + 1)")
            self._each(arguments["otherwise"]["type"], value, scopes)

    def terminated(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        self._each(arguments["type"], value, scopes)
        self._source.add(f"out.append({arguments['endVal']})")

    def chained(self, arguments: Mapping[str, Any], value: str, scopes: Scopes) -> None:
        item, start = self._source.variable(), self._source.variable()
        with self._source.block(f"for {item} in {value}"):
            self._source.add(f"{start} = len(out)")
            self.write(arguments["type"], item, scopes)
            self._source.add(f"out[{start}] |= 128")
        self._source.add(f"out[{start}] &= 127")


_STRUCTURES: dict[str, Callable[[_Compiler, Any, str, Scopes], None]] = {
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
