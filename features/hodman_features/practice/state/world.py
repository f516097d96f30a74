"""The blocks of one dimension: flat or given ground, and the sections that differ from it."""

from array import array
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hodman_features.practice.state.contents import FURNACES, Container, Sign, Slots, container_size, insert
from hodman_features.practice.state.kinds import SIGNS, kind_of
from hodman_features.practice.state.terrain import Column, Terrain
from hodman_protocol.blocks import BlockState
from hodman_protocol.errors import UsageError
from hodman_protocol.geometry import BlockPos, Box, ChunkPos, Face
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Dimension, SignText
from hodman_protocol.registry import Registry, Trait
from hodman_protocol.wire.palettes import PackedSection

SectionKey = tuple[int, int, int]
Snapshot = Mapping[SectionKey, bytes]

_HAS_CONTENTS = int(Trait.BLOCK_ENTITY)
_CLEAR = ("ice", "frosted_ice", "slime_block", "barrier", "spawner", "beacon")
# Above this many cells, sending whole chunks again is cheaper than listing the changes.
_MOST_LISTED_CELLS = 4096


@cache
def _traits_of(registry: Registry) -> list[int]:
    return list(registry.traits.tolist())


@cache
def _opaque_states(registry: Registry) -> NDArray[np.bool_]:
    table: NDArray[np.bool_] = registry.traits & Trait.FULL_CUBE.value != 0
    for name, block in registry.blocks.items():
        if name.endswith(("glass", "_leaves", "_grate")) or name in _CLEAR:
            table[block.state_ids] = False
    return table


class World:
    """Writes here are exact: no neighbour reacts, and players see them at the next tick."""

    def __init__(
        self, registry: Registry, dimension: Dimension, ground_y: int, terrain: Terrain | None = None
    ) -> None:
        self.registry = registry
        self.dimension = dimension
        self.ground_y = ground_y
        self.min_y = dimension.min_y
        self.max_y = dimension.min_y + dimension.height - 1
        if not self.min_y <= ground_y <= self.max_y:
            raise UsageError(
                f"The ground at y={ground_y} is outside the world ({self.min_y} to {self.max_y})."
            )
        self.traits = _traits_of(registry)
        self.containers: dict[BlockPos, Container] = {}
        self.furnaces: dict[BlockPos, Container] = {}
        self.hoppers: dict[BlockPos, Container] = {}
        self.comparator_outputs: dict[BlockPos, int] = {}
        self.signs: dict[BlockPos, Sign] = {}
        # Each layer's pattern and colour.
        self.banners: dict[BlockPos, tuple[tuple[str, str], ...]] = {}
        # What players have yet to be told.
        self.unsent_cells: dict[BlockPos, None] = {}
        self.unsent_signs: set[BlockPos] = set()
        self.unsent_chunks: set[ChunkPos] = set()
        self.revision = 0
        self._ids: dict[BlockState, int] = {}
        self._air = self.state_id("air")
        self._layers = [self.state_id(self._layer(y)) for y in range(self.min_y, self.max_y + 1)]
        self._sections: dict[SectionKey, array[int]] = {}
        self._packed: dict[SectionKey, PackedSection] = {}
        self._packed_ground: dict[int, PackedSection] = {}
        self._terrain = terrain
        self._columns: dict[ChunkPos, Column | None] = {}
        # The terrain's sections as they came, once a cell of them has been read.
        self._untouched: dict[SectionKey, array[int]] = {}

    def is_known(self, chunk: ChunkPos) -> bool:
        """Whether there is ground here. Where there is none, every cell is a barrier."""
        return self._terrain is None or self._column(self._terrain, chunk) is not None

    def spans(self, position: BlockPos) -> bool:
        """A cell above or below the world reads as air, but nothing can be put there."""
        return self.min_y <= position.y <= self.max_y

    def block_at(self, position: BlockPos) -> BlockState:
        return self.registry.state(self.id_at(*position))

    def set_block(self, position: BlockPos, state: BlockState | str) -> None:
        x, y, z = position = BlockPos(*position)
        if not self.spans(position):
            raise UsageError(f"{position} is outside the world's height.")
        new, old = self.state_id(state), self.id_at(x, y, z)
        if new == old:
            return
        self._writable((x >> 4, y >> 4, z >> 4))[(y & 15) << 8 | (z & 15) << 4 | x & 15] = new
        self.unsent_cells[position] = None
        if (self.traits[new] | self.traits[old]) & _HAS_CONTENTS:
            self._renew_contents(position, self.registry.state(old).name, self.registry.state(new).name)

    def fill(self, box: Box, state: BlockState | str) -> None:
        state_id = self.state_id(state)
        if box.volume <= _MOST_LISTED_CELLS or self.traits[state_id] & _HAS_CONTENTS:
            for position in box:
                self.set_block(position, self.registry.state(state_id))
            return
        if box.low.y < self.min_y or box.high.y > self.max_y:
            raise UsageError(f"{box} is outside the world's height.")
        grids = [(_as_grid(self._writable(key)), inside) for key, inside, _ in _parts(box)]
        for position in [cell for cell in (*self.containers, *self.signs) if cell in box]:
            self.set_block(position, "air")
        for grid, inside in grids:
            grid[inside] = state_id
        self.unsent_chunks.update(box.chunks())

    def read(self, box: Box) -> NDArray[np.uint16]:
        """State ids, indexed `[y, z, x]`."""
        width, height, length = box.size
        grid = np.empty((height, length, width), np.uint16)
        for key, inside, outside in _parts(box):
            grid[outside] = self._grid(key)[inside]
        return grid

    def blocks_in(self, box: Box) -> dict[BlockPos, BlockState]:
        """Every cell of the box that is not air."""
        grid = self.read(box)
        cells = (box.low.offset(x, y, z) for y, z, x in np.argwhere(grid != self._air).tolist())
        return {cell: self.block_at(cell) for cell in cells}

    def snapshot(self) -> Snapshot:
        return {key: section.tobytes() for key, section in self._sections.items()}

    def block_in(self, snapshot: Snapshot, position: BlockPos) -> BlockState:
        x, y, z = position
        return self.registry.state(
            self._grid_in(snapshot, (x >> 4, y >> 4, z >> 4)).item(y & 15, z & 15, x & 15)
        )

    def changed_since(self, snapshot: Snapshot) -> dict[BlockPos, BlockState]:
        """The cells that differ from a snapshot, as they are now."""
        changed = {}
        for key in self._sections:
            before = self._grid_in(snapshot, key)
            for y, z, x in np.argwhere(before != self._grid(key)).tolist():
                position = BlockPos(key[0] * 16 + x, key[1] * 16 + y, key[2] * 16 + z)
                changed[position] = self.block_at(position)
        return changed

    def slots(self, position: BlockPos) -> Slots:
        """A container's own slots, which may be changed in place. Each half of a double chest has 27."""
        block = self.block_at(position)
        if position not in self.containers:
            raise UsageError(f"The {block.name} at {position} is no container.")
        return self.containers[position].slots

    def stock(self, position: BlockPos, items: Mapping[str, int] | Iterable[ItemStack]) -> list[ItemStack]:
        """Add items to a container, setting a chest there if the cell is air. Returns what did not fit."""
        if self.block_at(position).is_air:
            self.set_block(position, "chest")
        slots = self.slots(position)
        stacks = [ItemStack(*item) for item in items.items()] if isinstance(items, Mapping) else items
        left = (insert(slots, range(len(slots)), stack, self.stack_size(stack)) for stack in stacks)
        return [stack for stack in left if stack is not None]

    def sign_text(self, position: BlockPos) -> SignText | None:
        sign = self.signs.get(position) if self.is_known(position.chunk) else None
        return sign.text if sign else None

    def set_sign_text(self, position: BlockPos, text: SignText) -> None:
        self.signs[position].text = text
        self.unsent_signs.add(position)

    def stack_size(self, stack: ItemStack) -> int:
        if stack.name not in self.registry.items:
            raise UsageError(f"There is no item {stack.name!r} in {self.registry.version}.")
        return self.registry.items[stack.name].stack_size

    def id_at(self, x: int, y: int, z: int) -> int:
        key = x >> 4, y >> 4, z >> 4
        section = self._sections.get(key)
        if section is None and self._terrain is not None:
            section = self._untouched.get(key) or self._unpack(self._terrain, key)
        if section is not None:
            return section[(y & 15) << 8 | (z & 15) << 4 | x & 15]
        return self._layers[y - self.min_y] if self.min_y <= y <= self.max_y else self._air

    def state_id(self, state: BlockState | str) -> int:
        if isinstance(state, str):
            state = BlockState.parse(state)
        if state not in self._ids:
            if state.name not in self.registry.blocks:
                raise UsageError(f"There is no block {state.name!r} in {self.registry.version}.")
            self._ids[state] = self.registry.state_id(state)
        return self._ids[state]

    def default(self, name: str) -> BlockState:
        return self.registry.blocks[name].default

    def has(self, position: BlockPos, trait: Trait) -> bool:
        return bool(self.traits[self.id_at(*position)] & trait.value)

    @property
    def opaque_states(self) -> NDArray[np.bool_]:
        return _opaque_states(self.registry)

    def is_opaque(self, position: BlockPos) -> bool:
        return bool(self.opaque_states[self.id_at(*position)])

    def cells_with(self, states: NDArray[np.bool_]) -> list[BlockPos]:
        """Where the states are that this table marks. The untouched ground is not searched."""
        return [
            cell
            for key, section in self._sections.items()
            for cell in _cells_in(key, states.take(np.frombuffer(section, np.uint16)))
        ]

    def offers(self, position: BlockPos, towards: Face) -> bool:
        """Whether the next block that way turns a whole sturdy face to this cell."""
        return self.registry.is_sturdy(self.id_at(*position.step(towards)), towards.opposite)

    def offers_centre(self, position: BlockPos, towards: Face) -> bool:
        return self.registry.is_sturdy(self.id_at(*position.step(towards)), towards.opposite, "centre")

    def offers_rim(self, position: BlockPos) -> bool:
        return self.registry.is_sturdy(self.id_at(*position.step(Face.DOWN)), Face.UP, "rigid")

    def is_water_source(self, position: BlockPos) -> bool:
        state = self.block_at(position)
        return state["level"] == "0" if state.name == "water" else self.has(position, Trait.WATER)

    def output_of(self, comparator: BlockPos) -> int:
        return self.comparator_outputs.get(comparator, 0)

    def packed_column(self, chunk: ChunkPos) -> list[PackedSection]:
        return [self._pack((chunk.x, y, chunk.z)) for y in range(self.min_y >> 4, (self.max_y >> 4) + 1)]

    def _pack(self, key: SectionKey) -> PackedSection:
        if key in self._sections:
            if key not in self._packed:
                self._packed[key] = PackedSection.of(self._grid(key).copy())
            return self._packed[key]
        if self._terrain is not None:
            return self._given(self._terrain, key)
        if key[1] not in self._packed_ground:
            self._packed_ground[key[1]] = PackedSection.of(self._ground(key))
        return self._packed_ground[key[1]]

    def _layer(self, y: int) -> str:
        depth = self.ground_y - y
        if depth <= 0:
            return "air"
        if depth == 1:
            return "grass_block"
        return "bedrock" if y == self.min_y else "dirt" if depth <= 4 else "stone"

    def _column(self, terrain: Terrain, chunk: ChunkPos) -> Column | None:
        if chunk not in self._columns:
            column = self._columns[chunk] = terrain.column(chunk, self.registry)
            if column is not None:
                self._furnish(chunk, column)
        return self._columns[chunk]

    def _furnish(self, chunk: ChunkPos, column: Column) -> None:
        for y, section in column.sections.items():
            if section.palette is None or any(self.traits[each] & _HAS_CONTENTS for each in section.palette):
                key = chunk.x, y, chunk.z
                for cell in _cells_in(key, self.registry.traits[self._ground(key)] & _HAS_CONTENTS):
                    self._renew_contents(cell, "air", self.block_at(cell).name)
        for cell in column.items.keys() & self.containers.keys():
            slots = self.containers[cell].slots
            for slot, stack in column.items[cell]:
                if 0 <= slot < len(slots):
                    slots[slot] = stack
        for cell in column.signs.keys() & self.signs.keys():
            self.signs[cell].text = column.signs[cell]

    def _given(self, terrain: Terrain, key: SectionKey) -> PackedSection:
        x, y, z = key
        if not self.min_y <= y * 16 <= self.max_y:
            return PackedSection.filled(self._air)
        if (column := self._column(terrain, ChunkPos(x, z))) is None:
            return PackedSection.filled(self.state_id("barrier"))
        return column.sections.get(y) or PackedSection.filled(self._air)

    def _unpack(self, terrain: Terrain, key: SectionKey) -> "array[int]":
        section = self._untouched[key] = array("H", self._given(terrain, key).unpack().tobytes())
        return section

    def _ground(self, key: SectionKey) -> NDArray[np.uint16]:
        if self._terrain is not None:
            return _as_grid(self._untouched.get(key) or self._unpack(self._terrain, key))
        start = key[1] * 16 - self.min_y
        layers = self._layers[start : start + 16] if 0 <= start < len(self._layers) else [self._air] * 16
        return np.repeat(np.array(layers, np.uint16), 256).reshape(16, 16, 16)

    def _grid(self, key: SectionKey) -> NDArray[np.uint16]:
        return _as_grid(self._sections[key]) if key in self._sections else self._ground(key)

    def _grid_in(self, snapshot: Snapshot, key: SectionKey) -> NDArray[np.uint16]:
        return _as_grid(snapshot[key]) if key in snapshot else self._ground(key)

    def _writable(self, key: SectionKey) -> "array[int]":
        if key not in self._sections:
            self._sections[key] = array("H", self._ground(key).tobytes())
        self._packed.pop(key, None)
        self.revision += 1
        return self._sections[key]

    def _renew_contents(self, position: BlockPos, old: str, new: str) -> None:
        if old == new:
            return
        self.containers.pop(position, None)
        self.furnaces.pop(position, None)
        self.hoppers.pop(position, None)
        self.comparator_outputs.pop(position, None)
        self.signs.pop(position, None)
        self.banners.pop(position, None)
        if size := container_size(new):
            self.containers[position] = Container([None] * size)
            if new in FURNACES:
                self.furnaces[position] = self.containers[position]
            elif new == "hopper":
                self.hoppers[position] = self.containers[position]
        elif kind_of(new) in SIGNS:
            self.signs[position] = Sign()
            self.unsent_signs.add(position)


def _as_grid(section: "array[int] | bytes") -> NDArray[np.uint16]:
    return np.frombuffer(section, np.uint16).reshape(16, 16, 16)


def _cells_in(key: SectionKey, marks: NDArray[np.generic]) -> list[BlockPos]:
    x, y, z = key
    return [
        BlockPos(x * 16 + (index & 15), y * 16 + (index >> 8), z * 16 + (index >> 4 & 15))
        for index in np.flatnonzero(marks).tolist()
    ]


def _parts(box: Box) -> Iterator[tuple[SectionKey, tuple[slice, ...], tuple[slice, ...]]]:
    """Each section that a box touches, with the shared cells as slices of the section and of the box."""

    def spans(low: int, high: int) -> Iterator[tuple[int, slice, slice]]:
        for index in range(low >> 4, (high >> 4) + 1):
            start, end = max(low, index * 16), min(high + 1, index * 16 + 16)
            yield index, slice(start - index * 16, end - index * 16), slice(start - low, end - low)

    for y, y_in, y_out in spans(box.low.y, box.high.y):
        for z, z_in, z_out in spans(box.low.z, box.high.z):
            for x, x_in, x_out in spans(box.low.x, box.high.x):
                yield (x, y, z), (y_in, z_in, x_in), (y_out, z_out, x_out)
