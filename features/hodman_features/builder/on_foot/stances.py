"""Chooses where to stand for a click: the most work in reach for the least walking and scaffolding."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import body_cells
from hodman.paths.goals import InReach
from hodman.paths.planner import entries
from hodman.paths.profiles import BAD_FLOOR, CLIMB, WATER, profiles_for
from hodman.paths.terrain import WALK
from hodman.physics import bounds_at, is_free, is_supported
from hodman.placement import Plan, Viewpoint
from hodman.world import BlockView, Overlay
from hodman_features.builder.on_foot.explorer import NODES_A_SLICE, Estimate, Explorer, Prices
from hodman_features.builder.on_foot.grounds import Grounds
from hodman_features.builder.on_foot.route import Route
from hodman_features.builder.on_foot.yard import Yard
from hodman_protocol.geometry import BlockPos, Box, Vec3

# A block's price includes taking it down again, which is why digging down is cheap.
WITH_SCAFFOLD = Prices(pillar=24.0, bridge=40.0, dig_down=5.0)
WITHOUT_SCAFFOLD = WITH_SCAFFOLD._replace(pillar=None, bridge=None)
_EYE = 1.62
# Far enough over an edge to see the side of the block underfoot, with a sixth of it left to stand on.
LEAN = 0.63
_LEANS = [
    (dx * LEAN, dz * LEAN)
    for dx, dz in ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
]
_LEANING_TICKS = 4.0
# What any stop costs, in ticks.
_STOP = 14.0
_CLIMB = 10.0
_MOST_NODES = 120_000
_MOST_WORK = 96


class Stance(NamedTuple):
    route: Route
    # Where exactly the feet go: the end of the route, or off its middle.
    feet: Vec3


class StanceFinder:
    """For one click, while the world stays as it is."""

    def __init__(self, grounds: Grounds, plan: Plan, work: NDArray[np.intp], prices: Prices) -> None:
        self._grounds, self._plan, self._work, self._prices = grounds, plan, work, prices
        self._world, self._me = grounds.world, grounds.me
        self._yards: dict[Box, Yard] = {}
        self._spots: dict[BlockPos, Vec3 | None] = {}

    def best(self, ruled_out: Collection[BlockPos]) -> Generator[None, None, Stance | None]:
        grounds = self._grounds
        for box in grounds.boxes(self._me.position.block, self._plan.position):
            if box not in self._yards:
                situation = grounds.situation()
                reserved = {*situation.reserved, *self._plan.cells}
                self._yards[box] = yield from grounds.yard(box, replace(situation, reserved=reserved))
            if stance := (yield from self._search(self._yards[box], ruled_out)):
                return stance
            # A wider box helps only if there is a place to get to.
            if not (yield from self._has_spot(self._yards[box], ruled_out)):
                break
        return None

    def _search(self, yard: Yard, ruled_out: Collection[BlockPos]) -> Generator[None, None, Stance | None]:
        rewards = self._rewards(yard)
        starts = entries(yard, self._me.position)
        explorer = Explorer(yard, starts, self._prices, self._estimate(yard), yard.tolls)
        most, best, best_score, limit = max(rewards.values(), default=0.0), None, 0.0, math.inf
        for count, (index, bound) in enumerate(explorer.visit(), 1):
            if not rewards or bound > limit or most <= best_score * (bound + _STOP) or count > _MOST_NODES:
                break
            if not count % NODES_A_SLICE:
                yield
            reward, cost = rewards.pop(index, 0.0), explorer.costs[index] + _STOP
            if reward <= best_score * cost or (cell := yard.cell(index)) in ruled_out:
                continue
            route = explorer.route(index)
            if (feet := self._spot(cell, route)) is None:
                continue
            score = reward / (cost + _LEANING_TICKS * (feet != route.end))
            if score > best_score:
                best, best_score, limit = Stance(route, feet), score, min(limit, 1.5 * cost + 50)
        return best

    def _has_spot(self, yard: Yard, ruled_out: Collection[BlockPos]) -> Generator[None, None, bool]:
        for count, index in enumerate(self._rewards(yard)):
            cell = yard.cell(index)
            if cell not in self._spots and cell not in ruled_out:
                is_possible = yard.stays[index] or (
                    self._prices.pillar and yard.takes_scaffold[index - yard.layer]
                )
                if is_possible and self._plan.aim(self._world, self._viewpoint(yard.point(index))):
                    return True
            if not count % 16:
                yield
        return False

    def _rewards(self, yard: Yard) -> dict[int, float]:
        """For each cell near enough to the click: about how many cells of work it serves."""
        plan, reach = self._plan, self._me.reach
        near = InReach(plan.position, reach + 1.3).mask(yard.box).reshape(-1)
        indices = np.flatnonzero(near & (yard.fits | yard.scaffold))
        y, z, x = np.unravel_index(indices, yard.shape)
        eyes = np.stack((x, y + _EYE, z), axis=1) + np.subtract(yard.box.low, plan.position)
        work = (self._work - plan.position).astype(np.float64)
        if len(work) > _MOST_WORK:
            work = work[np.argpartition((work * work).sum(axis=1), _MOST_WORK)[:_MOST_WORK]]
        squared = (eyes * eyes).sum(axis=1)[:, None] - 2 * eyes @ work.T + (work * work).sum(axis=1)
        # Most clicks are on the top of the block below, which only an eye above it can see.
        served = (squared < (reach + 0.2) ** 2) & (eyes[:, 1:2] > work[:, 1])
        rewards = (served.sum(axis=1) + 2) * np.where(yard.hinders[indices], 0.8, 1.0)
        return dict(zip(indices.tolist(), rewards.tolist(), strict=True))

    def _estimate(self, yard: Yard) -> Estimate:
        box, target, reach = yard.box, self._plan.position, math.ceil(self._me.reach)

        def sideways(axis: int) -> list[float]:
            places = range(box.low[axis], box.high[axis] + 1)
            return [WALK * max(0, abs(place - target[axis]) - reach) for place in places]

        heights = range(box.low.y, box.high.y + 1)
        return Estimate(sideways(0), [_CLIMB * max(0, target.y - reach - y) for y in heights], sideways(2))

    def _spot(self, cell: BlockPos, route: Route) -> Vec3 | None:
        """Where in that cell the click can be made from, if anywhere."""
        if cell not in self._spots:
            self._spots[cell] = next(self._spots_at(route), None)
        return self._spots[cell]

    def _spots_at(self, route: Route) -> Iterator[Vec3]:
        plan, middle = self._plan, route.end
        if route.steps[-1].floor in plan.cells:
            return
        cube = self._world.registry.state_id(self._world.registry.blocks["stone"].default)
        changes = dict.fromkeys(route.dug, 0) | dict.fromkeys(route.built, cube)
        view = Overlay(self._world, changes) if changes else self._world
        for dx, dz in ((0.0, 0.0), *_LEANS):
            feet = middle.offset(dx, 0, dz)
            viewpoint = self._viewpoint(feet)
            if not plan.could(viewpoint):
                continue
            if feet != middle and not (is_supported(view, feet, 0.01) and self._can_lean(view, feet)):
                continue
            if plan.aim(view, viewpoint):
                yield feet

    def _can_lean(self, view: BlockView, feet: Vec3) -> bool:
        harmless = all(
            not profiles_for(view.registry).of(view.state_id(*cell)).flags & (BAD_FLOOR | WATER | CLIMB)
            for cell in body_cells(feet)
        )
        return harmless and is_free(view, bounds_at(feet))

    def _viewpoint(self, feet: Vec3) -> Viewpoint:
        # The body stops within a few hundredths of where it is sent.
        return Viewpoint(feet, self._me.reach - 0.05, flying=False)
