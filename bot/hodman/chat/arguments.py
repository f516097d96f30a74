"""Turns a command's words into the values that its type hints ask for."""

from __future__ import annotations

import math
import re
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Annotated, Any, Literal, TypeAlias

from hodman.chat.caller import Caller, CommandError
from hodman.config.keys import SWITCH_WORDS
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry
from hodman_protocol.wording import quoted, suggestion

# The rest of the line, spaces and all.
Text: TypeAlias = Annotated[str, "the rest of the line"]

WORLD_EDGE = 30_000_000

_COORDINATE = re.compile(r"(~?)([+-]?\d{1,12}(?:\.\d{1,20})?)?,?", re.ASCII)


class BadWords(CommandError):
    """The words do not fit the parameters, so the reply ends with the command's usage."""


@dataclass
class Words:
    """What is left of the line, and what it takes to understand it."""

    left: list[str]
    caller: Caller
    registry: Registry

    def take(self) -> str:
        if not self.left:
            raise BadWords("Something is missing.")
        return self.left.pop(0)


@dataclass(frozen=True)
class Reader:
    read: Callable[[Words], Any]
    # How the usage line shows it, if not by the parameter's name.
    shown: str | None = None


def reader_for(hint: Any) -> Reader:
    """Raises TypeError for a hint that chat cannot supply."""
    origin, members = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        return _either([reader_for(member) for member in members if member is not types.NoneType])
    if origin is Literal:
        return _choice({str(member).lower(): member for member in members})
    if isinstance(hint, type) and issubclass(hint, Enum):
        return _choice({member.name.lower(): member for member in hint})
    if hint not in _READERS:
        raise TypeError(f"a command cannot take a {getattr(hint, '__name__', hint)}")
    return _READERS[hint]


def _either(readers: list[Reader]) -> Reader:
    def read(words: Words) -> Any:
        for reader in readers[:-1]:
            before = list(words.left)
            try:
                return reader.read(words)
            except BadWords:
                words.left = before
        return readers[-1].read(words)

    return readers[0] if len(readers) == 1 else Reader(read)


def _choice(values: dict[str, Any], shown: str | None = None) -> Reader:
    def read(words: Words) -> Any:
        word = words.take().lower()
        if word not in values:
            raise BadWords(f"{quoted(word)} does not go there.{suggestion(word, values)}")
        return values[word]

    return Reader(read, shown or "|".join(values))


def _whole_number(words: Words) -> int:
    word = words.take()
    if not re.fullmatch(r"[+-]?\d{1,12}", word, re.ASCII):
        raise BadWords(f"{quoted(word)} is not a whole number.")
    return int(word)


def _number(words: Words) -> float:
    word = words.take()
    if not re.fullmatch(r"[+-]?(\d{1,12}(\.\d*)?|\.\d+)", word, re.ASCII):
        raise BadWords(f"{quoted(word)} is not a number.")
    return float(word)


def _rest_of_line(words: Words) -> str:
    text = " ".join([words.take(), *words.left])
    words.left = []
    return text


def _position(words: Words) -> BlockPos:
    return BlockPos(*(_coordinate(words, axis) for axis in range(3)))


def _coordinate(words: Words, axis: int) -> int:
    word = words.take()
    match = _COORDINATE.fullmatch(word)
    if match is None or not any(match.groups()):
        raise BadWords(f"{quoted(word)} is not a coordinate.")
    value = float(match[2] or 0)
    if match[1]:
        if (origin := words.caller.position) is None:
            raise CommandError("I can't see you, so I can't work out ~. Come closer, or give numbers.")
        value += origin[axis]
    if abs(value) > WORLD_EDGE:
        raise CommandError(f"{word} is outside the world.")
    return math.floor(value)


_READERS: dict[Any, Reader] = {
    str: Reader(Words.take),
    Text: Reader(_rest_of_line),
    int: Reader(_whole_number),
    float: Reader(_number),
    bool: _choice(SWITCH_WORDS, "on|off"),
    BlockPos: Reader(_position, "x y z"),
    BlockState: Reader(lambda words: words.registry.block_named(words.take())),
}
