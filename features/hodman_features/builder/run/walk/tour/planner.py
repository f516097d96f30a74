"""Charts the work round the bot, and plans a tour of it."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from hodman.body import has_room_for
from hodman.foresight import peril_of
from hodman.placement import Gesture, Plan
from hodman.world import Overlay
from hodman_features.builder.model.order import Band, Rows, rows_in
from hodman_features.builder.run.clicks import Clicks
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_features.builder.run.walk.terrain import Situation
from hodman_features.builder.run.walk.tour.aspects import Aspect, aspects_of
from hodman_features.builder.run.walk.tour.beam import Beam
from hodman_features.builder.run.walk.tour.chart import CLIMB_RANGE, RANGE, Block, Chart, Work, offset_of
from hodman_features.builder.run.walk.tour.hauls import Hauls, Needs
from hodman_features.builder.run.walk.tour.spots import Spots
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_features.builder.run.walk.tour.worth import Worth, borders_of
from hodman_protocol.geometry import FACES, BlockPos, Box, Face, Vec3
from hodman_protocol.items import ItemStack

# A tour works on so many layers at a time, and on no more than so many blocks.
_LAYERS, _MOST_BLOCKS = 5, 1000
# Blocks are charted this far from the middle, sideways and up or down. The outermost only hold others back.
_CHARTED, _CHARTED_HEIGHT = RANGE + 1, CLIMB_RANGE + 3
# A block that so many tours have failed to place is left to the search that goes one stop ahead.
_MOST_MISSES = 2
_MOST_KINDS = 20_000
_NEIGHBOURS = tuple(offset_of(BlockPos(*face.vector)) for face in FACES)


class _Clicks(NamedTuple):
    aspects: tuple[Aspect, ...] = ()
    items: tuple[ItemStack, ...] = ()


class TourPlanner:
    def __init__(self, surroundings: Surroundings, clicks: Clicks) -> None:
        self._surroundings, self._clicks, self._place = surroundings, clicks, surroundings.place
        self._state, self._world, self._me = surroundings.state, surroundings.world, surroundings.me
        self._book = self._state.blueprint.book
        self._misses: dict[BlockPos, int] = {}
        # Where a tour has gone for a drop. One that still lies there is left to the supply.
        self._passed: set[BlockPos] = set()
        # By the state that is wanted, the one that is there and those of the neighbours.
        self._known: dict[tuple[int, ...], _Clicks] = {}
        self._is_plain = cache(self._is_plain_block)
        self._shape_of = cache(partial(self._book.cells, BlockPos(0, 0, 0)))

    def note_miss(self, cell: BlockPos) -> None:
        self._misses[cell] = self._misses.get(cell, 0) + 1

    def work_nearby(self) -> Rows:
        middle = self._me.position.block
        cells, plot = _nearest(self._band(middle, {}).unfinished, middle)[0], self._place.claims.plot
        return cells[((cells >= plot.low) & (cells <= plot.high)).all(axis=1)] if plot else cells

    def plan(self, after: Tour | None = None) -> Generator[None, None, Tour | None]:
        """From where the bot is, or will be at the end of a tour that is under way."""
        # The body stops within a few hundredths of where it is sent.
        reach = self._me.reach - 0.08
        feet = after.stops[-1].spot.feet if after else self._me.position
        chart = self._chart(feet.offset(0, 1e-3, 0).block, after.changes() if after else {})
        spots = Spots(chart)
        if not chart.blocks or (start := spots.under(feet)) is None:
            return None
        yield
        has_item = cache(self._place.body.items.can_hold)
        plot = self._place.claims.plot
        borders = borders_of(plot, self._state.site.box)
        worth = Worth(chart, self._book.free, self._state.order.centre(plot), borders)

        def needs_of(block: Block) -> Needs:
            aspects, items = self._clicks_for(chart, block, reach)
            if not aspects or (items and not any(map(has_item, items))):
                return Needs()
            return Needs(aspects, self._support(chart, block))

        hauls = Hauls(chart, reach, needs_of, worth)
        stops = yield from Beam(chart, spots, hauls).search(start)
        if not stops:
            return None
        tour = Tour(self._place, chart, hauls, stops)
        self._passed |= tour.drops
        return tour

    def _chart(self, middle: BlockPos, coming: Mapping[BlockPos, int]) -> Chart:
        surroundings, state = self._surroundings, self._state
        band = self._band(middle, coming)
        cells, radius = _nearest(band.unfinished, middle)
        ready = set(map(BlockPos._make, band.ready.tolist()))

        def is_charted(cell: BlockPos) -> bool:
            is_near = max(abs(cell.x - middle.x), abs(cell.z - middle.z)) < radius
            return is_near and cell.y >= middle.y - _CHARTED_HEIGHT

        fills = {
            cell: self._cells_filled(cell, cell in ready) if is_charted(cell) else {}
            for cell in map(BlockPos._make, cells.tolist())
            if cell not in coming
        }
        hanging = {cell for cell, each in fills.items() if each and self._hangs(cell, each[cell])}
        # Left until it wakes, a lantern would take a walk of its own, and often a climb down.
        for cell in [cell.step(Face.DOWN) for cell, each in fills.items() if each]:
            if state.order.waits_for_its_ceiling(cell) and cell not in coming:
                fills[cell] = self._cells_filled(cell, is_ready=True)
                hanging.add(cell)
        # Nothing is built over what has yet to be dug out.
        area = Box(middle.offset(*[-_CHARTED] * 3), middle.offset(_CHARTED, _CHARTED_HEIGHT, _CHARTED))
        for cell in filter(area.__contains__, state.ledger.scaffold):
            if cell in state.props or surroundings.will_be_shut_in(cell):
                fills.setdefault(cell, {})
        for cell in filter(area.__contains__, state.furnishing.gathered):
            fills.setdefault(cell, {})
        shunned = {
            *surroundings.situation().shunned,
            *self._place.claims.others_room(),
            *self._place.bot.context.drops.cells_to_avoid(),
        }
        work = Work(fills, hanging, self._drops_in(area), self._clicks.sheet)
        return Chart(self._world, middle, work, Situation(changes=coming, shunned=shunned))

    def _band(self, middle: BlockPos, coming: Mapping[BlockPos, int]) -> Band:
        area, state = Box(middle, middle).grown(_CHARTED), self._state
        if not self._clicks.sheet:
            done = state.clicked.union(coming)
            layers = max(_LAYERS, self._clicks.layers)
            return state.order.band(area, layers, done, state.holding_back.difference(coming))
        rows = np.zeros((0, 3), np.intp)
        if box := area.overlap(state.site.box):
            rows = rows_in(state.order.ordinary_work(box), box)
        return Band(rows, rows)

    def _drops_in(self, area: Box) -> list[Vec3]:
        context, gleans = self._place.bot.context, self._place.claims.gleans
        lying = (drop for drop in context.drops.own() if has_room_for(context, drop))
        places = (drop.position for drop in lying)
        return [at for at in places if at.block in area and at.block not in self._passed and gleans(at.block)]

    def _cells_filled(self, cell: BlockPos, is_ready: bool) -> Mapping[BlockPos, int]:
        """None where the click is not for a tour."""
        order, claims = self._state.order, self._place.claims
        if not (is_ready or order.is_ordinary(cell)) or self._misses.get(cell, 0) >= _MOST_MISSES:
            return {}
        if self._clicks.shafts.waiting_for(cell):
            return {}
        wanted = order.goal(self._world, cell)
        if wanted is None or not self._is_plain(wanted) or not claims.is_open(cell, order.tile_of(cell)):
            return {}
        return {cell.offset(*step): state_id for step, state_id in self._shape_of(wanted).items()}

    def _is_plain_block(self, wanted: int) -> bool:
        """What is poured, or could take a drop, needs the care of `Exposure`."""
        return self._book.dry(wanted) == wanted and not peril_of(self._world.registry, wanted)

    def _hangs(self, cell: BlockPos, wanted: int) -> bool:
        above = cell.step(Face.UP)
        return self._state.order.has_task(above) and self._book.supports(cell, wanted) == (above,)

    def _clicks_for(self, chart: Chart, block: Block, reach: float) -> _Clicks:
        """On all of its neighbours, as they will be."""
        index, position, wanted = block.index, block.position, block.wanted or 0
        key = (wanted, chart.now[index], *(chart.finished[index + step] for step in _NEIGHBOURS))
        if key not in self._known:
            if len(self._known) > _MOST_KINDS:
                self._known.clear()
            view = Overlay(chart, {cell: chart.now[chart.index(cell)] for cell in chart.fills[position]})
            plan = self._place.body.hands.solver.plan(view, position, wanted)
            self._known[key] = _Clicks()
            if isinstance(plan, Plan) and plan.gesture is not Gesture.CAST:
                self._known[key] = _Clicks(aspects_of(plan, reach), plan.items)
        return self._known[key]

    def _support(self, chart: Chart, block: Block) -> int:
        if self._state.order.waits_for_its_ceiling(block.position):
            return chart.bits.get(block.index + chart.layer, 0)
        indices = map(chart.index, self._book.supports(block.position, block.wanted or 0))
        return min((chart.bits.get(index, 0) for index in indices if chart.finished[index]), default=0)


def _nearest(cells: Rows, middle: BlockPos) -> tuple[Rows, int]:
    """Whole columns, and how far off the outermost are."""
    cells = cells[cells[:, 1] <= middle.y + _CHARTED_HEIGHT]
    away = abs(cells - middle)[:, ::2].max(axis=1, initial=0)
    radius = _CHARTED if len(cells) <= _MOST_BLOCKS else max(int(np.sort(away)[_MOST_BLOCKS]), 6)
    return cells[away <= radius], radius
