"""Load schematics off the reactor thread, and keep them while they are in use."""

import hashlib
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from twisted.internet.interfaces import IDelayedCall, IReactorTime

from hodman_features.schematics.container import read_file
from hodman_features.schematics.errors import printable
from hodman_features.schematics.limits import Limits
from hodman_features.schematics.reading import DEFAULT_LIMITS, naming, parse
from hodman_features.schematics.schematic import Schematic


class SchematicCache:
    """Parsed files by SHA-256, so a file that has changed is read anew and a copy is not.

    `in_thread(function)` calls a function on another thread, as `deferToThread` does.
    """

    def __init__(
        self,
        clock: IReactorTime,
        in_thread: Callable[[Callable[[], Any]], Awaitable[Any]],
        *,
        limits: Limits = DEFAULT_LIMITS,
        idle_seconds: float = 300.0,
    ) -> None:
        self._clock = clock
        self._in_thread = in_thread
        self._limits = limits
        self._idle_seconds = idle_seconds
        self._schematics: dict[str, Schematic] = {}
        self._timers: dict[str, IDelayedCall] = {}

    async def load(self, path: str | os.PathLike[str]) -> Schematic:
        """A SchematicError leaves the cache as it was."""
        known = dict(self._schematics)
        schematic: Schematic = await self._in_thread(lambda: _load(Path(path), known, self._limits))
        self._keep(schematic)
        return schematic

    def get(self, sha256: str) -> Schematic | None:
        if schematic := self._schematics.get(sha256):
            self._keep(schematic)
        return schematic

    def clear(self) -> None:
        """Drop everything, and leave no timer running."""
        for sha256 in list(self._schematics):
            self._drop(sha256)

    def _keep(self, schematic: Schematic) -> None:
        self._drop(schematic.sha256)
        self._schematics[schematic.sha256] = schematic
        self._timers[schematic.sha256] = self._clock.callLater(
            self._idle_seconds, self._drop, schematic.sha256
        )

    def _drop(self, sha256: str) -> None:
        self._schematics.pop(sha256, None)
        timer = self._timers.pop(sha256, None)
        if timer is not None and timer.active():
            timer.cancel()


def _load(path: Path, known: Mapping[str, Schematic], limits: Limits) -> Schematic:
    with naming(path):
        raw = read_file(path, limits)
        schematic = known.get(hashlib.sha256(raw).hexdigest()) or parse(raw, path.stem, limits)
    name = printable(path.stem) or schematic.name
    return schematic if schematic.name == name else replace(schematic, name=name)
