"""The world from above, as far as the bot has seen it. A chunk is kept when it goes out of view."""

from __future__ import annotations

import math
import secrets
import struct
from collections.abc import Generator
from itertools import islice
from typing import NamedTuple

import numpy as np

from hodman import BlockPos, BlocksChanged, Bot, Box, ChunkLoaded, ChunkPos
from hodman.runtime import Scope
from hodman.world import World
from hodman_features.mapart import Surface, rgba, shaded, surface_of
from hodman_features.web.spare_time import SpareTime

MOST_KEPT, MOST_SENT = 4096, 128
_EVERY_SECONDS = 1.0
# Deeper than this, water is as dark as it gets.
_MURKY_DEPTH = 10
_HEADROOM = 4
_NO_HEIGHT = -32768


class _Sheet(NamedTuple):
    revision: int
    surface: Surface
    # As the page reads it: revision, chunk x and z, then 256 RGBA pixels and 256 heights.
    record: bytes


class Atlas:
    def __init__(self, bot: Bot, scope: Scope, spare_time: SpareTime) -> None:
        self._bot, self._spare_time = bot, spare_time
        # It changes when all is forgotten, as in another dimension.
        self.edition = secrets.token_hex(4)
        self.revision = 0
        self._dimension = bot.world.dimension
        # In the order of their revisions.
        self._sheets: dict[ChunkPos, _Sheet] = {}
        self._stale: set[ChunkPos] = set(map(ChunkPos._make, bot.world.chunks))
        events = bot.runtime.events
        scope.on_close(events.subscribe(ChunkLoaded, lambda loaded: self._stale.add(loaded.position)))
        scope.on_close(events.subscribe(BlocksChanged, self._note_changes))

    def since(self, revision: int) -> bytes:
        """The oldest of the chunks that have changed since."""
        changed = (sheet.record for sheet in self._sheets.values() if sheet.revision > revision)
        return b"".join(islice(changed, MOST_SENT))

    async def run(self) -> None:
        bot = self._bot
        while True:
            await bot.runtime.until(lambda: self._stale and bot.me.in_world, math.inf)
            here, due, self._stale = bot.me.position.block.chunk, self._stale, set()
            for chunk in sorted(due, key=lambda chunk: math.dist(chunk, here)):
                await self._spare_time.run(self._draw(chunk))
            await bot.sleep(_EVERY_SECONDS)

    def _note_changes(self, event: BlocksChanged) -> None:
        self._stale.update(change.position.chunk for change in event.changes)

    def _draw(self, chunk: ChunkPos) -> Generator[None, None, None]:
        world = self._bot.world
        if chunk not in world.chunks:
            return
        if world.dimension != self._dimension:
            self._dimension, self.edition = world.dimension, secrets.token_hex(4)
            self._sheets.clear()
        has_roof = world.dimension.kind == "the_nether"
        ceiling = min(self._bot.me.position.block.y + _HEADROOM, world.max_y) if has_roof else world.max_y
        surface, south = _surface(world, chunk, ceiling), ChunkPos(chunk.x, chunk.z + 1)
        before = self._sheets.get(chunk)
        if before is None or not np.array_equal(before.surface, surface):
            self._put(chunk, surface)
            # Its first row is shaded by this one's last.
            if south in self._sheets:
                self._put(south, self._sheets[south].surface)
        yield

    def _put(self, chunk: ChunkPos, surface: Surface) -> None:
        north = self._sheets.get(ChunkPos(chunk.x, chunk.z - 1))
        edge, row = (north.surface, -1) if north else (surface, 0)
        pixels = shaded(Surface._make(np.vstack((edge[part][row], surface[part])) for part in range(3)))
        self.revision += 1
        record = (
            struct.pack("<3i", self.revision, *chunk)
            + rgba(pixels, self._bot.world.registry).tobytes()
            + surface.height.clip(_NO_HEIGHT).astype("<i2").tobytes()
        )
        self._sheets.pop(chunk, None)
        self._sheets[chunk] = _Sheet(self.revision, surface, record)
        if len(self._sheets) > MOST_KEPT:
            here = self._bot.me.position.block.chunk
            for far in sorted(self._sheets, key=lambda each: math.dist(each, here))[MOST_KEPT * 7 // 8 :]:
                del self._sheets[far]


def _surface(world: World, chunk: ChunkPos, ceiling: int) -> Surface:
    """Only the top sections are read, since the mirror keeps each unpacked from then on."""
    registry, lowest = world.registry, world.min_y >> 4

    def shows(section: int) -> bool:
        palette = np.array(world.section_palette(chunk.x, section, chunk.z), np.intp)
        return bool(registry.map_colours[palette[palette < registry.state_count]].any())

    top = next(filter(shows, range(ceiling >> 4, lowest, -1)), lowest)
    high = BlockPos(chunk.x << 4 | 15, min(top << 4 | 15, ceiling), chunk.z << 4 | 15)
    depth = 2
    while True:
        low = BlockPos(chunk.x << 4, max(top + 1 - depth, lowest) << 4, chunk.z << 4)
        surface = surface_of(world.read(Box(low, high)), registry, low.y)
        may_go_on = (surface.height - surface.water_depth < low.y) & (surface.water_depth < _MURKY_DEPTH)
        if low.y <= world.min_y or not may_go_on.any():
            return surface
        depth *= 2
