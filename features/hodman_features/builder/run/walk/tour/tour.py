"""A planned stretch of work, and how far the bot may go on and what it may click at each tick of it."""

from __future__ import annotations

from collections.abc import Iterator

from hodman.placement import Match
from hodman_features.builder.run.walk.tour.beam import Stop
from hodman_features.builder.run.walk.tour.chart import Chart
from hodman_features.builder.run.walk.tour.deadlines import deadlines
from hodman_features.builder.run.walk.tour.hauls import Hauls, Placing, without
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# Clicks are made early, in passing, for so many stops.
_STOPS_AHEAD = 2
# These take about as long to walk as the next tour takes to plan.
_LAST_STOPS = 5
_PLACED = (Match.RIGHT, Match.UNSETTLED)


class Tour:
    def __init__(self, place: Workplace, chart: Chart, hauls: Hauls, stops: list[Stop]) -> None:
        self.stops = stops
        # The legs pick drops up by themselves.
        self.drops = {
            each.block.position for each in self._placings(0, len(stops)) if each.block.wanted is None
        }
        for stop in stops:
            stop.placings[:] = [each for each in stop.placings if each.block.wanted is not None]
        self._deadlines = deadlines(stops, hauls, chart.pending)
        # The stop beyond which the bot may not go yet.
        self.limit = 0
        self._state, self._chart, self._hauls = place.state, chart, hauls
        self._world = place.bot.world
        # The blocks that do not stand, and those of them that are as good as placed.
        self._pending, self._coming = chart.pending, 0
        self._has_dropped = False
        # The state that was placed last. Another like it takes no turn of the head.
        self._last: int | None = None

    @property
    def is_done(self) -> bool:
        return not any(self._pending & each.block.bit for each in self._placings(self.limit, len(self.stops)))

    @property
    def is_ending(self) -> bool:
        """Whether few stops are left, and nothing has been missed on the way."""
        return self.limit >= len(self.stops) - _LAST_STOPS and not self._has_dropped

    @property
    def went_as_planned(self) -> bool:
        return self.limit == len(self.stops) - 1 and self.is_done and not self._has_dropped

    @property
    def next_cell(self) -> BlockPos | None:
        left = self._pending & ~self._coming
        placings = self._placings(self.limit, len(self.stops))
        return next((each.block.position for each in placings if left & each.block.bit), None)

    def changes(self) -> dict[BlockPos, int]:
        """What it has yet to place."""
        blocks = (each.block for each in self._placings(self.limit, len(self.stops)))
        fills = (self._chart.fills[block.position] for block in blocks if self._pending & block.bit)
        return {cell: state_id for each in fills for cell, state_id in each.items()}

    def cut_short(self, count: int) -> bool:
        """Keep no more than so many stops. False if that leaves nothing to place."""
        del self.stops[count:]
        while self.stops and not self.stops[-1].placings:
            self.stops.pop()
        return bool(self.stops)

    def advance(self, *, may_go_on: bool) -> None:
        """Take note of the clicks that have gone, and move the limit on as far as the others allow."""
        stops, self._coming = self.stops, 0
        self._note_clicks(self.limit, self.limit + _STOPS_AHEAD + 1)
        while may_go_on and self.limit + 1 < len(stops):
            step = stops[self.limit + 1].step
            if (step and self._pending & step.needs) or (carried := self._carried_on()) is None:
                return
            stops[self.limit].placings.clear()
            self.limit += 1
            stops[self.limit].placings[:0] = carried

    def due(self) -> list[BlockPos]:
        """The cells that can be filled now, and would hide no earlier one nor block the way."""
        blocks, barred, left = [], 0, self._pending & ~self._coming
        for number, stop in enumerate(self.stops[self.limit : self.limit + _STOPS_AHEAD + 1]):
            barred |= stop.step.room if number and stop.step else 0
            for block, needs, clear, _ in stop.placings:
                if left & block.bit:
                    if left & block.gate == block.bit and not (self._pending & needs or barred & block.bit):
                        blocks.append(block)
                    barred |= clear
        blocks.sort(key=lambda block: (max(self._deadlines[block], self.limit), block.wanted != self._last))
        # One may have been given up meanwhile.
        return [block.position for block in blocks if self._state.order.has_task(block.position)]

    def drop_next(self) -> BlockPos | None:
        """Do without the click that the bot stands and waits for, and all that depends on it."""
        waiting = [each.block for each in self.stops[self.limit].placings if self._pending & each.block.bit]
        if not waiting:
            return None
        dropped, self._has_dropped = waiting[0].bit, True
        for number, stop in enumerate(self.stops[self.limit :], self.limit):
            if number > self.limit and stop.step and stop.step.needs & dropped:
                del self.stops[number:]
                break
            stop.placings[:], dropped = without(stop.placings, dropped)
        return waiting[0].position

    def _placings(self, first: int, end: int) -> Iterator[Placing]:
        return (each for stop in self.stops[first:end] for each in stop.placings)

    def _note_clicks(self, first: int, end: int) -> None:
        state, compare = self._state, self._state.blueprint.book.compare
        for block, *_ in self._placings(first, end):
            if not self._pending & block.bit:
                continue
            if block.position in state.clicked:
                self._coming |= 0 if block.position in state.begun else block.bit
            elif compare(block.wanted, self._world.state_id(*block.position)) in _PLACED:
                self._pending, self._last = self._pending ^ block.bit, block.wanted

    def _carried_on(self) -> list[Placing] | None:
        """The clicks that are left at the limit, as made from the next stop. None if one cannot be."""
        there, carried, pending = self.stops[self.limit + 1].spot, [], self._pending & ~self._coming
        for each in self.stops[self.limit].placings:
            if self._coming & each.block.bit:
                carried.append(each)
            elif pending & each.block.bit:
                is_begun = (
                    each.block.position in self._state.begun
                    or each.block.position in self._state.survey.begun
                )
                if is_begun or (placing := self._hauls.placing(there, each.block, pending)) is None:
                    return None
                carried.append(placing)
                pending ^= each.block.bit
        return carried
