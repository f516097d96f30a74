"""What matters to a build that is to be seen on a map."""

from __future__ import annotations

from collections.abc import Callable, Generator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from hodman.foresight import FLAME_RANGE, FLAMES
from hodman.world import UNKNOWN, World
from hodman_features.builder import Site, positions_in
from hodman_features.jobs.selection import Selection
from hodman_features.mapart import Pixels, map_of
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import BlockType, Registry, Trait
from hodman_protocol.wording import counted

_SLAB_HEIGHT = 16


def floats_over_its_floor(site: Site, world: World) -> bool:
    """Whether it is a picture on a floor, and most of that floor, as far as is seen, lies one block lower."""
    if site.box.size[1] != 2:
        return False
    low, high = site.box.low, site.box.high
    under = world.read(Box(low.offset(0, -1, 0), high._replace(y=low.y - 1)))
    lowest = (site.palette[index] for index in np.unique(site.grid[0]) if index < len(site.palette))
    floor = {state.name for state in lowest if not state.is_air}
    same = _cells_of(under, world, lambda block: block.name in floor)
    return 2 * int(same.sum()) > int((under != UNKNOWN).sum())


def has_floor(box: Box, world: World) -> bool:
    """Whether most of its lowest layer, as far as is seen, is whole blocks already."""
    ids = world.read(Box(box.low, box.high._replace(y=box.low.y)))
    seen = ids[ids != UNKNOWN]
    return 2 * int(np.count_nonzero(world.registry.traits[seen] & int(Trait.FULL_CUBE))) > len(seen)


def is_near_flames(box: Box, world: World) -> bool:
    return bool(world.find_in(box.grown(FLAME_RANGE), FLAMES))


def preview_of(site: Site, selection: Selection, registry: Registry) -> Pixels:
    """As the file has it, with nothing skipped or replaced. This blocks."""
    return map_of(site.schematic, registry, has_shading_row=selection.has_shading_row)


def describe_change(site: Site, selection: Selection, registry: Registry) -> str:
    """What all that is skipped and replaced does to the map, as the end of a reply. This blocks."""
    palette = tuple(AIR if state.name in site.skipped else state for state in site.palette)
    changed = replace(site.schematic, palette=palette)
    before = preview_of(site, selection, registry)
    after = map_of(changed, registry, has_shading_row=selection.has_shading_row)
    differs, is_recoloured = before != after, before >> 2 != after >> 2
    if not differs.any():
        return " The map keeps the preview's colours."
    kinds = {
        "another colour": is_recoloured & (after > 0),
        "the ground": is_recoloured & (after == 0),
        "another shade": differs & ~is_recoloured,
    }
    parts = ", ".join(f"{cells.sum():,} show {kind}" for kind, cells in kinds.items() if cells.any())
    pixels = f"{'up to ' if site.skipped else ''}{counted(int(differs.sum()), 'pixel')} of {before.size:,}"
    return f" The map will differ from the preview in {pixels}: {parts}."


def blocks_above(box: Box, world: World) -> Generator[None, None, list[BlockPos]]:
    """Those in view that a map would show in place of the picture. It looks through glass and torches."""
    found = []
    for y in range(box.high.y + 1, world.max_y + 1, _SLAB_HEIGHT):
        slab = Box(box.low._replace(y=y), box.high._replace(y=y + _SLAB_HEIGHT - 1))
        ids = world.read(slab)
        found += positions_in(world.registry.map_colours[np.where(ids == UNKNOWN, 0, ids)] > 0, slab.low)
        yield
    return found


def _cells_of(grid: NDArray[np.uint16], world: World, test: Callable[[BlockType], bool]) -> NDArray[np.bool_]:
    registry, passes = world.registry, np.zeros(UNKNOWN + 1, np.bool_)
    for state_id in np.flatnonzero(np.bincount(grid.ravel())[:UNKNOWN]).tolist():
        passes[state_id] = test(registry.blocks[registry.state(state_id).name])
    return passes[grid]
