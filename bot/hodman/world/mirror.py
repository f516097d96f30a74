"""The blocks that the server has confirmed, by chunk and section."""

from __future__ import annotations

import math
from array import array
from collections.abc import Callable, Collection, Iterator, KeysView, Mapping, Sequence
from typing import Any, TypeAlias
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from hodman.runtime import Undo
from hodman.world.border import Border
from hodman.world.column import Column
from hodman.world.entities import Entity
from hodman.world.light import Light, block_light, has_sky, sky_light
from hodman.world.masks import cells_where
from hodman.world.sky import Sky
from hodman.world.views import UNKNOWN, Bounds
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box, ChunkPos, Vec3
from hodman_protocol.messages import BlockEntity, ChunkData, Dimension
from hodman_protocol.registry import Registry
from hodman_protocol.wire.palettes import PackedSection

BlockWatcher: TypeAlias = Callable[[BlockPos, int, int], object]

_AIR_ID = 0
_FURTHEST_VIEW = 1024


class World:
    """One object for the bot's whole life, emptied whenever it changes dimension or server."""

    def __init__(self, registry: Registry, dimension: Dimension | None = None) -> None:
        self.entities: dict[int, Entity] = {}
        # Those of the entities that stop a body.
        self.solids: dict[int, Entity] = {}
        # Everyone in the server's player list, near or not.
        self.players: dict[UUID, str] = {}
        # Rises with every change to blocks or chunks.
        self.revision = 0
        # Where the bot is.
        self.locate: Callable[[], Vec3] = lambda: Vec3(0.0, 0.0, 0.0)
        self._columns: dict[tuple[int, int], Column] = {}
        self._watchers: tuple[BlockWatcher, ...] = ()
        self.enter(registry, dimension or Dimension())

    @classmethod
    def flat(cls, registry: Registry, *, ground_y: int = 64, radius: int = 2, floor: str = "stone") -> World:
        """A scene for tests: solid below `ground_y`, for `radius` chunks around the origin."""
        world = cls(registry)
        solid = registry.state_id(BlockState(floor))
        layers = np.where(np.arange(world.min_y, world.max_y + 1) < ground_y, solid, _AIR_ID).astype(
            np.uint16
        )
        sections = [
            PackedSection.of(np.repeat(rows, 256).reshape(16, 16, 16)) for rows in layers.reshape(-1, 16)
        ]
        for x in range(-radius, radius + 1):
            for z in range(-radius, radius + 1):
                world.load_chunk(ChunkData(ChunkPos(x, z), sections))
        return world

    @property
    def chunks(self) -> KeysView[ChunkPos]:
        return self._columns.keys()  # type: ignore[return-value]

    @property
    def is_endless_day(self) -> bool:
        return has_sky(self.dimension) and math.isinf(self.sky.seconds_to_dusk)

    def is_loaded(self, position: BlockPos) -> bool:
        return (position.x >> 4, position.z >> 4) in self._columns

    def is_all_loaded(self, box: Box) -> bool:
        return all(map(self._columns.__contains__, box.chunks()))

    def block_at(self, position: BlockPos) -> BlockState | None:
        """None where the chunk is not loaded: unknown, never air."""
        state_id = self.state_id(*position)
        return None if state_id >= self.registry.state_count else self.registry.state(state_id)

    def light_at(self, position: BlockPos) -> Light | None:
        """Worked out from the blocks, which takes a few milliseconds. None where the chunk is not loaded."""
        cell = Box(position, position)
        if not self.is_loaded(position):
            return None
        return Light(sky_light(self, cell).item(), block_light(self, cell).item())

    def block_entity(self, position: BlockPos) -> Mapping[str, Any] | None:
        """The data that the server sent for this block, such as a sign's text."""
        column = self._columns.get(position.chunk)
        entity = column.block_entities.get(position) if column else None
        return entity.data if entity else None

    def block_entities(self, chunk: ChunkPos) -> Sequence[BlockEntity]:
        column = self._columns.get(chunk)
        return tuple(column.block_entities.values()) if column else ()

    def find(self, name: str, radius: float = 32) -> list[BlockPos]:
        """Where a block such as `"wheat"` or `"wheat[age=7]"` is, near the bot, nearest first."""
        wanted, here = self.registry.block_named(name), self.locate()
        ids = [
            each
            for each in self.registry.blocks[wanted.name].state_ids
            if wanted.properties.items() <= self.registry.state(each).properties.items()
        ]
        area = Box(here.block, here.block).grown(math.ceil(min(radius, _FURTHEST_VIEW)))
        found = sorted((cell.centre.distance_to(here), cell) for cell in self._cells_with(ids, area))
        return [cell for distance, cell in found if distance <= radius]

    def find_in(self, area: Box, names: Collection[str]) -> list[BlockPos]:
        ids = [each for name in names for each in self.registry.blocks[name].state_ids]
        return sorted(self._cells_with(ids, area), key=lambda cell: (cell.y, cell.z, cell.x))

    def player_named(self, name: str) -> Entity | None:
        """That player's entity, if it is in view."""
        listed = (uuid for uuid, known in self.players.items() if known.lower() == name.lower())
        return self.entity_with(next(listed, None))

    def entity_with(self, uuid: UUID | None) -> Entity | None:
        return next((entity for entity in self.entities.values() if entity.uuid == uuid), None)

    # State ids belong to the connection's version, so what follows is not part of the promised API.

    def state_id(self, x: int, y: int, z: int) -> int:
        column = self._columns.get((x >> 4, z >> 4))
        if column is None:
            return UNKNOWN
        index = (y - self.min_y) >> 4
        if not 0 <= index < len(column.sections):
            return _AIR_ID
        section = column.sections[index]
        if type(section) is int:
            return section
        cells = section if type(section) is array else column.cells(index)
        return cells[(y & 15) << 8 | (z & 15) << 4 | x & 15]

    def barriers(self, area: Bounds) -> list[Bounds]:
        """The boats, shulkers and sides of the world border that overlap an area."""
        found = self.border.walls(area)
        for entity in self.solids.values():
            box = entity.box
            if all(box[axis] < area[axis + 3] and area[axis] < box[axis + 3] for axis in range(3)):
                found.append(box)
        return found

    def section(self, x: int, y: int, z: int) -> NDArray[np.uint16] | None:
        """The read-only [y, z, x] state ids of a section, by section coordinates. Copy it to keep it."""
        column, index = self._locate(x, y, z)
        return column.grid(index) if column else None

    def section_palette(self, x: int, y: int, z: int) -> Sequence[int]:
        """Every state id in a section, and perhaps some that are gone. It seldom has to unpack."""
        column, index = self._locate(x, y, z)
        return column.palette(index) if column else ()

    def read(self, box: Box) -> NDArray[np.uint16]:
        """A copy of the state ids in the box, indexed [y, z, x], with UNKNOWN where nothing is loaded."""
        (x0, y0, z0), (x1, y1, z1) = box.low, box.high
        grid = np.full((y1 - y0 + 1, z1 - z0 + 1, x1 - x0 + 1), _AIR_ID, np.uint16)
        layers = _spans(max(y0, self.min_y), min(y1, self.max_y), y0)
        rows = _spans(z0, z1, z0)
        for chunk_x, from_x, to_x in _spans(x0, x1, x0):
            for chunk_z, from_z, to_z in rows:
                column = self._columns.get((chunk_x, chunk_z))
                if column is None:
                    grid[:, to_z, to_x] = UNKNOWN
                    continue
                for section_y, from_y, to_y in layers:
                    index = section_y - (self.min_y >> 4)
                    section = column.sections[index]
                    if not isinstance(section, int):
                        grid[to_y, to_z, to_x] = column.grid(index)[from_y, from_z, from_x]
                    elif section != _AIR_ID:
                        grid[to_y, to_z, to_x] = section
        return grid

    def watch(self, watcher: BlockWatcher) -> Undo:
        """Hear of each changed block as it arrives: its position, the old state id and the new."""
        self._watchers += (watcher,)

        def unwatch() -> None:
            self._watchers = tuple(other for other in self._watchers if other is not watcher)

        return unwatch

    # What the server's messages do to it.

    def enter(self, registry: Registry, dimension: Dimension) -> None:
        self.registry = registry
        self.dimension = dimension
        self.min_y = dimension.min_y
        self.max_y = dimension.min_y + dimension.height - 1
        self._columns.clear()
        self.entities.clear()
        self.solids.clear()
        self.border = Border()
        self.sky = Sky()
        self.revision += 1

    def load_chunk(self, chunk: ChunkData) -> None:
        count = self.dimension.height >> 4
        missing = [PackedSection.filled(_AIR_ID)] * (count - len(chunk.sections))
        self._columns[chunk.position] = Column([*chunk.sections[:count], *missing], chunk.block_entities)
        self.revision += 1

    def drop_chunk(self, position: ChunkPos) -> bool:
        self.revision += 1
        return self._columns.pop(position, None) is not None

    def set_block(self, position: BlockPos, state: BlockState) -> None:
        self.set_state_id(position, self.registry.state_id(state))

    def set_state_id(self, position: BlockPos, state_id: int) -> int | None:
        """The id that it replaced, or None if nothing changed."""
        x, y, z = position
        column, index = self._locate(x >> 4, y >> 4, z >> 4)
        before = self.state_id(x, y, z)
        if column is None or before == state_id:
            return None
        column.cells(index)[(y & 15) << 8 | (z & 15) << 4 | x & 15] = state_id
        column.palettes.pop(index, None)
        if position in column.block_entities and not self._is_same_block(before, state_id):
            del column.block_entities[position]
        self.revision += 1
        for watcher in self._watchers:
            watcher(position, before, state_id)
        return before

    def set_block_entity(self, entity: BlockEntity) -> None:
        if column := self._columns.get(entity.position.chunk):
            column.block_entities[entity.position] = entity

    def _cells_with(self, ids: Sequence[int], area: Box) -> Iterator[BlockPos]:
        wanted = set(ids)
        for x, z in filter(self._columns.__contains__, area.chunks()):
            for y in range(max(area.low.y, self.min_y) >> 4, (min(area.high.y, self.max_y) >> 4) + 1):
                section = Box.sized(BlockPos(x << 4, y << 4, z << 4), (16, 16, 16))
                if not wanted.isdisjoint(self.section_palette(x, y, z)) and (part := section.overlap(area)):
                    yield from cells_where(np.isin(self.read(part), ids), part.low)

    def _is_same_block(self, first: int, second: int) -> bool:
        known = max(first, second) < self.registry.state_count
        return known and self.registry.state(first).name == self.registry.state(second).name

    def _locate(self, x: int, y: int, z: int) -> tuple[Column | None, int]:
        column, index = self._columns.get((x, z)), y - (self.min_y >> 4)
        return column if column and 0 <= index < len(column.sections) else None, index


def _spans(low: int, high: int, origin: int) -> list[tuple[int, slice, slice]]:
    """Along one axis: each section, its part in the range, and where that goes in a grid at `origin`."""
    spans = []
    for section in range(low >> 4, (high >> 4) + 1) if low <= high else ():
        first, last = max(low, section << 4), min(high, section << 4 | 15)
        spans.append((section, slice(first & 15, (last & 15) + 1), slice(first - origin, last - origin + 1)))
    return spans
