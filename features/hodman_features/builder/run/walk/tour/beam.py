"""Searches for the walk that gets most done, keeping the best few at each moment along it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Generator, Iterator
from heapq import heappop, heappush
from itertools import count, repeat
from operator import attrgetter
from typing import NamedTuple

from hodman.paths import WALK
from hodman_features.builder.run.walk.tour.chart import Chart
from hodman_features.builder.run.walk.tour.hauls import A_CLICK, Haul, Hauls, Placing
from hodman_features.builder.run.walk.tour.spots import Spot, Spots, Step

# Time is counted in moments of one step each.
# So many are looked ahead, and so many of those are walked.
_HORIZON, _KEPT = 24, 17
# The walks that are kept at each moment, in all and at any one spot.
_WIDTH, _AT_ONE_SPOT = 8, 2
# What a click is worth for each tick that it comes later.
_DISCOUNT = 0.99
# In ticks, for turning right round.
_TURNING = 2.5
# The search starts from so many of the nearest spots with work, and looks for them among so many.
_STARTS, _MOST_IDLE_SPOTS = 8, 300
_EFFORT_A_SLICE = 200
# No click is made from further off than so many columns.
_NEAR = 6


class Stop(NamedTuple):
    spot: Spot
    # The step that leads there. The first stop has none.
    step: Step | None
    placings: list[Placing]


class _Walk(NamedTuple):
    # With all that can be placed at its end, and without.
    promise: float
    worth: float
    ticks: float
    spot: Spot
    pending: int
    haul: Haul
    step: Step | None = None
    # The walk up to the last step, and what was placed at its end.
    before: _Walk | None = None
    placed: Haul | None = None


class Beam:
    def __init__(self, chart: Chart, spots: Spots, hauls: Hauls) -> None:
        self._chart, self._spots, self._hauls = chart, spots, hauls
        self._moments: defaultdict[int, list[_Walk]] = defaultdict(list)
        self._seen: set[tuple[Spot, int]] = set()

    def search(self, start: Spot) -> Generator[None, None, list[Stop]]:
        """None at all if no walk leads to any work."""
        yield from self._set_out(start)
        if not self._moments:
            return []
        first, best = min(self._moments), None
        for moment in range(first, first + _HORIZON):
            crowds: list[Spot] = []
            for walk in sorted(self._moments.pop(moment, ()), key=attrgetter("promise"), reverse=True):
                if crowds.count(walk.spot) < _AT_ONE_SPOT and (walk.spot, walk.pending) not in self._seen:
                    self._seen.add((walk.spot, walk.pending))
                    crowds.append(walk.spot)
                    best = walk if best is None or walk.promise > best.promise + 1e-6 else best
                    self._go_on(walk, moment)
                    yield from self._pauses()
                    if len(crowds) >= _WIDTH:
                        break
        return _stops(best, (first + _KEPT) * WALK) if best else []

    def _set_out(self, start: Spot) -> Generator[None, None, None]:
        """Until something has been placed, the shortest way to each spot is the only one worth keeping."""
        chart, numbers, starts = self._chart, count(), 0
        pending, ready = chart.pending, 0
        for block in chart.blocks:
            ready |= block.bit if self._hauls.is_ready(block, pending) else 0
            yield from self._pauses()
        heap: list[tuple[float, int, Spot, Step | None, _Walk | None]] = [(0.0, -1, start, None, None)]
        reached: set[Spot] = set()
        while (ready or chart.drops) and heap and starts < _STARTS and len(reached) < _MOST_IDLE_SPOTS:
            ticks, _, spot, step, before = heappop(heap)
            if spot in reached:
                continue
            reached.add(spot)
            is_near = chart.drops or ready & chart.round(spot.floor, _NEAR)
            haul = self._hauls.at(spot, pending) if is_near else Haul.of([])
            walk = _Walk(haul.promise * _DISCOUNT**ticks, 0.0, ticks, spot, pending, haul, step, before)
            if haul.placed:
                starts += 1
                self._moments[round(ticks / WALK)].append(walk)
            self._hauls.effort += 24
            for step in self._spots.steps_from(spot):
                if not step.needs and step.to not in reached:
                    heappush(heap, (ticks + step.ticks, next(numbers), step.to, step, walk))
            yield from self._pauses()

    def _go_on(self, walk: _Walk, moment: int) -> None:
        """Each step is tried after placing all that leaves room for it, and with all ahead left for later."""
        _, worth, ticks, spot, pending, haul, last, _, _ = walk
        haul_at, moments, discount = self._hauls.at, self._moments, _DISCOUNT**ticks
        placeable = pending ^ haul.placed
        self._hauls.effort += 8 if spot.steps else 28
        for step in self._spots.steps_from(spot):
            there, duration, needs, room, ahead, heading = step
            if pending & room != room or placeable & needs:
                continue
            duration += _TURNING * abs(heading - last.heading) / 2 if last else 0
            most = haul.without(room)
            for placed in (most, most.without(ahead)) if most.placed & ahead else (most,):
                if not (left := pending ^ placed.placed) & needs and (there, left) not in self._seen:
                    next_haul, gained = haul_at(there, left), worth + placed.worth * discount
                    later = ticks + max(duration, A_CLICK * len(placed.placings))
                    promise = gained + next_haul.promise * _DISCOUNT**later
                    moments[max(moment + 1, round(later / WALK))].append(
                        _Walk(promise, gained, later, there, left, next_haul, step, walk, placed)
                    )

    def _pauses(self) -> Iterator[None]:
        slices, self._hauls.effort = divmod(self._hauls.effort, _EFFORT_A_SLICE)
        return repeat(None, slices)


def _stops(best: _Walk, most_ticks: float) -> list[Stop]:
    """The end of a long walk is left off, as it was chosen with nothing in mind that comes after."""
    stops: list[Stop] = []
    walk: _Walk | None = best
    placed: Haul | None = best.haul
    is_long = best.ticks > most_ticks + (_HORIZON - _KEPT) * WALK / 2
    while walk is not None:
        placings = list(placed.placings) if placed else []
        if stops or (placings and (walk.ticks <= most_ticks or not is_long)):
            stops.append(Stop(walk.spot, walk.step, placings))
        placed = walk.placed
        walk = walk.before
    return stops[::-1]
