"""When to go for materials although there are still blocks to place.

To build round what is lacking means walking each layer twice, for a few scattered blocks each time.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from hodman_features.builder.model.order import Rows
from hodman_features.builder.model.survey import Status
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# The layers that hold so many of the lowest cells are the work at hand.
_AT_HAND = 100
# The share of it that must be held up, and the slots that a trip must be able to fill.
_HELD_UP, _FREE_SLOTS = 0.2, 8


class Lack(NamedTuple):
    item: str
    cell: BlockPos


class Shortage:
    def __init__(self, place: Workplace) -> None:
        self._place, self._state, self._inventory = place, place.state, place.bot.inventory
        # What a trip did not bring, and the count of blocks placed when the last was made.
        self._in_vain: set[str] = set()
        self._placed = -1

    def among(self, cells: Rows) -> Lack | None:
        """The first thing to fetch, if these unfinished cells are worth a trip now."""
        state = self._state
        if not len(cells) or self._inventory.free_slots < _FREE_SLOTS or state.placed == self._placed:
            return None
        cells = cells[cells[:, 1] <= np.sort(cells[:, 1])[:_AT_HAND][-1]]
        x, y, z = (cells - state.site.origin).T
        kinds, is_missing = state.site.grid[y, z, x], state.survey.status[y, z, x] == int(Status.MISSING)
        lacking = {kind: item for kind in np.unique(kinds).tolist() if (item := self._item_lacking(kind))}
        stuck = [
            number
            for number in np.flatnonzero(np.isin(kinds, list(lacking)) & is_missing).tolist()
            if state.order.is_ordinary(BlockPos(*cells[number].tolist()))
        ]
        away = cells[:, None] - cells[stuck]
        is_held_up = (abs(away[:, :, ::2]).max(axis=2) <= away[:, :, 1]).any(axis=1)
        if is_held_up.mean() < _HELD_UP:
            return None
        first = min(stuck, key=y.__getitem__)
        return Lack(lacking[kinds.item(first)], BlockPos(*cells[first].tolist()))

    def note_trip(self, lack: Lack) -> None:
        self._placed = self._state.placed
        if not self._inventory.count(lack.item):
            self._in_vain.add(lack.item)

    def _item_lacking(self, kind: int) -> str | None:
        items = self._state.blueprint.costs[kind].keys() - self._in_vain - {"water_bucket"}
        return min((item for item in items if not self._inventory.count(item)), default=None)
