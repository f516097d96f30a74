"""The moves of a body on foot: steps, jumps, safe drops, ladders and swimming."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from hodman.paths.goals import Mask
from hodman.paths.graph import Graph, Indices
from hodman.paths.grid import shifted
from hodman.paths.profiles import AWKWARD, BAD_FLOOR, CLIMB, FARMLAND, SIDES, WATER
from hodman_protocol.geometry import Vec3

# In sixteenths of a block.
BODY_HEIGHT, STEP_HEIGHT, JUMP_HEIGHT, SAFE_DROP = 29, 9, 19, 48
# A landing tramples farmland after a fall of more than this, as from the top of a jump.
_GENTLE_FALL, _JUMP_PEAK = 8, 20
# The rim that the box needs under and over the cells that are searched.
RIM_BELOW, RIM_ABOVE = 1, 3

WALK = 4.5
_DIAGONAL = WALK * 2**0.5
_CHANGE_OF_LEVEL = {0: WALK, 1: 11.0, -1: 9.0, -2: 13.0, -3: 16.0}
_CLIMB_UP, _CLIMB_DOWN = 8.5, 7.0
_DOOR_TOLL, _WATER_TOLL, _AWKWARD_TOLL = 30, 12, 14
# One breath lasts for a swim of this many blocks, and for opening and shutting a door at its end.
_LONGEST_LANE = 20


class Terrain(Graph):
    """A body is in the cell that holds its feet, so on a slab it is in the slab's cell."""

    least_costs = (WALK, _DIAGONAL, 4.0, 2.5)
    flying = False
    longest_drop = SAFE_DROP
    # The heights of the feet and of the first thing over them, from the bottom of the cell.
    floor: NDArray[np.int8]
    ceiling: NDArray[np.int8]
    # There is a floor that is safe to stand on.
    firm: Mask
    # A body can stay: on a floor, on a ladder or afloat.
    stays: Mask
    # There is room, and water at the feet and at the head.
    submerged: Mask

    def point(self, index: int) -> Vec3:
        x, y, z = self.cell(index)
        return Vec3(x + 0.5, y + int(self.floor[index]) / 16, z + 0.5)

    def connect(self) -> Generator[None, None, None]:
        self._measure()
        yield
        self._find_footing()
        yield
        self._dives = self._where_to_dive()
        # Few cells can be stayed in, so the moves are worked out backwards from those.
        targets = np.flatnonzero((self.stays | self.submerged) & ~self._last_rung)
        level = []
        for side in range(len(SIDES)):
            level.append(self._connect_side(side, targets))
            yield
        self._connect_diagonals(level)
        self._connect_vertically()

    def _measure(self) -> None:
        layer, top = self.layer, self.top
        self.floor = np.maximum(top * (top < 16), shifted(top, -layer) - np.int8(16))
        ceiling = np.full(self.size, 96, np.int8)
        for height in range(1, 6):
            above = np.minimum(shifted(self.bottom, layer * height % self.size), np.int8(96 - 16 * height))
            np.minimum(ceiling, above + np.int8(16 * height), out=ceiling)
        self.ceiling = ceiling
        fits = (top < 16) & (ceiling - self.floor >= BODY_HEIGHT) & self.interior(RIM_BELOW, RIM_ABOVE)
        # A door is passed on the level of its foot, and nothing goes over a gate.
        self.fits = fits & ~shifted(self.doors, -layer) & (self.doors | ~shifted(self.doors, layer))

    def _find_footing(self) -> None:
        layer, top = self.layer, self.top
        on_own = top > 0
        under = self.flags * on_own | shifted(self.flags, -layer) * ~on_own
        has_floor = on_own | (shifted(top, -layer) >= 16)
        self._on_farmland = has_floor & (under & np.uint8(FARMLAND) > 0)
        self.firm = self.fits & has_floor & (under & np.uint8(BAD_FLOOR) == 0)
        water, ladder = self.flagged(WATER), self.flagged(CLIMB)
        under_water = water & shifted(water, layer)
        self.submerged = self.fits & under_water
        self._climbs = self.fits & (ladder | water)
        self._ladder_top = self.fits & shifted(self._climbs & ladder, -layer)
        self.stays = (self.firm | self._climbs | self._ladder_top) & ~under_water
        self._holds = self._starts()
        # Nobody jumps off a ladder or out of water.
        hanging = (self._climbs | self._ladder_top) & ~self.firm & ~water
        self._last_rung = hanging & ~self._ladder_top
        self._spring = np.int8(JUMP_HEIGHT) - self._climbs * np.int8(3) - hanging * np.int8(16)
        awkward = (under | self.flags) & np.uint8(AWKWARD) > 0
        self.tolls = (
            self.doors * np.uint8(_DOOR_TOLL)
            + water * np.uint8(_WATER_TOLL)
            + awkward * np.uint8(_AWKWARD_TOLL)
        )
        third = shifted(self.edges, 2 * layer)
        self._body_edges = self.edges | shifted(self.edges, layer) | third * (self.floor > 32 - BODY_HEIGHT)

    def _where_to_dive(self) -> Mask:
        """The shortest way up from each door under water. A body enters no other water over its head."""
        lanes, sides = np.zeros(self.size, np.bool_), (1, -1, self.row, -self.row)
        doorways = np.flatnonzero(self.doors & self.fits).tolist() if self.submerged.any() else []
        for start in (door + side for door in doorways for side in sides if self.submerged[door + side]):
            ways = {start: [start]}
            for here in (front := [start]):
                if self.stays[here + self.layer] and self._climbs[here + self.layer]:
                    lanes[ways[here]] = True
                    break
                for near in (here + step for step in (self.layer, *sides)):
                    if self.submerged[near] and near not in ways and len(ways[here]) < _LONGEST_LANE:
                        ways[near] = [*ways[here], near]
                        front.append(near)
        return lanes

    def _starts(self) -> Mask:
        """The cells that moves can start in."""
        return self.stays | self.submerged

    def _connect_side(self, side: int, targets: Indices) -> Mask:
        """Add the moves to one side, and mark where the level ones start that need no jump."""
        layer, beside = self.layer, SIDES[side][0] + SIDES[side][1] * self.row
        exit_bit, entry_bit = np.uint8(1 << side), np.uint8(1 << (side ^ 1))
        edges, doors = self._body_edges, self.doors
        # A drop goes over whatever closes the side of the cell that it lands in.
        open_targets = targets[edges[targets] & entry_bit == 0]
        level = np.zeros(self.size, np.bool_)
        for change, cost in _CHANGE_OF_LEVEL.items():
            offset, lift = beside + change * layer, np.int8(16 * change)
            ends = targets if change < 0 else open_targets
            ends = ends.compress(self._holds.take(ends - offset))
            starts = ends - offset
            here, there = self.floor.take(starts), self.floor.take(ends) + lift
            rise, head = there - here, np.maximum(here, there) + np.int8(BODY_HEIGHT)
            allowed = (self.ceiling.take(starts) >= head) & (self.ceiling.take(ends) + lift >= head)
            allowed &= (edges.take(starts) & exit_bit == 0) & (rise <= self._spring.take(starts))
            allowed &= self._spares_farmland(starts, ends, rise)
            if change:
                # A diver changes level by going straight up or down.
                allowed &= ~self._dives[ends]
            if change == 0:
                is_open = (edges[starts + layer] & exit_bit | edges[ends + layer] & entry_bit) == 0
                allowed &= (head <= 32) | is_open
                # Whoever is under water may cross more of it to get out.
                allowed &= self.stays[ends] | self.submerged[starts] | self._dives[ends]
                level[starts[allowed & (np.abs(rise) <= STEP_HEIGHT)]] = True
            elif change > 0:
                allowed &= (edges[starts + layer] & exit_bit == 0) & ~doors[starts + layer] & self.firm[ends]
            else:
                # The cells that are crossed on the way down must be open on this side too.
                allowed &= (
                    (edges[starts + beside] & entry_bit == 0) & ~doors[starts + beside] & self.stays[ends]
                )
                allowed &= rise >= -self.longest_drop
                if change < -1:
                    allowed &= self.firm[ends] | (self.flags[ends] & np.uint8(WATER) > 0)
            self._add(offset, cost, starts[allowed])
        return level

    def _spares_farmland(self, starts: Indices, ends: Indices, rise: NDArray[np.int8]) -> Mask:
        """Walking does it no harm. A jump from it that falls short would land on it again."""
        jumps = rise > STEP_HEIGHT
        fall = jumps * np.int8(_JUMP_PEAK) - rise
        # The hop out of water goes well above the bank.
        hops = jumps & (self.flags.take(starts) & np.uint8(WATER) > 0)
        tramples = (self._on_farmland.take(starts) & jumps) | (
            self._on_farmland.take(ends) & ((fall > _GENTLE_FALL) | hops)
        )
        return np.asarray(~tramples)

    def _connect_diagonals(self, level: list[Mask]) -> None:
        plain = self.firm & ~self.doors & (self._body_edges == 0)
        starts = np.flatnonzero(plain)
        for x_side, dx in ((0, 1), (1, -1)):
            for z_side, dz in ((2, self.row), (3, -self.row)):
                along_x, along_z = level[x_side], level[z_side]
                some = starts[along_x[starts] & along_z[starts]]
                is_plain = plain[some + dx] & plain[some + dz] & plain[some + dx + dz]
                self._add(dx + dz, _DIAGONAL, some[is_plain & along_z[some + dx] & along_x[some + dz]])

    def _connect_vertically(self) -> None:
        layer, holds = self.layer, np.flatnonzero(self._climbs | self._ladder_top)
        up, down = holds + layer, holds - layer
        self._add(layer, _CLIMB_UP, holds[self._climbs[holds] & (self._climbs[up] | self._ladder_top[up])])
        is_ladder = (self.flags[holds] & np.uint8(CLIMB) > 0) | self._ladder_top[holds]
        goes_down = (is_ladder & self.stays[down]) | self._dives[down]
        self._add(-layer, _CLIMB_DOWN, holds[goes_down & (self.top[holds] == 0)])
