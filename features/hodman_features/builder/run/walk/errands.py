"""Chooses the next drop to fetch or block of scaffolding to dig, by what the way there really costs."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from hodman.body import Order, cells_touching
from hodman.foresight import Loss, can_catch
from hodman.paths import WALK, AnyOf, entries
from hodman.placement import Hindrance, Plan, Viewpoint
from hodman_features.builder.run.walk.pieces import pillar_from
from hodman_features.builder.run.walk.route import Move, Route, Step
from hodman_features.builder.run.walk.search import NODES_A_SLICE, Estimate, Prices, ScaffoldSearch
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import DIG_BIT, ScaffoldTerrain
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3

_A_BLOCK_UP = 24.0
# No bridges: their drops would fall, and make the next errand.
PILLARS_ONLY = Prices(pillar=_A_BLOCK_UP, bridge=None, dig_down=5.0, start=30.0, through=18.0, drop=25.0)
ON_FOOT_ONLY = PILLARS_ONLY._replace(pillar=None, through=None)
# Each block of height makes an errand seem so many ticks nearer, as leaving it would cost that climb again.
_A_LEVEL = 22.0
# In ticks: fetching a drop that falls to the bot's own floor, to another, and where that takes a climb.
_A_FEW_STEPS, _A_WALK, _A_CLIMB = 20.0, 40.0, 200.0
# For each block of a piece that is left for another stop, and for a drop at the limit of the reach.
_OUT_OF_REACH, _A_STRETCH = 30.0, 30.0
_EYE = 1.6
# So many are searched for at a time, among so many cells. A near one may be so much dearer than a far one.
_MOST_ERRANDS, _MOST_NODES, _SLACK = 40, 60_000, 30.0
_FOR_A_DROP, _FOR_A_DIG = 2, 5
_AREA_BITS, _RIM = 2, 2


@dataclass(eq=False)
class Errand:
    at: BlockPos
    # The height that it counts as being at, and how far off the feet can be.
    level: float
    range: int
    # The feet cells that have turned out to be of no use.
    ruled_out: set[BlockPos] = field(default_factory=set)

    def price(self, feet: Vec3, cell: BlockPos, most: float) -> float:
        """In ticks, beyond the way there. Anything from `most` up means that it is not done from there."""
        raise NotImplementedError

    def finish(self, route: Route, terrain: ScaffoldTerrain) -> Route | None:
        return route


class Fetch(Errand):
    def __init__(self, point: Vec3) -> None:
        super().__init__(point.block, point.y, _FOR_A_DROP)
        self._places = dict.fromkeys(cells_touching(point, at_a_stretch=True), _A_STRETCH)
        self._places |= dict.fromkeys(cells_touching(point), 0.0)
        self._height = point.y

    def price(self, feet: Vec3, cell: BlockPos, most: float) -> float:
        # On a slab the feet are half way up their cell.
        return self._places.get(cell, most) if feet.y - self._height < 0.7 else most


class Dig(Errand):
    """A pillar counts as being at its foot, as that is where the bot is once it is down."""

    def __init__(self, surroundings: Surroundings, at: BlockPos, piece: set[BlockPos]) -> None:
        pillar = pillar_from(at, piece)
        self._pillar = pillar if pillar and surroundings.world.state_id(*pillar[-1].step(Face.DOWN)) else []
        super().__init__(at, self._pillar[-1].y if self._pillar else at.y + 1, _FOR_A_DIG)
        self._surroundings, self._piece = surroundings, piece
        self._reach = surroundings.me.reach - 0.05

    def price(self, feet: Vec3, cell: BlockPos, most: float) -> float:
        at, viewpoint = self.at, Viewpoint(feet, self._reach, flying=False)
        if cell == at:
            return 0.0 if self._pillar else most
        if cell == at.offset(0, 1, 0) or not (isinstance(self._plan, Plan) and self._plan.could(viewpoint)):
            return most
        price = 0.0 if can_catch(feet, at, self._losses) else self._price_of_a_fall(feet)
        # Whoever stands on a bridge can walk back along it.
        if self._pillar or cell.step(Face.DOWN) not in self._piece:
            eye, rest = (
                feet.offset(0, _EYE, 0),
                self._pillar or (each for each in self._piece if each.y == at.y),
            )
            price += _OUT_OF_REACH * sum(eye.distance_to(each.centre) > self._reach + 0.5 for each in rest)
        return price if price < most and self._plan.aim(self._surroundings.world, viewpoint) else most

    def _price_of_a_fall(self, feet: Vec3) -> float:
        level, chance = self._fall
        each = _A_FEW_STEPS if abs(level - feet.y) <= 1 and chance < 1 else _A_WALK + _A_CLIMB * chance
        return math.inf if self._losses else each * math.sqrt(len(self._pillar) or 1)

    @cached_property
    def _plan(self) -> Plan | Hindrance:
        return self._surroundings.place.body.hands.plan_for(Order(self.at, None))

    @cached_property
    def _losses(self) -> list[Loss]:
        return self._surroundings.losses(self.at)

    @cached_property
    def _fall(self) -> tuple[int, float]:
        return self._surroundings.landing(self.at).y, self._surroundings.chance_of_a_climb(self.at)

    def finish(self, route: Route, terrain: ScaffoldTerrain) -> Route | None:
        """Whoever digs a pillar from on top goes down with it, unless that would leave a taller one."""
        if route.steps[-1].cell != self.at:
            return route
        if len(route.built) >= len(self._pillar):
            return None
        steps = list(route.steps)
        for cell in self._pillar[1:]:
            if not terrain.works[terrain.index(steps[-1].cell)] & DIG_BIT:
                break
            steps.append(Step(Move.DIG_DOWN, cell.floor_centre))
        return Route(tuple(steps), route.cost)


class Choice(NamedTuple):
    score: float
    errand: Errand
    route: Route
    # The cell that the search chose.
    place: BlockPos


def score_of(ticks: float, level: float) -> float:
    """The lowest goes first."""
    return ticks - _A_LEVEL * level


class ErrandFinder:
    def __init__(self, surroundings: Surroundings, prices: Prices, most_ticks: float) -> None:
        self._surroundings, self._prices, self._most_ticks = surroundings, prices, most_ticks
        self._feet = surroundings.me.position

    def best(self, errands: Sequence[Errand], to_beat: float) -> Generator[None, None, Choice | None]:
        hopes = {errand: self._hope(errand) for errand in errands}
        errands = sorted((each for each in errands if hopes[each] < to_beat), key=hopes.__getitem__)
        errands, choice = errands[:_MOST_ERRANDS], None
        for box in self._boxes(errands):
            if inside := {each: hopes[each] for each in errands if each.at in box.grown(-_RIM)}:
                terrain = yield from self._surroundings.terrain(box, self._surroundings.situation())
                choice = (yield from self._search(terrain, inside, to_beat)) or choice
                to_beat = choice.score if choice else to_beat
            unsure = (each for each in errands if each.at not in box.grown(-_RIM - _FOR_A_DROP))
            if choice and all(hopes[each] + _SLACK > to_beat for each in unsure):
                break
        return choice

    def _hope(self, errand: Errand) -> float:
        feet, at = self._feet, errand.at
        away = max(0.0, math.dist(at.centre[::2], feet[::2]) - errand.range)
        ticks = WALK * away + _A_BLOCK_UP * max(0.0, min(errand.level, at.y) - errand.range - feet.y)
        return score_of(ticks, errand.level) if ticks < self._most_ticks else math.inf

    def _boxes(self, errands: Sequence[Errand]) -> Iterator[Box]:
        if errands:
            here = self._feet.block
            yield (near := next(self._surroundings.boxes(here, here)))
            bounds = AnyOf([here, *(each.at for each in errands)]).bounds
            if self._most_ticks == math.inf:
                *wider, _ = self._surroundings.boxes(bounds.low, bounds.high)
                yield from (box for box in wider[-2:] if box != near)

    def _search(
        self, terrain: ScaffoldTerrain, hopes: dict[Errand, float], to_beat: float
    ) -> Generator[None, None, Choice | None]:
        box = terrain.box
        search = ScaffoldSearch(
            terrain, entries(terrain, self._feet), self._prices, Estimate.towards(box, box), terrain.tolls
        )
        search.build_only_near([self._feet.block, *(errand.at for errand in hopes)])
        by_area, choice = _by_area(hopes), None

        def horizon() -> float:
            """No errand gains by a longer way."""
            levels = [errand.level for errand, hope in hopes.items() if hope < to_beat]
            return min(self._most_ticks, to_beat - score_of(0.0, max(levels)) if levels else 0.0)

        furthest = horizon()
        for count, (index, cost) in enumerate(islice(search.visit(), _MOST_NODES), 1):
            if cost > furthest:
                break
            x, y, z = cell = terrain.cell(index)
            for errand in by_area.get((x >> _AREA_BITS, y >> _AREA_BITS, z >> _AREA_BITS), ()):
                most = min(to_beat - score_of(cost, errand.level), self._most_ticks - cost)
                if most <= 0 or cell in errand.ruled_out:
                    continue
                if (price := errand.price(terrain.point(index), cell, most)) >= most:
                    continue
                if (route := errand.finish(search.route(index), terrain)) and not route.blocks_itself:
                    to_beat = score_of(cost + price, errand.level)
                    choice, furthest = Choice(to_beat, errand, route, cell), horizon()
            if not count % (NODES_A_SLICE // 2):
                yield
        return choice


def _by_area(errands: dict[Errand, float]) -> dict[tuple[int, ...], list[Errand]]:
    areas = defaultdict(list)
    for errand in errands:
        spans = (
            range(at - errand.range - 1 >> _AREA_BITS, (at + errand.range >> _AREA_BITS) + 1)
            for at in errand.at
        )
        for area in product(*spans):
            areas[area].append(errand)
    return areas
