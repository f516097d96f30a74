"""The ground as it was before a job began, so that a job that starts again makes the same plans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator

import numpy as np

from hodman.world import World
from hodman_features.builder.model.blueprint import AIR_ID
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.model.survey import LastSeen
from hodman_features.schematics import Grid
from hodman_protocol.geometry import BlockPos, Box

_CELLS_A_SLICE = 65536


class Hindsight:
    """A view without the job's work and scaffolding. What others have put there since is shown."""

    def __init__(self, state: BuildState, world: World, *, looks_back: bool = True) -> None:
        self.registry, self.min_y, self.max_y = world.registry, world.min_y, world.max_y
        self.is_loaded = world.is_loaded
        self._view = view = LastSeen(state.survey, world)
        # By layer, as that is how sites are read.
        self._before = before = defaultdict[int, dict[tuple[int, int], int]](dict)
        scaffold = {cell for cell in state.ledger.scaffold if state.guard.is_scaffold(view, cell)}
        for x, y, z in scaffold:
            before[y][x, z] = AIR_ID
        free = state.blueprint.book.free
        for cell, (first, left) in state.ledger.changes().items() if looks_back else ():
            is_as_left = cell in scaffold or free[view.state_id(*cell)] or _is_still(view, cell, left.name)
            if is_as_left and (known := self.registry.complete(first)):
                before[cell.y][cell.x, cell.z] = self.registry.state_id(known)
        self.differs = bool(before)

    def state_id(self, x: int, y: int, z: int) -> int:
        before = self._before[y].get((x, z)) if self.differs else None
        return self._view.state_id(x, y, z) if before is None else before

    def read(self, box: Box) -> Grid:
        grid, low, high = self._view.read(box), box.low, box.high
        for y in range(low.y, high.y + 1) if self.differs else ():
            for (x, z), before in self._before[y].items():
                if low.x <= x <= high.x and low.z <= z <= high.z:
                    grid[y - low.y, z - low.z, x - low.x] = before
        return grid

    def read_in_slices(self, box: Box) -> Generator[None, None, Grid]:
        (width, height, length), low = box.size, box.low
        grid, step = np.empty((height, length, width), np.uint16), max(_CELLS_A_SLICE // (width * length), 1)
        for y in range(low.y, box.high.y + 1, step):
            layers = Box(low._replace(y=y), box.high._replace(y=min(y + step - 1, box.high.y)))
            grid[box.slices_of(layers)] = self.read(layers)
            yield
        return grid


def _is_still(view: LastSeen, cell: BlockPos, name: str) -> bool:
    found = view.block_at(cell).name
    return found == name or {found, name} == {"dirt", "grass_block"}
