"""The library's files, their thumbnails, and uploads."""

from __future__ import annotations

import io
import math
from contextlib import suppress
from functools import lru_cache, partial
from typing import IO, TYPE_CHECKING, NamedTuple

from hodman import Bot
from hodman_features.jobs import Jobs, file_size
from hodman_features.mapart import read_picture
from hodman_features.schematics import (
    Entry,
    Limits,
    SchematicError,
    naming,
    read_schematic,
    render,
    write_whole,
)
from hodman_features.web.spare_time import SpareTime
from hodman_protocol.errors import UsageError
from hodman_protocol.registry import Registry
from hodman_protocol.wording import counted, quoted

if TYPE_CHECKING:
    from PIL.Image import Image

_THUMBNAIL_SIDE, _THUMBNAILS_KEPT = 360, 256
_LISTING_SECONDS = 2.0


class Glimpse(NamedTuple):
    """`facts` are a file's measures, or why it cannot be read, and then it has no `png`."""

    facts: str
    png: bytes


class Files:
    def __init__(self, bot: Bot, jobs: Jobs, spare_time: SpareTime) -> None:
        self._bot, self._library, self._limits = bot, jobs.library, jobs.selections.limits
        self._spare_time = spare_time
        self._entries: dict[str, tuple[Entry, int]] = {}
        self._listed_at = -math.inf
        self._glimpse = lru_cache(_THUMBNAILS_KEPT)(partial(_glimpse, self._limits))

    async def listing(self) -> list[dict[str, object]]:
        if self._bot.runtime.now - self._listed_at >= _LISTING_SECONDS:
            self._listed_at = self._bot.runtime.now
            self._entries = await self._bot.runtime.in_thread(self._list)
        return [
            {"name": name, "size": file_size(entry.size), "changed": changed // 1_000_000}
            for name, (entry, changed) in self._entries.items()
        ]

    async def glimpse(self, name: str) -> Glimpse:
        """The name is matched against the listing, never used as a path."""
        if name not in self._entries:
            await self.listing()
        if name not in self._entries:
            raise UsageError(f"I have no file called {quoted(name)}.")
        registry = self._bot.world.registry
        return await self._spare_time.in_thread(partial(self._glimpse, *self._entries[name], registry))

    async def upload(self, name: str, content: IO[bytes]) -> str:
        """Gives the name that it has now. Only what can be loaded is kept."""

        def keep() -> str:
            path, data = self._library.path_for_upload(name), content.read()
            with naming(path):
                if Entry(path.name, path, len(data)).is_picture:
                    read_picture(data, (1, 1), "fit", self._limits)
                else:
                    read_schematic(data, limits=self._limits)
            write_whole(path, data, overwrite=False)
            return path.name

        try:
            return await self._spare_time.in_thread(keep)
        finally:
            self._listed_at = -math.inf

    def _list(self) -> dict[str, tuple[Entry, int]]:
        entries = {}
        for entry in self._library.entries():
            with suppress(OSError):
                entries[entry.name] = entry, entry.path.stat().st_mtime_ns
        return entries


def png(picture: Image) -> bytes:
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=3)
    return encoded.getvalue()


def _glimpse(limits: Limits, entry: Entry, _changed: int, registry: Registry) -> Glimpse:
    try:
        if entry.is_picture:
            picture = read_picture(entry.path, (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE), "fit", limits)
            return Glimpse("A picture, for map art", png(picture.crop(picture.getbbox())))
        schematic = read_schematic(entry.path, limits=limits)
        facts = f"{' × '.join(map(str, schematic.size))}, {counted(schematic.block_count, 'block')}"  # noqa: RUF001
        return Glimpse(facts, png(render(schematic, registry, size=_THUMBNAIL_SIDE, transparent=True)))
    except SchematicError as error:
        return Glimpse(str(error).removeprefix(f"{entry.path.name}: "), b"")
