"""The clicks near a flyer that can be made now or very soon, and how much each matters."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
from numpy.typing import NDArray

from hodman.body import Order
from hodman_features.builder.model.order import Band
from hodman_features.builder.run.chains import Chain, Kind
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.fly.rollouts import MOST_CLICKS
from hodman_features.builder.run.fly.sightlines import (
    CELL_RANGE,
    Zone,
    cell_box,
    zone_against,
    zone_on,
    zones_of,
)
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import FACES, BlockPos, Face

_MOST_READY, _MOST_LOOKED_AT, _MOST_STEPS = 36, 72, 6
_AHEAD_TICKS = 4
# From a cell to those that may wait for it, each with the side on which it has the cell.
_ONWARDS = [(face.opposite, face.vector) for face in FACES if face is not Face.DOWN]
# Each layer is worth this much of the one below it, which has to be done first and is easily hidden.
_LAYER_WORTH, _LAYERS = 0.4, 3
_CHAIN_WORTH = 3


@dataclass(slots=True)
class Candidate:
    cell: BlockPos
    zones: Sequence[Zone]
    # None if it cannot be made yet.
    click: Click | None = None
    # The index of an earlier candidate that has to come first.
    after: int | None = None
    # It is the next click of a chain.
    is_pressing: bool = False
    worth: float = 1.0


class Candidates:
    def __init__(self, place: Workplace, clicks: Clicks, prerequisites: Prerequisites) -> None:
        self._clicks, self._prerequisites, self._state = clicks, prerequisites, place.state
        self._world, self._me = place.bot.world, place.bot.me

    def gather(
        self,
        band: Band,
        heads: Sequence[Click],
        but: Container[BlockPos],
        coming: Collection[BlockPos],
        stuck: list[Order],
    ) -> list[Candidate]:
        """The nearest. Cells in `coming` count as done, and those that have no click go into `stuck`."""
        found: list[Candidate] = []
        box, by_cell = cell_box(self._me.position.block), {click[0].position: click for click in heads}
        for chain in self._prerequisites.active:
            if (
                chain.steps
                and (cell := chain.steps[0].position) in box
                and (cell in by_cell or cell in coming)
            ):
                self._add_chain(found, chain, None if cell in coming else by_cell[cell])
        chained, ready = len(found), self._nearest_first(band.ready)[:_MOST_LOOKED_AT]
        clicks = (
            click
            for click in self._clicks.one_by_one(ready.tolist(), but, stuck)
            if click[0].position not in coming
        )
        for order, plan in islice(clicks, max(_MOST_READY - chained, 0)):
            found.append(Candidate(order.position, zones_of(plan, self._me.reach), (order, plan)))
        if not self._state.order.clearing:
            self._add_following(found, band, but, coming)
        way = -1 if self._state.order.clearing else 1
        lowest = min((way * each.cell.y for each in found), default=0)
        for index, each in enumerate(found):
            each.worth = (
                _CHAIN_WORTH if index < chained else _LAYER_WORTH ** min(way * each.cell.y - lowest, _LAYERS)
            )
        return found

    def _nearest_first(self, cells: NDArray[np.intp]) -> NDArray[np.intp]:
        feet = self._me.position
        cells = cells[abs(cells[:, 1] - feet.block.y) <= CELL_RANGE[1]]
        away = cells + 0.5 - feet.offset(*(_AHEAD_TICKS * speed for speed in self._me.velocity))
        costs = np.hypot(away[:, 0], away[:, 2]) + away[:, 1] * (-1 if self._state.order.clearing else 1)
        ordered: NDArray[np.intp] = cells[np.argsort(costs, kind="stable")]
        return ordered

    def _add_chain(self, found: list[Candidate], chain: Chain, head: Click | None) -> None:
        """Its later steps count too, so that one stance serves for a prop, its block and its removal."""
        reach, box, blueprint = self._me.reach, cell_box(self._me.position.block), self._state.blueprint
        steps, after = list(chain.steps)[:_MOST_STEPS], len(found) if head else None
        if head:
            found.append(Candidate(head[0].position, zones_of(head[1], reach), head, is_pressing=True))
        for earlier, (kind, cell, block) in pairwise(steps):
            wanted = blueprint.registry.state_id(block) if block else blueprint.wanted(cell)
            if kind is Kind.REMOVE:
                zones = [zone_on(face, reach) for face in FACES if cell.step(face) != chain.target]
            else:
                ways = blueprint.book.ways(wanted) if wanted else ()
                zones = [zone_against(way, reach) for way in ways if cell.step(way.side) == earlier.position]
            if not zones or cell not in box:
                return
            found.append(Candidate(cell, zones, after=after))
            after = len(found) - 1

    def _add_following(
        self, found: list[Candidate], band: Band, but: Container[BlockPos], coming: Collection[BlockPos]
    ) -> None:
        """Cells that wait only for those found or coming, and for each other, as the blocks of a beam do."""
        box, feet = cell_box(self._me.position.block), self._me.position
        waiting = set(map(tuple, band.unfinished.tolist())).difference(coming, (each.cell for each in found))
        indices: dict[BlockPos, int | None] = dict.fromkeys(coming)
        indices.update((each.cell, index) for index, each in enumerate(found))
        queue = sorted((0.0 if cell in coming else math.dist(cell, feet), cell) for cell in indices)
        while queue and len(found) < MOST_CLICKS:
            _, first = heapq.heappop(queue)
            x, y, z = first
            for side, (dx, dy, dz) in _ONWARDS:
                if (near := (x + dx, y + dy, z + dz)) not in waiting or len(found) == MOST_CLICKS:
                    continue
                cell = BlockPos(*near)
                if cell in box and cell not in but and (zones := self._zones_after(cell, side, coming)):
                    waiting.remove(cell)
                    indices[cell] = len(found)
                    found.append(Candidate(cell, zones, after=indices[first]))
                    heapq.heappush(queue, (math.dist(cell, feet), cell))

    def _zones_after(self, cell: BlockPos, side: Face, coming: Container[BlockPos]) -> list[Zone]:
        """Once the neighbour on that side stands. Empty if the cell would still have to wait."""
        state, below = self._state, cell.step(Face.DOWN)
        if side is not Face.DOWN and state.order.has_task(below) and below not in coming:
            return []
        book, state_id = state.blueprint.book, self._world.state_id
        ways = [
            way
            for way in book.ways(state.blueprint.wanted(cell) or 0)
            if way.side is side or not book.free[state_id(*cell.step(way.side))]
        ]
        return [zone_against(way, self._me.reach) for way in ways[:3]]
