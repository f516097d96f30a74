"""Reading hodman.toml, and changing one key of it with the user's comments kept."""

from __future__ import annotations

import difflib
import itertools
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from hodman.config.keys import KEYS, Key
from hodman.config.settings import FORMAT_VERSION, Settings
from hodman.files import read_user_text, replace_file
from hodman_protocol.errors import HodmanError, UsageError

_SECTIONS = {key.section for key in KEYS.values()}


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path

    def load(self) -> Settings:
        """The defaults, where there is no file."""
        if not self.path.exists():
            return Settings()
        text = read_user_text(self.path)
        try:
            return _settings_from(tomllib.loads(text))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UsageError(f"{self.path} is not valid TOML: {error}.{_hint(text, error)}") from None
        except UsageError as error:
            raise UsageError(f"{self.path}: {error}") from None

    def remember(self, key: Key, value: Any) -> None:
        # A file that was broken by hand since it was loaded is reported, not overwritten.
        self.load()
        document = tomlkit.parse(read_user_text(self.path) if self.path.exists() else default_text())
        document.setdefault(key.section, tomlkit.table())[key.name] = value
        try:
            replace_file(self.path, tomlkit.dumps(document).encode())
        except OSError as error:
            raise HodmanError(f"Cannot write {self.path.name}: {error.strerror}.") from None


def default_text() -> str:
    """A file with every key at its default, commented out."""
    lines = ["# hodman's settings. Every key is optional, and flags win.", f"version = {FORMAT_VERSION}"]
    for section, keys in itertools.groupby(KEYS.values(), lambda key: key.section):
        lines += ["", f"[{section}]"]
        for key in keys:
            lines += [f"# {key.description}", f"# {tomlkit.dumps({key.name: key.default}).strip()}"]
    return "\n".join(lines) + "\n"


def _hint(text: str, error: Exception) -> str:
    number = re.search(r"at line (\d+)", str(error))
    line = text.split("\n")[int(number[1]) - 1] if number else ""
    if line.startswith("```"):
        return " Delete the lines that begin with ```."
    if "\\" in line:
        return " Write text with a backslash, such as a Windows path, in 'single quotes'."
    # Escaping shows what a word processor put in: curly quotes, or a no-break space.
    name = re.match(r"\s*(\w+)\s*=", line)
    if name and any(key.name == name[1] and not key.is_secret for key in KEYS.values()):
        return f" That line is {line[:80]!a}."
    # Any other line may be a part of one that holds a password.
    odd = "".join(dict.fromkeys(re.findall("[\xa0\u2000-\u206f]", line)))
    return f" That line holds {odd!a}, where TOML needs plain quotes and spaces." if odd else ""


def _settings_from(document: Mapping[str, Any]) -> Settings:
    settings = Settings()
    version = document.get("version", FORMAT_VERSION)
    if type(version) is not int or version != FORMAT_VERSION:
        hint = "A later hodman may read it" if type(version) is int else "Write it without quotes"
        raise UsageError(f"version must be {FORMAT_VERSION}, not {version!r}. {hint}.")
    for section, table in document.items():
        if section == "plugins":
            if not isinstance(table, dict) or not all(isinstance(each, dict) for each in table.values()):
                raise UsageError("each plugin's settings go under a heading such as [plugins.greeter].")
            settings.plugins = table
        elif section in _SECTIONS and isinstance(table, dict):
            for name, value in table.items():
                _key_named(f"{section}.{name}").set(settings, value)
        elif section != "version":
            raise _unknown(section)
    return settings


def _key_named(name: str) -> Key:
    if name not in KEYS:
        raise _unknown(name)
    return KEYS[name]


def _unknown(name: str) -> UsageError:
    section, _, last = name.lower().replace("-", "_").rpartition(".")
    if not section and (headings := difflib.get_close_matches(last, _SECTIONS, 1, 0.75)):
        return UsageError(f"{name} is not a setting. Did you mean the heading [{headings[0]}]?")
    by_name = {key.name: key for key in KEYS.values()}
    if near := difflib.get_close_matches(last, by_name, 1):
        key = by_name[near[0]]
        return UsageError(f"{name} is not a setting. Did you mean {key.name}, under [{key.section}]?")
    known = [key.name for key in KEYS.values() if key.section == section] or sorted(_SECTIONS)
    return UsageError(f"{name} is not a setting. Allowed there: {', '.join(known)}.")
