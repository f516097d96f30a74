"""One bot's tick: offer the hands what can be done from here, and meanwhile head for what cannot."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Iterable
from dataclasses import dataclass

import numpy as np

from hodman.body.hands import Order
from hodman.placement import Plan, Viewpoint
from hodman.placement import Reason as Hindrance
from hodman_features.builder.access import Access, Errand
from hodman_features.builder.agenda import Band, Tile
from hodman_features.builder.bookkeeper import Bookkeeper
from hodman_features.builder.chains import Chains
from hodman_features.builder.clicks import Clicks
from hodman_features.builder.provisions import restock
from hodman_features.builder.report import Reason, Why
from hodman_features.builder.travel import bring_into_view
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box

# With this many clicks in hand there is time enough to move later.
_ENOUGH = {"careful": 2, "normal": 6, "max": 32}
_MOST_STANCES = 5
_IDLE_TICKS = 12
_ARRIVAL_TICKS = 3
_LONGEST_JOURNEY_TICKS = 12_000
_CLIMB_COST = 2.0
_NEIGHBOURHOOD = 4

Click = tuple[Order, Plan]


@dataclass(slots=True)
class Focus:
    """The click that the bot is moving for."""

    order: Order
    stance: BlockPos
    since: int
    waited: int = 0


class Worker:
    def __init__(self, place: Workplace, access: Access) -> None:
        self.place = place
        self.access = access
        self.clicks = Clicks(place)
        self.chains = Chains(place, self.clicks)
        self.books = Bookkeeper(place)
        self.next_order: Order | None = None
        self._board, self._agenda = place.board, place.board.agenda
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._hands = place.body.hands
        self._tile: Tile | None = None
        self._focus: Focus | None = None
        self._failed: dict[BlockPos, set[BlockPos]] = {}
        self._flying: set[BlockPos] = set()
        self._offered: list[Order] = []
        self._settled: set[BlockPos] = set()
        self._idle = 0

    def close(self) -> None:
        self._board.clicked -= self._flying
        self.books.abandon()
        self.chains.abandon()
        self.place.share.take(None)

    async def work(self, *, chains_only: bool = False) -> None:
        """Until the agenda is empty. Every turn makes a click, spends one of a cell's tries or parks a cell."""
        self.clicks.forget_all()
        self._failed.clear()
        while not self._board.stopped:
            self._settle()
            heads = await self.chains.advance()
            if not (self.chains.active or self._flying or (self._agenda.remaining and not chains_only)):
                break
            if self.place.supply.needs_trip(self.place):
                await self._restock(None)
                continue
            clicks = self._offer(heads, chains_only)
            self._watch_focus(clicks)
            if await self._steer(heads, clicks, chains_only):
                await self._runtime.ticks()
        await self.rest()
        self.place.share.take(None)

    async def rest(self) -> None:
        """Let the clicks under way land."""
        self._focus = self.next_order = None
        self._offered = []
        self._hands.offer([])
        await self._runtime.until(lambda: not self._hands.in_flight, 30.0)
        self._settle()

    def _settle(self) -> None:
        self._settled.clear()
        for result in self._hands.take_results():
            position = result.order.position
            self._settled.add(position)
            self.clicks.forget(position)
            self._idle = 0
            if why := self.books.settle(result):
                self.chains.give_up(position, why)
        self._board.clicked -= self._flying
        self._flying = set(self._hands.in_flight)
        self._board.clicked |= self._flying

    def _offer(self, heads: list[Click], chains_only: bool) -> list[Click]:
        """Give the hands the clicks that can be made from where the bot is about to be."""
        me, hands = self._me, self._hands
        hands.keep_clear = self.place.share.keep_clear(self.access.keep_clear)
        feet = me.position.offset(*me.velocity) if me.flying else me.position
        viewpoint = Viewpoint(feet, me.reach, me.flying, me.sneaking)
        clicks = [click for click in heads if self._can_make(*click, viewpoint)]
        enough = _ENOUGH[self.place.bot.settings.build.pace]
        for order, plan in () if chains_only else self._in_reach():
            if self._can_make(order, plan, viewpoint):
                clicks.append((order, plan))
                if len(clicks) >= enough:
                    break
        orders = [order for order, _ in clicks]
        # The hands may have turned to one of the last offer, and click it later in this tick.
        hands.offer([*orders, *filter(self._still_stands, self._offered)])
        self._offered = orders
        self.next_order = clicks[0][0] if clicks else self._focus.order if self._focus else None
        self._idle = self._idle + 1 if clicks and not self._flying and hands.idle_ticks else 0
        if self._idle > _IDLE_TICKS:
            self._idle = 0
            self._miss(clicks[0][0], feet.block)
        return clicks

    def _still_stands(self, order: Order) -> bool:
        position = order.position
        if position in self._board.clicked or position in self._settled:
            return False
        return position in self.chains.cells() or self._agenda.has_task(position)

    def _in_reach(self) -> Iterable[Click]:
        """The focus first, then what is fussy about the look, then what the bot is leaving behind."""
        eye, reach = self._me.eye, self._me.reach
        ready = self._band(Box(eye.block, eye.block).grown(math.ceil(reach))).ready
        away = ready + 0.5 - eye
        ready = ready[(away * away).sum(axis=1) < (reach + 1) ** 2]
        focus = self._focus
        ahead = ready - (focus.stance if focus else eye.block)
        ready = ready[np.argsort(4 * ready[:, 1] - (ahead * ahead).sum(axis=1), kind="stable")]
        first = focus.order.position if focus else None
        clicks = self._plannable(ready.tolist())
        return sorted(clicks, key=lambda click: (click[0].position != first, not click[1].needs_turn))

    def _plannable(self, cells: Iterable[list[int]]) -> list[Click]:
        chained, share, tile_of = self.chains.cells(), self.place.share, self._agenda.tile_of
        answers = (self.clicks.at((x, y, z)) for x, y, z in cells)
        return [
            (order, plan)
            for order, plan in answers
            if isinstance(plan, Plan)
            and order.position not in chained
            and share.is_free(tile_of(order.position))
        ]

    def _band(self, area: Box) -> Band:
        return self._agenda.band(area, self.access.band, self._board.clicked, self._board.props)

    def _can_make(self, order: Order, plan: Plan, viewpoint: Viewpoint) -> bool:
        return (
            plan.could(viewpoint)
            and (order.wanted is None or not self._is_kept_clear(plan.cells))
            and viewpoint.feet.block not in self._failed.get(order.position, ())
            and self.clicks.has_items(plan)
            and not self.books.why_worn_out(order)
            and plan.aim(self._world, viewpoint) is not None
        )

    def _is_kept_clear(self, cells: Collection[BlockPos]) -> bool:
        return any(cell in self._hands.keep_clear for cell in cells)

    def _watch_focus(self, clicks: list[Click]) -> None:
        focus = self._focus
        if focus is None:
            return
        position = focus.order.position
        is_wanted = position in self.chains.cells() or self._agenda.has_task(position)
        if not is_wanted or position in self._flying:
            self._focus = None
        elif not any(order.position == position for order, _ in clicks):
            is_late = self._runtime.tick - focus.since > _LONGEST_JOURNEY_TICKS
            focus.waited += is_late or not self.access.travelling
            if focus.waited > _ARRIVAL_TICKS:
                self._miss(focus.order, focus.stance)

    def _miss(self, order: Order, stance: BlockPos) -> None:
        self._focus = None
        self.clicks.forget(order.position)
        failed = self._failed.setdefault(order.position, set())
        is_repeat = stance in failed
        failed.add(stance)
        if is_repeat or len(failed) >= _MOST_STANCES:
            self._out_of_reach(order)

    def _out_of_reach(self, order: Order) -> None:
        self._failed.pop(order.position, None)
        if not self.chains.stamp(order):
            self.chains.give_up(order.position, Why(Reason.UNREACHABLE))

    async def _steer(self, heads: list[Click], clicks: list[Click], chains_only: bool) -> bool:
        """Find the next thing to move for. False if that changed the work, so that it is looked at again."""
        is_digging = bool(clicks) and clicks[0][0].wanted is None and not self._me.is_creative
        if self._focus is not None or is_digging:
            return True
        in_hand = {order.position for order, _ in clicks}
        if waiting := [click for click in heads if click[0].position not in in_hand]:
            return await self._head_for(waiting[0], clicks)
        if chains_only or self.chains.active or len(clicks) >= _ENOUGH[self.place.bot.settings.build.pace]:
            return True
        choice = await self._runtime.work(self._choose(in_hand))
        if isinstance(choice, BlockPos):
            return await self._unstick(choice)
        return choice is None or await self._head_for(choice, clicks)

    def _choose(self, in_hand: set[BlockPos]) -> Generator[None, None, Click | BlockPos | None]:
        """A click to move for, or else a cell that is stuck, or nothing for now."""
        agenda, share, me = self._agenda, self.place.share, self._me
        here = me.position.offset(*(4 * speed for speed in me.velocity))
        tiles = [tile for tile in agenda.tiles(here.block, _CLIMB_COST) if share.is_free(tile)]
        tiles.sort(key=lambda tile: tile != self._tile)
        stuck: Click | BlockPos | None = None
        looked = 0
        for tile in tiles:
            ready = self._band(agenda.box_of(tile)).ready
            away = ready + 0.5 - here
            cells = ready[
                np.argsort(np.hypot(away[:, 0], away[:, 2]) + 3 * away[:, 1], kind="stable")
            ].tolist()
            for x, y, z in cells:
                order, plan = self.clicks.at((x, y, z))
                if order.position in in_hand:
                    continue
                if isinstance(plan, Plan) and self.clicks.has_items(plan):
                    self._take(tile)
                    return order, plan
                stuck = stuck or ((order, plan) if isinstance(plan, Plan) else order.position)
            is_busy = bool(in_hand or self._flying)
            looked += bool(stuck or is_busy)
            # What is under way may be all that a stuck cell waits for.
            if looked >= _NEIGHBOURHOOD or (stuck and is_busy):
                break
            yield
        if in_hand or self._flying or stuck is None:
            return None
        self._take(agenda.tile_of(stuck if isinstance(stuck, BlockPos) else stuck[0].position))
        return stuck

    def _take(self, tile: Tile) -> None:
        self._tile = tile
        self.place.share.take(tile)

    async def _unstick(self, position: BlockPos) -> bool:
        self.clicks.forget(position)
        if self.clicks.at(position)[1] is Hindrance.UNLOADED:
            await self.rest()
            if await bring_into_view(self.place, position):
                self._board.read_chunk(self._world, position.chunk)
                self.clicks.forget_all()
            else:
                self._board.stopped = "I can't get near enough to part of the site."
        elif not isinstance(self.clicks.at(position)[1], Plan):
            self.chains.start(position)
        return False

    async def _head_for(self, click: Click, clicks: list[Click]) -> bool:
        order, plan = click
        if why := self.books.why_worn_out(order):
            self.chains.give_up(order.position, why)
            return False
        if not self.clicks.has_items(plan):
            await self._restock(click)
            return False
        position = order.position
        band = self._band(Box(position, position).grown(math.ceil(self._me.reach) + 2))
        nearest = np.argsort(abs(band.ready - position).sum(axis=1), kind="stable")[:40]
        in_hand = {each.position for each, _ in clicks}
        ready = [
            other
            for each, other in self._plannable(band.ready[nearest].tolist())
            if each.position not in in_hand
        ]
        stance = await self.access.approach(
            Errand(plan, ready, band.unfinished, self._failed.get(position, ()))
        )
        if stance is None:
            self._out_of_reach(order)
            return True
        self._focus = Focus(order, stance, self._runtime.tick)
        self._hands.keep_clear = self.place.share.keep_clear(self.access.keep_clear)
        return True

    async def _restock(self, click: Click | None) -> None:
        await self.rest()
        first = click[1].items[0].name if click else None
        await restock(self.place, self.access.band, first, click[0].position if click else None)
        if click and not self.clicks.has_items(click[1]):
            self.chains.give_up(click[0].position, Why(Reason.NO_MATERIAL, first or ""))
        await self._runtime.ticks()
