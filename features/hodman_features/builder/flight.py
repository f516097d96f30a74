"""Access by flight: the bot hovers over the layers that it is building, and always keeps a way out."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hodman.body.journey import Journey
from hodman.paths import HOVER, Airspace, Near, NoPath, Outside, Path, body_cells, hover_point, plan_path
from hodman.paths.checks import is_clear_flight
from hodman.paths.path import swept_cells
from hodman.placement import Plan, Viewpoint
from hodman_features.builder.access import Errand
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box, Face
from hodman_protocol.registry import Trait

BAND = 3
_EYE = 1.62 + HOVER
_SHORTLIST = 10
_MOST_SEARCHES = 4
_SEARCH_NODES = 30_000
_MOST_STRETCHES = 64
# A move takes about this many ticks however short it is, and this many more for each block.
_SETTING_OFF, _SIDEWAYS, _VERTICAL = 8.0, 1.6, 2.7
# A cell that can be placed from one side only is worth this many that can be placed from anywhere.
_FUSSY_WORTH = 3.0


class Flight:
    band = BAND
    works_on_the_move = True
    footing: Collection[BlockPos] = ()

    def __init__(self, place: Workplace) -> None:
        self._place = place
        self._world, self._me, self._legs = place.bot.world, place.bot.me, place.body.legs
        self._journey: Journey | None = None
        # None until it has been looked for from where the bot is.
        self._way_out: frozenset[BlockPos] | None = None
        self._stance: BlockPos | None = None

    @property
    def travelling(self) -> bool:
        return self._journey is not None and not self._journey.done

    @property
    def keep_clear(self) -> Collection[BlockPos]:
        journey = self._journey
        if journey is not None and not journey.done and self._way_out is not None:
            return self._way_out | journey.cells_ahead
        here = self._me.position.offset(0, 1e-3, 0).block
        if self._way_out is None or here != self._stance:
            self._stance, self._way_out = here, _finish(self._find_way_out(here, ())) or frozenset()
        return self._way_out.union(body_cells(self._me.position))

    async def approach(self, errand: Errand) -> tuple[BlockPos, Plan] | None:
        plan, runtime = errand.plan, self._place.bot.runtime
        reach = math.ceil(self._me.reach)
        x, y, z = plan.position
        box = Box(
            BlockPos(x - reach, y - reach - 1, z - reach), BlockPos(x + reach, y + reach - 1, z + reach)
        )
        airspace = Airspace(self._world, box)
        ruled_out, searches = ~airspace.open, 0
        filled = {cell for cell, state in plan.cells.items() if self._is_solid(state)}
        stances = self._stances(errand, airspace, ruled_out)
        while searches < _MOST_SEARCHES and (stance := await runtime.work(_next_found(stances))):
            coming = {
                cell for cell, state in self._place.body.hands.in_flight.items() if self._is_solid(state)
            }
            if not (filled | coming).isdisjoint((stance, stance.step(Face.UP))):
                continue
            way_out = await runtime.work(self._find_way_out(stance, filled | coming))
            if way_out is not None and await self._set_out(stance, way_out):
                return stance, plan
            searches += 1
            ruled_out |= await runtime.work(airspace.flood(stance)) if way_out is None else False
        return None

    async def step_out(self) -> None:
        self._journey = self._way_out = None

    async def leave(self) -> bool:
        site, legs = self._place.site.box, self._legs
        self._journey = self._way_out = None
        try:
            for ground in self._landings(site):
                if (path := await legs.find_path(Near(ground), max_nodes=_SEARCH_NODES)) and path.complete:
                    await legs.finish(legs.follow(path))
                    break
            await legs.go(Outside(site), "outside the site")
        except NoPath:
            return False
        return True

    def _landings(self, site: Box) -> Iterator[BlockPos]:
        """Cells on the ground beside the site, the nearest first."""
        x, _, z = here = self._me.position.block
        x, z = min(max(x, site.low.x), site.high.x), min(max(z, site.low.z), site.high.z)
        sides = (site.low.x - 2, z), (site.high.x + 2, z), (x, site.low.z - 2), (x, site.high.z + 2)
        for x, z in sorted(sides, key=lambda side: math.dist(side, (here.x, here.z))):
            heights = range(site.high.y + 2, max(self._world.min_y, site.low.y - 24), -1)
            ground = next((y for y in heights if self._is_solid(self._world.state_id(x, y, z))), None)
            if ground is not None:
                yield BlockPos(x, ground + 1, z)

    def _stances(
        self, errand: Errand, airspace: Airspace, ruled_out: NDArray[np.bool_]
    ) -> Iterator[BlockPos | None]:
        """Feet cells from which the click can be made, the most rewarding first. None marks a slice of work."""
        plan, reach, low = errand.plan, self._me.reach, airspace.box.low
        cells = np.argwhere(airspace.open)[:, (2, 0, 1)] + low
        away = cells - plan.position + np.array((0, _EYE - 0.5, 0))
        cells = cells[(away * away).sum(axis=1) < (reach + 0.6) ** 2]
        counts, ticks = self._rewards(errand, cells)
        fussy = [other for other in errand.ready if other.needs_turn][:12]
        order = np.argsort(-counts / ticks, kind="stable")
        shortlist: list[tuple[float, BlockPos, Viewpoint]] = []
        for n, (index, (x, y, z)) in enumerate(zip(order.tolist(), cells[order].tolist(), strict=True), 1):
            stance = BlockPos(x, y, z)
            viewpoint = Viewpoint(hover_point(stance), reach)
            if plan.could(viewpoint) and stance not in errand.failed:
                bonus = _FUSSY_WORTH * sum(other.could(viewpoint) for other in fussy)
                shortlist.append((-(counts[index] + bonus) / ticks[index], stance, viewpoint))
            if len(shortlist) == _SHORTLIST or n == len(order):
                for _, (x, y, z), viewpoint in sorted(shortlist):
                    if not ruled_out[y - low.y, z - low.z, x - low.x] and plan.aim(self._world, viewpoint):
                        yield BlockPos(x, y, z)
                shortlist.clear()
                yield None

    def _rewards(
        self, errand: Errand, cells: NDArray[np.intp]
    ) -> tuple[NDArray[np.float32], NDArray[np.float64]]:
        """For each stance: about how many cells it serves, and about how many ticks away it is."""
        origin = errand.plan.position
        stances, work = (cells - origin).astype(np.float32), (errand.upcoming - origin).astype(np.float32)
        if len(work) > 96:
            work = work[np.argpartition((work * work).sum(axis=1), 96)[:96]]
        eyes = stances + np.array((0, _EYE, 0), np.float32)
        squared = (eyes * eyes).sum(axis=1)[:, None] - 2 * eyes @ work.T + (work * work).sum(axis=1)
        # Most clicks are on the top of the block below, which only an eye above it can see.
        served = (squared < (self._me.reach + 0.2) ** 2) & (eyes[:, 1:2] > work[:, 1])
        counts = served.sum(axis=1, dtype=np.float32) + 1
        # Among the unfinished layers the bot is in its own way, and walls hide much.
        counts[stances[:, 1] <= work[:, 1].max(initial=0)] *= 0.6
        x, y, z = self._me.velocity
        away = cells - self._me.position.offset(3 * x - 0.5, y - HOVER, 3 * z - 0.5)
        return counts, _SETTING_OFF + np.maximum(
            _SIDEWAYS * np.hypot(away[:, 0], away[:, 2]), _VERTICAL * abs(away[:, 1])
        )

    async def _set_out(self, stance: BlockPos, way_out: frozenset[BlockPos]) -> bool:
        hands, legs = self._place.body.hands, self._legs
        for _ in range(_MOST_STRETCHES):
            coming = {cell for cell, state in hands.in_flight.items() if self._is_solid(state)}
            path = legs.straight_path(stance, avoid=coming)
            if path is None:
                # A search may take some ticks, and nothing must be built across its result meanwhile.
                hands.offer([])
                path = await legs.find_path(Near(stance), avoid=coming, max_nodes=_SEARCH_NODES)
            if path is None:
                return False
            self._journey, self._stance, self._way_out = legs.follow(path), stance, way_out
            if path.complete:
                return True
            await legs.finish(self._journey)
        return False

    def _find_way_out(
        self, stance: BlockPos, avoid: Collection[BlockPos]
    ) -> Generator[None, None, frozenset[BlockPos] | None]:
        site = self._place.site.box
        if stance not in site and stance.step(Face.UP) not in site:
            return frozenset()
        # The sky is nearly always straight above.
        column = [stance.offset(0, height, 0) for height in range(site.high.y + 3 - stance.y)]
        if not any(self._is_solid(self._world.state_id(*cell)) or cell in avoid for cell in column[1:]):
            return frozenset(column)
        start = hover_point(stance)
        x, y, z = stance
        for end in (
            (site.low.x - 1, y, z),
            (site.high.x + 1, y, z),
            (x, y, site.low.z - 1),
            (x, y, site.high.z + 1),
        ):
            point = hover_point(BlockPos(*end))
            if math.dist(start, point) < 8 and is_clear_flight(self._world, start, point, avoid):
                return frozenset(swept_cells(start, point, flying=True))
        goal = Outside(site)
        path = yield from plan_path(
            self._world, start, goal, flying=True, avoid=avoid, max_nodes=_SEARCH_NODES
        )
        return None if path is None else _cells_of(Path((start, *path.points), flying=True))

    def _is_solid(self, state_id: int) -> bool:
        registry = self._world.registry
        return state_id >= registry.state_count or not registry.traits.item(state_id) & int(
            Trait.NO_COLLISION
        )


def _cells_of(path: Path) -> frozenset[BlockPos]:
    return frozenset().union(*(swept_cells(*leg, flying=True) for leg in pairwise(path.points)))


def _next_found(stances: Iterator[BlockPos | None]) -> Generator[None, None, BlockPos | None]:
    for stance in stances:
        if stance is not None:
            return stance
        yield
    return None


def _finish(steps: Generator[None, None, frozenset[BlockPos] | None]) -> frozenset[BlockPos] | None:
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        way_out: frozenset[BlockPos] | None = stop.value
        return way_out
