"""The moves of a body on foot: steps, jumps, safe drops, ladders and swimming."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np
from numpy.typing import NDArray

from hodman.paths.goals import Mask
from hodman.paths.graph import Graph
from hodman.paths.grid import shifted
from hodman.paths.profiles import AWKWARD, BAD_FLOOR, CLIMB, FARMLAND, SIDES, WATER
from hodman_protocol.geometry import Vec3

# In sixteenths of a block.
BODY_HEIGHT, STEP_HEIGHT, JUMP_HEIGHT, SAFE_DROP = 29, 9, 19, 48
# The rim that the box needs under and over the cells that are searched.
RIM_BELOW, RIM_ABOVE = 1, 3

WALK = 4.5
_DIAGONAL = WALK * 2**0.5
_CHANGE_OF_LEVEL = {0: WALK, 1: 11.0, -1: 9.0, -2: 13.0, -3: 16.0}
_CLIMB_UP, _CLIMB_DOWN = 8.5, 7.0
_DOOR_TOLL, _WATER_TOLL, _AWKWARD_TOLL = 30, 12, 14


class Terrain(Graph):
    """A body is in the cell that holds its feet, so on a slab it is in the slab's cell.

    Moves are also worked out from cells in mid-air, as if a block were put under them.
    """

    least_costs = (WALK, _DIAGONAL, 4.0, 2.5)
    flying = False
    # The heights of the feet and of the first thing over them, from the bottom of the cell.
    floor: NDArray[np.int8]
    ceiling: NDArray[np.int8]
    # There is a floor that is safe to stand on.
    firm: Mask
    # A body can stay: on a floor, on a ladder or afloat.
    stays: Mask

    def point(self, index: int) -> Vec3:
        x, y, z = self.cell(index)
        return Vec3(x + 0.5, y + int(self.floor[index]) / 16, z + 0.5)

    def connect(self) -> Generator[None, None, None]:
        self._measure()
        yield
        self._find_footing()
        yield
        level = []
        for side in range(len(SIDES)):
            level.append(self._connect_side(side))
            yield
        self._connect_diagonals(level)
        self._connect_vertically()
        self._finish()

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
        self.firm = self.fits & has_floor & (under & np.uint8(BAD_FLOOR | FARMLAND) == 0)
        water, ladder = self.flagged(WATER), self.flagged(CLIMB)
        self._under_water = water & shifted(water, layer)
        self._climbs = self.fits & (ladder | water)
        self._ladder_top = self.fits & shifted(self._climbs & ladder, -layer)
        self.stays = (self.firm | self._climbs | self._ladder_top) & ~self._under_water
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

    def _connect_side(self, side: int) -> Mask:
        """Add the moves to one side, and return the level ones that need no jump."""
        layer, floor, edges = self.layer, self.floor, self._body_edges
        beside = SIDES[side][0] + SIDES[side][1] * self.row
        leaves = edges & np.uint8(1 << side) == 0
        enters = edges & np.uint8(1 << (side ^ 1)) == 0
        # Cells that are crossed on the way down must be open on this side too.
        shaft = shifted(enters & ~self.doors, beside)
        level: Mask = leaves
        for change, cost in _CHANGE_OF_LEVEL.items():
            offset, lift = beside + change * layer, np.int8(16 * change)
            there = shifted(floor, offset) + lift
            rise, head = there - floor, np.maximum(floor, there) + np.int8(BODY_HEIGHT)
            allowed = leaves & (self.ceiling >= head) & (shifted(self.ceiling, offset) + lift >= head)
            target = shifted(self.stays & enters & ~self._last_rung, offset)
            allowed &= rise <= self._spring
            if change == 0:
                allowed &= (head <= 32) | (shifted(leaves, layer) & shifted(enters, offset + layer))
                # Whoever is on farmland or under water may cross more of it to get out.
                for place in (self._on_farmland, self._under_water):
                    target |= place & shifted(place & self.fits & enters, offset)
                level = allowed & target & (np.abs(rise) <= STEP_HEIGHT)
            elif change > 0:
                allowed &= shifted(leaves & ~self.doors, layer) & shifted(self.firm, offset)
            else:
                allowed &= (rise >= -SAFE_DROP) & shaft
                if change < -1:
                    allowed &= shifted(self.firm | self.flagged(WATER), offset)
            self._add(offset, cost, allowed & target)
        return level

    def _connect_diagonals(self, level: list[Mask]) -> None:
        plain = self.firm & ~self.doors & (self._body_edges == 0)
        steps = [
            level[side] & plain & shifted(plain, dx + dz * self.row) for side, (dx, dz) in enumerate(SIDES)
        ]
        for x_side, dx in ((0, 1), (1, -1)):
            for z_side, dz in ((2, self.row), (3, -self.row)):
                one_way = steps[x_side] & shifted(steps[z_side], dx)
                self._add(dx + dz, _DIAGONAL, one_way & steps[z_side] & shifted(steps[x_side], dz))

    def _connect_vertically(self) -> None:
        layer = self.layer
        self._add(layer, _CLIMB_UP, self._climbs & shifted(self._climbs | self._ladder_top, layer))
        below = shifted(self.stays & (self.top < 16), -layer)
        self._add(-layer, _CLIMB_DOWN, (self.flagged(CLIMB) | self._ladder_top) & (self.top == 0) & below)
