"""Holds the draft, and turns it into a site when one is needed."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, MutableMapping
from pathlib import Path
from typing import Any

import msgspec

from hodman import Bot, CommandError
from hodman.files import replace_file
from hodman.storage import stored
from hodman_features.builder.site import Site
from hodman_features.jobs.draft import Draft
from hodman_features.schematics import Limits, Schematic, SchematicCache

IDLE_SECONDS = 300.0


class Desk:
    def __init__(self, bot: Bot, store: MutableMapping[str, Any], on_change: Callable[[], None]) -> None:
        self.limits = Limits.from_settings(bot.settings.schematics)
        self._bot = bot
        self._store = store
        self._on_change = on_change
        self._cache = SchematicCache(
            bot.runtime.clock, bot.runtime.in_thread, limits=self.limits, idle_seconds=IDLE_SECONDS
        )
        self._last_site: tuple[Draft, object, Site] | None = None
        self._used_at = 0.0
        self.draft: Draft | None = stored(store, "draft", Draft, None)

    def loaded(self) -> Draft:
        if self.draft is None:
            raise CommandError("Nothing is loaded. Say: list, then load <name>")
        return self.draft

    def placed(self) -> Draft:
        """The draft, if it has a place in the dimension that the bot is in."""
        draft, here = self.loaded(), self._bot.world.dimension.name
        if draft.origin is None:
            raise CommandError(
                f"Where shall {draft.name} go? Stand at its corner and say here, or say: at x y z"
            )
        if not self._bot.me.in_world:
            raise CommandError("I am not in a world at the moment.")
        if draft.dimension != here:
            raise CommandError(f"{draft.name} is placed in {draft.dimension}, and I am in {here}.")
        return draft

    def change(self, draft: Draft) -> None:
        self._store["draft"] = msgspec.to_builtins(draft)
        self.draft = draft
        self._on_change()

    async def read(self, path: Path) -> Schematic:
        return await self._cache.load(path)

    async def site(self, draft: Draft) -> Site:
        registry = self._bot.world.registry
        self._used_at = self._bot.runtime.now
        if self._last_site is None or self._last_site[:2] != (draft, registry):
            site = await self._bot.runtime.in_thread(draft.site, await self._schematic(draft), registry)
            self._last_site = (draft, registry, site)
        return self._last_site[2]

    async def keep_copy(self, draft: Draft) -> None:
        """So that the job outlasts a change to the file."""
        if not self._copy_of(draft).exists():
            await self._bot.runtime.in_thread(_copy_unchanged, draft, self._copy_of(draft))

    def drop_if_idle(self) -> None:
        if self._bot.runtime.now - self._used_at > IDLE_SECONDS:
            self._last_site = None

    def close(self) -> None:
        self._cache.clear()

    async def _schematic(self, draft: Draft) -> Schematic:
        copy = self._copy_of(draft)
        schematic = self._cache.get(draft.sha256) or await self.read(
            copy if copy.exists() else Path(draft.path)
        )
        if schematic.sha256 != draft.sha256:
            raise _changed(draft)
        return schematic

    def _copy_of(self, draft: Draft) -> Path:
        return self._bot.home.job_files / draft.sha256


def _copy_unchanged(draft: Draft, copy: Path) -> None:
    try:
        data = Path(draft.path).read_bytes()
        if hashlib.sha256(data).hexdigest() != draft.sha256:
            raise _changed(draft)
        replace_file(copy, data)
    except OSError as error:
        raise CommandError(f"I can't keep a copy of {draft.name} for the job: {error.strerror}.") from error


def _changed(draft: Draft) -> CommandError:
    return CommandError(f"The file has changed since it was loaded. Say: load {draft.name}")
