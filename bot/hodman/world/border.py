"""The world border, which is a wall to whoever is inside it."""

from __future__ import annotations

import math
from dataclasses import dataclass

from hodman.world.views import Bounds
from hodman_protocol.messages import WorldBorder

_FAR = 1e9


@dataclass(slots=True)
class Border:
    centre: tuple[float, float] = (0.0, 0.0)
    diameter: float = 59_999_968.0
    # Where it is moving to, and the ticks that are left.
    target: float = diameter
    ticks: int = 0

    def change(self, news: WorldBorder) -> None:
        self.centre = news.centre or self.centre
        if news.diameter is not None:
            self.diameter = self.target = news.diameter
        if news.target is not None:
            self.target, self.ticks = news.target, news.ticks
            self.pass_time(0)

    def pass_time(self, ticks: int) -> None:
        share = ticks / self.ticks if ticks < self.ticks else 1.0
        self.diameter += (self.target - self.diameter) * share
        self.ticks = max(self.ticks - ticks, 0)

    def walls(self, area: Bounds) -> list[Bounds]:
        """All that lies beyond each side which the area crosses. The game rounds the sides outwards."""
        (x, z), half = self.centre, self.diameter / 2
        if x - half <= area[0] and area[3] <= x + half and z - half <= area[2] and area[5] <= z + half:
            return []
        west, east = math.floor(x - half), math.ceil(x + half)
        north, south = math.floor(z - half), math.ceil(z + half)
        sides: list[tuple[bool, Bounds]] = [
            (area[0] < west < area[3], (-_FAR, -_FAR, -_FAR, west, _FAR, _FAR)),
            (area[0] < east < area[3], (east, -_FAR, -_FAR, _FAR, _FAR, _FAR)),
            (area[2] < north < area[5], (-_FAR, -_FAR, -_FAR, _FAR, _FAR, north)),
            (area[2] < south < area[5], (-_FAR, -_FAR, south, _FAR, _FAR, _FAR)),
        ]
        return [wall for is_crossed, wall in sides if is_crossed]
