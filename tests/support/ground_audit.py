"""What a build did to real ground, judged by the server's world and log alone."""

import itertools

import numpy as np

from hodman_protocol.geometry import FACES, Box
from hodman_protocol.registry import Trait

_SIDES = [face.vector for face in FACES]
_CORNERS = [offset for offset in itertools.product((-1, 0, 1), repeat=3) if any(offset)]


class GroundAudit:
    """Opens the books before the job. Each finding is a list of cells."""

    def __init__(self, server, box):
        self._world, self._log = server.world, server.log
        self._area = Box(box.low.offset(-14, -14, -14), box.high.offset(14, 40, 14))
        self._before = self._world.read(self._area)
        registry = self._world.registry
        self._is_log, self._is_leaf = (
            np.isin(np.arange(registry.state_count), [i for n in names for i in registry.blocks[n].state_ids])
            for names in (registry.block_tag("logs"), registry.block_tag("leaves"))
        )
        self._is_solid = (registry.traits & Trait.NO_COLLISION.value == 0) & ~self._is_log & ~self._is_leaf

    def flooded(self, wanted):
        """Cells that were dry and are wet, unless `wanted` has them so or a block was set into ice."""
        registry, now = self._world.registry, self._world.read(self._area)
        is_wet = registry.traits & (Trait.WATER | Trait.LAVA).value != 0
        was_ice = np.isin(self._before, registry.blocks["ice"].state_ids)
        is_soaked = was_ice & ~np.isin(now, registry.blocks["water"].state_ids)
        cells = self._cells(is_wet[now] & ~is_wet[self._before] & ~is_soaked)
        return [cell for cell in cells if wanted(cell) != self._world.block_at(cell)]

    def hanging_logs(self, wanted):
        def loose(grid):
            logs = self._is_log[grid] & (grid == self._before)
            on_ground = np.roll(self._is_solid[grid] & self._is_solid[self._before], 1, axis=0)
            return logs & ~_reached(logs, on_ground | _rim(logs), _CORNERS)

        cells = self._cells(loose(self._world.read(self._area)) & ~loose(self._before))
        return [cell for cell in cells if wanted(cell) != self._world.block_at(cell)]

    def floating_ground(self):
        def loose(grid):
            solid = self._is_solid[grid] | self._is_log[grid]
            return solid & ~_reached(solid, _rim(solid), _SIDES)

        now = self._world.read(self._area)
        placed = {entry.position for entry in self._log.placements}
        cells = self._cells(loose(now) & ~loose(self._before) & (now == self._before) & self._is_solid[now])
        return [cell for cell in cells if cell not in placed]

    def scaffolding(self, wanted):
        """What the bot placed and left where nothing of the kind was asked for."""
        placed = {entry.position: entry.block.name for entry in self._log.placements}
        return [
            cell
            for cell, name in placed.items()
            if self._world.block_at(cell).name == name and (wanted(cell) is None or wanted(cell).is_air)
        ]

    def _cells(self, marks):
        return [self._area.low.offset(x, y, z) for y, z, x in np.argwhere(marks).tolist()]


def _rim(grid):
    rim = np.ones(grid.shape, np.bool_)
    rim[1:-1, 1:-1, 1:-1] = False
    return rim


def _reached(cells, starts, steps):
    reached = cells & starts
    while True:
        padded, more = np.pad(reached, 1), reached.copy()
        height, length, width = reached.shape
        for x, y, z in steps:
            more |= cells & padded[1 + y : 1 + y + height, 1 + z : 1 + z + length, 1 + x : 1 + x + width]
        if (more == reached).all():
            return reached
        reached = more
