"""Which click the bot moves for next, and what becomes of those that it cannot get to."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Collection, Generator, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from hodman.body import Order
from hodman.placement import Gesture, Hindrance, Plan
from hodman_features.builder.model.blueprint import ANY_HEADING
from hodman_features.builder.model.order import Rows, Tile
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.breakers import Need
from hodman_features.builder.run.access import StopRequest
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.lookout import Lookout
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.supply import restock
from hodman_features.builder.run.travel import bring_into_view
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box, Vec3

_MOST_STANCES = 5
_STATES_A_SLICE = 2
# Each takes a forecast of where its fluid runs.
_FORESEEN_POURS = 12
_ARRIVAL_TICKS = 3
_LONGEST_JOURNEY_TICKS = 12_000
# In choosing a tile and a cell, a layer further up counts as this many blocks further off.
_TILE_CLIMB, _CELL_CLIMB = 2.0, 0.7
_NEIGHBOURHOOD = 4
# The rank of a click that needs a turn and has no rank of its own.
_FUSSY = 3.5
# A flyer looks for work around where it will be in so many ticks.
_AHEAD_TICKS = 12

Rest = Callable[[], Awaitable[None]]


@dataclass(slots=True)
class Focus:
    """The click that the bot is moving for."""

    order: Order
    stance: BlockPos
    since: int
    waited: int = 0
    # It stands for a whole flight of clicks, and gives way to a better one.
    is_piloted: bool = False


class Steering(ABC):
    """What walking and flying have in common. Each has a subclass, and no caller asks which it has."""

    # How many ready clicks a stop is judged by.
    foreseen_clicks: ClassVar[int]
    # How long the bot waits for work of its own before it makes way for another.
    idle_ticks_to_make_way: ClassVar[int]

    def __init__(self, place: Workplace, clicks: Clicks, prerequisites: Prerequisites, rest: Rest) -> None:
        self.focus: Focus | None = None
        self._place, self._access, self._rest = place, place.access, rest
        self._clicks, self._prerequisites = clicks, prerequisites
        self._state, self._build_order = place.state, place.state.order
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._tile: Tile | None = None
        self._unmet = [
            n for n, count in enumerate(place.site.counts) if count and place.state.blueprint.to_place[n]
        ]
        # Whether a click has gone since the subclass last reset this.
        self._has_clicked = False
        self._failed: dict[BlockPos, set[BlockPos]] = {}

    def warm_up(self) -> Generator[None, None, None]:
        """Work out in slices what the first look at a rich palette would take a long tick for."""
        blueprint = self._state.blueprint
        while self._unmet:
            for index in self._unmet[-_STATES_A_SLICE:]:
                self._get_to_know(blueprint.ids[index] or 0)
            del self._unmet[-_STATES_A_SLICE:]
            yield

    def _get_to_know(self, wanted: int) -> None:
        self._state.blueprint.book.ways(wanted)

    def start_afresh(self) -> None:
        self._failed.clear()

    def cells_in_reach(self) -> list[BlockPos]:
        """The ready ones: the most urgent first, and among equals what the bot is leaving behind."""
        return self._by_urgency(self._ready_nearby(), {})

    def stuck_in_reach(self) -> list[Order]:
        """Ready cells that have no click, besides those among `cells_in_reach`."""
        return []

    def cells_planned(self) -> Collection[BlockPos]:
        """Those that the bot is on its way to."""
        return (self.focus.order.position,) if self.focus else ()

    def look_ahead(self) -> None:  # noqa: B027
        """Called each tick, before the hands get their offer."""

    @property
    def lookout(self) -> Lookout | None:
        """What picks each click just in time, in place of an offer of several."""
        return None

    def may_click(self, order: Order, plan: Plan) -> bool:
        return True

    @abstractmethod
    def scaffolding_to_dig(self) -> list[BlockPos]:
        """The temporary blocks that leaving the site does not take down, in the order to dig them."""

    @abstractmethod
    async def start_to_leave(self) -> None:
        """The work looks finished, and has yet to settle."""

    @abstractmethod
    def _may_move_on(self, clicks: list[Click], under_way: Collection[BlockPos]) -> bool:
        """Whether to look for the next stop, with these clicks in hand and under way."""

    def _ready_nearby(self, leeway: float = 0) -> Rows:
        eye, reach, focus = self._me.eye, self._me.reach + leeway, self.focus
        ready = self._clicks.band(Box(eye.block, eye.block).grown(math.ceil(reach))).ready
        away = ready + 0.5 - eye
        ready = ready[(away * away).sum(axis=1) < (reach + 1) ** 2]
        ahead = ready - (focus.stance if focus else eye.block)
        ordered: Rows = ready[np.argsort(4 * ready[:, 1] - (ahead * ahead).sum(axis=1), kind="stable")]
        return ordered

    def _by_urgency(self, cells: Rows, ranks: Mapping[BlockPos, int]) -> list[BlockPos]:
        """Cells of the site. Equals keep their order."""
        state, focus = self._state, self.focus
        x, y, z = (cells - state.site.origin).T
        usual = np.where(state.blueprint.headings[state.site.grid[y, z, x]] == ANY_HEADING, math.inf, _FUSSY)
        if focus is not None and not focus.is_piloted:
            ranks = {focus.order.position: -1}
        elif ranks:
            # A block's second click should not be left behind.
            usual[state.survey.status[y, z, x] == int(Status.ADJUSTABLE)] = -1
        keys = dict(zip(map(BlockPos._make, cells.tolist()), usual.tolist(), strict=True))
        return sorted(keys, key=lambda cell: ranks.get(cell, keys[cell]))

    def clicked(self, position: BlockPos) -> None:
        self._has_clicked = True
        # A quick server answers before `watch` has seen the click under way.
        if self.focus and self.focus.order.position == position and not self.focus.is_piloted:
            self.focus = None

    def has_failed(self, position: BlockPos, feet: Vec3) -> bool:
        return position in self._failed and feet.block in self._failed[position]

    def watch(self, clicks: list[Click], under_way: Collection[BlockPos]) -> None:
        """Let go of a focus that has been clicked, or that turns out not to be possible from its stance."""
        focus = self.focus
        if focus is None:
            return
        position = focus.order.position
        is_wanted = position in self._prerequisites.cells() or self._build_order.has_task(position)
        if not is_wanted or position in under_way:
            self.focus = None
        elif not any(order.position == position for order, _ in clicks):
            is_late = self._runtime.tick - focus.since > _LONGEST_JOURNEY_TICKS
            is_put_off = self._clicks.caution.is_pondering(position)
            focus.waited += is_late or not (self._access.travelling or is_put_off)
            if focus.waited > (1 if focus.is_piloted else _ARRIVAL_TICKS):
                self.miss(focus.order, focus.stance)

    def miss(self, order: Order, stance: BlockPos) -> None:
        self.focus = None
        self._clicks.forget(order.position)
        answer = self._clicks.plan(order)
        if answer is Need.TIME or not self._clicks.is_allowed(order, answer):
            return
        failed = self._failed.setdefault(order.position, set())
        is_repeat = stance in failed
        failed.add(stance)
        if is_repeat or len(failed) >= _MOST_STANCES:
            self._out_of_reach(order)

    async def steer(
        self,
        heads: list[Click],
        clicks: list[Click],
        under_way: Collection[BlockPos],
        *,
        chains_only: bool,
        has_enough: bool,
    ) -> bool:
        """Find the next thing to move for. False if that changed the work, which is then looked at again."""
        in_hand = {order.position for order, _ in clicks}
        is_digging = bool(clicks) and clicks[0][0].wanted is None and not self._me.is_creative
        if self.focus is not None or is_digging or not self._may_move_on(clicks, under_way):
            return True
        if waiting := [click for click in heads if click[0].position not in in_hand]:
            nearest = min(waiting, key=lambda click: self._gap(click[0].position))
            firsts = (chain.steps[0].position for chain in self._prerequisites.active if chain.steps)
            # A nearer chain that is getting on will have its next click in a moment.
            busy = (self._gap(cell) for cell in firsts if cell in under_way or cell in in_hand)
            is_nearest = min(busy, default=math.inf) >= self._gap(nearest[0].position)
            return not is_nearest or await self._head_for(nearest, in_hand)
        if chains_only or has_enough or self._prerequisites.active:
            return True
        choice = await self._runtime.work(self._choose(in_hand, is_busy=bool(in_hand or under_way)))
        if isinstance(choice, BlockPos):
            await self._unstick(choice)
            return False
        return choice is None or await self._head_for(choice, in_hand)

    async def restock(self, click: Click | None) -> None:
        await self._rest()
        first = click[1].items[0].name if click else None
        await restock(self._place, self._access.band, first, click[0].position if click else None)
        is_left = click and not self._prerequisites.active and self._place.claims.share.leaves(click[1])
        if click and not is_left and not self._clicks.has_items(click[1]):
            self._prerequisites.give_up(click[0].position, Why(Reason.NO_MATERIAL, first or ""))
        await self._runtime.ticks()

    def _set_focus(self, focus: Focus) -> None:
        self.focus = focus
        self._keep_the_way_clear()

    def _keep_the_way_clear(self) -> None:
        self._place.body.hands.keep_clear = self._place.claims.keep_clear(self._access.keep_clear)

    def _gap(self, cell: BlockPos) -> float:
        return math.dist(cell, self._me.position)

    def _out_of_reach(self, order: Order) -> None:
        self._failed.pop(order.position, None)
        if not self._clicks.stamp(order):
            self._prerequisites.give_up(order.position, Why(Reason.UNREACHABLE))

    def _choose(
        self, in_hand: set[BlockPos], *, is_busy: bool
    ) -> Generator[None, None, Click | BlockPos | None]:
        """A click to move for, or else a cell that is stuck, or nothing for now."""
        build_order, claims, here = self._build_order, self._place.claims, self._heading_for()
        if choice := self._close_at_hand(in_hand):
            return choice
        tiles = [tile for tile in build_order.tiles(here.block, _TILE_CLIMB) if claims.is_free(tile)]
        tiles.sort(key=lambda tile: tile != self._tile)
        stuck: Click | BlockPos | None = None
        looked = 0
        for tile in tiles:
            click, first_stuck = self._nearest(build_order.box_of(tile), here, in_hand)
            if click is not None:
                return click
            stuck = stuck or first_stuck
            looked += bool(stuck or is_busy)
            # What is under way may be all that a stuck cell waits for.
            if looked >= _NEIGHBOURHOOD or (stuck and is_busy):
                break
            yield
        if is_busy or stuck is None or not claims.is_free(tile := build_order.tile_of(_position_of(stuck))):
            return None
        self._take(tile)
        return stuck

    def _heading_for(self) -> Vec3:
        me = self._me
        ahead = (_AHEAD_TICKS * speed for speed in me.velocity)
        return me.position.offset(*ahead) if me.flying else me.position

    def _nearest(
        self, area: Box, here: Vec3, in_hand: set[BlockPos]
    ) -> tuple[Click | None, Click | BlockPos | None]:
        """The click in an area to move for, or else the first cell there that lacks a click or its item."""
        build_order = self._build_order
        ready = self._clicks.band(area).ready
        away = ready + 0.5 - here
        costs = np.hypot(away[:, 0], away[:, 2]) + _CELL_CLIMB * away[:, 1] * (
            -1 if build_order.downwards else 1
        )
        return self._first(ready[np.argsort(costs, kind="stable")], in_hand)

    def _close_at_hand(self, in_hand: set[BlockPos]) -> Click | BlockPos | None:
        """What goes before the order of the tiles."""
        return None

    def _first(self, cells: Rows, in_hand: set[BlockPos]) -> tuple[Click | None, Click | BlockPos | None]:
        build_order = self._build_order
        stuck: Click | BlockPos | None = None
        for x, y, z in cells.tolist():
            if self._clicks.must_wait((x, y, z)):
                return None, None
            order, plan = self._clicks.at((x, y, z))
            tile = build_order.tile_of(order.position)
            if order.position in in_hand or not (
                self._place.claims.is_open(order.position, tile) and self._clicks.is_allowed(order, plan)
            ):
                continue
            if isinstance(plan, Plan) and self._clicks.has_items(plan):
                self._take(tile)
                return (order, plan), None
            stuck = stuck or ((order, plan) if isinstance(plan, Plan) else order.position)
        return None, stuck

    def _take(self, tile: Tile) -> None:
        self._tile = tile
        self._place.claims.take(tile)

    async def _unstick(self, position: BlockPos) -> None:
        self._clicks.forget(position)
        answer = self._clicks.at(position)[1]
        if answer is Hindrance.UNLOADED:
            await self._go_and_look(position)
        elif not isinstance(answer, Plan):
            ready = self._clicks.band(self._build_order.box_of(self._build_order.tile_of(position))).ready
            self._prerequisites.set_aside(self._clicks.sort_out(ready.tolist(), ())[1])
            if self._build_order.has_task(position):
                self._prerequisites.start(position)

    async def _go_and_look(self, position: BlockPos) -> None:
        await self._rest()
        if await bring_into_view(self._place, position):
            self._state.read_chunk(self._world, position.chunk)
            self._clicks.forget_all()
        else:
            self._state.stopped = "I can't get near enough to part of the site."

    async def _head_for(self, click: Click, in_hand: set[BlockPos]) -> bool:
        order, plan = click
        if not self._clicks.has_items(plan):
            await self.restock(click)
            return False
        position, access = order.position, self._access
        # The click was worked out before a trip took the cell out of view.
        if not self._world.is_loaded(position):
            await self._go_and_look(position)
            return False
        band = self._clicks.band(Box(position, position).grown(math.ceil(self._me.reach) + 2))
        most = _FORESEEN_POURS if plan.gesture is Gesture.CAST else self.foreseen_clicks
        nearest = band.ready[np.argsort(abs(band.ready - position).sum(axis=1), kind="stable")[:most]]
        if self._build_order.clearing and not self._me.is_creative:
            # Each dig takes a forecast of where its drop could fall.
            await self._runtime.work(self._clicks.work_out(nearest.tolist()))
        ready, _ = self._clicks.sort_out(nearest.tolist(), self._prerequisites.cells() | in_hand)
        orders = {other: each for each, other in (*ready, click) if self._clicks.has_items(other)}
        others = [other for _, other in ready if other in orders]
        found = await access.approach(
            StopRequest(
                plan, others, band.unfinished, self._failed.get(position, ()), not self._prerequisites.patient
            )
        )
        if found is None:
            self._out_of_reach(order)
            return True
        self._set_focus(Focus(orders[found[1]], found[0], self._runtime.tick))
        return True


def _position_of(work: Click | BlockPos) -> BlockPos:
    return work if isinstance(work, BlockPos) else work[0].position
