"""The moves of a flying body."""

from __future__ import annotations

from collections.abc import Generator

import numpy as np

from hodman.paths.goals import Mask
from hodman.paths.graph import Graph
from hodman.paths.grid import shifted
from hodman.paths.path import hover_point
from hodman.paths.profiles import SIDES
from hodman_protocol.geometry import Vec3

_SIDEWAYS, _VERTICAL, _DOOR_TOLL = 2.0, 2.7, 40


class FlightGraph(Graph):
    least_costs = (_SIDEWAYS, 2 * _SIDEWAYS, _VERTICAL, _VERTICAL)
    flying = True
    # Where there is nothing at all in the way, so that a line may cross at any angle.
    roomy: Mask

    def point(self, index: int) -> Vec3:
        return hover_point(self.cell(index))

    def connect(self) -> Generator[None, None, None]:
        layer, top = self.layer, self.top
        doors = self.doors | shifted(self.doors, layer)
        fits = (top <= 1) & (shifted(top, layer) == 0) & (shifted(top, -layer) <= 17) & self.interior()
        # A shut gate is as tall as a fence.
        self.fits = fits = fits & ~shifted(self.doors, -layer) & (doors == self.doors)
        edges = self.edges | shifted(self.edges, layer)
        self.roomy = fits & (edges == 0) & ~doors
        self.tolls = doors.view(np.uint8) * np.uint8(_DOOR_TOLL)
        yield
        # Most cells have most moves, so these are worked out for the whole box.
        allowed = []
        for side, (dx, dz) in enumerate(SIDES):
            offset = dx + dz * self.row
            entered = fits & (edges & np.uint8(1 << (side ^ 1)) == 0)
            allowed.append((edges & np.uint8(1 << side) == 0) & shifted(entered, offset))
            self.moves.kinds.append((offset, _SIDEWAYS))
        yield
        for offset in (layer, -layer):
            allowed.append(~doors & shifted(fits & ~doors, offset))
            self.moves.kinds.append((offset, _VERTICAL))
        self.move_bits += sum(mask.view(np.uint8) * np.uint8(1 << bit) for bit, mask in enumerate(allowed))
