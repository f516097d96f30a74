"""A way from here to there, as points for the feet."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos, Vec3

# A flying body keeps this far above the floor of its cell: over a carpet, and under a ceiling two up.
HOVER = 0.1


class NoPath(HodmanError):
    """There is no way to get there without breaking or building something."""


@dataclass(frozen=True, slots=True)
class Path:
    """The body goes straight from each point to the next. On foot the points are in neighbouring cells."""

    points: tuple[Vec3, ...]
    flying: bool
    # False when it stops short, as near as the loaded chunks or the search's budget allow.
    complete: bool = True

    @classmethod
    def flight(cls, cells: Iterable[BlockPos]) -> Path:
        """Fly straight through these cells. The caller knows that the lines between them are clear."""
        return cls(tuple(map(hover_point, cells)), flying=True)

    @property
    def end(self) -> BlockPos:
        return self.points[-1].block

    @property
    def length(self) -> float:
        return sum(math.dist(*pair) for pair in pairwise(self.points))


def hover_point(cell: BlockPos) -> Vec3:
    return Vec3(cell.x + 0.5, cell.y + HOVER, cell.z + 0.5)


def body_cells(feet: Vec3) -> list[BlockPos]:
    """The cells that a standing body overlaps."""
    xs, ys, zs = _span(feet, feet)
    return [BlockPos(x, y, z) for y in ys for z in zs for x in xs]


def swept_cells(start: Vec3, end: Vec3, *, flying: bool) -> set[BlockPos]:
    """The cells that a body passes through between two points of a path."""
    if not flying and start.y != end.y:
        # A walker crosses at the higher of the two levels.
        level = max(start.y, end.y)
        corners = [start, start._replace(y=level), end._replace(y=level), end]
        return {cell for pair in pairwise(corners) for cell in swept_cells(*pair, flying=True)}
    count = max(1, math.ceil(math.dist(start, end) / 0.45))
    stops = [
        Vec3(*(a + (b - a) * n / count for a, b in zip(start, end, strict=True))) for n in range(count + 1)
    ]
    spans = {_span(*pair) for pair in pairwise(stops)}
    return {BlockPos(x, y, z) for xs, ys, zs in spans for x in xs for y in ys for z in zs}


def _span(first: Vec3, second: Vec3) -> tuple[range, range, range]:
    """The cells of the box that holds a body at both points."""
    (x0, y0, z0), (x1, y1, z1), floor = map(min, first, second), map(max, first, second), math.floor
    return (
        range(floor(x0 - 0.299999), floor(x1 + 0.299999) + 1),
        range(floor(y0 + 1e-6), floor(y1 + 1.799999) + 1),
        range(floor(z0 - 0.299999), floor(z1 + 0.299999) + 1),
    )
