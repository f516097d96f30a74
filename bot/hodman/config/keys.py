"""One setting at a time: what it allows, and how to check, read and write it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

import msgspec

from hodman.config.settings import Settings
from hodman_protocol.errors import UsageError

SWITCH_WORDS = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}
_EMPTY_WORDS = ("none", "off", '""')


@dataclass(frozen=True)
class Key:
    section: str
    name: str
    default: Any
    annotation: Any

    def __str__(self) -> str:
        return f"{self.section}.{self.name}"

    @property
    def description(self) -> str:
        return self._meta.description or ""

    @property
    def is_everyday(self) -> bool:
        return bool(self._meta.extra and self._meta.extra["everyday"])

    @property
    def is_secret(self) -> bool:
        return bool(self._meta.extra and self._meta.extra["secret"])

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self._type) if get_origin(self._type) is Literal else ()

    @property
    def allowed(self) -> str:
        if self.choices:
            *others, last = self.choices
            return f"{', '.join(others)} or {last}"
        if self.name == "prefix":
            return "1 to 8 characters, without spaces or slashes"
        if self.name == "on_join":
            return 'a list of one-line commands, such as ["login secret", "server survival"]'
        if self.name == "hosts":
            return 'a list of bare host names, such as ["desk.example.org"]'
        if self._type is int:
            return f"a whole number from {self._meta.ge} to {self._meta.le}"
        return {bool: "true or false", str: "text in quotes"}.get(self._type, 'a list such as ["one", "two"]')

    def get(self, settings: Settings) -> Any:
        return getattr(getattr(settings, self.section), self.name)

    def set(self, settings: Settings, value: object) -> None:
        setattr(getattr(settings, self.section), self.name, self.check(value))

    def check(self, value: object) -> Any:
        if isinstance(value, str) and get_origin(self._type) is tuple:
            value = [value]
        elif isinstance(value, str) and self.choices:
            value = value.strip().lower()
        try:
            return msgspec.convert(value, self.annotation)
        except msgspec.ValidationError:
            given = "" if self.is_secret else f", not {repr(value)[:60]}"
            raise UsageError(f"{self} must be {self.allowed}{given}.") from None

    def parse(self, text: str) -> Any:
        """The value that a player means by this word."""
        word = text.lower()
        if self._type is bool:
            return self.check(SWITCH_WORDS.get(word, text))
        if self._type is int:
            return self.check(int(word) if word.isascii() and word.isdigit() else text)
        return self.check("" if word in _EMPTY_WORDS and self.default == "" else word)

    @property
    def _type(self) -> Any:
        return get_args(self.annotation)[0]

    @property
    def _meta(self) -> msgspec.Meta:
        meta: msgspec.Meta = get_args(self.annotation)[1]
        return meta


def _all_keys() -> Iterator[Key]:
    for section in msgspec.structs.fields(Settings):
        if section.name != "plugins":
            for key in msgspec.structs.fields(section.type):
                yield Key(section.name, key.name, key.default, key.type)


KEYS = {str(key): key for key in _all_keys()}
