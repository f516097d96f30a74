"""A save's folder, as ground for the practice server."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from hodman_features.practice import Column
from hodman_features.saves.chunk import SavedChunk
from hodman_features.saves.errors import DamageError, SaveError, TooOldError
from hodman_features.saves.folders import dimension_of, region_folder, spawn_of
from hodman_features.saves.region import Region
from hodman_features.schematics import adapt_state
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos
from hodman_protocol.registry import Registry, Trait, registry_for
from hodman_protocol.versions import NEWEST

log = logging.getLogger(__name__)

_REGION_NAME = re.compile(r"r\.(-?\d+)\.(-?\d+)\.mca")


class _OldChunkError(SaveError):
    pass


class Save:
    """One dimension of a save from 1.18 on. Give it to the practice server as `Rules(terrain=...)`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._folder = region_folder(self.path)
        self.dimension = dimension_of(self._folder)
        self._regions: dict[tuple[int, int], Region | None] = {}
        self._chunks: dict[ChunkPos, SavedChunk | None] = {}
        self._ids: dict[tuple[Registry, BlockState], int] = {}
        self._warnings: set[str] = set()

    def chunk(self, position: ChunkPos) -> SavedChunk | None:
        """None where the game has not finished the ground."""
        if position not in self._chunks:
            region = self._region(position.x >> 5, position.z >> 5)
            with self._reading(position.x >> 5, position.z >> 5):
                data = region.read(position) if region else None
                self._chunks[position] = None if data is None else SavedChunk.parse(position, data)
        return self._chunks[position]

    def column(self, chunk: ChunkPos, registry: Registry) -> Column | None:
        """A fault that shows only in mid-rehearsal, far from the site, makes unknown ground and a warning."""
        try:
            saved = self.chunk(chunk)
        except SaveError as error:
            self._warn(f"Some of the ground is left out. {error}")
            return None
        return saved.column(registry, partial(self._state_id, registry)) if saved else None

    def require(self, box: Box, *, sound_within: int = 0) -> None:
        """Raise unless the ground under the box is finished, and no chunk that many blocks off is damaged."""
        for chunk in box.chunks():
            if self.chunk(chunk) is None:
                x, z = max(box.low.x, chunk.x * 16), max(box.low.z, chunk.z * 16)
                near = self.nearest_ground(chunk)
                raise SaveError(
                    f"The place at x {x}, z {z} is outside the save: the game has not finished the ground "
                    f"there. The nearest is at x {near.x}, z {near.z}. Change --at, or go there in the game."
                )
        for chunk in box.grown(sound_within).chunks():
            try:
                self.chunk(chunk)
            except _OldChunkError as error:
                self._warn(f"Some of the ground is left out. {error}")

    def start(self) -> BlockPos:
        """The spawn, or else the finished ground nearest to it. Only x and z count."""
        spawn = spawn_of(self.path)
        return spawn if self.chunk(spawn.chunk) else self.nearest_ground(spawn.chunk)

    def nearest_ground(self, to: ChunkPos) -> BlockPos:
        """The middle of the nearest finished chunk in the nearest region that has one, at y 0."""
        names = (_REGION_NAME.fullmatch(path.name) for path in self._folder.iterdir())
        regions = [(int(name[1]), int(name[2])) for name in names if name]
        for x, z in sorted(regions, key=lambda at: _apart(ChunkPos(at[0] * 32 + 16, at[1] * 32 + 16), to)):
            region = self._region(x, z)
            for chunk in sorted(region.chunks(x, z) if region else (), key=partial(_apart, to)):
                if self.chunk(chunk):
                    return BlockPos(chunk.x * 16 + 8, 0, chunk.z * 16 + 8)
        raise SaveError(f"{self.path} has no finished ground. Play in it first.")

    def _region(self, x: int, z: int) -> Region | None:
        if (x, z) not in self._regions:
            path = self._file(x, z)
            with self._reading(x, z):
                self._regions[x, z] = Region(path) if path.is_file() else None
        return self._regions[x, z]

    def _file(self, x: int, z: int) -> Path:
        return self._folder / f"r.{x}.{z}.mca"

    @contextmanager
    def _reading(self, x: int, z: int) -> Iterator[None]:
        try:
            yield
        except DamageError as cause:
            remedy = "Copy the save again while the game is closed, or use a backup."
            raise SaveError(f"{self._file(x, z)} is damaged: {cause}. {remedy}") from None
        except TooOldError:
            remedy = "Open the save in a newer game and choose Optimize World."
            raise _OldChunkError(f"{self._file(x, z)} has ground from before 1.18. {remedy}") from None
        except OSError as error:
            raise SaveError(f"Cannot read {error.filename or self._file(x, z)}: {error.strerror}.") from None

    def _state_id(self, registry: Registry, state: BlockState) -> int:
        if (registry, state) not in self._ids:
            known = registry.complete(adapt_state(state, registry))
            self._ids[registry, state] = registry.state_id(known or self._stand_in(state, registry))
        return self._ids[registry, state]

    def _stand_in(self, state: BlockState, registry: Registry) -> BlockState:
        newest = registry_for(NEWEST)
        known = newest.complete(adapt_state(state, newest))
        is_passable = known is not None and newest.traits[newest.state_id(known)] & Trait.NO_COLLISION
        name = "air" if is_passable else "stone"
        self._warn(f"{registry.version} has no {state.name}, so {name} stands in for it.")
        return BlockState(name)

    def _warn(self, text: str) -> None:
        if text not in self._warnings:
            self._warnings.add(text)
            log.warning("%s", text)


def _apart(first: ChunkPos, second: ChunkPos) -> int:
    return (first.x - second.x) ** 2 + (first.z - second.z) ** 2
