"""The blocks that can be linked, and finding them and workstations in the world."""

from __future__ import annotations

from collections.abc import Collection, Iterator

import numpy as np

from hodman.world import World
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry

SLOTS = 27
FURNACE = "furnace"


def is_storage(name: str) -> bool:
    return name in ("chest", "trapped_chest", "barrel") or name.endswith(("shulker_box", "copper_chest"))


def storage_names(registry: Registry) -> list[str]:
    return list(filter(is_storage, registry.blocks))


def is_linkable(name: str) -> bool:
    return name == FURNACE or is_storage(name)


def find_blocks(world: World, area: Box, names: Collection[str]) -> Iterator[BlockPos]:
    ids = [each for name in names for each in world.registry.blocks[name].state_ids]
    for y, z, x in np.argwhere(np.isin(world.read(area), ids)).tolist():
        yield area.low.offset(x, y, z)
