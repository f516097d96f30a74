"""Gets the bot to a stance and out again, and never to a place without a way out."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Collection, Generator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from hodman.paths import AnyOf, body_cells, entries
from hodman_features.builder.run.walk.deferrable import Deferrable
from hodman_features.builder.run.walk.escape import Escape
from hodman_features.builder.run.walk.follower import RouteFollower
from hodman_features.builder.run.walk.route import Move, Route, Step
from hodman_features.builder.run.walk.search import NODES_A_SLICE, Estimate, Prices, ScaffoldSearch
from hodman_features.builder.run.walk.stages import climb_towards
from hodman_features.builder.run.walk.stances import (
    WITH_SCAFFOLD,
    WITHOUT_SCAFFOLD,
    Stance,
    StanceFinder,
    Work,
)
from hodman_features.builder.run.walk.stock import ScaffoldStock
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.sweeping import Sweeper
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_features.builder.run.walk.way_out import WayOutFinder
from hodman_protocol.geometry import BlockPos, Vec3

_MOST_STANCES = 4
_MOST_TRIES = 6
_MOST_LIFTS = 3
# A tour may end where the way out takes so much more scaffolding.
_FEW_BLOCKS = 8
_MOST_NODES = 60_000
# A trip of more ticks than this, for less work than that, is poor.
_DEAR, _PLENTY = 70.0, 9.0
# What each block of a climb takes, up and down again, beyond those of a low one.
_A_BLOCK_UP, _LOW = 18.0, 8
_NARROW = 2
# In ticks: the price of standing in the way of what is poured.
_SWEPT = 600.0
# The drop of a bridge falls, and may take a climb of its own.
_THRIFTY = WITH_SCAFFOLD._replace(bridge=240.0, ledge=400.0)


class Trip(NamedTuple):
    stance: Stance
    way_out: Route | None


class Navigator:
    def __init__(self, surroundings: Surroundings) -> None:
        # From where the bot is, or is going. None where there is none.
        self.way_out: Route | None = None
        # The room of the last route and of the way out before it, which lead to what was left behind.
        self.way_back: frozenset[BlockPos] = frozenset()
        self.follower = RouteFollower(surroundings)
        self._surroundings, self._place = surroundings, surroundings.place
        self._me, self._runtime = surroundings.me, surroundings.place.bot.runtime
        self.finder = WayOutFinder(surroundings)
        self.sweeper = Sweeper(surroundings, self.follower)
        self.stock = ScaffoldStock(self._place, self._owed, self.step_out)
        self._deferrable = Deferrable(surroundings)
        self._escape = Escape(surroundings, self.follower, self.finder)

    def look_for_way_out(self) -> Generator[None, None, None]:
        """From where the bot is now. It may need building, but not from below."""
        find = partial(
            self.finder.find, self._me.position, known=self.way_out, may_build=True, may_lift=False
        )
        route = yield from find(self._surroundings.situation())
        if route is None and self._surroundings.forget_mishaps():
            route = yield from find(self._surroundings.situation())
        self.way_out = route

    async def make_way_out(self) -> None:
        """Look for one, and if the bot is shut in, dig one."""
        await self._runtime.work(self.look_for_way_out())
        while self.way_out is None and await self._escape.dig_out():
            await self._place.body.legs.land()
            await self._runtime.work(self.look_for_way_out())

    async def get_near(
        self, work: Work, failed: Collection[BlockPos]
    ) -> tuple[Stance, Sequence[Step]] | None:
        """Do all that needs the hands on the way to a stance. What is left is the stance and a plain walk."""
        if work.most_ticks == math.inf:
            await climb_towards(work.plan.position, self._me, self.stock, self.climb_to)
        for _ in range(_MOST_TRIES):
            await self._place.body.legs.land()
            if self.way_out is None:
                await self.make_way_out()
            trip = await self._runtime.work(self._choose(work, failed))
            if trip is None and not work.insists:
                trip = await self._runtime.work(self._choose(work._replace(insists=True), failed))
            is_removal = work.plan.position in self._surroundings.scaffold
            if trip and is_removal and not trip.stance.route.can_be_retraced:
                back_too = self._choose(work._replace(is_reversible=True), failed)
                trip = await self._runtime.work(back_too) or trip
            if trip is None or _is_dearer(trip.stance.route, trip.way_out, work.most_ticks):
                return None
            if work.may_wait and await self._runtime.work(self._had_better_wait(work, trip)):
                return None
            route, way_out = trip.stance.route, trip.way_out
            self.way_back = route.room | (self.way_out.room if self.way_out else frozenset())
            if way_out is not None and way_out.has(Move.LIFT):
                await self._build_lift(way_out)
            elif await self.stock.is_enough_for(route, way_out) and (
                rest := await self._follow(route, way_out)
            ):
                self.way_out = way_out
                if way_out is None or (rest := await self.sweeper.clear_behind(rest, way_out)):
                    return trip.stance, rest
        return None

    async def choose_tour(self, plan: Callable[[], Awaitable[Tour | None]]) -> Tour | None:
        """One that ends with a way out. If that takes a pillar from below, the pillar is built first."""
        for _ in range(_MOST_LIFTS):
            await self._place.body.legs.land()
            if self.way_out is None:
                await self.make_way_out()
            if self.way_out is None or (tour := await plan()) is None:
                return None
            if not await self.stock.is_enough_to_break_off(tour):
                continue
            way_out = await self._runtime.work(self._way_out_of(tour))
            if way_out is None:
                return None
            if way_out.has(Move.LIFT):
                await self._build_lift(way_out)
            elif await self.stock.is_enough_for(way_out):
                self.way_out = way_out
                return tour
        return None

    def _way_out_of(self, tour: Tour) -> Generator[None, None, Route | None]:
        """The tour is cut short until there is one."""
        owed = self._owed()
        lost = self._loses_blocks(self.way_out) if self.way_out else 0
        while True:
            situation = self._surroundings.situation(changes=tour.changes())
            way_out = yield from self.finder.find(
                tour.stops[-1].spot.middle, situation, self.way_out, may_build=self.stock.block is not None
            )
            is_dear = way_out is None or len(way_out.built) > owed + _FEW_BLOCKS
            if way_out and not is_dear and self._loses_blocks(way_out) <= lost:
                return way_out
            if not tour.cut_short(len(tour.stops) // 2):
                return None

    async def climb_to(
        self,
        cells: Collection[BlockPos],
        *,
        thrifty: bool = False,
        most_ticks: float = math.inf,
        digs: BlockPos | None = None,
    ) -> bool:
        """Stand in any one of these cells. The way out does without the block that is to be dug there."""
        if (cells := set(cells)) and most_ticks == math.inf:
            await climb_towards(min(cells), self._me, self.stock, self.climb_to)
        for _ in range(_MOST_TRIES):
            await self._place.body.legs.land()
            prices = WITHOUT_SCAFFOLD if self.stock.block is None else _THRIFTY if thrifty else WITH_SCAFFOLD
            route = await self._runtime.work(self._route_to(cells, prices)) if cells else None
            if route and thrifty and not route.can_be_retraced:
                back_too = self._route_to(cells, prices, is_reversible=True)
                route = await self._runtime.work(back_too) or route
            if route is None or route.cost > most_ticks:
                return False
            way_out = await self._way_out_after(route, digs)
            if _is_dearer(route, way_out, most_ticks):
                return False
            if way_out is None or (thrifty and not self._pays(route, way_out)):
                cells.discard(route.steps[-1].cell)
            elif way_out.has(Move.LIFT):
                await self._build_lift(way_out)
            elif await self.stock.is_enough_for(route, way_out):
                if self.stock.would_be_stranded(route, way_out):
                    return False
                self.way_out = way_out
                if await self.follow(route):
                    return True
                self.way_out = None
        return False

    async def go_on_errand(self, route: Route, digs: BlockPos | None) -> bool:
        """Unless the way out from there would need the cell, or would leave as much behind."""
        way_out = await self._way_out_after(route, digs)
        if way_out is None or way_out.has(Move.LIFT):
            return False
        level = self._surroundings.ground_y - 1
        is_a_pit = route.end.y < level and len(self.finder.trap) > _NARROW
        has_work_below = is_a_pit and self._place.state.order.remaining
        owed = math.inf if has_work_below else self._owed() if self._me.position.y < level else 0
        if len(way_out.built) > owed and (digs or way_out.has(Move.BRIDGE) or not self._pays(route, way_out)):
            return False
        self.way_back = route.room | (self.way_out.room if self.way_out else frozenset())
        is_there = await self.stock.is_enough_for(route, way_out)
        if is_there and self.stock.would_be_stranded(route, way_out):
            return False
        if is_there:
            self.way_out = way_out
            is_there = await self.follow(route)
        self.way_out = way_out if is_there else None
        return is_there

    async def _way_out_after(self, route: Route, digs: BlockPos | None) -> Route | None:
        situation = self._surroundings.situation(route, {digs: 0} if digs else None)
        return await self._runtime.work(
            self.finder.find(route.end, situation, self.way_out, may_build=self.stock.block is not None)
        )

    def _owed(self) -> int:
        return len(self.way_out.built) if self.way_out else 0

    def is_down_a_hole(self) -> bool:
        return self.way_out is not None and self.way_out.has(Move.PILLAR) and len(self.finder.trap) <= _NARROW

    def is_on_a_perch(self) -> bool:
        return self.way_out is not None and self.way_out.has(Move.BRIDGE)

    def _is_down_a_ravine(self, feet: Vec3) -> bool:
        """A job may end on the floor of its own pit, but any other has to be climbed out of."""
        return feet.y < self._surroundings.ground_y - 1 and feet.block not in self._surroundings.workings

    def _pillars_out_of_a_hole(self, way_out: Route) -> list[BlockPos]:
        """These have to be dug from above, and fall back in. Out of a pit there is no other way."""
        level = min(way_out.steps[0].point.y, way_out.end.y)
        climbs = level >= self._surroundings.ground_y - 1 and not self._me.is_creative
        return [step.floor for step in way_out.steps if climbs and step.move is Move.PILLAR]

    def _loses_blocks(self, way_out: Route) -> int:
        return sum(map(self._surroundings.will_be_shut_in, self._pillars_out_of_a_hole(way_out)))

    def _pays(self, route: Route, way_out: Route) -> bool:
        """A pillar is dug down without loss, unless it is the way out of a hole."""
        spans = (step for step in (*route.steps, *way_out.steps) if step.move in (Move.BRIDGE, Move.LEDGE))
        at_risk = sum(self._surroundings.chance_of_a_climb(step.floor) for step in spans)
        if way_out.has(Move.PILLAR) and len(self.finder.trap) <= _NARROW:
            at_risk += len(way_out.built)
        elif self._is_down_a_ravine(route.end):
            at_risk += max(0, len(way_out.built) - self._owed())
        else:
            owed = self.way_out.built if self.way_out else ()
            at_risk += len(set(self._pillars_out_of_a_hole(way_out)).difference(owed))
        near = (
            drop for drop in self._place.bot.context.drops.own() if drop.position.distance_to(route.end) < 2
        )
        return at_risk < max(1, sum(drop.item.count if drop.item else 1 for drop in near))

    async def step_out(self) -> bool:
        for _ in range(_MOST_TRIES):
            await self._place.body.legs.land()
            self.way_out = None
            await self.make_way_out()
            if self.way_out is None:
                return False
            is_at_its_end = len(self.way_out.steps) == 1 or await self.follow(self.way_out)
            if is_at_its_end and self.finder.is_out(self.way_out.end, self._surroundings.situation()):
                self.way_out = None
                return True
        return False

    async def follow(self, route: Route) -> bool:
        rest = await self._follow(route, self.way_out)
        return rest is not None and (len(rest) == 1 or await self.follower.walk(rest))

    def _had_better_wait(self, work: Work, trip: Trip) -> Generator[None, None, bool]:
        route = trip.stance.route
        has_to_climb = (
            bool(route.built or route.dug or route.has(Move.THROUGH)) or route.end.y < self._me.position.y - 2
        )
        # The second round starts from the ground.
        dear = _DEAR + _A_BLOCK_UP * max(0.0, route.end.y - self._surroundings.ground_y - _LOW)
        if not (has_to_climb and route.cost > dear and trip.stance.worth < _PLENTY):
            return False
        return (yield from self._deferrable.can_wait(work.plan))

    def _choose(self, work: Work, failed: Collection[BlockPos]) -> Generator[None, None, Trip | None]:
        surroundings = self._surroundings
        may_build = self.stock.block is not None
        owed = self.way_out.built if self.way_out else []
        prices = _THRIFTY if work.plan.position in self._place.ledger.scaffold else WITH_SCAFFOLD
        stances = StanceFinder(surroundings, work, prices if may_build else WITHOUT_SCAFFOLD, owed)
        ruled_out, trips, first = set(failed), [], None
        for _ in range(_MOST_STANCES):
            if (stance := (yield from stances.best(ruled_out))) is None:
                break
            first, route = first or stance, stance.route
            flood = surroundings.perils.flood(stance.plan)
            is_swept = not flood.keys().isdisjoint(body_cells(stance.feet))
            situation = surroundings.situation(route, {**flood, **stance.plan.cells})
            way_out = yield from self.finder.find(route.end, situation, self.way_out, may_build=may_build)
            if way_out is not None:
                needs_building = len(way_out.built) > len(owed) or way_out.has(Move.LIFT)
                # A pillar out of a pit is put up only when it is needed, however many stances rely on it.
                needs_building &= way_out.end.y <= route.end.y + 1 or way_out.has(Move.LIFT)
                cost = route.cost + needs_building * way_out.cost + is_swept * _SWEPT
                trips.append((cost, Trip(stance, way_out)))
                if not (needs_building or is_swept):
                    break
            if is_swept:
                # Whoever leans over from the bank is in it too.
                ruled_out |= flood.keys() | {route.end.block}
                continue
            ruled_out |= self.finder.trap | {route.end.block}
        if trips:
            return min(trips, key=lambda each: each[0])[1]
        # A bot that is shut in already has nothing to lose.
        yield from self.look_for_way_out()
        return Trip(first, None) if first and self.way_out is None else None

    async def _build_lift(self, way_out: Route) -> None:
        steps = way_out.steps
        number = max(number for number, step in enumerate(steps) if step.move is Move.LIFT)
        foot, height = steps[number].point, round(steps[number - 1].point.y - steps[number].point.y)
        prices = WITHOUT_SCAFFOLD if self.stock.block is None else WITH_SCAFFOLD
        there = await self._runtime.work(self._route_to([foot.block], prices))
        if there is None:
            self._surroundings.refused.add(foot.block)
            return
        pillar = (Step(Move.PILLAR, foot.offset(0, level + 1, 0)) for level in range(height))
        route = Route((*there.steps, *pillar))
        if await self.stock.is_enough_for(route):
            self.way_out = Route(steps[number:])
            await self.follow(route)
            self.way_out = None

    def _route_to(
        self, cells: Collection[BlockPos], prices: Prices, *, is_reversible: bool = False
    ) -> Generator[None, None, Route | None]:
        surroundings = self._surroundings
        situation = replace(surroundings.situation(), is_reversible=is_reversible)
        for box in surroundings.boxes(self._me.position.block, min(cells)):
            terrain = yield from surroundings.terrain(box, situation)
            has_room = terrain.fits | terrain.scaffold
            goals = {index for cell in cells if cell in box and has_room[index := terrain.index(cell)]}
            if not goals:
                break
            estimate = Estimate.towards(AnyOf(cells).bounds, box)
            search = ScaffoldSearch(
                terrain, entries(terrain, self._me.position), prices, estimate, terrain.tolls
            )
            search.build_only_near([self._me.position.block, min(cells), max(cells)])
            for count, (index, _) in enumerate(islice(search.visit(), _MOST_NODES)):
                if index in goals and not (route := search.route(index)).blocks_itself:
                    return route
                if not count % NODES_A_SLICE:
                    yield
        return None

    async def _follow(self, route: Route, then: Route | None) -> Sequence[Step] | None:
        """Go as far as the last step that needs the hands, and give the rest from there."""
        if then is not None and not self._place.claims.is_alone:
            # On an errand no worker tells the others what to leave open.
            self._place.claims.keep_clear(self._surroundings.needs_clear(then))
        steps, start = route.steps, 0
        for number, step in enumerate(steps):
            if step.move is Move.WALK:
                continue
            if number - start > 1 and not await self.follower.walk(steps[start:number]):
                return None
            if step.move is Move.DIG_DOWN:
                ahead = Route(steps[number - 1 :]).floors
                await self.sweeper.sweep(ahead | then.floors if then else ahead)
            if not await self.follower.make(steps[number - 1], step, self.stock.block):
                return None
            start = number
        return steps[start:]


def _is_dearer(route: Route, way_out: Route | None, most_ticks: float) -> bool:
    return route.cost + (way_out.cost if way_out and way_out.has(Move.LIFT) else 0) > most_ticks
