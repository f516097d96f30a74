"""A schematic as points, in as much detail as a budget allows. Pure, and meant for another thread."""

from __future__ import annotations

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder import Site
from hodman_features.render import Points, edges, outline, unique
from hodman_features.schematics import OUTSIDE, Grid, look_up
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.registry import Registry, Shape

Cells: TypeAlias = NDArray[np.bool_]

_CUBE: Shape = ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),)
# With fewer points than this, the box says more than part of a silhouette would.
_FEWEST_FOR_A_SHAPE = 200
# A silhouette is coarsened until it is this many cells across, and no further.
_COARSEST_SIDE = 24
_MOST_SILHOUETTE_CELLS = 2_000_000
# A mark is drawn a little outside its block, as a particle inside one is hidden.
_MARK = edges((-0.04, -0.04, -0.04), (1.04, 1.04, 1.04), 0.6)
_MARK_CORNERS = edges((-0.04, -0.04, -0.04), (1.04, 1.04, 1.04), 2)


class Detail(StrEnum):
    BLOCKS = "every block"
    SILHOUETTE = "its silhouette"
    LOWER_PART = "its corners and lower part"
    BOX = "its box"
    NOTHING = "nothing, as it has no blocks"


class Figure(NamedTuple):
    detail: Detail
    # In the world's coordinates.
    points: Points


def figure_of(site: Site, registry: Registry, budget: int, *, silhouette_only: bool = False) -> Figure:
    shapes = [() if state.name in site.skipped else _shape_of(state, registry) for state in site.palette]
    filled = _cells_where(site.grid, [bool(shape) for shape in shapes])
    layers = np.flatnonzero(filled.any(axis=(1, 2)))
    if not len(layers):
        return Figure(Detail.NOTHING, np.empty((0, 3)))
    low, high = site.box.low, site.box.high
    box = Box(low.offset(0, int(layers[0]), 0), high._replace(y=low.y + int(layers[-1])))
    if not silhouette_only and (blocks := _block_outlines(site.grid, filled, shapes, budget)) is not None:
        return Figure(Detail.BLOCKS, blocks + low)
    if budget < _FEWEST_FOR_A_SHAPE:
        return Figure(Detail.BOX, outline(box, budget))
    corners = outline(box, 8)
    room = budget - len(corners)
    for points in _silhouettes(filled[layers[0] : layers[-1] + 1], room):
        if len(points) <= room:
            return Figure(Detail.SILHOUETTE, np.concatenate([corners, points + box.low]))
    lowest = points[np.argsort(points[:, 1], kind="stable")[:room]]
    return Figure(Detail.LOWER_PART, np.concatenate([corners, lowest + box.low]))


def marks(cells: Cells, origin: BlockPos, budget: int) -> Points:
    """Round each of these cells, or round a spread of them if they are too many."""
    flat = np.flatnonzero(cells)
    shape = _MARK if len(flat) * len(_MARK) <= budget else _MARK_CORNERS
    if len(flat) * len(shape) > budget:
        shape = np.array([[0.5, 1.1, 0.5]])
        flat = flat[:: math.ceil(len(flat) / max(budget, 1))]
    y, z, x = np.unravel_index(flat, cells.shape)
    spots: Points = (np.column_stack([x, y, z])[:, None] + shape).reshape(-1, 3) + origin
    return spots


def _shape_of(state: BlockState, registry: Registry) -> Shape:
    if state.is_air or (complete := registry.complete(state)) is None:
        return ()
    # Fluids have no outline.
    return registry.outline(registry.state_id(complete)) or _CUBE


def _cells_where(grid: Grid, by_index: list[bool]) -> Cells:
    table = np.zeros(OUTSIDE + 1, np.bool_)
    table[: len(by_index)] = by_index
    return look_up(table, grid)


def _block_outlines(grid: Grid, filled: Cells, shapes: list[Shape], budget: int) -> Points | None:
    """None if they do not fit. A block that is walled in on all sides is left out."""
    cubes = np.pad(_cells_where(grid, [shape == _CUBE for shape in shapes]), 1)
    buried = cubes[2:, 1:-1, 1:-1] & cubes[:-2, 1:-1, 1:-1] & cubes[1:-1, 2:, 1:-1] & cubes[1:-1, :-2, 1:-1]
    shown = filled & ~(buried & cubes[1:-1, 1:-1, 2:] & cubes[1:-1, 1:-1, :-2])
    # However they share their edges, blocks need three points each.
    if np.count_nonzero(shown) * 3 > budget:
        return None
    y, z, x = np.nonzero(shown)
    cells, indices = np.column_stack([x, y, z]), grid[y, z, x]
    for spacing in (0.25, 0.5):
        parts = [
            (cells[indices == index][:, None] + edges(box[:3], box[3:], spacing)).reshape(-1, 3)
            for index in np.unique(indices).tolist()
            for box in shapes[index]
        ]
        if len(points := _thinned(np.concatenate(parts), spacing / 2)) <= budget:
            return points
    return None


def _thinned(points: Points, gap: float) -> Points:
    """One of each cluster: a fence post's four edges would be one blur of dust anyway."""
    return points[np.unique((points / gap).round().astype(np.int32), axis=0, return_index=True)[1]]


def _silhouettes(filled: Cells, budget: int) -> Iterator[Points]:
    """The edges of the build's outer shape, ever coarser."""
    step = math.ceil((filled.size / _MOST_SILHOUETTE_CELLS) ** (1 / 3))
    while True:
        creases = _creases(_hull(_coarsened(filled, step)))
        # Each crease is one cell long, and gets as many points as there is room for.
        along = max(1, min(2 * step, budget // sum(len(starts) for starts in creases)))
        parts = [
            starts + np.eye(3)[axis] * part / along
            for axis, starts in enumerate(creases)
            for part in range(along + 1)
        ]
        height, length, width = filled.shape
        yield np.minimum(unique(np.concatenate(parts)) * step, (width, height, length))
        if max(filled.shape) / step <= _COARSEST_SIDE:
            return
        step = math.ceil(step * 1.3)


def _coarsened(filled: Cells, step: int) -> Cells:
    for axis in range(3):
        filled = np.logical_or.reduceat(filled, np.arange(0, filled.shape[axis], step), axis)
    return filled


def _hull(filled: Cells) -> Cells:
    """With its rooms filled in: every cell that has a block above it and to both sides along x or z."""

    def has_block_before(axis: int, backwards: bool) -> Cells:
        flipped = np.flip(filled, axis) if backwards else filled
        seen: Cells = np.logical_or.accumulate(flipped, axis)
        return np.flip(seen, axis) if backwards else seen

    between = [has_block_before(axis, False) & has_block_before(axis, True) for axis in (1, 2)]
    return has_block_before(0, True) & (between[0] | between[1])


def _creases(solid: Cells) -> list[Points]:
    """For x, y and z: where each unit edge along that axis starts, at which the surface bends."""
    padded = np.pad(solid.transpose(2, 0, 1), 1)
    found: list[Points] = []
    for axis in range(3):
        turned = np.moveaxis(padded, axis, 0)[1:-1]
        a, b, c, d = turned[:, :-1, :-1], turned[:, :-1, 1:], turned[:, 1:, :-1], turned[:, 1:, 1:]
        is_flat = ((a == b) & (c == d)) | ((a == c) & (b == d))
        found.append(np.argwhere(np.moveaxis(~is_flat, 0, axis)).astype(float))
    return found
