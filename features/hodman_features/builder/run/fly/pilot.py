"""Chooses a flyer's next stance by playing the coming second through, click by click, for each in range.

A plain block can be placed from almost anywhere, and a stair or a cell in a nook from few places. So the bot
flies for the hard clicks, and the easy ones keep its hands busy on the way.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Airspace
from hodman_features.builder.run.clicks import Click
from hodman_features.builder.run.fly import rollouts
from hodman_features.builder.run.fly.candidates import Candidate
from hodman_features.builder.run.fly.routes import NO_WAY, flight_ticks, route_to, steps_from
from hodman_features.builder.run.fly.sightlines import FEET_RANGE, Chart, Sightings, feet_box
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box

# What a click is worth for each tick that it comes later.
_DISCOUNT = 0.89
_BY_TICK = _DISCOUNT ** np.arange(rollouts.TICKS)
# A click's worth rises by this power as its stances get fewer, between these counts.
_SCARCITY, _FEWEST_STANCES, _MOST_STANCES = 0.85, 15, 200
# The worth of a trip, which the clicks that one stance serves share between them.
_TRIP = 5
# The share of a click's worth that goes to the one which it waits for.
_INHERITED = 0.5
# The ticks that a flight round a corner takes beyond a straight one, and for each step that it adds.
_CORNER_TICKS, _STEP_TICKS = 2, 2.2
_COASTING_TICKS = 4
# A flight is also judged as if it were broken off after so many ticks.
_SHORT = 9
# What it takes to get to work again after all that is foreseen.
_SETTING_OFF = 10
_MOST_COURSES = 8
_SHAPE = FEET_RANGE[1] + FEET_RANGE[2] + 1, 2 * FEET_RANGE[0] + 1, 2 * FEET_RANGE[0] + 1
_MIDDLE = FEET_RANGE[1], FEET_RANGE[0], FEET_RANGE[0]
# For each cell of the room: how far it is from the middle.
_UP, _SOUTH, _EAST = (np.indices(_SHAPE).reshape(3, -1).T - _MIDDLE).T.astype(np.float32)
_DIRECT = abs(_UP) + abs(_SOUTH) + abs(_EAST)
_NEAR = tuple(
    slice(middle - rollouts.RANGE[axis], middle + rollouts.RANGE[end] + 1)
    for middle, axis, end in zip(_MIDDLE, (1, 0, 0), (2, 0, 0), strict=True)
)
_NEAR_CELLS = np.arange(len(_UP)).reshape(_SHAPE)[_NEAR].reshape(-1)


class Course(NamedTuple):
    # The cells on the way, or just the stance if the flight is straight.
    route: list[BlockPos]
    # What would be clicked from there and has its face already, the last to come first.
    clicks: list[Click]


class _Flights(NamedTuple):
    # [tick, flight]: the cell of the room. The last row has the stances.
    cells: NDArray[np.intp]
    # The ticks that pass before those, in a flight round a corner.
    delays: NDArray[np.floating]


class Pilot:
    def __init__(self, place: Workplace) -> None:
        # The cells of the last look round, by urgency.
        self.ranks: dict[BlockPos, int] = {}
        self._world, self._me = place.bot.world, place.bot.me

    def courses(
        self,
        candidates: list[Candidate],
        coming: Collection[BlockPos],
        failed: Mapping[BlockPos, Collection[BlockPos]],
    ) -> Iterator[Course]:
        """The best first. There are none if a click that must not be left behind is out of sight."""
        middle = self._me.position.block
        box = feet_box(middle)
        room = self._room(box, coming)
        start = np.zeros_like(room)
        start[_MIDDLE] = True
        steps = steps_from(start, room)
        chart = Chart(self._world, middle, room & (steps < NO_WAY))
        seen = chart.sightings(
            np.array([each.cell for each in candidates]), [each.zones for each in candidates]
        )
        seen = _without(seen, box, [failed.get(each.cell, ()) for each in candidates])
        ticks = self._ticks_to(steps.reshape(-1))
        stops, company = _stops(seen, ticks)
        if any(each.is_pressing and not count for each, count in zip(candidates, company, strict=True)):
            return
        candidates, worth, masks = _by_urgency(candidates, seen, company)
        self.ranks = {each.cell: rank for rank, each in reversed(list(enumerate(candidates)))}
        if not len(stops):
            return
        flights = self._flights(room, stops, ticks)
        picks = masks.take(flights.cells[:-1])
        made = rollouts.play(picks, [each.after for each in candidates])
        # With idle hands it must end where a click can be made now, or it could fail unnoticed.
        possible = sum(1 << n for n, each in enumerate(candidates) if each.click or coming)
        has_a_goal = np.bitwise_or.reduce(picks) & np.uint64(possible) & masks.take(flights.cells[-1]) > 0
        rates, tried = _rates(made, worth, flights.delays) * has_a_goal, set()
        for flight in np.argsort(-rates, kind="stable")[: np.count_nonzero(rates)].tolist():
            if (end := flights.cells.item(-1, flight)) in tried:
                continue
            tried.add(end)
            stance, served = middle.offset(int(_EAST[end]), int(_UP[end]), int(_SOUTH[end])), masks.item(end)
            there = (
                candidates[n - 1].click for n in made[::-1, flight].tolist() if n and served >> n - 1 & 1
            )
            route = route_to(steps, box.low, stance) if flights.delays[flight] else [stance]
            yield Course(route, list(filter(None, there)))
            if len(tried) == _MOST_COURSES:
                return

    def _room(self, box: Box, coming: Collection[BlockPos]) -> NDArray[np.bool_]:
        room = Airspace(self._world, box).open.copy()
        for cell in coming:
            if cell in box:
                x, y, z = cell.x - box.low.x, cell.y - box.low.y, cell.z - box.low.z
                room[max(y - 1, 0) : y + 1, z, x] = False
        return room

    def _ticks_to(self, steps: NDArray[np.uint8]) -> NDArray[np.floating]:
        east, _, south = (_COASTING_TICKS * speed for speed in self._me.velocity)
        straight = flight_ticks(np.sqrt((_EAST - east) ** 2 + (_SOUTH - south) ** 2), _UP)
        ticks: NDArray[np.floating] = straight + _STEP_TICKS * (steps - _DIRECT) + _CORNER_TICKS
        return ticks

    def _flights(
        self, room: NDArray[np.bool_], ends: NDArray[np.intp], ticks: NDArray[np.floating]
    ) -> _Flights:
        """Every straight one nearby, and one by any way to each of these ends."""
        feet, middle = self._me.position, self._me.position.block
        start = feet.offset(-middle.x, -middle.y, -middle.z)
        straight = _NEAR_CELLS.take(rollouts.flights(room[_NEAR], start, self._me.velocity))
        cells = np.hstack((straight, np.broadcast_to(ends, (len(straight), len(ends)))))
        return _Flights(cells, np.append(np.zeros(straight.shape[1]), ticks.take(ends)))


def _without(seen: Sightings, box: Box, failed: list[Collection[BlockPos]]) -> Sightings:
    low = box.low
    barred = [
        (((y - low.y) * _SHAPE[1] + z - low.z) * _SHAPE[2] + x - low.x) * rollouts.MOST_CLICKS + click
        for click, stances in enumerate(failed)
        for x, y, z in filter(box.__contains__, stances)
    ]
    if not barred:
        return seen
    kept = ~np.isin(seen.feet * rollouts.MOST_CLICKS + seen.clicks, barred)
    return seen._replace(feet=seen.feet[kept], clicks=seen.clicks[kept])


def _stops(seen: Sightings, ticks: NDArray[np.floating]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For the clicks in sight, the stances that serve most others too and the nearest. For all, how many."""
    size, count = len(ticks), len(seen.stances)
    nearness = (255 - np.minimum(ticks, 255)).astype(np.intp) * size + np.arange(size)
    richness = np.bincount(seen.feet, minlength=size) * (256 * size) + nearness
    richest, nearest = np.zeros((2, count), np.intp)
    np.maximum.at(richest, seen.clicks, richness.take(seen.feet))
    np.maximum.at(nearest, seen.clicks, nearness.take(seen.feet))
    is_seen = richest > 0
    return np.unique(np.append(richest[is_seen], nearest[is_seen]) % size), richest // (256 * size)


def _by_urgency(
    candidates: list[Candidate], seen: Sightings, company: NDArray[np.intp]
) -> tuple[list[Candidate], NDArray[np.float64], NDArray[np.uint64]]:
    """With the worth of each, and for each cell of the room a bit for each click that it serves."""
    worth = np.array([each.worth for each in candidates]) * (1 + _TRIP / np.maximum(company, 1))
    worth *= (_MOST_STANCES / np.clip(seen.stances, _FEWEST_STANCES, _MOST_STANCES)) ** _SCARCITY
    for index, candidate in reversed(list(enumerate(candidates))):
        if candidate.after is not None:
            worth[candidate.after] += _INHERITED * worth[index]
    order = np.argsort(-worth, kind="stable")
    ranks = np.argsort(order)
    masks = np.zeros(len(_UP), np.uint64)
    np.add.at(masks, seen.feet, (np.uint64(1) << ranks.astype(np.uint64)).take(seen.clicks))
    ranked = [candidates[index] for index in order.tolist()]
    ranked = [each if each.after is None else replace(each, after=ranks.item(each.after)) for each in ranked]
    return ranked, worth[order], masks


def _rates(
    made: NDArray[np.int32], worth: NDArray[np.float64], delays: NDArray[np.floating]
) -> NDArray[np.float64]:
    """What each flight gets done for a tick. So a lone cell nearby goes before richer work further off."""
    gains = np.append(0.0, worth).take(made) * _BY_TICK[:, None]
    lasts = (made > 0) * np.arange(1, len(made) + 1)[:, None]
    short, whole = (
        gains[:cut].sum(0) / (1 - _DISCOUNT ** (lasts[:cut].max(0) + delays + _SETTING_OFF))
        for cut in (_SHORT, len(made))
    )
    rates: NDArray[np.float64] = np.maximum(short, whole) * _DISCOUNT**delays
    return rates
