"""Holds the selection, and turns it into a site when one is needed."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

import msgspec

from hodman import Bot, CommandError
from hodman.files import replace_file
from hodman.storage import stored
from hodman_features.builder import Site
from hodman_features.jobs.selection import Selection
from hodman_features.schematics import Limits, Schematic, SchematicCache

IDLE_SECONDS = 300.0


class SelectionStore:
    def __init__(self, bot: Bot, store: MutableMapping[str, Any], on_change: Callable[[], None]) -> None:
        self.limits = Limits.from_settings(bot.settings.schematics)
        self._bot = bot
        self._store = store
        self._on_change = on_change
        self._cache = SchematicCache(
            bot.runtime.clock, bot.runtime.in_thread, limits=self.limits, idle_seconds=IDLE_SECONDS
        )
        self._last_site: tuple[Selection, object, Site] | None = None
        self._used_at = 0.0
        self.current: Selection | None = stored(store, "draft", Selection, None)

    def loaded(self) -> Selection:
        if self.current is None:
            raise CommandError("Nothing is loaded. Say: list, then load <name>")
        return self.current

    def placed(self) -> Selection:
        """The selection, if it has a place in the dimension that the bot is in."""
        selection, here = self.loaded(), self._bot.world.dimension.name
        if selection.origin is None:
            raise CommandError(
                f"Where shall {selection.name} go? Stand at its corner and say here, or say: at x y z"
            )
        if not self._bot.me.in_world:
            raise CommandError("I am not in a world at the moment.")
        if selection.dimension != here:
            raise CommandError(f"{selection.name} is placed in {selection.dimension}, and I am in {here}.")
        return selection

    def change(self, selection: Selection) -> None:
        self._store["draft"] = msgspec.to_builtins(selection)
        self.current = selection
        self._on_change()

    async def read(self, path: Path) -> Schematic:
        return await self._cache.load(path)

    async def site(self, selection: Selection) -> Site:
        registry = self._bot.world.registry
        self._used_at = self._bot.runtime.now
        if self._last_site is None or self._last_site[:2] != (selection, registry):
            site = await self._bot.runtime.in_thread(
                selection.site, await self._schematic(selection), registry
            )
            self._last_site = (selection, registry, site)
        return self._last_site[2]

    async def keep_copy(self, selection: Selection) -> None:
        """So that the job outlasts a change to the file."""
        if not self._copy_of(selection).exists():
            await self._bot.runtime.in_thread(_copy_unchanged, selection, self._copy_of(selection))

    def drop_if_idle(self) -> None:
        if self._bot.runtime.now - self._used_at > IDLE_SECONDS:
            self._last_site = None

    def close(self) -> None:
        self._cache.clear()

    async def _schematic(self, selection: Selection) -> Schematic:
        copy = self._copy_of(selection)
        schematic = self._cache.get(selection.sha256) or await self.read(
            copy if copy.exists() else Path(selection.path)
        )
        if schematic.sha256 != selection.sha256:
            raise _changed(selection)
        return schematic

    def _copy_of(self, selection: Selection) -> Path:
        return self._bot.home.job_files / selection.sha256


def _copy_unchanged(selection: Selection, copy: Path) -> None:
    try:
        data = Path(selection.path).read_bytes()
        if hashlib.sha256(data).hexdigest() != selection.sha256:
            raise _changed(selection)
        replace_file(copy, data)
    except OSError as error:
        raise CommandError(
            f"I can't keep a copy of {selection.name} for the job: {error.strerror}."
        ) from error


def _changed(selection: Selection) -> CommandError:
    return CommandError(f"The file has changed since it was loaded. Say: load {selection.name}")
