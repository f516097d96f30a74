"""Opens a doorway in the job's own work, to scaffolding or its drop where nobody could get out again.

The next pass puts the blocks back.
"""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from hodman.body import is_within_pick_up
from hodman.paths import SIDES
from hodman.world import Overlay, has_trait
from hodman_features.builder.plan.borrowing import goes_back, may_come_out
from hodman_features.builder.run.walk.escape import walks_from
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.tunnels import tunnels
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.registry import Trait

_MOST_TUNNELS, _MOST_DIGS = 200, 4
_A_DIG = 100.0


class _Doorway(NamedTuple):
    outside: list[BlockPos]
    # From the outside in.
    digs: list[BlockPos]


class Doorways:
    def __init__(self, surroundings: Surroundings, navigator: Navigator) -> None:
        self._surroundings, self._navigator, self._follower = surroundings, navigator, navigator.follower
        self._world, self._state = surroundings.world, surroundings.state
        self._tried: set[BlockPos] = set()

    async def open_to(self, point: Vec3) -> bool:
        """Each place gets one try. What comes out of the wall is fetched like scaffolding."""
        state, bot = self._state, self._surroundings.place.bot
        if state.is_cancelled or state.stopped or point.block in self._tried:
            return False
        self._tried.add(point.block)
        doorway = await bot.runtime.work(self._find(point))
        if doorway is None or not await self._navigator.climb_to(doorway.outside, thrifty=True):
            return False
        if not await bot.runtime.work(self._leads_in_and_out(doorway, point)):
            return False
        self._keep_open(doorway)
        for cell in doorway.digs:
            if cell in self._surroundings.underfoot or not self._follower.can_dig(cell):
                return False
            state.scaffold_drops.add(self._world.registry.block_of(self._world.state_id(*cell)).name)
            await self._follower.put(cell, None)
            if self._world.state_id(*cell):
                return False
            state.lifts[cell] += 1
            state.scaffold_lost += 1
        return True

    def _keep_open(self, doorway: _Doorway) -> None:
        """A crew would mend it at once. Once the bot is on its way in, the way out holds it."""
        surroundings, way_out = self._surroundings, self._navigator.way_out
        surroundings.place.claims.keep_clear(
            {*doorway.digs, *(surroundings.needs_clear(way_out) if way_out else ())}
        )

    def _leads_in_and_out(self, doorway: _Doorway, point: Vec3) -> Generator[None, None, bool]:
        """If it did not, the blocks from the wall could fall in and be lost too."""
        surroundings = self._surroundings
        pillar = (cell for cell in surroundings.scaffold if cell[::2] == point.block[::2])
        opened = surroundings.situation(changes=dict.fromkeys((*doorway.digs, *pillar), 0))
        walks = yield from walks_from(
            surroundings, surroundings.me.position, replace(opened, is_reversible=True)
        )
        return any(is_within_pick_up(feet, point) for feet in walks.costs)

    def _find(self, point: Vec3) -> Generator[None, None, _Doorway | None]:
        surroundings, finished = self._surroundings, self._surroundings.finished
        yield from finished.explore()
        bare = surroundings.bare()
        walks = yield from walks_from(surroundings, point, bare)
        if any(
            (cell := each.block) not in surroundings.site or finished.can_be_walked_out_of(cell)
            for each in walks.costs
        ):
            return None
        starts = walks.costs or {point.standing_block.floor_centre: 0.0}
        for tunnel in islice(
            tunnels(Overlay(self._world, dict(bare.changes)), starts, cache(self._price)), _MOST_TUNNELS
        ):
            end = tunnel.end.standing_block
            beside = (end.offset(dx, dy, dz) for dx, dz in SIDES for dy in (0, 1, -1))
            outside = [cell for cell in beside if finished.can_be_walked_out_of(cell)]
            # A step up or down into it needs more headroom than it has.
            outside = [cell for cell in outside if cell.y == end.y] or outside
            if outside and len(tunnel.digs) <= _MOST_DIGS and not tunnel.is_shaft:
                return _Doorway(outside, [cell for each in tunnel.stretches[::-1] for cell in each.digs])
            yield
        return None

    def _price(self, cell: BlockPos) -> float | None:
        """Only a plain block will do, whose going has no effect and which comes back as it was."""
        world, state, sight = self._world, self._state, self._surroundings.perils.sight
        may_go = (
            state.lifts[cell] <= 1
            and has_trait(world, cell, Trait.FULL_CUBE)
            and self._surroundings.place.claims.may_remove(cell)
            and may_come_out(state, world, sight, cell)
            and goes_back(state, cell, world.state_id(*cell))
        )
        return _A_DIG if may_go and self._follower.keeps_drop(cell) else None
