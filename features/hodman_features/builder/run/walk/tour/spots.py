"""Where a walker can stand on a chart and step to, each with the blocks that must be there, or not yet.

It knows only plain floors. Doors, ladders, water and scaffolding are for the search that goes one stop ahead.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hodman.paths import (
    AWKWARD,
    BAD_FLOOR,
    BODY_HEIGHT,
    CLIMB,
    DOOR,
    FARMLAND,
    JUMP_HEIGHT,
    SAFE_DROP,
    SIDES,
    STEP_HEIGHT,
    WALK,
    WATER,
    needs_jump,
    profiles_for,
)
from hodman_features.builder.run.walk.reach import LEAN
from hodman_features.builder.run.walk.tour.chart import CLIMB_RANGE, RANGE, Chart
from hodman_protocol.geometry import BlockPos, Vec3

_UNEASY = WATER | CLIMB | DOOR | BAD_FLOOR | FARMLAND | AWKWARD
_CORNERS = ((1, 1), (1, -1), (-1, 1), (-1, -1))
_MIDDLE = (0, 0)
# In ticks. What cannot be jumped back up may take scaffolding to undo.
_SETTING_OFF, _JUMP, _STEP_DOWN, _DROP, _NARROW = 0.5, 5.5, 3.5, 30.0, 6.0
# The part of the floor that is under a body which leans a little too far, from the middle of the cell.
_UNDER_A_LEAN = (0.42, 0.25)
_OFF_THE_SPOT = 0.55

Side = tuple[int, int]


@dataclass(slots=True, eq=False)
class Spot:
    # The cell of the floor, the height of the feet in sixteenths, and the side that the body leans over.
    floor: BlockPos
    level: int
    lean: Side
    # The block that has to be there, and those that must not.
    needs: int
    room: int
    is_narrow: bool
    steps: list[Step] | None = None

    @property
    def middle(self) -> Vec3:
        return Vec3(self.floor.x + 0.5, self.level / 16, self.floor.z + 0.5)

    @property
    def feet(self) -> Vec3:
        return self.middle.offset(self.lean[0] * LEAN, 0, self.lean[1] * LEAN)


class Step(NamedTuple):
    to: Spot
    ticks: float
    needs: int
    room: int
    # The blocks ahead that the body would have to climb or go round.
    ahead: int
    heading: complex


class Spots:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._profile = chart, profiles_for(chart.registry).of
        self._columns: dict[Side, dict[int, Spot]] = {}
        self._leans: dict[tuple[Spot, Side], Spot | None] = {}
        self._rooms: dict[tuple[int, int, int, int], int | None] = {}

    def under(self, feet: Vec3) -> Spot | None:
        """The one that the body is on, as things stand."""
        x, _, z = feet.block
        middles = [
            spot
            for dx, dz in (_MIDDLE, *SIDES, *_CORNERS)
            for spot in self._column(x + dx, z + dz).values()
            if not spot.needs and abs(spot.level / 16 - feet.y) < 0.1
        ]
        spots = [*middles, *filter(None, (self._leaning(spot, side) for spot in middles for side in SIDES))]
        nearest = min(spots, key=lambda spot: math.dist(spot.feet, feet), default=None)
        return nearest if nearest and math.dist(nearest.feet, feet) < _OFF_THE_SPOT else None

    def steps_from(self, spot: Spot) -> list[Step]:
        if spot.steps is None:
            spot.steps = list(
                self._from_the_middle(spot) if spot.lean == _MIDDLE else self._from_a_lean(spot)
            )
        return spot.steps

    def _from_the_middle(self, spot: Spot) -> Iterator[Step]:
        (x, _, z), level = spot.floor, spot.level
        for dx, dz in SIDES:
            if leaning := self._leaning(spot, (dx, dz)):
                yield self._step(spot, leaning)
            for there in self._column(x + dx, z + dz).values():
                if there.level == level:
                    yield self._step(spot, there)
                elif -SAFE_DROP <= there.level - level <= JUMP_HEIGHT:
                    yield from self._change_of_level(spot, there)
        for dx, dz in _CORNERS:
            east, south = self._column(x + dx, z).get(level), self._column(x, z + dz).get(level)
            across = self._column(x + dx, z + dz).get(level)
            if east and south and across and not (spot.is_narrow or east.is_narrow or south.is_narrow):
                yield self._step(spot, across, past=(east, south))
            for beside, side in ((east, (0, dz)), (south, (dx, 0))):
                if beside and (near := self._leaning(spot, side)) and (far := self._leaning(beside, side)):
                    yield self._step(spot, far, past=(near,))

    def _from_a_lean(self, spot: Spot) -> Iterator[Step]:
        (x, _, z), level, (dx, dz) = spot.floor, spot.level, spot.lean
        yield self._step(spot, self._column(x, z)[level])
        for there in self._column(x + dx, z + dz).values():
            if abs(there.level - level) <= 1:
                yield self._step(spot, there)
        for way in (1, -1):
            beside = self._column(x + way * dz, z + way * dx).get(level)
            if beside and (leaning := self._leaning(beside, spot.lean)):
                yield self._step(spot, leaning)
                yield self._step(spot, beside, past=(leaning,))

    def _change_of_level(self, spot: Spot, there: Spot) -> Iterator[Step]:
        low, high = (spot, there) if spot.level < there.level else (there, spot)
        overhead = self._room(low.floor.x, low.floor.z, low.level, high.level + BODY_HEIGHT)
        if overhead is None:
            return
        rise = there.level - spot.level
        if rise < -STEP_HEIGHT:
            toll = _DROP if rise < -JUMP_HEIGHT else _STEP_DOWN
        else:
            toll = _JUMP * needs_jump(self._chart, spot.middle, there.middle)
        step = self._step(spot, there)
        yield step._replace(ticks=step.ticks + toll, room=step.room | overhead)

    def _step(self, spot: Spot, there: Spot, past: tuple[Spot, ...] = ()) -> Step:
        chart, needs, room = self._chart, there.needs, spot.room | there.room
        for each in past:
            needs, room = needs | each.needs, room | each.room
        x, _, z = spot.floor
        east, south = there.floor.x - x, there.floor.z - z
        way = complex(
            east + LEAN * (there.lean[0] - spot.lean[0]), south + LEAN * (there.lean[1] - spot.lean[1])
        )
        ahead = chart.between(1, there.level >> 4, chart.box.high.y) if east or south else 0
        if east:
            ahead &= chart.between(0, x + 1, x + RANGE) if east > 0 else chart.between(0, x - RANGE, x - 1)
        if south:
            ahead &= chart.between(2, z + 1, z + RANGE) if south > 0 else chart.between(2, z - RANGE, z - 1)
        length = abs(way)
        ticks = _SETTING_OFF * (length < 1) + WALK * length + _NARROW * there.is_narrow
        return Step(there, ticks, needs, room, ahead, way / length)

    def _column(self, x: int, z: int) -> dict[int, Spot]:
        """By level."""
        spots = self._columns.get((x, z))
        if spots is None:
            spots = self._columns[x, z] = {}
            chart = self._chart
            if max(abs(x - chart.middle.x), abs(z - chart.middle.z)) <= RANGE:
                lowest = chart.middle.y - CLIMB_RANGE
                index = chart.index(BlockPos(x, lowest, z))
                for y, state_id in enumerate(
                    chart.finished[index : index + 2 * CLIMB_RANGE * chart.layer : chart.layer], lowest
                ):
                    if state_id and (spot := self._spot_on(BlockPos(x, y, z), state_id)):
                        spots[spot.level] = spot
        return spots

    def _spot_on(self, floor: BlockPos, state_id: int) -> Spot | None:
        chart, (top, _, edges, flags) = self._chart, self._profile(state_id)
        index, level = chart.index(floor), 16 * floor.y + top
        if not top or edges or flags & _UNEASY & ~AWKWARD or index in chart.shunned:
            return None
        needs, room = chart.bits.get(index, 0), self._room(floor.x, floor.z, level, level + BODY_HEIGHT)
        if room is None or needs & room:
            return None
        return Spot(floor, level, _MIDDLE, needs, room, bool(flags & AWKWARD))

    def _leaning(self, spot: Spot, side: Side) -> Spot | None:
        """Over an edge, from where the side of the floor can be seen."""
        if (spot, side) not in self._leans:
            self._leans[spot, side] = None
            x, z, level = spot.floor.x + side[0], spot.floor.z + side[1], spot.level
            # The edge of a carpet is none.
            beside = map(self._column(x, z).get, (level, level - 1))
            if all(each is None or each.needs for each in beside) and self._bears_a_lean(spot, side):
                room = self._room(x, z, level, level + BODY_HEIGHT)
                under = self._chart.index(BlockPos(x, (level - 8) >> 4, z))
                if room is not None and not self._profile(self._chart.now[under]).flags & _UNEASY:
                    self._leans[spot, side] = Spot(
                        spot.floor, level, side, spot.needs, spot.room | room, False
                    )
        return self._leans[spot, side]

    def _bears_a_lean(self, spot: Spot, side: Side) -> bool:
        registry, state_id = self._chart.registry, self._chart.finished[self._chart.index(spot.floor)]
        if spot.is_narrow or registry.state(state_id).get("shape", "straight") != "straight":
            return False
        (out, along), top = _UNDER_A_LEAN, spot.level / 16 - spot.floor.y
        x, z = 0.5 + out * side[0], 0.5 + out * side[1]
        wide_x, wide_z = along * abs(side[1]), along * abs(side[0])
        return any(
            x0 - wide_x <= x <= x1 + wide_x and z0 - wide_z <= z <= z1 + wide_z and y1 == top
            for x0, _, z0, x1, y1, z1 in registry.collision(state_id)
        )

    def _room(self, x: int, z: int, low: int, high: int) -> int | None:
        """The blocks that would be in a body's way between two levels. None if something is already."""
        key = x, z, low, high
        if key not in self._rooms:
            self._rooms[key] = self._find_room(x, z, low, high)
        return self._rooms[key]

    def _find_room(self, x: int, z: int, low: int, high: int) -> int | None:
        chart, room, first = self._chart, 0, (low - STEP_HEIGHT) >> 4
        index = chart.index(BlockPos(x, first, z))
        for base in range(16 * first, high, 16):
            if (index in chart.shunned and base + 16 > low) or self._hinders(
                chart.now[index], low - base, high - base
            ):
                return None
            if index in chart.bits and self._hinders(chart.finished[index], low - base, high - base):
                room |= chart.bits[index]
            index += chart.layer
        return room

    def _hinders(self, state_id: int, low: int, high: int) -> bool:
        if not state_id:
            return False
        top, bottom, edges, flags = self._profile(state_id)
        return (top > low and bottom < high) or (low < 16 and bool(edges or (flags & _UNEASY and not top)))
