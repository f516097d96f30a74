"""Finds how the bot would get from a place to the ground outside the site."""

from __future__ import annotations

import math
from collections.abc import Generator
from dataclasses import replace

import numpy as np

from hodman.paths import WALK, Mask, body_cells, entries, shifted
from hodman_features.builder.run.walk.hollows import Hollows
from hodman_features.builder.run.walk.route import BUILDING_MOVES, Move, Route, Step, floor_under
from hodman_features.builder.run.walk.search import (
    AS_IT_STANDS,
    NODES_A_SLICE,
    Estimate,
    Prices,
    ScaffoldSearch,
)
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import ScaffoldTerrain, Situation
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Vec3

# A way out that is there is worth a long walk. Digging down is next to free, as it has to be done some time.
_BUILDING = AS_IT_STANDS._replace(pillar=120.0, bridge=150.0, lift=700.0, ledge=900.0)
_INTO_A_PIT = _BUILDING._replace(bridge=90.0, lift=None, ledge=120.0)
# For each cell in which the way holds up the build.
_HINDERING = 14
_MOST_NODES = 40_000
_LONGEST_TRAIL = 600
_LEAST_VIEW = 32


class WayOutFinder:
    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings, self.hollows = surroundings, Hollows(surroundings)
        # The cells from which the last search in vain also finds no way.
        self.trap: set[BlockPos] = set()

    def find(
        self, feet: Vec3, situation: Situation, known: Route | None, *, may_build: bool, may_lift: bool = True
    ) -> Generator[None, None, Route | None]:
        """`known` is a way out that holds as things are. On a large site, joining it spares a long search."""
        prices = _BUILDING if may_lift else _BUILDING._replace(lift=None)
        prices = _INTO_A_PIT if self._surroundings.refuge else prices
        while route := (yield from self._find(feet, situation, known, prices if may_build else None)):
            if self._surroundings.refuge or not (yield from self.hollows.finds_new(route.steps[-1].cell)):
                break
            known = None
        return route

    def _find(
        self, feet: Vec3, situation: Situation, known: Route | None, building: Prices | None
    ) -> Generator[None, None, Route | None]:
        surroundings, here = self._surroundings, feet.block
        if self.is_out(feet, situation):
            return Route((Step(Move.WALK, feet),))
        trail = self._trail(known, situation, may_build=building is not None)
        for box in surroundings.boxes(here, here):
            terrain = yield from surroundings.terrain(box, replace(situation, may_borrow=True))
            search = yield from self._search(terrain, feet, AS_IT_STANDS, trail)
            if isinstance(search, Route):
                return search
            self.trap = set(map(terrain.cell, search.done))
            if not surroundings.refuge and (furthest := self._edge_of_view(here)) is not None:
                return search.route(terrain.index(furthest))
            is_hemmed_in = not any(cell not in box.grown(-4) for cell in self.trap)
            if building and (is_hemmed_in or box.volume > 2 * surroundings.site.volume):
                built = yield from self._search(terrain, feet, building, trail)
                if isinstance(built, Route):
                    return built
            elif is_hemmed_in:
                break
        return None

    def _edge_of_view(self, here: BlockPos) -> BlockPos | None:
        """The trap's lowest far cell beside an unloaded chunk. The rest of the way is found from there."""
        is_loaded = self._surroundings.world.is_loaded
        far = (cell for cell in self.trap if math.dist(cell[::2], here[::2]) >= _LEAST_VIEW)
        edge = (cell for cell in far if not all(is_loaded(cell.step(face)) for face in HORIZONTAL_FACES))
        return min(edge, key=lambda cell: (cell.y, cell), default=None)

    def is_out(self, feet: Vec3, situation: Situation) -> bool:
        """A body that leans over an edge is borne by another column than the one that its middle is in."""
        level = floor_under(feet).y
        floors = {cell._replace(y=level) for cell in body_cells(feet)}
        surroundings, here = self._surroundings, feet.offset(0, 1e-3, 0).block
        if any(cell in situation.scaffold for cell in floors):
            return False
        if surroundings.refuge:
            return here in surroundings.refuge
        return here not in self.hollows.cells and not any(
            _is_over(surroundings.site, cell) for cell in floors
        )

    def _trail(self, known: Route | None, situation: Situation, *, may_build: bool) -> tuple[Step, ...]:
        """The end of a known way out that nothing will change."""
        if known is None or len(known.steps) > _LONGEST_TRAIL:
            return ()
        surroundings, steps = self._surroundings, known.steps
        touched = {*situation.changes, *situation.shunned}
        touched |= {
            cell for cell in surroundings.needs_clear(known) if surroundings.state.order.is_awaited(cell)
        }
        first = len(steps)
        while first and self._can_make(steps[first - 1], may_build=may_build):
            part = Route(steps[first - 1 : first + 1])
            if not (touched.isdisjoint(part.room) and touched.isdisjoint(part.floors)):
                break
            first -= 1
        return steps[first:]

    def _can_make(self, step: Step, *, may_build: bool) -> bool:
        if step.move in BUILDING_MOVES:
            return may_build and not self._surroundings.world.state_id(*step.floor)
        return step.move is not Move.LIFT

    def _search(
        self, terrain: ScaffoldTerrain, feet: Vec3, prices: Prices, trail: tuple[Step, ...]
    ) -> Generator[None, None, Route | ScaffoldSearch]:
        outside = self._outside(terrain)
        is_outside = outside.data
        # Where the ground outside is in view, the trail would only lead the long way round.
        joins = {} if outside.any() and self._holds_site(terrain) else _joins(terrain, trail)
        tolls = terrain.tolls + terrain.hinders * np.uint8(_HINDERING)
        search = ScaffoldSearch(
            terrain,
            entries(terrain, feet),
            prices,
            self._estimate(terrain, bool(joins or self._surroundings.refuge)),
            tolls,
        )
        for count, (index, _) in enumerate(search.visit(), 1):
            if is_outside[index] or index in joins:
                route = search.route(index)
                if not is_outside[index]:
                    route = Route(route.steps + trail[joins[index] + 1 :], route.cost)
                if not route.blocks_itself:
                    return route
            if count > _MOST_NODES:
                break
            if not count % NODES_A_SLICE:
                yield
        return search

    def _holds_site(self, terrain: ScaffoldTerrain) -> bool:
        site = self._surroundings.site
        return _is_over(terrain.box, site.low) and _is_over(terrain.box, site.high)

    def _outside(self, terrain: ScaffoldTerrain) -> Mask:
        site, box = self._surroundings.site, terrain.box
        on_ground = terrain.stays & ~shifted(terrain.scaffold, -terrain.layer)
        if refuge := self._surroundings.refuge:
            # Where a pillar stands, its own lowest cell is part of the floor.
            return (on_ground | terrain.scaffold) & terrain.marked(refuge)
        outside = (on_ground & ~terrain.marked(self.hollows.cells)).reshape(terrain.shape)
        west, north = max(site.low.x - box.low.x, 0), max(site.low.z - box.low.z, 0)
        outside[
            :, north : max(site.high.z + 1 - box.low.z, 0), west : max(site.high.x + 1 - box.low.x, 0)
        ] = False
        return outside.reshape(-1)

    def _estimate(self, terrain: ScaffoldTerrain, is_blind: bool) -> Estimate:
        site, box = self._surroundings.site, terrain.box

        def along(axis: int) -> list[float]:
            low, high = site.low[axis] - 1, site.high[axis] + 1
            places = range(box.low[axis], box.high[axis] + 1)
            return [0.0 if is_blind else WALK * max(0, min(place - low, high - place)) for place in places]

        return Estimate(along(0), [0.0] * terrain.shape[0], along(2), any_side=True)


def _joins(terrain: ScaffoldTerrain, trail: tuple[Step, ...]) -> dict[int, int]:
    return {terrain.index(step.cell): number for number, step in enumerate(trail) if step.cell in terrain.box}


def _is_over(box: Box, cell: BlockPos) -> bool:
    return box.low.x <= cell.x <= box.high.x and box.low.z <= cell.z <= box.high.z
