"""Reads a command's arguments one by one."""

import json
import math
import re
from typing import Any

import nbtlib

from hodman_features.practice.rules.chat import translated
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_protocol.blocks import BlockState, short_name
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import Component

_WORD_PARTS = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""", re.DOTALL)
_SELECTOR = re.compile(r"@([aeps])(?:\[(.*)\])?")
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)")
_CONTROLS = {"n": "\n", "t": "\t", "s": " ", "b": "\b", "f": "\f", "r": "\r"}
_WORLD_EDGE = 30_000_000


class CommandFailed(Exception):
    def __init__(self, key: str, *values: object) -> None:
        super().__init__(key)
        self.component = translated(key, *values)


def bad_argument() -> CommandFailed:
    return CommandFailed("command.unknown.argument")


def _unescaped(escape: re.Match[str]) -> str:
    """Resolves the escapes that nbtlib does not know, and leaves it the others."""
    code = escape[1]
    if len(code) == 1:
        return _CONTROLS.get(code, escape[0])
    letter = chr(int(code[1:], 16))
    return f"\\{letter}" if letter in '\\"' else letter


def from_json(text: object) -> Component:
    try:
        return json.loads(str(text))
    except (ValueError, RecursionError) as error:
        raise CommandFailed("argument.component.invalid", text) from error


class Arguments:
    def __init__(self, player: PlayerState, text: str) -> None:
        self.player = player
        self._text = text

    def __bool__(self) -> bool:
        return bool(self._text)

    def finish(self) -> None:
        if self._text:
            raise bad_argument()

    def rest(self) -> str:
        if not self._text:
            raise CommandFailed("command.unknown.command")
        text, self._text = self._text, ""
        return text

    def word(self) -> str:
        """Up to the next space that is outside brackets and quotes."""
        text, depth = self.rest(), 0
        for part in _WORD_PARTS.finditer(text):
            depth += (part[0] in ("[", "{")) - (part[0] in ("]", "}"))
            if part[0] == " " and depth <= 0:
                self._text = text[part.end() :]
                return text[: part.start()]
        return text

    def take(self, *choices: str) -> str | None:
        """The next word, if it is one of these."""
        return self.word() if self._text.partition(" ")[0] in choices else None

    def choice(self, *choices: str) -> str:
        if (word := self.take(*choices)) is None:
            raise bad_argument()
        return word

    def number(self, origin: float | None = None) -> float:
        word = self.word()
        if origin is not None and word.startswith("~"):
            return origin + (_number(word[1:]) if word[1:] else 0)
        return _number(word)

    def integer(self) -> int:
        if not re.fullmatch(r"-?\d{1,10}", word := self.word()):
            raise CommandFailed("parsing.int.invalid", word)
        return int(word)

    def coordinate(self, origin: float) -> int:
        return math.floor(self.number(origin)) if self._text.startswith("~") else self.integer()

    def cell(self) -> BlockPos:
        return BlockPos(*map(self.coordinate, self.player.position))

    def point(self) -> Vec3:
        """Whole numbers for x and z mean the middle of the block."""
        parts = []
        for axis, origin in enumerate(self.player.position):
            whole = axis != 1 and self._text.partition(" ")[0].lstrip("-").isdigit()
            parts.append(self.number(origin) + 0.5 * whole)
        return Vec3(*parts)

    def starts_with_number(self) -> bool:
        return bool(re.match(r"(~|-?[\d.]+)\S* \S+ \S", self._text))

    def block(self) -> tuple[BlockState, dict[str, Any]]:
        """A block with only the properties that were given, and its data."""
        text, brace, data = self.word().partition("{")
        try:
            state = BlockState.parse(text)
        except UsageError as error:
            raise bad_argument() from error
        block = self.player.world.registry.blocks.get(state.name)
        if block is None:
            raise CommandFailed("argument.block.id.invalid", state.qualified_name)
        for key, value in state.properties.items():
            if value not in block.properties.get(key, ()):
                raise CommandFailed("argument.block.property.invalid", state.qualified_name, value, key)
        return state, self.snbt(brace + data) if brace else {}

    def snbt(self, text: str) -> Any:
        if self.player.game.quirks.text_is_snbt:
            text = _ESCAPE.sub(_unescaped, text)
        try:
            return nbtlib.parse_nbt(text).unpack()
        except (ValueError, RecursionError) as error:
            raise bad_argument() from error

    def component(self) -> Component:
        return self.snbt(self.rest()) if self.player.game.quirks.text_is_snbt else from_json(self.rest())

    def entities(self) -> list[Entity]:
        word, game = self.word(), self.player.game
        selector = _SELECTOR.fullmatch(word)
        if selector is None:
            return [player] if (player := game.find(word)) else []
        found: list[Entity] = list(game.online) if selector[1] == "a" else [self.player]
        if selector[1] == "e":
            found = [entity for level in game.levels for entity in level.entities.values()]
        for option in filter(None, (selector[2] or "").split(",")):
            key, _, value = (part.strip().strip('"') for part in option.partition("="))
            found = _filtered(found, key, value)
        return found

    def players(self) -> list[PlayerState]:
        found = self.entities()
        players = [player for player in self.player.game.online if player in found]
        if not players:
            raise CommandFailed("argument.entity.notfound.player")
        return players


def _filtered(found: list[Entity], key: str, value: str) -> list[Entity]:
    if key == "type":
        return [entity for entity in found if entity.kind == short_name(value)]
    if key == "tag":
        return [entity for entity in found if value in entity.tags]
    if key == "name":
        return [entity for entity in found if getattr(entity, "name", None) == value]
    if key == "limit" and re.fullmatch(r"\d{1,10}", value):
        return found[: int(value)]
    raise CommandFailed("argument.entity.options.unknown", key)


def _number(word: str) -> float:
    if not re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", word) or abs(float(word)) > _WORLD_EDGE:
        raise CommandFailed("parsing.double.invalid", word)
    return float(word)
