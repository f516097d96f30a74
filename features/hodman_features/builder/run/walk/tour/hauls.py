"""All that can be placed from a spot at some stage of the work, with what those blocks make possible."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hodman.body import is_within_pick_up
from hodman.placement import hides
from hodman.world import UNKNOWN
from hodman_features.builder.run.walk.tour.aspects import Aspect, Ray, ray_to
from hodman_features.builder.run.walk.tour.chart import Block, Chart
from hodman_features.builder.run.walk.tour.spots import Spot

# From the eye to the middle of a cell that it may be able to click for, beyond its reach.
_SLACK = 0.75
_EYE = 1.5
# A block with no others this near is worth so much more, as it would take a walk of its own.
_COMPANY, _LONELY = 2, 4.0
_A_DROP = 10.0


class Needs(NamedTuple):
    """What a block asks of the bot, wherever that stands."""

    aspects: Sequence[Aspect] = ()
    # The block that it rests on or hangs from, if that is still to be placed.
    support: int = 0
    # The second multiplies all else.
    worth: float = 0.0
    urgency: float = 1.0


class Placing(NamedTuple):
    block: Block
    # The blocks that must be there already, and those that must not, as they would hide it.
    needs: int
    clear: int
    worth: float


@dataclass(slots=True, eq=False)
class Haul:
    placings: list[Placing]
    placed: int
    worth: float
    _parts: dict[int, Haul] = field(default_factory=dict)

    @classmethod
    def of(cls, placings: list[Placing]) -> Haul:
        return cls(placings, sum(each.block.bit for each in placings), sum(each.worth for each in placings))

    def without(self, blocks: int) -> Haul:
        """Nor with what has to come after them."""
        if not (blocks := blocks & self.placed):
            return self
        if (part := self._parts.get(blocks)) is None:
            part = self._parts[blocks] = Haul.of(without(self.placings, blocks)[0])
        return part


def without(placings: Iterable[Placing], blocks: int) -> tuple[list[Placing], int]:
    """Those that are left, and all the blocks that had to go."""
    kept = []
    for each in placings:
        if (each.block.gate | each.needs) & blocks:
            blocks |= each.block.bit
        else:
            kept.append(each)
    return kept, blocks


@dataclass(slots=True, eq=False)
class _View:
    # Those in reach: the lowest first, and of those the furthest, as they are the easiest to hide.
    blocks: list[Block]
    # All that bears on them.
    region: int
    drops: list[Placing]
    # For each way to place a block: the blocks that it depends on, and those of them that must be pending.
    ways: dict[Block, list[tuple[int, int]]] = field(default_factory=dict)
    hauls: dict[int, Haul] = field(default_factory=dict)


class Hauls:
    def __init__(self, chart: Chart, reach: float, needs_of: Callable[[Block], Needs]) -> None:
        # The work done, in units of about 30 microseconds, for whoever has to yield now and then.
        self.effort = 0
        self._chart, self._reach, self._needs_of = chart, reach, needs_of
        self._needs: dict[Block, tuple[Needs, int]] = {}
        self._views: dict[Spot, _View] = {}
        self._outline, self._cube = chart.registry.outline, chart.registry.outline(1)

    def at(self, spot: Spot, pending: int) -> Haul:
        view = self._views.get(spot) or self._view_from(spot)
        key = pending & view.region
        if (haul := view.hauls.get(key)) is None:
            haul = view.hauls[key] = Haul.of(self._place_all(spot, view, pending))
        return haul

    def placing(self, spot: Spot, block: Block, pending: int) -> Placing | None:
        view = self._views.get(spot) or self._view_from(spot)
        ways = view.ways.get(block)
        if ways is None:
            ways = view.ways[block] = self._ways(spot, block)
        for mask, clear in ways:
            if pending & mask == clear:
                needs, company = self._needs[block]
                worth = needs.urgency * (needs.worth + _LONELY / (pending & company).bit_count())
                return Placing(block, mask ^ clear, clear, worth)
        return None

    def _place_all(self, spot: Spot, view: _View, pending: int) -> list[Placing]:
        placings = [each for each in view.drops if pending & each.block.bit]
        blocks, count, ways = [each for each in view.blocks if pending & each.bit], -1, view.ways
        while count < len(placings):
            count, left = len(placings), []
            for block in blocks:
                if pending & block.gate != block.bit:
                    left.append(block)
                elif ways.get(block, True):
                    if placing := self.placing(spot, block, pending):
                        placings.append(placing)
                        pending ^= block.bit
                    else:
                        left.append(block)
            blocks = left
        self.effort += 1 + len(placings) // 4
        return placings

    def _view_from(self, spot: Spot) -> _View:
        self.effort += 4
        chart, (x, y, z), middle = self._chart, spot.feet, self._chart.middle
        away = chart.cells - np.array((x - 0.5 - middle.x, y + _EYE - 0.5 - middle.y, z - 0.5 - middle.z))
        squares = (away * away).sum(axis=1)
        near = np.flatnonzero(squares < (self._reach + _SLACK) ** 2)
        order = near[np.argsort(100 * away[near, 1] - squares[near], kind="stable")]
        blocks = [block for number in order.tolist() if (block := chart.blocks[number]).wanted is not None]
        for block in blocks:
            block.gate = block.gate or chart.gate_of(block)
        drops = [Placing(drop, 0, 0, _A_DROP) for drop, at in chart.drops if is_within_pick_up(spot.feet, at)]
        region = chart.round(spot.floor, round(self._reach) + 3) | sum(each.block.bit for each in drops)
        view = self._views[spot] = _View(blocks, region, drops)
        return view

    def _ways(self, spot: Spot, block: Block) -> list[tuple[int, int]]:
        self.effort += 1
        chart, (x, y, z) = self._chart, block.position
        if block not in self._needs:
            self.effort += 5
            company = chart.round(block.position, _COMPANY) & chart.between(1, chart.box.low.y, y)
            self._needs[block] = self._needs_of(block), company
        aspects, support, *_ = self._needs[block][0]
        if block.bit & spot.room or block.index == chart.index(spot.floor):
            return []
        ways, (east, _, south), level = [], spot.floor, spot.level - 16 * y
        for aspect in aspects:
            ray = ray_to(aspect, east - x, level, south - z, spot.lean)
            if ray and (screens := self._screens(block, ray)) is not None:
                needs = (support | chart.bits.get(block.index + aspect.anchor, 0)) & ~block.bit
                if not needs & screens:
                    ways.append((needs | screens, screens))
        return ways

    def _screens(self, block: Block, ray: Ray) -> int | None:
        """The block itself, and those that would hide the point. None if something does already."""
        chart, screens, start = self._chart, block.bit, block.index
        now, finished = chart.now, chart.finished
        for number, offset in enumerate(ray.offsets):
            if state_id := finished[index := start + offset]:
                if now[index] and self._hides(now[index], ray, number):
                    return None
                if state_id != now[index] and self._hides(state_id, ray, number):
                    screens |= chart.bits[index]
        return screens

    def _hides(self, state_id: int, ray: Ray, number: int) -> bool:
        if state_id == UNKNOWN or (shape := self._outline(state_id)) is self._cube:
            return True
        return hides(shape, ray.cells[number], ray.eye, ray.point)
