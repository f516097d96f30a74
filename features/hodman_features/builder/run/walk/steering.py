"""A walker goes on tours, and looks one stop ahead only for what no tour gets to."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hodman.body import Order
from hodman.placement import Plan
from hodman.runtime import Fiber
from hodman_features.builder.model.order import rows_in
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.steering import Rest, Steering
from hodman_features.builder.run.supply import restock
from hodman_features.builder.run.walk.on_foot import OnFoot
from hodman_features.builder.run.walk.ramps import Ramps
from hodman_features.builder.run.walk.shortage import Shortage
from hodman_features.builder.run.walk.tour.guide import Guide
from hodman_features.builder.run.walk.tour.planner import TourPlanner
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# How long the bot stands with nothing to click before it does without the click that it waits for.
_PATIENCE_TICKS = 2
# Where no tour is found, more and more stops are made before the next search, up to this.
_LONGEST_PAUSE = 8
_ON_THE_SPOT = 0.3
# A low cell that a mate's way out leads through would else hold up all the work round it.
_LAYERS_IN_A_CREW = 8
# Leftovers that are further apart than this cannot build each other in.
_FEW_LEFTOVERS, _APART = 64, 4


class _Ahead(NamedTuple):
    after: Tour
    planning: Fiber[Tour | None]
    circumstances: object


class WalkingSteering(Steering):
    foreseen_clicks = 160
    # To make way, it must take its scaffolding down.
    idle_ticks_to_make_way = 60

    def __init__(
        self, place: Workplace, on_foot: OnFoot, clicks: Clicks, prerequisites: Prerequisites, rest: Rest
    ) -> None:
        super().__init__(place, clicks, prerequisites, rest)
        self._layers = clicks.layers = on_foot.band if place.claims.is_alone else _LAYERS_IN_A_CREW
        self._on_foot, self._planner = on_foot, TourPlanner(on_foot.surroundings, clicks)
        self._ramps = Ramps(clicks.sheet, on_foot) if clicks.sheet else None
        self._shortage = Shortage(place)
        self._waited = 0
        # The tour after the present one is planned while that ends.
        self._ahead: _Ahead | None = None
        # The searches in a row that found no tour, and the stops to make before the next.
        self._in_vain = self._pause = 0

    def start_afresh(self) -> None:
        super().start_afresh()
        self._break_off()

    def cells_in_reach(self) -> list[BlockPos]:
        if guide := self._on_foot.guide:
            return guide.tour.due()
        return [] if self._is_tour_due else super().cells_in_reach()

    def stuck_in_reach(self) -> list[Order]:
        cells = self._ready_nearby().tolist() if self._on_foot.guide or self._is_tour_due else ()
        return self._clicks.sort_out(cells, self._prerequisites.cells())[1]

    def cells_planned(self) -> Collection[BlockPos]:
        guide = self._on_foot.guide
        return guide.tour.changes() if guide else super().cells_planned()

    def look_ahead(self) -> None:
        # A temporary block is dug before the bot moves on, or the tour could build it in.
        if (guide := self._on_foot.guide) and not guide.lead(may_go_on=not self._prerequisites.active):
            self._on_foot.end_tour()

    def miss(self, order: Order, stance: BlockPos) -> None:
        self._planner.note_miss(order.position)
        super().miss(order, stance)

    def scaffolding_to_dig(self) -> list[BlockPos]:
        return []

    async def start_to_leave(self) -> None:
        """Not yet, as a repair may need the scaffolding."""

    async def steer(
        self,
        heads: list[Click],
        clicks: list[Click],
        under_way: Collection[BlockPos],
        *,
        chains_only: bool,
        has_enough: bool,
    ) -> bool:
        is_busy = bool(clicks or under_way)
        if (guide := self._on_foot.guide) and self._keep_to_tour(guide, heads, is_busy=is_busy):
            return True
        if self._is_tour_due and not (chains_only or is_busy or self._access.travelling):
            await self._set_out()
            return False
        return await super().steer(heads, clicks, under_way, chains_only=chains_only, has_enough=has_enough)

    @property
    def _is_tour_due(self) -> bool:
        # A tour pours nothing, and a field would dry out before it ended.
        is_for_a_tour = not (self._build_order.downwards or self._build_order.has_a_well_to_fill)
        return is_for_a_tour and not (self._pause or self.focus or self._prerequisites.active)

    def _keep_to_tour(self, guide: Guide, heads: list[Click], *, is_busy: bool) -> bool:
        tour = guide.tour
        if cell := tour.next_cell:
            self._take(self._build_order.tile_of(cell))
        if tour.is_ending and not (self._prerequisites.active or (self._ahead and self._ahead.after is tour)):
            self._forget_what_is_ahead()
            planning = self._place.body.scope.spawn(self._runtime.work(self._planner.plan(tour)))
            self._ahead = _Ahead(tour, planning, self._circumstances())
        self._waited = 0 if is_busy or guide.is_walking else self._waited + 1
        if (self._waited and (heads or tour.is_done)) or self._build_order.has_a_well_to_fill:
            self._on_foot.end_tour()
        elif self._waited > _PATIENCE_TICKS:
            if cell and not self._lacks_its_item(cell) and (missed := tour.drop_next()):
                self._planner.note_miss(missed)
            else:
                self._on_foot.end_tour()
        return self._on_foot.guide is not None

    def _lacks_its_item(self, cell: BlockPos) -> bool:
        plan = self._clicks.at(cell)[1]
        return isinstance(plan, Plan) and not self._clicks.has_items(plan)

    async def _set_out(self) -> None:
        may_fetch_early = not (self._me.is_creative or self._ramps)
        if may_fetch_early and (lack := self._shortage.among(self._planner.work_nearby())):
            self._break_off()
            await restock(self._place, self._access.band, *lack)
            self._shortage.note_trip(lack)
            return
        # After a tour that came to nothing, the same one could be found for ever.
        is_worth_a_search, self._has_clicked = self._has_clicked or self._in_vain > 0, False
        is_found = is_worth_a_search and await self._on_foot.go_on_tour(self._next_tour)
        while not is_found and self._ramps and await self._ramps.go_to_an_end():
            if self._ramps.end:
                is_found, self._in_vain = await self._on_foot.go_on_tour(self._next_tour), 0
                break
        self._in_vain = 0 if is_found else self._in_vain + 1
        self._pause, self._waited = min(self._in_vain, _LONGEST_PAUSE), 0

    def _close_at_hand(self, in_hand: set[BlockPos]) -> Click | BlockPos | None:
        if not (self._ramps and self._clicks.sheet):
            return self._highest_leftover(in_hand)
        if (end := self._ramps.end) and self._build_order.has_task(end) and end not in in_hand:
            click, stuck = self._first(np.array([end]), in_hand)
            if click or stuck:
                return click or stuck
        ready = self._clicks.sheet.growing_edge(self._me.position.block).ready
        away = ready + 0.5 - self._me.position
        return self._first(ready[np.argsort((away * away).sum(axis=1), kind="stable")], in_hand)[0]

    def _highest_leftover(self, in_hand: set[BlockPos]) -> Click | None:
        """A later pass begins where the last ended, at the top. From the bottom up it would climb twice."""
        order, box = self._build_order, self._state.site.box
        if self._prerequisites.patient or order.downwards or not 0 < order.remaining <= _FEW_LEFTOVERS:
            return None
        cells = rows_in(order.ordinary_work(box), box)
        away = cells[:, None] - cells
        waits = ((away[:, :, 1] > 0) & (abs(away).max(axis=2, initial=0) <= _APART)).any(axis=1)
        cells = cells[~waits & (cells[:, 1] >= self._on_foot.surroundings.ground_y + _APART)]
        costs = np.linalg.norm(cells - self._me.position, axis=1) - 2 * cells[:, 1]
        return self._first(cells[np.argsort(costs, kind="stable")], in_hand)[0]

    async def _next_tour(self) -> Tour | None:
        ahead = self._ahead
        holds = (
            ahead is not None
            and ahead.after.went_as_planned
            and ahead.circumstances == self._circumstances()
            and self._me.position.distance_to(ahead.after.stops[-1].spot.feet) < _ON_THE_SPOT
        )
        tour = await ahead.planning if ahead and holds else None
        self._forget_what_is_ahead()
        return tour or await self._runtime.work(self._planner.plan())

    def _circumstances(self) -> object:
        """What may change between two tours, besides the blocks of the first."""
        return frozenset(self._state.ledger.scaffold), self._state.digs.total()

    def _break_off(self) -> None:
        self._on_foot.end_tour()
        self._forget_what_is_ahead()
        self._in_vain, self._pause, self._has_clicked = 0, 0, True

    def _forget_what_is_ahead(self) -> None:
        if self._ahead is not None:
            self._ahead.planning.cancel()
            self._ahead = None

    async def restock(self, click: Click | None) -> None:
        self._break_off()
        await super().restock(click)

    async def _head_for(self, click: Click, in_hand: set[BlockPos]) -> bool:
        self._pause = max(self._pause - 1, 0)
        self._forget_what_is_ahead()
        return await super()._head_for(click, in_hand)

    def _may_move_on(self, clicks: list[Click], under_way: Collection[BlockPos]) -> bool:
        return not (clicks or under_way or self._access.travelling)
