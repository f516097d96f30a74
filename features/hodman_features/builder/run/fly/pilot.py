"""Chooses a flyer's next stance by playing the coming second through, click by click, for each in range.

A plain block can be placed from almost anywhere, and a stair or a cell in a nook from few places. So the bot
flies for the hard clicks, and the easy ones keep its hands busy on the way.
"""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hodman.paths import Airspace
from hodman_features.builder.model.order import Band
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.fly import rollouts
from hodman_features.builder.run.fly.candidates import Candidate, Candidates
from hodman_features.builder.run.fly.sightlines import FEET_RANGE, Chart, cell_box, feet_box
from hodman_features.builder.run.fly.vantage import steps_from
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box

# What a click is worth for each tick that it comes later.
_DISCOUNT = 0.93
_BY_TICK = _DISCOUNT ** np.arange(rollouts.TICKS)
# A click's worth rises by this power as its stances get fewer, between these counts.
_SCARCITY, _FEWEST_STANCES, _MOST_STANCES = 1.5, 15, 200
# The share of a click's worth that goes to the one which it waits for.
_INHERITED = 0.5
# A flight round a corner takes this many ticks and this many more a step. Out of range counts as some steps.
_SETTING_OFF, _STEP_TICKS, _OUT_OF_RANGE = 2, 1.5, 10
_MOST_COURSES, _MOST_DETOURS = 4, 3


class Course(NamedTuple):
    stance: BlockPos
    # What would be clicked from there, the last to come first.
    clicks: list[Click]


class Advice(NamedTuple):
    """Straight flights, the best first, or else one click that is worth a flight round a corner."""

    courses: Sequence[Course] = ()
    detour: Click | None = None


class Pilot:
    def __init__(self, place: Workplace, clicks: Clicks, prerequisites: Prerequisites) -> None:
        # The cells of the last look round, by urgency.
        self.ranks: dict[BlockPos, int] = {}
        self._hands = place.body.hands
        self._world, self._me = place.bot.world, place.bot.me
        self._candidates = Candidates(place, clicks, prerequisites)

    def advise(self, band: Band, heads: Sequence[Click], but: Container[BlockPos]) -> Advice:
        """There is none if the next click of a chain is out of sight, as that must not be left behind."""
        self.ranks = {}
        feet, middle = self._me.position, self._me.position.block
        if any(order.position not in cell_box(middle) for order, _ in heads):
            return Advice()
        candidates, worth = self._candidates.gather(band, heads, but)
        if not candidates:
            return Advice()
        box = feet_box(middle)
        room = self._room(box)
        cells, zones = np.array([each.cell for each in candidates]), [each.zones for each in candidates]
        served, stances = Chart(self._world, middle, room).serves(cells, zones)
        candidates, worth, served = _by_urgency(candidates, worth, served, stances)
        self.ranks = {each.cell: rank for rank, each in reversed(list(enumerate(candidates)))}
        is_hidden = ~served.any(axis=0)
        paths = rollouts.flights(room, feet.offset(-middle.x, -middle.y, -middle.z), self._me.velocity)
        if not paths.size or any(candidates[n].click in heads for n in np.flatnonzero(is_hidden).tolist()):
            return Advice()
        made, values = _play(candidates, worth, served, paths)
        best = np.argsort(-values, kind="stable")[:_MOST_COURSES].tolist()
        left = [n for n in range(_MOST_DETOURS)[: len(candidates)] if n + 1 not in made[:, best[0]]]
        if detour := _detour([(candidates[n], worth[n], served[:, n]) for n in left], room, values[best[0]]):
            return Advice(detour=detour)
        courses = []
        for flight in (each for each in best if values[each] > 0):
            end = paths[-1, flight]
            y, z, x = map(int, np.unravel_index(end, room.shape))
            there = (candidates[n - 1].click for n in made[::-1, flight].tolist() if n and served[end, n - 1])
            courses.append(Course(box.low.offset(x, y, z), list(filter(None, there))))
        return Advice(courses)

    def _room(self, box: Box) -> NDArray[np.bool_]:
        room = Airspace(self._world, box).open.copy()
        for cell in self._hands.in_flight:
            if cell in box:
                x, y, z = cell.x - box.low.x, cell.y - box.low.y, cell.z - box.low.z
                room[max(y - 1, 0) : y + 1, z, x] = False
        return room


def _by_urgency(
    candidates: list[Candidate],
    worth: NDArray[np.float64],
    served: NDArray[np.bool_],
    stances: NDArray[np.float64],
) -> tuple[list[Candidate], NDArray[np.float64], NDArray[np.bool_]]:
    worth = worth * (_MOST_STANCES / np.clip(stances, _FEWEST_STANCES, _MOST_STANCES)) ** _SCARCITY
    for index, candidate in reversed(list(enumerate(candidates))):
        if candidate.after is not None:
            worth[candidate.after] += _INHERITED * worth[index]
    order = np.argsort(-worth, kind="stable")
    ranks = np.argsort(order).tolist()
    ranked = [candidates[index] for index in order.tolist()]
    ranked = [each if each.after is None else each._replace(after=ranks[each.after]) for each in ranked]
    return ranked, worth[order], served[:, order]


def _play(
    candidates: list[Candidate],
    worth: NDArray[np.float64],
    served: NDArray[np.bool_],
    paths: NDArray[np.intp],
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """What each flight gets done in each tick, and its value. It must end where a click is possible now."""
    masks = rollouts.as_bits(served)
    picks = masks.take(paths[:-1])
    made = rollouts.play(picks, [each.after for each in candidates])
    possible = np.uint64(sum(1 << index for index, each in enumerate(candidates) if each.click))
    has_a_goal = (np.bitwise_or.reduce(picks) & possible & masks.take(paths[-1])) > 0
    return made, _BY_TICK @ np.append(0.0, worth).take(made) * has_a_goal


def _detour(
    left: Sequence[tuple[Candidate, float, NDArray[np.bool_]]], room: NDArray[np.bool_], rival: float
) -> Click | None:
    """Of the clicks that the best straight flight leaves: one that is worth more than all of that flight."""
    left = [each for each in left if each[0].click and each[1] * _DISCOUNT**_SETTING_OFF > rival]
    if not left:
        return None
    start = np.zeros_like(room)
    start[FEET_RANGE[1], FEET_RANGE[0], FEET_RANGE[0]] = True
    steps = steps_from(start, room).reshape(-1)
    for candidate, worth, stances in left:
        if (
            worth * _DISCOUNT ** (_SETTING_OFF + _STEP_TICKS * steps[stances].min(initial=_OUT_OF_RANGE))
            > rival
        ):
            return candidate.click
    return None
