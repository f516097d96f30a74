"""Visits the cells of a terrain in order of cost, building in thought where it cannot walk."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import SIDES, WALK, straight_on, trace
from hodman_features.builder.run.walk.route import BUILDING_MOVES, Move, Route, Step
from hodman_features.builder.run.walk.terrain import (
    DIG_BIT,
    FIRST_BRIDGE_BIT,
    FIRST_LEDGE_BIT,
    LEDGE_DROP,
    PILLAR_BIT,
    ScaffoldTerrain,
)
from hodman_protocol.geometry import BlockPos, Box

NODES_A_SLICE = 160
_CLIMB, _LIFT_BLOCK = 10.0, 20.0
_BUILDING_RANGE = 11
# The drop of a bridge cannot be caught, and from a hole it is seldom had back.
_OVER_A_HOLE = 100.0


class Prices(NamedTuple):
    """In ticks. None forbids the move."""

    pillar: float | None
    bridge: float | None
    dig_down: float | None
    # For setting about a pillar that must be built from below, besides its blocks.
    lift: float | None = None
    # For starting a new piece of scaffolding, which has to be come back to.
    start: float = 0.0
    ledge: float | None = None
    # For each block of a pillar that is gone up through.
    through: float | None = None
    # For each block that a step goes down beyond what can be jumped back up.
    drop: float = 0.0


AS_IT_STANDS = Prices(pillar=None, bridge=None, dig_down=1.5)


class Estimate(NamedTuple):
    """The least that is left to pay, by x, y and z in the terrain. A cell's is the sum of its three."""

    xs: Sequence[float]
    ys: Sequence[float]
    zs: Sequence[float]
    # Take the lesser of x and z instead, for a goal that lies on every side.
    any_side: bool = False

    @classmethod
    def towards(cls, goal: Box, box: Box) -> Estimate:
        def sideways(axis: int) -> list[float]:
            places = range(box.low[axis], box.high[axis] + 1)
            return [WALK * max(0, goal.low[axis] - place, place - goal.high[axis]) for place in places]

        heights = range(box.low.y, box.high.y + 1)
        return cls(sideways(0), [_CLIMB * max(0, goal.low.y - y) for y in heights], sideways(2))


class ScaffoldSearch:
    def __init__(
        self,
        terrain: ScaffoldTerrain,
        starts: Mapping[int, float],
        prices: Prices,
        estimate: Estimate,
        tolls: NDArray[np.uint8],
    ) -> None:
        self.costs = dict(starts)
        self.done: set[int] = set()
        self._terrain, self._prices, self._estimate, self._tolls = terrain, prices, estimate, tolls
        self._parents: dict[int, int] = {}
        self._moves: dict[int, Move] = {}
        self._work_bits = terrain.works

    def build_only_near(self, cells: Iterable[BlockPos]) -> None:
        """Over a large site the air has so many cells that the long way round would never be found."""
        box = self._terrain.box
        z, x = np.ogrid[box.low.z : box.high.z + 1, box.low.x : box.high.x + 1]
        near = np.logical_or.reduce([np.hypot(x - cell.x, z - cell.z) <= _BUILDING_RANGE for cell in cells])
        allowed = np.where(near, np.uint16(0xFFFF), np.uint16(DIG_BIT))
        self._work_bits = (self._terrain.works.reshape(self._terrain.shape) & allowed).reshape(-1)

    def visit(self) -> Iterator[tuple[int, float]]:
        """Each cell with its cost and estimate together, the least first."""
        terrain, costs, parents, moves, done = (
            self._terrain,
            self.costs,
            self._parents,
            self._moves,
            self.done,
        )
        bits, works, tolls = terrain.move_bits.data, self._work_bits.data, self._tolls.data
        is_door, surcharge, row, layer = (
            terrain.doors.data,
            terrain.surcharge.data,
            terrain.row,
            terrain.layer,
        )
        xs, ys, zs, any_side = self._estimate
        start, is_firm, is_scaffold = self._prices.start, terrain.firm.data, terrain.scaffold.data
        is_over_a_hole = terrain.over_a_hole.data
        works_for, foot_of_lift = cache(self._works_for), cache(self._foot_of_lift)
        shafts = terrain.shafts if self._prices.through else {}
        through, drop, steep = self._prices.through or 0.0, self._prices.drop, -3 * layer // 2
        heap = sorted((cost, index) for index, cost in costs.items())
        while heap:
            bound, index = heappop(heap)
            if index in done:
                continue
            done.add(index)
            move = moves.get(index, Move.WALK)
            if move in BUILDING_MOVES and not terrain.allows(index - layer, in_a_pillar=move is Move.PILLAR):
                continue
            yield index, bound
            here, walks = costs[index], terrain.moves[bits[index]]
            if is_door[index] and index in parents:
                walks = straight_on(terrain, walks, index - parents[index])
            options = [(index + offset, price, Move.WALK) for offset, price in walks]
            if drop:
                options = [
                    (near, price + drop * round((index - near) / layer - 1) * (near - index < steep), move)
                    for near, price, move in options
                ]
            for near in shafts.get(index, ()):
                options.append((near, through * (round((near - index) / layer) + 1), Move.THROUGH))
            setting_up = start if is_firm[index] and not is_scaffold[index - layer] else 0.0
            for offset, price, move in works_for(works[index]):
                near = index + offset
                if move is Move.DIG_DOWN:
                    options.append((near, price, move))
                elif move is not Move.LIFT:
                    price += _OVER_A_HOLE if is_over_a_hole[near - layer] and move is not Move.PILLAR else 0
                    options.append((near, price + setting_up + surcharge[near - layer], move))
                elif foot := foot_of_lift(near):
                    options.append((foot, price + _LIFT_BLOCK * ((near - foot) // layer), move))
            for near, price, move in options:
                cost = here + price + tolls[near]
                if cost < costs.get(near, 1e9) and near not in done:
                    costs[near], parents[near], moves[near] = cost, index, move
                    x, z = xs[near % row], zs[near % layer // row]
                    sideways = min(x, z) if any_side else x + z * 0.41 if x > z else z + x * 0.41
                    heappush(heap, (cost + ys[near // layer] + sideways, near))

    def route(self, index: int) -> Route:
        indices = trace(self._parents, index)
        steps = (Step(self._moves.get(each, Move.WALK), self._terrain.point(each)) for each in indices)
        return Route(tuple(steps), self.costs[index])

    def _works_for(self, bits: int) -> list[tuple[int, float, Move]]:
        terrain, prices = self._terrain, self._prices
        works = [(PILLAR_BIT, terrain.layer, prices.pillar, Move.PILLAR)]
        works.append((DIG_BIT, -terrain.layer, prices.dig_down, Move.DIG_DOWN))
        for side, (dx, dz) in enumerate(SIDES):
            works.append((FIRST_BRIDGE_BIT << side, dx + dz * terrain.row, prices.bridge, Move.BRIDGE))
            works.append((FIRST_BRIDGE_BIT << side, dx + dz * terrain.row, prices.lift, Move.LIFT))
            down = dx + dz * terrain.row - LEDGE_DROP * terrain.layer
            works.append((FIRST_LEDGE_BIT << side, down, prices.ledge, Move.LEDGE))
        return [
            (offset, price, move) for bit, offset, price, move in works if bits & bit and price is not None
        ]

    def _foot_of_lift(self, top: int) -> int | None:
        """Where a pillar up to this cell would start, if one can be built."""
        terrain = self._terrain
        column = slice(top - terrain.layer, terrain.layer - 1, -terrain.layer)
        is_blocked = terrain.works[column] & PILLAR_BIT == 0
        stops = np.flatnonzero(is_blocked | terrain.firm[column])
        if not len(stops) or is_blocked[stops[0]]:
            return None
        foot = top - (int(stops[0]) + 1) * terrain.layer
        return (
            foot
            if all(terrain.allows(each, in_a_pillar=True) for each in range(foot, top, terrain.layer))
            else None
        )
