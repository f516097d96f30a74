"""Digs a piece of scaffolding, from its top and its far end, so that none of it is cut off."""

from __future__ import annotations

import math
from collections import defaultdict
from functools import partial

from hodman.body import Order
from hodman.foresight import CARRY_OFF, Loss, Peril, can_catch
from hodman.placement import Plan
from hodman_features.builder.run.walk.doorways import Doorways
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.pieces import ends_of
from hodman_features.builder.run.walk.route import Move, Route
from hodman_features.builder.run.walk.stances import Work
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos, Box, Face

# A dig that works uses up little of a cell's tries, as scaffolding may go there again and again.
_MOST_TRIES, _A_SUCCESS = 3, 0.8


class ScaffoldDigger:
    def __init__(self, surroundings: Surroundings, navigator: Navigator, doorways: Doorways) -> None:
        self._doorways = doorways
        self._surroundings, self._navigator, self._follower = surroundings, navigator, navigator.follower
        self._place, self._me = surroundings.place, surroundings.me
        # Never given back in full, so that it ends.
        self._tries: defaultdict[BlockPos, float] = defaultdict(float)

    def try_all_again(self) -> None:
        self._tries.clear()
        self._doorways.try_all_again()

    def standing(self) -> set[BlockPos]:
        """But for what it has given up on."""
        return {cell for cell in self._surroundings.scaffold if self._tries[cell] < _MOST_TRIES}

    def in_use(self) -> frozenset[BlockPos]:
        way_out, scaffold = self._navigator.way_out, self._surroundings.scaffold
        floors = way_out.floors if way_out else frozenset()
        # A pillar under a floor comes down from its top, as what that covers may not be in sight.
        cells = [cell for cell in floors & scaffold if self._tries[cell] < _MOST_TRIES]
        for cell in cells:
            if (below := cell.step(Face.DOWN)) in scaffold and below not in floors:
                cells.append(below)
        return floors.union(cells)

    def first_of(self, piece: set[BlockPos]) -> BlockPos:
        return max(ends_of(piece), key=lambda cell: self._me.position.distance_to(cell.centre))

    async def dig_from_here(self, cell: BlockPos, piece: set[BlockPos]) -> None:
        """On from that end of the piece, and all else in reach that the way out can do without."""
        follower, surroundings = self._follower, self._surroundings
        self._tries[cell] += 1 - _A_SUCCESS
        loose = piece & surroundings.scaffold - surroundings.underfoot - self.in_use()
        while cell in loose and follower.can_dig(cell) and not follower.would_lose_drop(cell):
            loose.remove(cell)
            if not (await follower.dig(cell) and loose):
                break
            cell = min(ends_of(loose), key=partial(math.dist, cell))
            if cell.step(Face.UP) in surroundings.scaffold:
                break
        await self._sweep()

    async def remove(self, piece: set[BlockPos], *, most_ticks: float = math.inf) -> None:
        """Its first block, from wherever that takes. A try with a limit is not held against it."""
        navigator, follower, cell = self._navigator, self._follower, self.first_of(piece)
        a_try = 1 if most_ticks == math.inf else 0
        self._tries[cell] += a_try
        plan = self._place.body.hands.plan_for(Order(cell, None))
        if not isinstance(plan, Plan):
            return
        losses = self._surroundings.losses(cell)
        if losses and await self._catch(cell, losses, most_ticks):
            self._tries[cell] += 1 - _A_SUCCESS - a_try
            return
        if losses and not a_try:
            return
        landing = self._surroundings.landing(cell).floor_centre
        if losses and losses[0].peril is Peril.HOLE and await self._doorways.open_to(landing):
            self._tries[cell] -= a_try
            return
        losses = [each for each in losses if each.peril is not Peril.HOLE]
        # One block is a smaller harm gone than left standing, unless it would end up in somebody's machine.
        if losses and (self._tries[cell] < _MOST_TRIES or any(each.peril in CARRY_OFF for each in losses)):
            return
        if cell in self._surroundings.underfoot or not follower.can_dig(cell):
            found = await navigator.get_near(Work(plan, True, later=sorted(piece), most_ticks=most_ticks), ())
            if found is None:
                if a_try and await self._doorways.open_to(landing):
                    return
                for each in piece:
                    self._tries[each] += a_try
                return
            stance, rest = found
            if not await follower.walk(rest, stance.feet):
                return
        if await follower.dig(cell):
            self._tries[cell] += 1 - _A_SUCCESS - a_try
        await self._sweep()

    async def _sweep(self) -> None:
        way_out = self._navigator.way_out
        await self._navigator.sweeper.sweep(way_out.floors if way_out else self._surroundings.scaffold)

    def next_stretch(self, way_out: Route, standing: set[BlockPos]) -> Route | None:
        """As far as it takes to leave some scaffolding behind, or to the foot of a pillar."""
        steps = way_out.steps
        if way_out.floors.isdisjoint(standing):
            return None
        floors = standing.union(way_out.built)
        first = next(number for number, step in enumerate(steps) if step.floor in floors)
        last = min(first + 1, len(steps) - 1)
        while last + 1 < len(steps) and steps[last].move is Move.PILLAR:
            last += 1
        while last + 1 < len(steps) and Move.DIG_DOWN is steps[last].move is steps[last + 1].move:
            last += 1
        return Route(steps[: last + 1])

    async def come_down(self, stretch: Route, way_out: Route) -> None:
        standing = self.standing()
        # One that stands, as what is only planned may never be built.
        if (cell := next((step.floor for step in way_out.steps if step.floor in standing), None)) is None:
            return
        self._tries[cell] += 1 - _A_SUCCESS
        if await self._navigator.follow(stretch):
            await self._navigator.sweeper.sweep(Route(way_out.steps[len(stretch.steps) - 1 :]).floors)
        else:
            self._tries[cell] += _A_SUCCESS

    async def _catch(self, cell: BlockPos, losses: list[Loss], most_ticks: float) -> bool:
        """Dig it from on top, or from so near that the drop is picked up as it falls."""
        follower = self._follower
        if follower.would_lose_drop(cell) or not follower.can_dig(cell):
            around = Box(cell.offset(-1, -2, -1), cell.offset(1, 0, 1))
            places = [each for each in around if can_catch(each.floor_centre, cell, losses)]
            thrifty = losses[0].peril is Peril.HOLE
            climb = partial(self._navigator.climb_to, thrifty=thrifty, most_ticks=most_ticks, digs=cell)
            if not await climb([cell, *places]):
                return False
        if cell in self._surroundings.scaffold and not follower.would_lose_drop(cell):
            await follower.dig(cell)
        return cell not in self._surroundings.scaffold
