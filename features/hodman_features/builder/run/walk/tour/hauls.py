"""All that can be placed from a spot at some stage of the work, with what those blocks make possible."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hodman.body import is_within_pick_up
from hodman.paths import WALK
from hodman.placement import hides
from hodman.world import UNKNOWN
from hodman_features.builder.run.walk.tour.aspects import Aspect, Ray, ray_to
from hodman_features.builder.run.walk.tour.chart import Block, Chart
from hodman_features.builder.run.walk.tour.spots import Spot
from hodman_features.builder.run.walk.tour.worth import Worth

# In ticks. It can be made while walking.
A_CLICK = 0.8
# From the eye to the middle of a cell that it may be able to click for, beyond its reach.
_SLACK = 0.75
_EYE = 1.5
# A block with no others this near is worth so much more, as it would take a walk of its own.
_COMPANY, _LONELY = 2, 4.0
_A_DROP = 10.0
# No stage of the work has all of these pending.
_HIDDEN = -1


class Needs(NamedTuple):
    """What a block asks of the bot, wherever that stands."""

    aspects: Sequence[Aspect] = ()
    # The block that it rests on or hangs from, if that is still to be placed.
    support: int = 0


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
    # That of as much of it as there is time for during one step.
    promise: float
    _parts: dict[int, Haul] = field(default_factory=dict)

    @classmethod
    def of(cls, placings: list[Placing]) -> Haul:
        placed, worth = 0, 0.0
        for each in placings:
            placed |= each.block.bit
            worth += each.worth
        return cls(placings, placed, worth, worth * WALK / max(WALK, A_CLICK * len(placings)))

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
class _Anchor:
    """One face that a block can be placed against, and the blocks that have to be there for that."""

    aspect: Aspect
    needs: int


class _Task(NamedTuple):
    anchors: list[_Anchor]
    # The blocks that would be a reason to come by again.
    company: int
    urgency: float


@dataclass(slots=True, eq=False)
class _View:
    spot: Spot
    # Those in reach: the lowest first, and of those the furthest, as they are the easiest to hide.
    blocks: list[Block]
    # All that bears on them.
    region: int
    drops: list[Placing]
    # The blocks that must be pending for a face to be seen.
    screens: dict[_Anchor, int] = field(default_factory=dict)
    # Those that have turned out to have no face in sight at any stage.
    hidden: int = 0
    hauls: dict[int, Haul] = field(default_factory=dict)


class Hauls:
    def __init__(self, chart: Chart, reach: float, needs_of: Callable[[Block], Needs], worth: Worth) -> None:
        # The work done, in units of about 4 microseconds, for whoever has to yield now and then.
        self.effort = 0
        self._chart, self._reach, self._needs_of, self._worth = chart, reach, needs_of, worth
        self._tasks: dict[Block, _Task] = {}
        self._worths: dict[Block, float] = {}
        self._views: dict[Spot, _View] = {}
        self._outline, self._cube = chart.registry.outline, chart.registry.outline(1)
        self._blocks = [block for block in chart.blocks if block.wanted is not None]
        # Their middles, less the height of the eye, from the middle of the chart.
        self._cells = np.array([block.position for block in self._blocks], np.float32).reshape(-1, 3)
        self._cells += (0.5, 0.5 - _EYE, 0.5) - np.array(chart.middle)
        self._squares = (self._cells * self._cells).sum(axis=1)

    def at(self, spot: Spot, pending: int) -> Haul:
        view = self._views.get(spot) or self._view_from(spot)
        key = pending & view.region
        if (haul := view.hauls.get(key)) is None:
            haul = view.hauls[key] = Haul.of(self._place_all(view, pending))
        return haul

    def placing(self, spot: Spot, block: Block, pending: int) -> Placing | None:
        return self._placing(self._views.get(spot) or self._view_from(spot), block, pending)

    def is_ready(self, block: Block, pending: int) -> bool:
        """Whether it is its turn, and there is a face to place it against."""
        if block.wanted is None or pending & block.gate != block.bit:
            return False
        anchors = (self._tasks.get(block) or self._task_of(block)).anchors
        return any(not pending & anchor.needs for anchor in anchors)

    def _placing(self, view: _View, block: Block, pending: int) -> Placing | None:
        anchors, company, urgency = self._tasks.get(block) or self._task_of(block)
        may_be_seen = False
        for anchor in anchors:
            if (screens := view.screens.get(anchor)) is None and not pending & anchor.needs:
                screens = view.screens[anchor] = self._screens(view.spot, block, anchor.aspect)
            if screens == _HIDDEN:
                continue
            may_be_seen = True
            if screens and not pending & anchor.needs and pending & screens == screens:
                if (worth := self._worths.get(block)) is None:
                    self.effort += 6
                    worth = self._worths[block] = self._worth.of(block, [each.aspect for each in anchors])
                worth += _LONELY / (pending & company).bit_count()
                return Placing(block, anchor.needs, screens, urgency * worth)
        view.hidden |= 0 if may_be_seen else block.bit
        return None

    def _place_all(self, view: _View, pending: int) -> list[Placing]:
        placings = [each for each in view.drops if pending & each.block.bit]
        if hidden := view.hidden:
            view.blocks, view.hidden = [block for block in view.blocks if not hidden & block.bit], 0
        blocks, is_worth_a_round = view.blocks, True
        while is_worth_a_round:
            self.effort += 1 + len(blocks) // 24
            left: list[Block] = []
            is_worth_a_round = has_missed = False
            for block in blocks:
                if (waits := pending & block.gate) != block.bit:
                    if waits & block.bit:
                        left.append(block)
                elif placing := self._placing(view, block, pending):
                    placings.append(placing)
                    pending ^= block.bit
                    # It may be the face that an earlier one lacked.
                    is_worth_a_round = has_missed
                else:
                    left.append(block)
                    has_missed = has_missed or not view.hidden & block.bit
            blocks = left
        self.effort += len(placings)
        return placings

    def _view_from(self, spot: Spot) -> _View:
        self.effort += 8
        chart, feet = self._chart, spot.feet
        x, y, z = (at - middle for at, middle in zip(feet, chart.middle, strict=True))
        squares = self._squares - self._cells @ np.array((2 * x, 2 * y, 2 * z), np.float32)
        (near,) = (squares < (self._reach + _SLACK) ** 2 - x * x - y * y - z * z).nonzero()
        order = near[(100 * self._cells[near, 1] - squares[near]).argsort(kind="stable")]
        blocks = list(map(self._blocks.__getitem__, order.tolist()))
        drops = [Placing(drop, 0, 0, _A_DROP) for drop, at in chart.drops if is_within_pick_up(feet, at)]
        region = chart.round(spot.floor, round(self._reach) + 3) | sum(each.block.bit for each in drops)
        view = self._views[spot] = _View(spot, blocks, region, drops)
        return view

    def _task_of(self, block: Block) -> _Task:
        self.effort += 6
        chart, (aspects, support) = self._chart, self._needs_of(block)
        anchors = [
            _Anchor(aspect, (support | chart.bits.get(block.index + aspect.anchor, 0)) & ~block.bit)
            for aspect in aspects
        ]
        company = chart.round(block.position, _COMPANY) & chart.between(1, chart.box.low.y, block.position.y)
        task = self._tasks[block] = _Task(anchors, company, self._worth.urgency(block))
        return task

    def _screens(self, spot: Spot, block: Block, aspect: Aspect) -> int:
        """The block itself, and those that would hide the point."""
        self.effort += 1
        (x, y, z), (east, _, south) = block.position, spot.floor
        ray = ray_to(aspect, east - x, spot.level - 16 * y, south - z, spot.lean)
        if ray is None or block.bit & spot.room or block.position == spot.floor:
            return _HIDDEN
        chart, screens, start = self._chart, block.bit, block.index
        now, finished = chart.now, chart.finished
        for offset in ray.offsets:
            if state_id := finished[index := start + offset]:
                if (standing := now[index]) and self._hides(standing, ray, offset):
                    return _HIDDEN
                if state_id != standing and self._hides(state_id, ray, offset):
                    screens |= chart.bits[index]
        return screens

    def _hides(self, state_id: int, ray: Ray, offset: int) -> bool:
        if state_id == UNKNOWN or (shape := self._outline(state_id)) is self._cube:
            return True
        return hides(shape, ray.cells[ray.offsets.index(offset)], ray.eye, ray.point)
