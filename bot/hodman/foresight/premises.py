"""What a forecast has read of the world. It holds for as long as all of that stays the same."""

from __future__ import annotations

from hodman.foresight.gauges import Readings
from hodman.world.views import BlockView
from hodman_protocol.geometry import BlockPos


class Premises:
    """A view that gives each cell as it was when it was first asked for."""

    def __init__(self, view: BlockView, readings: Readings) -> None:
        self.registry, self._view, self._readings = view.registry, view, readings
        self._blocks: dict[tuple[int, int, int], int] = {}
        self._gauged: dict[BlockPos, int | None] = {}

    def state_id(self, x: int, y: int, z: int) -> int:
        known = self._blocks.get((x, y, z))
        if known is None:
            known = self._blocks[x, y, z] = self._view.state_id(x, y, z)
        return known

    def reading(self, view: BlockView, cell: BlockPos) -> int | None:
        if cell not in self._gauged:
            self._gauged[cell] = self._readings(self, cell)
        return self._readings(view, cell)

    def carry_over(self, newer: Premises) -> bool:
        """Go on in the newer's world, if that agrees with all that has been read."""
        view, readings = newer._view, newer._readings
        state_id = view.state_id
        if any(state_id(*cell) != known for cell, known in self._blocks.items()):
            return False
        if any(readings(view, cell) != known for cell, known in self._gauged.items()):
            return False
        self._view, self._readings = view, readings
        return True
