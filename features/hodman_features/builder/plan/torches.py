"""Few torches that leave no floor dark enough for monsters."""

from __future__ import annotations

from collections.abc import Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman import BlockPos, Box
from hodman.world import World, block_light, cells_where, lit_from, safe_level, spawn_floors
from hodman_protocol.registry import Trait

_TORCH = 14
# A torch melts or uproots these from so many steps away.
_SPOILT = {"ice": 3, "frosted_ice": 3, "snow": 2, "brown_mushroom": 2, "red_mushroom": 2}
_CANDIDATES = 3

_Mask = NDArray[np.bool_]


class Lighting(NamedTuple):
    torches: list[BlockPos]
    # Floor cells: those that are dark now, and those that no torch could be put near.
    dark: int
    left_dark: int


def plan_torches(
    world: World, area: Box, *, allowed: _Mask | None = None, spares_the_ground: bool = False
) -> Generator[None, None, Lighting]:
    """Each stands on a floor where `allowed`, and to spare the ground not in plants or by snow."""
    floors = spawn_floors(world, area)
    yield
    dark = floors & (block_light(world, area) < safe_level(world.dimension))
    yield
    spots = floors & _takes_a_torch(world, area, spares_the_ground)
    spots = spots if allowed is None else spots & allowed
    total, times_lit = int(dark.sum()), np.zeros(dark.shape, np.int16)
    chosen: list[tuple[BlockPos, Box, _Mask]] = []
    unlit = dark.copy()
    while (first := _first(unlit, area)) is not None:
        # Light gets from a torch to a cell wherever it would get from the cell to the torch.
        near, lit = _shine(world, first, area)
        options = []
        for spot in _most_promising(world, lit & spots[area.slices_of(near)], near, unlit, area):
            yield
            options.append((spot, *_shine(world, spot, area)))
        best = max(options, key=lambda each: (each[2] & unlit[area.slices_of(each[1])]).sum(), default=None)
        if best is not None:
            chosen.append(best)
            times_lit[area.slices_of(best[1])] += best[2]
            unlit[area.slices_of(best[1])] &= ~best[2]
        unlit[area.slices_of(Box(first, first))] = False
        yield
    torches = []
    for spot, near, lit in chosen:
        part = area.slices_of(near)
        if (times_lit[part][lit & dark[part]] > 1).all():
            times_lit[part] -= lit
        else:
            torches.append(spot)
    left_dark = int((dark & (times_lit == 0)).sum())
    return Lighting(torches, total, left_dark)


def _first(unlit: _Mask, area: Box) -> BlockPos | None:
    """From north to south, whatever the height, so that the lit part grows with a straight edge."""
    rows = unlit.any(axis=(0, 2))
    if not rows.any():
        return None
    z = int(rows.argmax())
    x = int(unlit[:, z].any(axis=0).argmax())
    return area.low.offset(x, int(unlit[:, z, x].argmax()), z)


def _shine(world: World, cell: BlockPos, area: Box) -> tuple[Box, _Mask]:
    """The part of the area near a torch in that cell, and where in it no monster would spawn."""
    around = Box(cell, cell).grown(_TORCH - 1)
    near = around.overlap(area) or around
    return near, (lit_from(world, cell, _TORCH) >= safe_level(world.dimension))[around.slices_of(near)]


def _most_promising(world: World, spots: _Mask, near: Box, unlit: _Mask, area: Box) -> list[BlockPos]:
    """By the dark cells in range, were nothing in the way. In a room, the middle spot is the best."""
    cells, reach = np.array(list(cells_where(spots, near.low))), _TORCH - safe_level(world.dimension)
    if not len(cells):
        return []
    wider = near.grown(reach).overlap(area) or near
    dark = np.argwhere(unlit[area.slices_of(wider)])[:, [2, 0, 1]] + wider.low
    dark = dark[:: 1 + len(dark) // 1000]
    counts = (np.abs(cells[:, None] - dark[None]).sum(axis=2) <= reach).sum(axis=1)
    middle = np.abs(cells - cells.mean(axis=0)).sum(axis=1)
    ranked = [*np.lexsort((middle, -counts))[: _CANDIDATES - 1], middle.argmin()]
    return list(dict.fromkeys(BlockPos(*cells[index].tolist()) for index in ranked))


def _takes_a_torch(world: World, area: Box, spares_the_ground: bool) -> _Mask:
    registry, margin = world.registry, max(_SPOILT.values())
    ids = world.read(area.grown(margin))
    free = Trait.AIR if spares_the_ground else Trait.AIR | Trait.REPLACEABLE
    takes: _Mask = registry.traits.take(ids, mode="clip") & free.value != 0
    # A plant of two cells would lose its upper half.
    takes[:-1] &= registry.traits.take(ids[1:], mode="clip") & Trait.AIR.value != 0
    for name, steps in _SPOILT.items():
        spoils = np.isin(ids, registry.blocks[name].state_ids) & (spares_the_ground or name != "snow")
        for _ in range(steps if spoils.any() else 0):
            spoils = spoils | np.logical_or.reduce(
                [np.roll(spoils, way, axis) for way in (-1, 1) for axis in range(3)]
            )
        takes &= ~spoils
    return takes[margin:-margin, margin:-margin, margin:-margin]
