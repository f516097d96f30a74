"""Opens a doorway in the job's own work, to scaffolding or its drop where nobody could get out again.

The next pass puts the blocks back.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Generator
from dataclasses import replace
from functools import cache
from itertools import islice
from typing import NamedTuple

from hodman.body import is_within_pick_up
from hodman.paths import SIDES
from hodman.world import BlockView, Overlay, has_trait
from hodman_features.builder.plan.borrowing import goes_back, may_come_out
from hodman_features.builder.run.walk.escape import walks_from
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.tunnels import Tunnel, tunnels
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Trait

_MOST_TUNNELS, _MOST_DIGS = 200, 4
# So many are tried, this far from each other.
_MOST_DOORWAYS, _APART = 3, 3
# For each place, until all the scaffolding comes down.
_MOST_TRIES = 2
_A_DIG = 100.0
# In digs. Getting there takes scaffolding, whose drops have to be fetched in their turn.
_IN_MID_AIR = 1.5


class _Doorway(NamedTuple):
    outside: list[BlockPos]
    # From the outside in.
    digs: list[BlockPos]

    def is_in_mid_air(self, view: BlockView) -> bool:
        return not any(view.state_id(*cell.step(Face.DOWN)) for cell in self.outside)


class Doorways:
    def __init__(self, surroundings: Surroundings, navigator: Navigator) -> None:
        self._surroundings, self._navigator, self._follower = surroundings, navigator, navigator.follower
        self._world, self._state = surroundings.world, surroundings.state
        self._tries: Counter[BlockPos] = Counter()

    def try_all_again(self) -> None:
        self._tries.clear()

    async def open_to(self, point: Vec3) -> bool:
        """What comes out of the wall is fetched like scaffolding."""
        state, bot = self._state, self._surroundings.place.bot
        if state.is_cancelled or state.stopped or self._tries[point.block] >= _MOST_TRIES:
            return False
        self._tries[point.block] += 1
        for doorway in await bot.runtime.work(self._find(point)):
            is_there = await self._navigator.climb_to(doorway.outside, thrifty=True)
            if is_there and await bot.runtime.work(self._leads_in_and_out(doorway, point)):
                return await self._open(doorway)
        return False

    async def _open(self, doorway: _Doorway) -> bool:
        state = self._state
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

    def _find(self, point: Vec3) -> Generator[None, None, list[_Doorway]]:
        """A room with a door needs one too, if that opens on a drop."""
        surroundings = self._surroundings
        yield from surroundings.finished.explore()
        bare = replace(surroundings.bare(), is_reversible=True)
        walks = yield from walks_from(surroundings, point, bare)
        room, found = {each.block for each in walks.costs}, list[_Doorway]()
        if any(cell not in surroundings.site for cell in room):
            return found
        starts = walks.costs or {point.standing_block.floor_centre: 0.0}
        view = Overlay(self._world, dict(bare.changes))
        room |= {cell.step(Face.UP) for cell in room}
        for tunnel in islice(tunnels(view, starts, cache(self._price), _MOST_DIGS), _MOST_TUNNELS):
            if not tunnel.is_shaft and (doorway := self._at_the_end_of(tunnel, room)):
                found.append(doorway)
            yield
        found.sort(key=lambda each: len(each.digs) + _IN_MID_AIR * each.is_in_mid_air(view))
        return _far_apart(found)[:_MOST_DOORWAYS]

    def _at_the_end_of(self, tunnel: Tunnel, room: set[BlockPos]) -> _Doorway | None:
        end, digs = tunnel.end.standing_block, [cell for each in tunnel.stretches[::-1] for cell in each.digs]
        for dy in (0, 1, -1):
            beside = (end.offset(dx, dy, dz) for dx, dz in SIDES)
            outside = [cell for cell in beside if cell not in room and cell.step(Face.DOWN) not in digs]
            if outside := list(filter(self._surroundings.finished.can_be_walked_out_of, outside)):
                # The step up out of it takes headroom.
                if dy > 0 and (lintel := end.offset(0, 2, 0)) not in digs and self._world.state_id(*lintel):
                    digs.insert(0, lintel)
                is_cheap = len(digs) <= _MOST_DIGS and self._price(digs[0]) is not None
                return _Doorway(outside, digs) if is_cheap else None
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


def _far_apart(doorways: list[_Doorway]) -> list[_Doorway]:
    kept: list[_Doorway] = []
    for doorway in doorways:
        if all(math.dist(doorway.digs[0], each.digs[0]) >= _APART for each in kept):
            kept.append(doorway)
    return kept
