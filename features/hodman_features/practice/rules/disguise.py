"""Paper's anti-xray in its harshest mode: buried blocks are sent as ores, until something uncovers them."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from hodman_features.practice.state.world import World
from hodman_protocol.geometry import FACES, BlockPos, Box, ChunkPos
from hodman_protocol.registry import Registry
from hodman_protocol.wire.palettes import PackedSection

_HIGHEST = 64
_HIDDEN = ("obsidian", "clay", "mossy_cobblestone", "raw_copper_block", "raw_iron_block")
_FILLERS = ("stone", "deepslate", "oak_planks")
_DECOYS = ("coal_ore", "iron_ore", "gold_ore", "diamond_ore", "lapis_ore", "copper_ore", "emerald_ore")


def disguised_column(world: World, chunk: ChunkPos) -> list[PackedSection]:
    registry, sections = world.registry, world.packed_column(chunk)
    decoys = np.array([world.state_id(name) for name in _DECOYS], np.uint16)
    for index, bottom in enumerate(range(world.min_y, min(_HIGHEST, world.max_y) + 1, 16)):
        grid = world.read(Box.sized(BlockPos(chunk.x * 16, bottom, chunk.z * 16), (16, 16, 16)).grown(1))
        opaque, section = world.opaque_states[grid], grid[1:-1, 1:-1, 1:-1].copy()
        buried = _disguised_states(registry)[section]
        for x, y, z in (side.vector for side in FACES):
            buried &= opaque[1 + y : 17 + y, 1 + z : 17 + z, 1 + x : 17 + x]
        buried[_HIGHEST + 1 - bottom :] = False
        if buried.any():
            section[buried] = decoys[np.flatnonzero(buried) % len(decoys)]
            sections[index] = PackedSection.of(section)
    return sections


def uncovered(world: World, changed: Iterable[BlockPos]) -> list[BlockPos]:
    """The cells to send as they are: those within two steps of a new opening."""
    beside = {cell.step(side) for cell in changed if not world.is_opaque(cell) for side in FACES}
    near = beside | {cell.step(side) for cell in beside for side in FACES}
    disguised = _disguised_states(world.registry)
    return sorted(cell for cell in near if cell.y <= _HIGHEST and disguised[world.id_at(*cell)])


@cache
def _disguised_states(registry: Registry) -> NDArray[np.bool_]:
    table = np.zeros(registry.state_count, np.bool_)
    for name, block in registry.blocks.items():
        if name in _HIDDEN + _FILLERS or (name.endswith("_ore") and not name.startswith("nether_")):
            table[block.state_ids] = True
    return table
