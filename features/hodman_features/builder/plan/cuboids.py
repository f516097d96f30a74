"""Cells of one kind, merged into as few boxes as a greedy sweep finds."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from hodman_protocol.geometry import BlockPos, Box

# The label, then the first and last x, then the first and last z.
_Rectangle = tuple[int, int, int, int, int]


def merge(labels: NDArray[np.int32], low: BlockPos, most_cells: int) -> Iterator[tuple[Box, int] | None]:
    """Disjoint boxes that cover the cells of a [y, z, x] grid whose label is not negative.

    None marks the end of a layer, for callers that share their time.
    """
    growing: dict[_Rectangle, int] = {}
    for y in range(len(labels) + 1):
        found = set(_rectangles(labels[y], most_cells)) if y < len(labels) else set()
        for rectangle, bottom in sorted(growing.items()):
            label, west, east, north, south = rectangle
            area = (east - west + 1) * (south - north + 1)
            if rectangle not in found or area * (y - bottom + 1) > most_cells:
                del growing[rectangle]
                yield Box(low.offset(west, bottom, north), low.offset(east, y - 1, south)), label
        for rectangle in found:
            growing.setdefault(rectangle, y)
        yield None


def _rectangles(layer: NDArray[np.int32], most_cells: int) -> Iterator[_Rectangle]:
    starts = np.ones(layer.shape, np.bool_)
    starts[:, 1:] = layer[:, 1:] != layer[:, :-1]
    starts[:, ::most_cells] = True
    ends = np.roll(starts, -1, axis=1)
    rows, wests = np.nonzero(starts & (layer >= 0))
    easts = np.nonzero(ends & (layer >= 0))[1]
    growing: dict[tuple[int, int, int], tuple[int, int]] = {}
    for z, label, west, east in zip(
        rows.tolist(), layer[rows, wests].tolist(), wests.tolist(), easts.tolist(), strict=True
    ):
        run = label, west, east
        north, south = growing.get(run, (z, z - 1))
        if south != z - 1 or (z - north + 1) * (east - west + 1) > most_cells:
            yield *run, north, south
            north = z
        growing[run] = north, z
    for run, (north, south) in growing.items():
        yield *run, north, south
