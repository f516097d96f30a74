"""Digs scaffolding in passing, which saves coming back for it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence

from hodman.foresight import can_catch
from hodman_features.builder.run.walk.follower import RouteFollower
from hodman_features.builder.run.walk.pieces import connected_parts, pillar_from
from hodman_features.builder.run.walk.route import Route, Step
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos, Face

# So many blocks can be dug from the place that they lead to.
_SMALL_PIECE = 2
# From the feet to the eye, and across a cell.
_OFF_CENTRE = 4


class Sweeper:
    def __init__(self, surroundings: Surroundings, follower: RouteFollower) -> None:
        self._surroundings, self._follower = surroundings, follower
        self._place, self._me = surroundings.place, surroundings.me

    async def sweep(self, needed: Iterable[BlockPos]) -> None:
        """Dig the scaffolding in reach that is not needed, from the far end, so that none is cut off."""
        me, follower = self._me, self._follower
        loose = self._surroundings.scaffold.difference(needed, self._surroundings.underfoot)
        for part in connected_parts(
            loose, lambda cell: math.dist(cell, me.position) < me.reach + _OFF_CENTRE
        ):
            cells = sorted(part, key=lambda cell: (-cell.y, -me.position.distance_to(cell.centre)))
            for cell in cells:
                is_covered = cell.step(Face.UP) in self._place.ledger.scaffold
                is_stuck = is_covered or not follower.can_dig(cell) or follower.would_lose_drop(cell)
                if is_stuck or self._is_better_left(cell, part) or not await follower.dig(cell):
                    break

    def _is_better_left(self, cell: BlockPos, piece: Collection[BlockPos]) -> bool:
        """A pillar is a way up and down. Dug from on top or from its foot, it drops nothing out of reach."""
        surroundings, feet, pillar = self._surroundings, self._me.position, pillar_from(cell, piece)
        foot = surroundings.landing(cell)
        if foot not in pillar or foot.y >= feet.y - 1 or foot.y < surroundings.ground_y - 1:
            return False
        return not (surroundings.will_be_shut_in(cell) or can_catch(feet, cell))

    async def clear_behind(self, walk: Sequence[Step], way_out: Route) -> Sequence[Step] | None:
        """Stop just past the scaffolding that this walk leaves behind, and dig it."""
        loose = self._surroundings.scaffold - way_out.floors
        last = max((number for number, step in enumerate(walk[:-1]) if step.floor in loose), default=None)
        if last is None:
            return walk
        piece = connected_parts(loose, walk[last].floor.__eq__)[0]
        if len(piece) > _SMALL_PIECE and not any(map(self._surroundings.will_be_shut_in, piece)):
            return walk
        if not await self._follower.walk(walk[: last + 2]):
            return None
        await self.sweep(way_out.floors)
        return walk[last + 1 :]
