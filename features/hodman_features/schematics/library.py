"""The schematics and pictures that players may name. A name is matched to a listing, never used as a path."""

from __future__ import annotations

import itertools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from hodman_protocol.errors import UsageError
from hodman_protocol.wording import quoted, suggestion

if TYPE_CHECKING:
    from hodman import Bot

SUFFIXES = (".litematic", ".schem", ".schematic", ".nbt")
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff", ".heic")

_DEEPEST = 4
_MOST_NAMED = 4
_NAME_TO_SAVE = re.compile(r"\w[\w-]{0,63}")
_UNFIT = re.compile(r"[^\w .,()\[\]+&'!#=-]")
# At four bytes a letter it still fits a file system's 255, with its ending and as a draft.
_LONGEST_UPLOAD_STEM = 56
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    # Relative to its folder, with forward slashes.
    name: str
    path: Path
    size: int

    @property
    def is_picture(self) -> bool:
        return self.name.lower().endswith(PICTURE_SUFFIXES)


def game_folder() -> Path:
    """Where Litematica keeps schematics, with the game's own launcher."""
    if sys.platform == "win32":
        return Path(os.environ.get("APPDATA") or Path.home()) / ".minecraft" / "schematics"
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support" / "minecraft" / "schematics"
    return Path.home() / ".minecraft" / "schematics"


class Library:
    """New files go in the first folder."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self.folders = folders

    @classmethod
    def of(cls, bot: Bot) -> Library:
        folders = [Path(folder) for folder in bot.settings.schematics.folders] or [game_folder()]
        return cls([bot.home.schematics, *folders])

    def entries(self) -> list[Entry]:
        found = {
            entry.name.lower(): entry for folder in reversed(self.folders) for entry in _entries_in(folder)
        }
        return [found[name] for name in sorted(found)]

    def containing(self, text: str) -> list[Entry]:
        """In the name, or as its whole ending."""
        wanted = _folded(text)
        ending = f".{wanted.removeprefix('.')}"
        named = ((entry, _folded(entry.name)) for entry in self.entries())
        return [
            entry
            for entry, name in named
            if _is_part(_spaced(wanted), _spaced(name)) or name.endswith(ending)
        ]

    def find(self, text: str, *, pictures_only: bool = False) -> Entry:
        """Schematics come first, since downloads often have a screenshot of the same name beside them."""
        entries = [entry for entry in self.entries() if entry.is_picture or not pictures_only]
        wanted = _folded(text).strip("\"'")
        tests: tuple[Callable[[str], bool], ...] = (
            lambda name: name == wanted,
            lambda name: wanted in (name.rpartition(".")[0], Path(name).name, Path(name).stem),
            lambda name: _is_part(wanted, name),
            lambda name: _is_part(_spaced(wanted), _spaced(name)),
        )
        for is_picture, test in itertools.product((False, True), tests):
            matches = [each for each in entries if each.is_picture == is_picture and test(_folded(each.name))]
            if len(matches) == 1:
                return matches[0]
            if matches:
                names = ", ".join(entry.name for entry in matches[:_MOST_NAMED])
                names += ", ..." if len(matches) > _MOST_NAMED else ""
                raise UsageError(f"{len(matches)} files match {quoted(text)}: {names}. Say more of the name.")
        near = suggestion(wanted, [Path(entry.name).stem.lower() for entry in entries])
        kind = "picture" if pictures_only else "schematic"
        raise UsageError(f"I have no {kind} like {quoted(text)}.{near or ' Say: list'}")

    def new_path(self, name: str) -> Path:
        stem = name.removesuffix(".litematic")
        if not _NAME_TO_SAVE.fullmatch(stem) or _WINDOWS_DEVICE.fullmatch(stem):
            raise UsageError(f"{quoted(name)} cannot be a file's name. Use letters, digits, - and _.")
        return self._unused(f"{stem}.litematic")

    def path_for_upload(self, name: str) -> Path:
        """As like the name as is safe on any system."""
        stem, dot, ending = _UNFIT.sub("_", unicodedata.normalize("NFC", name)).rpartition(".")
        if not stem or f"{dot}{ending}".lower() not in SUFFIXES + PICTURE_SUFFIXES:
            raise UsageError(f"{quoted(name)} is neither a picture nor a {', '.join(SUFFIXES)} file.")
        stem = " ".join(stem.split())[:_LONGEST_UPLOAD_STEM]
        is_reserved = stem[:1] in ("", ".", "'") or _WINDOWS_DEVICE.fullmatch(stem.partition(".")[0].strip())
        return self._unused(f"{'_' * bool(is_reserved)}{stem}.{ending}")

    def _unused(self, name: str) -> Path:
        if any(_folded(entry.name) == _folded(name) for entry in self.entries()):
            raise UsageError(f"I already have {name}, and never overwrite. Choose another name.")
        return self.folders[0] / name


def _entries_in(folder: Path) -> Iterator[Entry]:
    # Unlike Path's own, this does not raise for a ~name that is nobody's.
    root = Path(os.path.expanduser(folder)).resolve()  # noqa: PTH111
    for parent, children, names in os.walk(root):
        depth = len(Path(parent).relative_to(root).parts)
        children[:] = [child for child in children if depth < _DEEPEST and not child.startswith(".")]
        for path in (
            Path(parent, name) for name in names if name.lower().endswith(SUFFIXES + PICTURE_SUFFIXES)
        ):
            # One file that is locked, or has just gone, must not hide the others.
            with suppress(OSError):
                # A link may lead out of the folder.
                if path.is_file() and not path.name.startswith(".") and path.resolve().is_relative_to(root):
                    # A name that is not UTF-8 could not be said in chat.
                    name = os.fsencode(path.relative_to(root).as_posix()).decode(errors="replace")
                    yield Entry(name, path, path.stat().st_size)


def _is_part(text: str, name: str) -> bool:
    """It may run on into the file's ending, but not start there."""
    return 0 <= name.find(text) < name.rindex(".")


def _spaced(text: str) -> str:
    return text.replace("_", " ").replace("-", " ")


def _folded(text: str) -> str:
    # macOS may store an accent apart from its letter, where chat has them as one character.
    return " ".join(unicodedata.normalize("NFC", text).lower().split())
