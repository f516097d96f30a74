"""The ground as it was before a job began, so that a job that starts again makes the same plans."""

from __future__ import annotations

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

    def __init__(self, state: BuildState, world: World) -> None:
        self.registry = registry = world.registry
        self._view = view = LastSeen(state.survey, world)
        self._before: dict[tuple[int, int, int], int] = {
            cell: AIR_ID for cell in state.ledger.scaffold if state.guard.is_scaffold(view, cell)
        }
        free = state.blueprint.book.free
        for cell, (first, left) in state.ledger.changes().items():
            is_as_left = (
                cell in self._before or free[view.state_id(*cell)] or _is_soil_or(view, cell, left.name)
            )
            if is_as_left and (known := registry.complete(first)):
                self._before[cell] = registry.state_id(known)

    def state_id(self, x: int, y: int, z: int) -> int:
        before = self._before.get((x, y, z))
        return self._view.state_id(x, y, z) if before is None else before

    def read(self, box: Box) -> Generator[None, None, Grid]:
        (width, height, length), low = box.size, box.low
        grid, step = np.empty((height, length, width), np.uint16), max(_CELLS_A_SLICE // (width * length), 1)
        for y in range(low.y, box.high.y + 1, step):
            layers = Box(low._replace(y=y), box.high._replace(y=min(y + step - 1, box.high.y)))
            grid[box.slices_of(layers)] = self._view.read(layers)
            yield
        for count, ((x, y, z), before) in enumerate(self._before.items(), 1):
            if BlockPos(x, y, z) in box:
                grid[y - low.y, z - low.z, x - low.x] = before
            if not count % 1024:
                yield
        return grid


def _is_soil_or(view: LastSeen, cell: BlockPos, name: str) -> bool:
    found = view.block_at(cell).name
    return found == name or {found, name} == {"dirt", "grass_block"}
