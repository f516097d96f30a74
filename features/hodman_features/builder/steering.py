"""Which click the bot moves for next, and what becomes of those that it cannot get to."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Collection, Generator
from dataclasses import dataclass

import numpy as np

from hodman.body.hands import Order
from hodman.placement import Plan
from hodman.placement import Reason as Hindrance
from hodman_features.builder.access import Access, Errand
from hodman_features.builder.agenda import Tile
from hodman_features.builder.chains import Chains
from hodman_features.builder.clicks import Click, Clicks
from hodman_features.builder.lanes import Lanes, Rows
from hodman_features.builder.provisions import restock
from hodman_features.builder.report import Reason, Why
from hodman_features.builder.travel import bring_into_view
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box, Vec3

_MOST_STANCES = 5
_ARRIVAL_TICKS = 3
_LONGEST_JOURNEY_TICKS = 12_000
# In choosing a tile and a cell, a layer further up counts as this many blocks further off.
_TILE_CLIMB, _CELL_CLIMB = 2.0, 0.7
_NEIGHBOURHOOD = 4
# Turning round costs more than a longer way on, so a flyer looks for work around where it is heading.
_AHEAD_TICKS, _AROUND = 12, 8
_READY_IN_FLIGHT, _READY_ON_FOOT = 24, 160


@dataclass(slots=True)
class Focus:
    """The click that the bot is moving for."""

    order: Order
    stance: BlockPos
    since: int
    waited: int = 0


class Steering:
    def __init__(
        self,
        place: Workplace,
        access: Access,
        clicks: Clicks,
        chains: Chains,
        rest: Callable[[], Awaitable[None]],
    ) -> None:
        self.focus: Focus | None = None
        self._place, self._access, self._clicks, self._chains, self._rest = (
            place,
            access,
            clicks,
            chains,
            rest,
        )
        self._board, self._agenda = place.board, place.board.agenda
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._tile: Tile | None = None
        self._lanes = Lanes(place.site.box, clicks)
        # What the next stance is judged by, while a lane is kept to.
        self._lane_work: Rows | None = None
        self._failed: dict[BlockPos, set[BlockPos]] = {}

    def start_afresh(self) -> None:
        self._failed.clear()

    def has_failed(self, position: BlockPos, feet: Vec3) -> bool:
        return position in self._failed and feet.block in self._failed[position]

    def watch(self, clicks: list[Click], flying: Collection[BlockPos]) -> None:
        """Let go of a focus that has been clicked, or that turns out not to be possible from its stance."""
        focus = self.focus
        if focus is None:
            return
        position = focus.order.position
        is_wanted = position in self._chains.cells() or self._agenda.has_task(position)
        if not is_wanted or position in flying:
            self.focus = None
        elif not any(order.position == position for order, _ in clicks):
            is_late = self._runtime.tick - focus.since > _LONGEST_JOURNEY_TICKS
            focus.waited += is_late or not self._access.travelling
            if focus.waited > _ARRIVAL_TICKS:
                self.miss(focus.order, focus.stance)

    def miss(self, order: Order, stance: BlockPos) -> None:
        self.focus = None
        self._clicks.forget(order.position)
        if not self._clicks.is_allowed(order, self._clicks.plan(order)):
            return
        failed = self._failed.setdefault(order.position, set())
        is_repeat = stance in failed
        failed.add(stance)
        if is_repeat or len(failed) >= _MOST_STANCES:
            self._out_of_reach(order)

    async def steer(
        self, heads: list[Click], clicks: list[Click], flying: Collection[BlockPos], *, explore: bool
    ) -> bool:
        """Find the next thing to move for. False if that changed the work, which is then looked at again."""
        is_digging = bool(clicks) and clicks[0][0].wanted is None and not self._me.is_creative
        is_occupied = not self._access.works_on_the_move and (clicks or flying or self._access.travelling)
        if self.focus is not None or is_digging or is_occupied:
            return True
        in_hand = {order.position for order, _ in clicks}
        if waiting := [click for click in heads if click[0].position not in in_hand]:
            nearest = min(waiting, key=lambda click: math.dist(click[0].position, self._me.position))
            return await self._head_for(nearest, in_hand)
        if not explore or self._chains.active:
            return True
        choice = await self._runtime.work(self._choose(in_hand, is_busy=bool(in_hand or flying)))
        if isinstance(choice, BlockPos):
            await self._unstick(choice)
            return False
        return choice is None or await self._head_for(choice, in_hand)

    async def restock(self, click: Click | None) -> None:
        await self._rest()
        first = click[1].items[0].name if click else None
        await restock(self._place, self._access.band, first, click[0].position if click else None)
        is_left = click and not self._chains.active and self._place.share.leaves(click[1])
        if click and not is_left and not self._clicks.has_items(click[1]):
            self._chains.give_up(click[0].position, Why(Reason.NO_MATERIAL, first or ""))
        await self._runtime.ticks()

    def _out_of_reach(self, order: Order) -> None:
        self._failed.pop(order.position, None)
        if not self._chains.stamp(order):
            self._chains.give_up(order.position, Why(Reason.UNREACHABLE))

    def _choose(
        self, in_hand: set[BlockPos], *, is_busy: bool
    ) -> Generator[None, None, Click | BlockPos | None]:
        """A click to move for, or else a cell that is stuck, or nothing for now."""
        agenda, share, me = self._agenda, self._place.share, self._me
        here = (
            me.position.offset(*(_AHEAD_TICKS * speed for speed in me.velocity)) if me.flying else me.position
        )
        if self._access.works_on_the_move:
            if click := self._in_lane(in_hand):
                return click
            click, _ = self._nearest(Box(here.block, here.block).grown(_AROUND), here, in_hand)
            if click is not None:
                return (self._lanes.enter(click[0].position) and self._in_lane(in_hand)) or click
        tiles = [tile for tile in agenda.tiles(here.block, _TILE_CLIMB) if share.is_free(tile)]
        tiles.sort(key=lambda tile: tile != self._tile)
        stuck: Click | BlockPos | None = None
        looked = 0
        for tile in tiles:
            click, first_stuck = self._nearest(agenda.box_of(tile), here, in_hand)
            if click is not None:
                return click
            stuck = stuck or first_stuck
            looked += bool(stuck or is_busy)
            # What is under way may be all that a stuck cell waits for.
            if looked >= _NEIGHBOURHOOD or (stuck and is_busy):
                break
            yield
        if is_busy or stuck is None or not share.is_free(tile := agenda.tile_of(_position_of(stuck))):
            return None
        self._take(tile)
        return stuck

    def _nearest(
        self, area: Box, here: Vec3, in_hand: set[BlockPos]
    ) -> tuple[Click | None, Click | BlockPos | None]:
        """The click in an area to move for, or else the first cell there that lacks a click or its item."""
        agenda = self._agenda
        ready = self._clicks.band(area).ready
        away = ready + 0.5 - here
        costs = np.hypot(away[:, 0], away[:, 2]) + _CELL_CLIMB * away[:, 1] * (-1 if agenda.clearing else 1)
        return self._first(ready[np.argsort(costs, kind="stable")], in_hand)

    def _in_lane(self, in_hand: set[BlockPos]) -> Click | None:
        stretch = self._lanes.stretch(self._me.position.block.x)
        work = stretch[np.array([tuple(cell) not in in_hand for cell in stretch.tolist()], np.bool_)]
        click, _ = self._first(work, in_hand)
        if click is None:
            self._lanes.leave()
        else:
            self._lane_work = work
        return click

    def _first(self, cells: Rows, in_hand: set[BlockPos]) -> tuple[Click | None, Click | BlockPos | None]:
        agenda = self._agenda
        stuck: Click | BlockPos | None = None
        for x, y, z in cells.tolist():
            order, plan = self._clicks.at((x, y, z))
            tile = agenda.tile_of(order.position)
            if order.position in in_hand or not (
                self._place.share.is_free(tile) and self._clicks.is_allowed(order, plan)
            ):
                continue
            if isinstance(plan, Plan) and self._clicks.has_items(plan):
                self._take(tile)
                return (order, plan), None
            stuck = stuck or ((order, plan) if isinstance(plan, Plan) else order.position)
        return None, stuck

    def _take(self, tile: Tile) -> None:
        self._tile = tile
        self._place.share.take(tile)

    async def _unstick(self, position: BlockPos) -> None:
        self._clicks.forget(position)
        answer = self._clicks.at(position)[1]
        if answer is Hindrance.UNLOADED:
            await self._rest()
            if await bring_into_view(self._place, position):
                self._board.read_chunk(self._world, position.chunk)
                self._clicks.forget_all()
            else:
                self._board.stopped = "I can't get near enough to part of the site."
        elif not isinstance(answer, Plan):
            self._chains.start(position)

    async def _head_for(self, click: Click, in_hand: set[BlockPos]) -> bool:
        order, plan = click
        if not self._clicks.has_items(plan):
            await self.restock(click)
            return False
        position, access = order.position, self._access
        band = self._clicks.band(Box(position, position).grown(math.ceil(self._me.reach) + 2))
        upcoming, self._lane_work = band.unfinished if self._lane_work is None else self._lane_work, None
        most = _READY_IN_FLIGHT if access.works_on_the_move else _READY_ON_FOOT
        nearest = band.ready[np.argsort(abs(band.ready - position).sum(axis=1), kind="stable")[:most]]
        ready, _ = self._clicks.sort_out(nearest.tolist(), self._chains.cells() | in_hand)
        orders = {other: each for each, other in (*ready, click) if self._clicks.has_items(other)}
        others = [other for _, other in ready if other in orders]
        found = await access.approach(
            Errand(plan, others, upcoming, self._failed.get(position, ()), not self._chains.patient)
        )
        if found is None:
            self._out_of_reach(order)
            return True
        self.focus = Focus(orders[found[1]], found[0], self._runtime.tick)
        self._place.body.hands.keep_clear = self._place.share.keep_clear(access.keep_clear)
        return True


def _position_of(work: Click | BlockPos) -> BlockPos:
    return work if isinstance(work, BlockPos) else work[0].position
