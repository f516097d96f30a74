"""How much work each cell of a terrain has in reach, judged by distance, side and look, but not by sight."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hodman.placement import ANY_LOOK, DOWNWARDS, LEVEL, UPWARDS, Bounds, Looks, Plan, Rulebook, Target
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Box, Face

Kernel = NDArray[np.float32]

# Far enough over an edge to see the side of the block underfoot, with a sixth of it left to stand on.
LEAN = 0.63
_DIRECTIONS = ((1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1))
LEANS = tuple((dx * LEAN, dz * LEAN) for dx, dz in _DIRECTIONS)
# The worth of a click that can be made only by leaning.
LEANING = 0.4
# The cells for the feet that are considered, from the cell of the work.
AROUND = Box(BlockPos(-6, -7, -6), BlockPos(6, 4, 6))
_EYE = 1.62
_FLOOR_PATCH = (0.1, 0.0, 0.1, 0.9, 0.0, 0.9)


def kernel_of_plan(plan: Plan, reach: float) -> Kernel:
    """1 where the feet could be for the click, LEANING where they could be by leaning, else 0."""
    return _union(frozenset(seen_from(plan.position, each) for each in plan.targets), reach)


def seen_from(cell: BlockPos, target: Target) -> Target:
    """The target as it would be if that cell were the origin."""
    x, y, z = cell
    x0, y0, z0, x1, y1, z1 = (round(a - b, 3) for a, b in zip(target.patch, (*cell, *cell), strict=True))
    return target._replace(clicked=target.clicked.offset(-x, -y, -z), patch=(x0, y0, z0, x1, y1, z1))


def kernel_of_target(target: Target, reach: float) -> Kernel:
    """The same for one face, of a click at the origin."""
    return _kernel(target.face, target.patch, target.looks, reach)


def kernel_of_state(book: Rulebook, wanted: int | None, reach: float) -> Kernel:
    """The same for a block that has nothing to be placed against yet. Most go on the block below."""
    ways = book.ways(wanted) if wanted else ()
    headings = frozenset().union(*(way.looks.headings for way in ways))
    looks = Looks.heading(tuple(headings)) if 0 < len(headings) < len(HORIZONTAL_FACES) else ANY_LOOK
    return _kernel(Face.UP, _FLOOR_PATCH, looks, reach)


def spread(box: Box, work: Iterable[tuple[BlockPos, Kernel, float]]) -> NDArray[np.float32]:
    """The weighted sum of the kernels, each round its cell, as a flat array of the box."""
    width, height, depth = box.size
    total = np.zeros((height, depth, width), np.float32)
    for cell, kernel, weight in work:
        around = Box(cell.offset(*AROUND.low), cell.offset(*AROUND.high))
        if part := box.overlap(around):
            total[box.slices_of(part)] += kernel[around.slices_of(part)] * np.float32(weight)
    return total.reshape(-1)


def value_at(kernel: Kernel, cell: BlockPos, feet: BlockPos) -> float:
    x, y, z = feet.x - cell.x + 6, feet.y - cell.y + 7, feet.z - cell.z + 6
    return kernel.item(y, z, x) if 0 <= x < 13 and 0 <= z < 13 and 0 <= y < 12 else 0.0


@lru_cache(maxsize=1024)
def _union(targets: frozenset[Target], reach: float) -> Kernel:
    kernel: Kernel = np.maximum.reduce([kernel_of_target(target, reach) for target in targets])
    return kernel


@lru_cache(maxsize=1024)
def _kernel(face: Face, patch: Bounds, looks: Looks, reach: float) -> Kernel:
    low, high = AROUND.low, AROUND.high
    y, z, x = np.ogrid[low.y : high.y + 1, low.z : high.z + 1, low.x : high.x + 1]
    leans = np.array([(0, 0), *LEANS], np.float32).reshape(-1, 2, 1, 1, 1)
    eye = (x + 0.5 + leans[:, 0], y + _EYE, z + 0.5 + leans[:, 1])
    x0, y0, z0, x1, y1, z1 = patch
    nearest = (np.clip(eye[0], x0, x1), np.clip(eye[1], y0, y1), np.clip(eye[2], z0, z1))
    corners = {(a, b, c) for a in (x0, x1) for b in (y0, y1) for c in (z0, z1)}
    works = np.zeros((len(leans), *AROUND.size[1:], AROUND.size[0]), np.bool_)
    for point in [nearest] if looks == ANY_LOOK else [nearest, *corners]:
        dx, dy, dz = (np.asarray(there) - here for there, here in zip(point, eye, strict=True))
        works |= (dx * dx + dy * dy + dz * dz < reach**2) & _allows(looks, dx, dy, dz)
    axis = "xyz".index(face.axis)
    works &= (eye[axis] - patch[axis]) * face.vector[axis] > 0.04
    return np.asarray(np.maximum(works[0], works.any(axis=0) * LEANING), np.float32)


def _allows(
    looks: Looks, dx: NDArray[np.float64], dy: NDArray[np.float64], dz: NDArray[np.float64]
) -> NDArray[np.bool_]:
    is_steep = abs(dy) > np.maximum(abs(dx), abs(dz))
    tilts = np.where(is_steep, np.where(dy > 0, UPWARDS, DOWNWARDS), LEVEL)
    sectors = np.floor(np.arctan2(-dx, dz) / (2 * np.pi) * looks.sectors + 0.5) % looks.sectors
    return np.isin(tilts, list(looks.tilts)) & np.isin(sectors, list(looks.yaws))
