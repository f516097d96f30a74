"""The faces that a block can be placed against, and the line of sight to each from a spot near it.

All is relative to the block's own cell, so that it is worked out once for all blocks of a kind.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hodman.placement import Plan, Target, Viewpoint, cells_crossed
from hodman_features.builder.run.walk.reach import LEAN, Kernel, kernel_of_target, seen_from
from hodman_features.builder.run.walk.tour.chart import offset_of
from hodman_features.builder.run.walk.tour.spots import Side
from hodman_protocol.geometry import BlockPos, Vec3


@dataclass(frozen=True, slots=True, eq=False)
class Aspect:
    target: Target
    reach: float
    # From the block's index in a chart to that of the block which is clicked.
    anchor: int
    kernel: Kernel


class Ray(NamedTuple):
    eye: Vec3
    point: Vec3
    # As steps in a chart, and as cells.
    offsets: tuple[int, ...]
    cells: tuple[BlockPos, ...]


def aspects_of(plan: Plan, reach: float) -> tuple[Aspect, ...]:
    return tuple(_aspect(seen_from(plan.position, each), reach) for each in plan.targets)


@lru_cache(maxsize=2048)
def _aspect(target: Target, reach: float) -> Aspect:
    return Aspect(target, reach, offset_of(target.clicked), kernel_of_target(target, reach))


@lru_cache(maxsize=1 << 16)
def ray_to(aspect: Aspect, east: int, level: int, south: int, lean: Side) -> Ray | None:
    """To the point of the face that the blocks beside it are least likely to hide."""
    target = aspect.target
    feet = Vec3(east + 0.5 + LEAN * lean[0], level / 16, south + 0.5 + LEAN * lean[1])
    eye = Viewpoint(feet, aspect.reach, flying=False).eye(target.sneak)
    points = list(target.points(eye, aspect.reach))
    if not points:
        return None
    point = (min if target.face.is_horizontal else max)(points, key=lambda each: math.dist(each, eye))
    cells = tuple(_shared(cell) for cell in reversed(cells_crossed(eye, point)) if any(cell))
    return Ray(eye, point, tuple(map(offset_of, cells)), cells)


@lru_cache(maxsize=4096)
def _shared(cell: BlockPos) -> BlockPos:
    """One object for each cell keeps the rays small."""
    return cell
