"""What the compilers of readers and of writers share: the ProtoDef type language, and source under way.

Values are plain. A container is a dict, an option is its value or None, and mappers and flag sets stay
integers, so that a table which names an enum in one version and not in the next changes nothing above.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

# A name, or [kind, arguments].
Type: TypeAlias = Any

NUMBER_CODES = {
    "bool": "?",
    "i8": "b",
    "u8": "B",
    "i16": "h",
    "u16": "H",
    "i32": "i",
    "u32": "I",
    "i64": "q",
    "u64": "Q",
    "f32": "f",
    "f64": "d",
}


class Field(NamedTuple):
    """A value that a later switch or count can refer to: the expression for it, and its type."""

    code: str
    type: Type


# The fields of each enclosing container, innermost last.
Scopes: TypeAlias = list[dict[str, Field]]


class Schema:
    """The named types of one state and direction. `natives` are those that are written by hand."""

    def __init__(self, types: Mapping[str, Type], natives: Mapping[str, object]) -> None:
        self.types = types
        self.natives = natives

    def resolve(self, kind: Type) -> Type:
        """Follow aliases and fill in parameters, down to a native's name or a structure."""
        while isinstance(kind, str):
            if kind in self.natives or self.types.get(kind, "native") == "native":
                return kind
            kind = self.types[kind]
        template = self.types.get(kind[0], "native")
        if template == "native":
            return kind
        given = {f"${name}": value for name, value in kind[1].items()}
        arguments = {
            key: given.get(value, value) if isinstance(value, str) else value
            for key, value in template[1].items()
        }
        return [template[0], arguments]

    def plain(self, kind: Type) -> Type:
        """As `resolve`, with mappers and flag sets reduced to the integers that carry them."""
        kind = self.resolve(kind)
        while not isinstance(kind, str) and kind[0] in ("mapper", "bitflags"):
            kind = self.resolve(kind[1]["type"])
        return kind

    def number_code(self, kind: Type) -> str | None:
        kind = self.plain(kind)
        return NUMBER_CODES.get(kind) if isinstance(kind, str) else None

    def mapping(self, kind: Type) -> dict[int, str] | None:
        kind = self.resolve(kind)
        if isinstance(kind, str) or kind[0] != "mapper":
            return None
        return {int(number, 0): name for number, name in kind[1]["mappings"].items()}

    def runs(self, fields: list[dict[str, Any]]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """A container's fields, with neighbouring numbers merged under one struct format."""
        for fixed, group in itertools.groupby(fields, lambda field: bool(self.number_code(field["type"]))):
            run = list(group)
            if fixed:
                yield "".join(self.number_code(field["type"]) or "" for field in run), run
            else:
                yield from (("", [field]) for field in run)

    def look_up(self, path: str, scopes: Scopes) -> Field:
        name, *parts = (part for part in path.split("/") if part != "..")
        field = next(scope[name] for scope in reversed(scopes) if name in scope)
        for part in parts:
            kind = self.resolve(field.type)
            if kind[0] == "bitflags":
                field = Field(f"({field.code} >> {kind[1]['flags'].index(part)} & 1)", "bool")
            else:
                field = Field(f"{field.code}[{part!r}]", "varint")
        return field

    def cases(self, switch: Mapping[str, Any], subject: Field) -> list[tuple[set[Any], Type]]:
        """A switch's branches: the values that select each, and its type."""
        numbers = {name: number for number, name in (self.mapping(subject.type) or {}).items()}
        branches: dict[str, tuple[set[Any], Type]] = {}
        for label, kind in switch["fields"].items():
            if numbers and label not in numbers:
                continue
            value = numbers.get(label, {"true": 1, "false": 0}.get(label, label))
            if isinstance(value, str) and value.lstrip("-").isdigit():
                value = int(value)
            branches.setdefault(repr(kind), (set(), kind))[0].add(value)
        return list(branches.values())


class Source:
    """The body of one function."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        self._namespace = dict(namespace)
        self._lines: list[str] = []
        self._depth = 1
        self._counter = itertools.count()

    def add(self, line: str) -> None:
        self._lines.append("    " * self._depth + line)

    @contextmanager
    def block(self, header: str) -> Iterator[None]:
        self.add(f"{header}:")
        self._depth += 1
        length = len(self._lines)
        yield
        if len(self._lines) == length:
            self.add("pass")
        self._depth -= 1

    def variable(self) -> str:
        return f"v{next(self._counter)}"

    def constant(self, value: object) -> str:
        name = f"c{next(self._counter)}"
        self._namespace[name] = value
        return name

    def layout(self, codes: str) -> struct.Struct:
        return struct.Struct(f">{codes}")

    def build(self, parameters: str, label: str) -> Callable[..., Any]:
        # The source comes from the bundled tables alone, never from the network.
        text = "\n".join([f"def compiled({parameters}):", *(self._lines or ["    pass"])])
        exec(compile(text, f"<{label}>", "exec"), self._namespace)
        function: Callable[..., Any] = self._namespace["compiled"]
        return function
