"""The clicks near a flyer that can be made now or very soon, and how much each matters."""

from __future__ import annotations

from collections.abc import Container, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from hodman_protocol.geometry import FACES, BlockPos

_MOST_READY, _MOST_LOOKED_AT, _MOST_STEPS = 40, 72, 4
_AHEAD_TICKS = 4
# Each layer is worth this much of the one below it, which has to be done first and is easily hidden.
_LAYER_WORTH, _LAYERS = 0.4, 3
# A cell with no others this near would take a trip of its own if it were left behind.
_COMPANY, _LONE_WORTH = 3, 2.0
_CHAIN_WORTH = 3.0


class Candidate(NamedTuple):
    cell: BlockPos
    zones: Sequence[Zone]
    # None if it cannot be made yet.
    click: Click | None = None
    # The index of an earlier candidate that has to come first.
    after: int | None = None


class Candidates:
    def __init__(self, place: Workplace, clicks: Clicks, prerequisites: Prerequisites) -> None:
        self._clicks, self._prerequisites, self._state = clicks, prerequisites, place.state
        self._world, self._me = place.bot.world, place.bot.me

    def gather(
        self, band: Band, heads: Sequence[Click], but: Container[BlockPos]
    ) -> tuple[list[Candidate], NDArray[np.float64]]:
        """The nearest, and the worth of each."""
        found: list[Candidate] = []
        box, ready = cell_box(self._me.position.block), self._nearest_first(band.ready)
        by_cell = {order.position: (order, plan) for order, plan in heads}
        for chain in self._prerequisites.active:
            if chain.steps and chain.steps[0].position in box:
                self._add_chain(found, chain, by_cell.get(chain.steps[0].position))
        chained = len(found)
        clicks = self._clicks.one_by_one(ready[:_MOST_LOOKED_AT].tolist(), but, [])
        for order, plan in islice(clicks, max(_MOST_READY - chained, 0)):
            found.append(Candidate(order.position, zones_of(plan, self._me.reach), (order, plan)))
        if not any(each.click for each in found):
            return [], np.zeros(0)
        if not self._state.order.clearing:
            self._add_following(found, self._nearest_first(band.unfinished)[:_MOST_LOOKED_AT], but)
        worth = self._worth(np.array([each.cell for each in found]), ready)
        worth[:chained] *= _CHAIN_WORTH
        return found, worth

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
            found.append(Candidate(head[0].position, zones_of(head[1], reach), head))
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
        self, found: list[Candidate], cells: NDArray[np.intp], but: Container[BlockPos]
    ) -> None:
        """Cells that wait only for one of those found, or for a click that is under way."""
        state, state_id, reach = self._state, self._world.state_id, self._me.reach
        book, clicked = state.blueprint.book, state.clicked
        indices = {each.cell: index for index, each in enumerate(found)}
        for x, y, z in cells.tolist():
            if len(found) >= MOST_CLICKS:
                return
            cell, below = BlockPos(x, y, z), BlockPos(x, y - 1, z)
            if cell in indices or cell in but:
                continue
            first = below if below in indices or below in clicked else None
            if first is None and state.order.has_task(below):
                continue
            sides = [(way, cell.step(way.side)) for way in book.ways(state.blueprint.wanted(cell) or 0)]
            ways = [
                way
                for way, near in sides
                if near == first or near in clicked or not book.free[state_id(*near)]
            ]
            if not ways:
                ways, first = next((([way], near) for way, near in sides if near in indices), ([], None))
            if ways and (first is not None or any(near in clicked for _, near in sides)):
                zones = [zone_against(way, reach) for way in ways[:3]]
                found.append(Candidate(cell, zones, after=indices.get(first or cell)))
                indices[cell] = len(found) - 1

    def _worth(self, cells: NDArray[np.intp], ready: NDArray[np.intp]) -> NDArray[np.float64]:
        layers = cells[:, 1] * (-1 if self._state.order.clearing else 1)
        east, south = (cells[:, axis, None] - ready[: 2 * MOST_CLICKS, axis] for axis in (0, 2))
        company = np.count_nonzero(east * east + south * south <= _COMPANY**2, axis=1)
        worth: NDArray[np.float64] = _LAYER_WORTH ** np.minimum(layers - layers.min(), _LAYERS)
        worth *= 1 + _LONE_WORTH / np.maximum(company, 1)
        return worth
