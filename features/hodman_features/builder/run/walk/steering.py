"""A walker finishes all that is in reach before it moves on."""

from __future__ import annotations

from collections.abc import Collection

from hodman_features.builder.run.clicks import Click
from hodman_features.builder.run.steering import Steering
from hodman_protocol.geometry import BlockPos


class WalkingSteering(Steering):
    foreseen_clicks = 160
    # To make way, it must take its scaffolding down.
    idle_ticks_to_make_way = 60

    def scaffolding_to_dig(self) -> list[BlockPos]:
        return []

    async def start_to_leave(self) -> None:
        """Not yet, as a repair may need the scaffolding."""

    def _may_move_on(self, clicks: list[Click], under_way: Collection[BlockPos]) -> bool:
        return not (clicks or under_way or self._access.travelling)
