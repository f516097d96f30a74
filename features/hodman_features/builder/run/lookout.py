"""What a flyer's head turns to next. It is chosen after the tick's click and move.

Turning commits to nothing. The click goes in the next tick, and only if the worker has offered it by then.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterator, Sequence

from hodman.body import Order
from hodman.placement import Plan
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import FACES, BlockPos, Look

# How long a click that was turned to and then not offered makes way for others.
_BALKED_TICKS = 3
_MOST_FOLLOWING = 5
# How long the list of ready cells serves, and how far the bot may fly meanwhile.
_LISTED_TICKS, LEEWAY = 4, 2.5


class Lookout:
    def __init__(
        self,
        place: Workplace,
        clicks: Clicks,
        prerequisites: Prerequisites,
        ready: Callable[[], list[BlockPos]],
        allows: Callable[[Order, Plan], bool],
    ) -> None:
        self.allows = allows
        self.gaze: Look | None = None
        self._world, self._me = place.bot.world, place.bot.me
        self._clicks, self._prerequisites, self._ready = clicks, prerequisites, ready
        self._state, self._hands, self._runtime = place.state, place.body.hands, place.bot.runtime
        self._heads: Sequence[Click] = ()
        self._but: Container[BlockPos] | None = None
        self._cells: list[BlockPos] = []
        self._listed_with: tuple[object, ...] = ()
        self._stale_at = 0
        self._stuck: list[Order] = []
        self._balked: dict[Order, int] = {}

    def prepare(self, heads: Sequence[Click], but: Container[BlockPos] | None) -> None:
        """Cells in `but` are not for now. Without it, only chains are worked on."""
        self._heads, self._but = heads, but

    def look_afresh(self, gaze: Look | None = None) -> None:
        self._stale_at, self.gaze = 0, gaze

    def take_stuck(self) -> list[Order]:
        stuck, self._stuck = self._stuck, []
        return [order for order in stuck if self._is_to_do(order.position)]

    def click_at(self, position: BlockPos) -> list[Click]:
        """The click there as things stand, if it has one. The cell has been ready."""
        if heads := [click for click in self._heads if click[0].position == position]:
            return heads
        if self._but is None or not self._is_to_do(position):
            return []
        return self._clicks.sort_out([position], self._but)[0]

    def note_offer(self, offered: Container[Order]) -> None:
        tick, aimed = self._runtime.tick, self._hands.aimed
        self._balked = {order: until for order, until in self._balked.items() if until > tick}
        if aimed is not None and aimed not in offered and not self._hands.in_flight:
            self._balked[aimed] = tick + _BALKED_TICKS

    def possible(self) -> Iterator[Order]:
        self._stuck = []
        yield from (order for order, _ in self._heads if order not in self._balked)
        if self._but is None:
            return
        if self._runtime.tick >= self._stale_at:
            self._list_cells()
        yield from self._orders(self._cells, self._but)
        if self._listed_with != self._circumstances():
            seen = set(self._cells)
            self._list_cells()
            yield from self._orders([cell for cell in self._cells if cell not in seen], self._but)

    def following(self) -> Iterator[Order]:
        state, under_way = self._state, self._hands.in_flight
        for chain in self._prerequisites.active:
            if len(chain.steps) > 1 and chain.steps[0].position in under_way:
                yield self._prerequisites.order_for(chain.steps[1])
        if self._but is None:
            return
        begun = [cell for cell, block in under_way.items() if state.is_half_made(cell, block)]
        around = {cell.step(face) for cell in under_way for face in FACES}
        beside = [
            cell for cell in self._cells if cell in around and cell not in under_way and self._is_to_do(cell)
        ]
        for cell in (*begun, *beside)[:_MOST_FOLLOWING]:
            if cell not in self._but:
                yield self._clicks.order(cell)

    def _circumstances(self) -> tuple[object, ...]:
        # An empty list may be that of a lane that the bot is about to get to.
        place = None if self._cells else self._me.position.block
        return self._world.revision, len(self._hands.in_flight), self._state.order.remaining, place

    def _list_cells(self) -> None:
        self._cells, self._listed_with = self._ready(), self._circumstances()
        self._stale_at = self._runtime.tick + _LISTED_TICKS

    def _orders(self, cells: list[BlockPos], but: Container[BlockPos]) -> Iterator[Order]:
        corner, furthest = self._me.eye.offset(-0.5, -0.5, -0.5), self._me.reach + 1
        near = (cell for cell in cells if math.dist(cell, corner) < furthest and self._is_to_do(cell))
        clicks = self._clicks.one_by_one(near, but, self._stuck)
        return (order for order, _ in clicks if order not in self._balked)

    def _is_to_do(self, position: BlockPos) -> bool:
        return self._state.order.has_task(position) and position not in self._state.clicked
