"""Access by flight: the bot hovers over the layers that it is building, and always keeps a way out."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from hodman.body import Journey
from hodman.paths import (
    HOVER,
    Airspace,
    Near,
    NoPath,
    Outside,
    Path,
    body_cells,
    hover_point,
    plan_path,
)
from hodman.placement import Plan, Viewpoint
from hodman.world import STANDING_EYE_HEIGHT
from hodman_features.builder.model.blueprint import ANY_HEADING
from hodman_features.builder.run.access import StopRequest
from hodman_features.builder.run.fly.escape import tunnel_out
from hodman_features.builder.run.fly.routes import pulled_tight, steps_from
from hodman_features.builder.run.fly.vantage import MOST_CELLS, rewards
from hodman_features.builder.run.fly.way_out import (
    SEARCH_NODES,
    cells_of,
    find_way_out,
    is_solid,
    way_out_nearby,
)
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3

BAND = 8
_EYE = STANDING_EYE_HEIGHT + HOVER
_STANCES_A_SLICE = 5
_MOST_SEARCHES = 4
_MOST_STRETCHES = 64
_OFF_CENTRE = 0.04
# From further off than this, the bot is taken to come in from above.
_NEARBY = 16
_MARGIN = 2
# Of the search for a way out from where the bot has been put.
_SLICES_A_TICK = 6
# In cells. A longer one would hold up too many blocks.
_LONGEST_WAY_BACK = 200


class Flight:
    band = BAND
    footing: Collection[BlockPos] = ()
    spare_footing: Collection[BlockPos] = ()

    def __init__(self, place: Workplace) -> None:
        self._place = place
        self._world, self._me, self._legs = place.bot.world, place.bot.me, place.body.legs
        self._hands = place.body.hands
        self._journey: Journey | None = None
        # None until it has been looked for from where the bot is.
        self._way_out: frozenset[BlockPos] | None = None
        self._stance: BlockPos | None = None
        self._search: Generator[None, None, frozenset[BlockPos] | None] | None = None
        self._searched_at = 0
        # What is being dug to get out again. It stands for the way out until that is open.
        self._tunnel: frozenset[BlockPos] = frozenset()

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
            self._stance, self._search = here, self._find_way_out(here, ())
            self._way_out = self._way_out or frozenset()
            self._search_on()
        elif self._searched_at != self._place.bot.runtime.tick:
            self._search_on()
        return self._way_out.union(body_cells(self._me.position))

    def holds_back(self, plan: Plan) -> bool:
        """No block goes in while the way out is still being looked for."""
        return self._search is not None and bool(plan.room)

    def is_a_hole(self, cell: BlockPos) -> bool:
        return False

    def look_again(self) -> None:
        self._way_out = None

    def _search_on(self) -> None:
        if self._search is None:
            return
        self._searched_at = self._place.bot.runtime.tick
        try:
            for _ in range(_SLICES_A_TICK):
                next(self._search)
        except StopIteration as stop:
            self._search, self._way_out = None, self._tunnel if stop.value is None else stop.value

    def _follow(self, path: Path, stance: BlockPos, kept: frozenset[BlockPos]) -> Journey:
        self._journey, self._stance, self._way_out, self._search = self._legs.follow(path), stance, kept, None
        return self._journey

    async def approach(self, request: StopRequest) -> tuple[BlockPos, Plan] | None:
        plan, runtime = request.plan, self._place.bot.runtime
        here, box = (
            self._me.position.block,
            Box(plan.position, plan.position).grown(math.ceil(self._me.reach)),
        )
        if math.dist(here, plan.position) < _NEARBY:
            box = Box(BlockPos(*map(min, box.low, here)), BlockPos(*map(max, box.high, here)))
        airspace = Airspace(self._world, box.grown(_MARGIN))
        ruled_out, searches = ~airspace.open, 0
        filled = self._solid(plan.cells)
        stances = self._stances(request, airspace, ruled_out)
        while searches < _MOST_SEARCHES and (stance := await runtime.work(_next_found(stances))):
            coming = self._solid(self._hands.in_flight)
            if not (filled | coming).isdisjoint((stance, stance.step(Face.UP))):
                continue
            way_out = await runtime.work(self._find_way_out(stance, filled | coming))
            way_out = self._tunnel if way_out is None and plan.position in self._tunnel else way_out
            if way_out is not None and await self._set_out(stance, way_out):
                return stance, plan
            searches += 1
            if way_out is None:
                ruled_out |= await runtime.work(airspace.flood(stance))
        return None

    async def find_tunnel(self) -> list[BlockPos]:
        """The blocks to dig if the bot is shut in, as by its own machine's piston."""
        here, work = self._me.position.offset(0, 1e-3, 0).block, self._place.bot.runtime.work
        is_free = await work(self._find_way_out(here, ())) is not None
        cells = [] if is_free else await work(tunnel_out(self._place.state, self._world, here))
        self._tunnel, self._way_out = frozenset(cells), None if cells else self._way_out
        return cells

    def fly(
        self,
        route: Sequence[BlockPos],
        plan: Plan | None,
        coming: Mapping[BlockPos, int],
        *,
        speed: float | None = None,
    ) -> bool:
        """Set out at once, if the click holds from the route's end and nothing is in the way."""
        stance, solid = route[-1], self._solid(coming)
        filled = solid | self._solid(plan.cells if plan else {})
        if not filled.isdisjoint((stance, stance.step(Face.UP))) or (
            plan and not self._is_sure(plan, stance)
        ):
            return False
        if (
            self._journey
            and stance == self._stance
            and self.travelling
            and filled.isdisjoint(self._way_out or ())
        ):
            self._journey.speed = speed
            return True
        was_stuck = self._journey is not None and self._journey.failure is not None
        path = None if was_stuck else pulled_tight(self._world, self._me.position, route, solid)
        if path is None:
            return False
        kept = way_out_nearby(self._world, self._place.site.box, stance, filled)
        if kept is None:
            # Deep inside, the way back will do.
            kept = cells_of(self._me.position, path).union(self.keep_clear)
            if self._search or len(kept) > _LONGEST_WAY_BACK or not filled.isdisjoint(kept):
                return False
        self._follow(path, stance, kept).speed = speed
        return True

    async def climb_to(self, cells: Collection[BlockPos], *, thrifty: bool = False) -> bool:
        return False

    async def dig_down_beside(self, point: Vec3) -> bool:
        return False

    async def fetch_drops(self) -> Collection[UUID]:
        return ()

    async def step_out(self) -> None:
        self._journey = self._way_out = None

    async def leave(self) -> bool:
        self._journey = self._way_out = None
        try:
            await self._legs.go(Outside(self._place.site.box), "outside the site")
        except NoPath:
            return False
        return True

    def _stances(
        self, request: StopRequest, airspace: Airspace, ruled_out: NDArray[np.bool_]
    ) -> Iterator[BlockPos | None]:
        """Feet cells that allow the click, the most rewarding first. None marks a slice of work."""
        plan, reach, low = request.plan, self._me.reach, airspace.box.low
        cells = np.argwhere(airspace.open)[:, (2, 0, 1)] + low
        away = cells - plan.position + np.array((0, _EYE - 0.5, 0))
        cells = cells[(away * away).sum(axis=1) < (reach + 0.6) ** 2]
        scores = self._rewards(request, cells, self._detours(airspace, cells))
        for count, (x, y, z) in enumerate(cells[np.argsort(-scores, kind="stable")].tolist()):
            stance = BlockPos(x, y, z)
            if count % _STANCES_A_SLICE == 0:
                yield None
            is_open = stance not in request.failed and not ruled_out[y - low.y, z - low.z, x - low.x]
            if is_open and self._is_sure(plan, stance):
                yield stance

    def _detours(self, airspace: Airspace, stances: NDArray[np.intp]) -> NDArray[np.float64]:
        """The steps that walls add to the way to each."""
        here, low, starts = self._me.position.block, airspace.box.low, np.zeros_like(airspace.open)
        x, y, z = (stances - low).T
        if here in airspace.box:
            starts[here.y - low.y, here.z - low.z, here.x - low.x] = True
            direct = abs(stances - here).sum(axis=1)
        else:
            starts[-1], direct = airspace.open[-1], len(starts) - 1 - y
        detours: NDArray[np.float64] = np.maximum(steps_from(starts, airspace.open)[y, z, x] - direct, 0.0)
        return detours

    def _is_sure(self, plan: Plan, stance: BlockPos) -> bool:
        """A flight ends a little off the middle of its cell, where a grazing line of sight would be lost."""
        points = (hover_point(stance).offset(off, 0, -off / 2) for off in (0.0, _OFF_CENTRE, -_OFF_CENTRE))
        return all(plan.aim(self._world, Viewpoint(point, self._me.reach)) for point in points)

    def _rewards(
        self, request: StopRequest, stances: NDArray[np.intp], detours: NDArray[np.float64]
    ) -> NDArray[np.float32]:
        origin, site, me = request.plan.position, self._place.site, self._me
        cells = request.upcoming
        if len(cells) > MOST_CELLS:
            cells = cells[np.argpartition(((cells - origin) ** 2).sum(axis=1), MOST_CELLS)[:MOST_CELLS]]
        x, y, z = (cells - site.origin).T
        headings = self._place.state.blueprint.headings[site.grid[y, z, x]]
        if self._place.state.order.clearing:
            headings[:] = ANY_HEADING
        # Relative to the click, as single precision cannot hold the far reaches of a world.
        start = me.position.offset(-origin.x, -origin.y, -origin.z)
        relative = (stances - origin).astype(np.float32), (cells - origin).astype(np.float32)
        return rewards(relative[0], detours, start, me.velocity, relative[1], headings, me.reach)

    async def _set_out(self, stance: BlockPos, way_out: frozenset[BlockPos]) -> bool:
        hands, legs = self._hands, self._legs
        for _ in range(_MOST_STRETCHES):
            coming = self._solid(self._hands.in_flight)
            was_stuck = self._journey is not None and self._journey.failure is not None
            path = None if was_stuck else legs.straight_path(stance, avoid=coming)
            if path is None:
                # A search may take some ticks, and nothing must be built across its result meanwhile.
                hands.offer([])
                path = await self._place.bot.runtime.work(
                    plan_path(
                        self._world,
                        self._me.position,
                        Near(stance),
                        flying=True,
                        avoid=coming,
                        max_nodes=SEARCH_NODES,
                    )
                )
            if path is None:
                return False
            journey = self._follow(path, stance, way_out)
            if path.complete:
                return True
            await legs.finish(journey)
        return False

    def _find_way_out(
        self, stance: BlockPos, avoid: Collection[BlockPos]
    ) -> Generator[None, None, frozenset[BlockPos] | None]:
        return find_way_out(self._world, self._place.site.box, stance, avoid)

    def _solid(self, cells: Mapping[BlockPos, int]) -> set[BlockPos]:
        return {cell for cell, state in cells.items() if is_solid(self._world.registry, state)}


def _next_found(stances: Iterator[BlockPos | None]) -> Generator[None, None, BlockPos | None]:
    for stance in stances:
        if stance is not None:
            return stance
        yield
    return None
