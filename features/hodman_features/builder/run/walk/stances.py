"""Chooses where to stand: the most work in reach for the least walking and scaffolding."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import AnyOf, InReach, can_stand_at, entries, shifted
from hodman.placement import Plan, Viewpoint
from hodman.world import BlockView, Overlay
from hodman_features.builder.run.walk import reach as in_reach
from hodman_features.builder.run.walk.reach import LEANING, LEANS, Kernel
from hodman_features.builder.run.walk.route import Route
from hodman_features.builder.run.walk.search import NODES_A_SLICE, Estimate, Prices, ScaffoldSearch
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import ScaffoldTerrain
from hodman_protocol.geometry import BlockPos, Box, Vec3

# A block's price includes taking it down again, which is why digging down is cheap.
WITH_SCAFFOLD = Prices(pillar=24.0, bridge=100.0, dig_down=5.0, start=60.0, ledge=300.0, through=19.0)
WITHOUT_SCAFFOLD = WITH_SCAFFOLD._replace(pillar=None, bridge=None, ledge=None, through=None)
# What any stop costs, in ticks, and what leaning adds.
_STOP, _LEANING_TICKS = 12.0, 3.0
# The worth of a cell that is not ready yet, and the most that being the last one left adds to a cell's.
_LATER, _LONELY = 0.6, 2.0
# The share of its worth that a stance keeps. A current may carry the bot to where there is no way out.
_IN_THE_WAY, _IN_A_CURRENT = 0.8, 0.05
# The cells found are weighed each time the search has gone this far, in ticks.
_HORIZONS = (50, 120, 240, 480, 1000, 2000, math.inf)
_LOOKS_A_HORIZON = 8
_MOST_NODES = 150_000
_AIMS_A_SLICE = 48


class Work(NamedTuple):
    # The click that the builder is after, and whether no other will do.
    plan: Plan
    insists: bool
    others: Sequence[Plan] = ()
    # Cells that will be ready soon.
    later: Sequence[BlockPos] = ()
    # The builder will come back to the click if it is turned down now.
    may_wait: bool = False
    is_reversible: bool = False
    # It is turned down if the way there is dearer.
    most_ticks: float = math.inf


class Stance(NamedTuple):
    route: Route
    # Where exactly the feet go: the end of the route, or off its middle.
    feet: Vec3
    # A click that can be made from there, and the worth of all that can.
    plan: Plan
    worth: float


class _Ready(NamedTuple):
    plan: Plan
    kernel: Kernel
    weight: float


class _View(NamedTuple):
    """What a look from a cell showed."""

    feet: Vec3
    plan: Plan
    worth: float


class StanceFinder:
    """Valid while the world stays as it is."""

    def __init__(
        self, surroundings: Surroundings, work: Work, prices: Prices, owed: Sequence[BlockPos]
    ) -> None:
        """`owed` is the scaffolding that the way out still needs."""
        self._owed = owed
        self._surroundings, self._work, self._prices = surroundings, work, prices
        self._world, self._me = surroundings.world, surroundings.me
        # The body stops within a few hundredths of where it is sent.
        self._reach = reach = self._me.reach - 0.05
        plans = [work.plan, *(other for other in work.others if other.position != work.plan.position)]
        cells = list(dict.fromkeys([*(plan.position for plan in plans), *work.later]))
        weights = _weights(cells)
        self._ready = [
            _Ready(plan, in_reach.kernel_of_plan(plan, reach), weight)
            for plan, weight in zip(plans, weights, strict=False)
        ]
        state = surroundings.state
        self._later = [
            (
                cell,
                in_reach.kernel_of_state(state.blueprint.book, surroundings.wanted(cell), reach),
                _LATER * weight,
            )
            for cell, weight in zip(cells[len(plans) :], weights[len(plans) :], strict=True)
        ]
        self._yards: dict[Box, ScaffoldTerrain] = {}
        self._views: dict[BlockPos, _View | None] = {}

    def best(self, ruled_out: Collection[BlockPos]) -> Generator[None, None, Stance | None]:
        surroundings, plan = self._surroundings, self._work.plan
        for box in surroundings.boxes(self._me.position.block, plan.position):
            if box not in self._yards:
                situation = replace(surroundings.situation(), is_reversible=self._work.is_reversible)
                reserved = {*situation.reserved, *plan.cells, *surroundings.perils.too_near(plan)}
                self._yards[box] = yield from surroundings.terrain(box, replace(situation, reserved=reserved))
            if stance := (yield from self._search(self._yards[box], ruled_out)):
                return stance
            # A wider box helps only if there is a place to get to.
            if self._work.most_ticks < math.inf or not (
                yield from self._has_place(self._yards[box], ruled_out)
            ):
                break
        return None

    def _search(
        self, terrain: ScaffoldTerrain, ruled_out: Collection[BlockPos]
    ) -> Generator[None, None, Stance | None]:
        now = in_reach.spread(
            terrain.box, ((each.plan.position, each.kernel, each.weight) for each in self._ready)
        )
        yield
        later = in_reach.spread(terrain.box, self._later)
        shares = np.where(terrain.hinders, np.float32(_IN_THE_WAY), np.float32(1))
        shares[terrain.currents] = _IN_A_CURRENT
        indices = self._places(terrain, now)
        hopes = dict(zip(indices.tolist(), ((now + later + 0.1) * shares)[indices].tolist(), strict=True))
        search = ScaffoldSearch(
            terrain, entries(terrain, self._me.position), self._prices, self._estimate(terrain), terrain.tolls
        )
        search.build_only_near([self._me.position.block, self._work.plan.position, *self._owed])
        visits, found = search.visit(), list[tuple[float, int]]()
        best, best_score = None, 0.0
        for horizon in _HORIZONS:
            for index, bound in visits:
                if index in hopes:
                    heappush(found, (-hopes.pop(index) / (search.costs[index] + _STOP), index))
                if bound > horizon or not hopes or len(search.done) > _MOST_NODES:
                    break
                if not len(search.done) % NODES_A_SLICE:
                    yield
            looks = 0
            while found and -found[0][0] > 1.1 * best_score and (best is None or looks < _LOOKS_A_HORIZON):
                _, index = heappop(found)
                if (cell := terrain.cell(index)) in ruled_out:
                    continue
                route, looks = search.route(index), looks + 1
                if route.blocks_itself:
                    continue
                if cell not in self._views:
                    self._views[cell] = self._look_from(route)
                    yield from repeat(None, 1 + len(self._ready) // _AIMS_A_SLICE)
                if view := self._views[cell]:
                    # What hides the work that is ready will hide as much of the rest.
                    seen = min(1.0, view.worth / max(now.item(index), 0.1))
                    cost = route.cost + _STOP + _LEANING_TICKS * (view.feet != route.end)
                    score = (view.worth + seen * later.item(index)) * shares.item(index) / cost
                    if score > best_score:
                        best, best_score = Stance(route, *view), score
            if horizon >= self._work.most_ticks:
                break
            if 0.7 * max(hopes.values(), default=0.0) <= best_score * (horizon + _STOP) and (
                best or not hopes
            ):
                break
        return best

    def _places(self, terrain: ScaffoldTerrain, now: NDArray[np.float32]) -> NDArray[np.intp]:
        """The cells worth a look. For one click that is all in reach, as the kernels know of no slabs."""
        near = InReach(self._work.plan.position, self._reach + 1.3).mask(terrain.box).reshape(-1)
        stands = terrain.stays | terrain.scaffold
        if self._prices.pillar:
            stands |= terrain.fits & shifted(terrain.takes_scaffold, -terrain.layer)
        return np.flatnonzero((near if self._work.insists else now > 0) & stands)

    def _has_place(
        self, terrain: ScaffoldTerrain, ruled_out: Collection[BlockPos]
    ) -> Generator[None, None, bool]:
        plan = self._work.plan
        for count, index in enumerate(self._places(terrain, np.zeros(terrain.size, np.float32)).tolist()):
            cell = terrain.cell(index)
            is_new = cell not in self._views and cell not in ruled_out
            if is_new and plan.aim(self._world, Viewpoint(terrain.point(index), self._reach, flying=False)):
                return True
            if not count % 16:
                yield
        return False

    def _estimate(self, terrain: ScaffoldTerrain) -> Estimate:
        cells = [each.plan.position for each in self._ready[: 1 if self._work.insists else None]]
        return Estimate.towards(AnyOf(cells).bounds.grown(math.ceil(self._reach)), terrain.box)

    def _look_from(self, route: Route) -> _View | None:
        """The best spot in the route's last cell, if a click that will do can be made from any."""
        middle, last, insists = route.end, route.steps[-1], self._work.insists
        changes = dict.fromkeys(route.dug, 0) | dict.fromkeys(route.built, self._surroundings.cube)
        view: BlockView = Overlay(self._world, changes) if changes else self._world
        cell, floor, first = last.cell, last.floor, self._ready[0]
        near = [
            each
            for each in self._ready
            if floor not in each.plan.cells
            and ((insists and each is first) or in_reach.value_at(each.kernel, each.plan.position, cell))
        ]
        if insists and first.plan is not (near[0].plan if near else None):
            return None
        best = self._view_from(view, middle, near)
        if best is not None and best.worth > 2 * LEANING * sum(each.weight for each in near) - 0.01:
            return best
        for dx, dz in LEANS if best is None or len(near) < 6 else ():
            feet = middle.offset(dx, 0, dz)
            viewpoint = Viewpoint(feet, self._reach, flying=False)
            is_of_use = any(each.plan.could(viewpoint) for each in near[: 1 if insists else 6])
            # A little too far, or not far enough, must be safe too.
            if is_of_use and all(can_stand_at(view, middle.offset(dx * n, 0, dz * n)) for n in (1.12, 0.6)):
                leaning = self._view_from(view, feet, near)
                if leaning is not None and (best is None or leaning.worth > best.worth):
                    best = leaning
        return best

    def _view_from(self, view: BlockView, feet: Vec3, near: list[_Ready]) -> _View | None:
        viewpoint = Viewpoint(feet, self._reach, flying=False)
        if self._work.insists and not near[0].plan.aim(view, viewpoint):
            return None
        seen = [each for each in near if each.plan.aim(view, viewpoint)]
        return _View(feet, seen[0].plan, sum(each.weight for each in seen)) if seen else None


def _weights(cells: list[BlockPos]) -> list[float]:
    """A cell with little work round it counts for more, as it would take a trip of its own later."""
    places = np.array(cells, np.float32) - np.array(cells[0], np.float32)
    squares = (places * places).sum(axis=1)
    neighbours = (squares[:, None] + squares - 2 * places @ places.T < 6.5).sum(axis=1)
    weights: list[float] = (1 + _LONELY / neighbours).tolist()
    return weights
