"""Leaves a walker's way of looking up open until the block above it is in."""

from __future__ import annotations

from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.shafts import find_shafts
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

_OPEN = Why(Reason.NOT_BUILT, "it is left open until the block above it is in")


class Shafts:
    def __init__(self, place: Workplace) -> None:
        self._state, self._world, self._me = place.state, place.bot.world, place.bot.me

    def leave_open(self) -> None:
        """In creative the item sets the facing, from any side."""
        state = self._state
        if not self._me.is_creative and state.shafts is None:
            state.shafts = find_shafts(state)
            for cell in (cell for shaft in state.shafts.values() for cell in shaft):
                state.order.park(self._world, cell, _OPEN)

    def close_those_used(self, *, or_all: bool = False) -> bool:
        """Also those whose block has been given up. True if there were any."""
        state, shafts = self._state, self._state.shafts or {}
        used = [top for top in shafts if or_all or self._is_over(top)]
        for top in used:
            free = [cell for cell in shafts.pop(top) if not any(cell in other for other in shafts.values())]
            for cell in free:
                state.order.park(self._world, cell, _OPEN, sleep=True)
            # Each of the others wakes when the one above it is filled.
            for cell in free[:1]:
                state.order.wake_beside(self._world, cell.offset(0, 1, 0))
        return bool(used)

    def _is_over(self, top: BlockPos) -> bool:
        why = self._state.order.parked.get(top)
        return self._state.survey.status_at(top) != Status.MISSING or why not in (None, _OPEN)
