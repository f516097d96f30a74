"""Rays from the eye, against the outlines that a player's crosshair hits."""

from __future__ import annotations

import math
from collections.abc import Container

from hodman.world.views import UNKNOWN, BlockView
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.registry import Registry, Shape

# The share of a ray's length that counts as having arrived.
_ARRIVED = 1 - 1e-6
# Nothing can hide a point this near.
AT_THE_EYE = 1e-3


def outline_at(registry: Registry, state_id: int, x: int, z: int) -> Shape:
    """A block's outline in its own cell, shifted as bamboo and flowers are in this column."""
    shape = registry.outline(state_id)
    if not shape or shape is registry.outline(1):
        return shape
    dx, dz = registry.shape_offset(state_id, x, z)
    if not (dx or dz):
        return shape
    return tuple((x0 + dx, y0, z0 + dz, x1 + dx, y1, z1 + dz) for x0, y0, z0, x1, y1, z1 in shape)


def is_in_sight(
    view: BlockView, eye: Vec3, point: Vec3, screens: Container[tuple[int, int, int]] = ()
) -> bool:
    """Whether no outline comes before `point`. Cells in `screens` count as full blocks."""
    state_id, registry = view.state_id, view.registry
    outline = registry.outline
    cube = outline(1)
    ex, ey, ez = eye
    dx, dy, dz = point[0] - ex, point[1] - ey, point[2] - ez
    if abs(dx) + abs(dy) + abs(dz) < AT_THE_EYE:
        return True
    x, y, z = math.floor(ex), math.floor(ey), math.floor(ez)
    step_x, each_x, next_x = _crossings(ex - x, dx)
    step_y, each_y, next_y = _crossings(ey - y, dy)
    step_z, each_z, next_z = _crossings(ez - z, dz)
    while True:
        found = state_id(x, y, z)
        if found:
            if found == UNKNOWN or (shape := outline(found)) is cube:
                return False
            if shape and _hits(outline_at(registry, found, x, z), (ex - x, ey - y, ez - z), (dx, dy, dz)):
                return False
        if (x, y, z) in screens:
            return False
        if next_x < next_y and next_x < next_z:
            reached, next_x, x = next_x, next_x + each_x, x + step_x
        elif next_y < next_z:
            reached, next_y, y = next_y, next_y + each_y, y + step_y
        else:
            reached, next_z, z = next_z, next_z + each_z, z + step_z
        if reached >= _ARRIVED:
            return True


def cells_crossed(eye: Vec3, point: Vec3) -> list[BlockPos]:
    """Those that `is_in_sight` would look at in an empty world, from the eye's onwards."""
    cell, cells = list(eye.block), [eye.block]
    steps, strides, borders = map(
        list, zip(*(_crossings(at % 1, to - at) for at, to in zip(eye, point, strict=True)), strict=True)
    )
    while (reached := min(borders)) < _ARRIVED:
        axis = borders.index(reached)
        cell[axis] += steps[axis]
        borders[axis] += strides[axis]
        cells.append(BlockPos._make(cell))
    return cells


def hides(shape: Shape, cell: BlockPos, eye: Vec3, point: Vec3) -> bool:
    """Whether an outline in that cell comes before `point`."""
    (x, y, z), (ex, ey, ez) = cell, eye
    return _hits(shape, (ex - x, ey - y, ez - z), (point[0] - ex, point[1] - ey, point[2] - ez))


def _crossings(within: float, delta: float) -> tuple[int, float, float]:
    """Along one axis: the step, the share of the ray between two cell borders, and the share to the first."""
    if delta > 0:
        return 1, 1 / delta, (1 - within) / delta
    if delta < 0:
        return -1, -1 / delta, -within / delta
    return 0, math.inf, math.inf


def _hits(shape: Shape, start: tuple[float, float, float], delta: tuple[float, float, float]) -> bool:
    for box in shape:
        enter, leave = 0.0, _ARRIVED
        for axis in range(3):
            low, high, along = box[axis] - start[axis], box[axis + 3] - start[axis], delta[axis]
            if along:
                first, second = (low / along, high / along) if along > 0 else (high / along, low / along)
                enter, leave = max(enter, first), min(leave, second)
            elif low > 0 or high < 0:
                leave = -1.0
        if enter <= leave:
            return True
    return False
