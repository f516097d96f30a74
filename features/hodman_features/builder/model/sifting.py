"""Going through a site a slice at a time: arrays for the bulk, and Python for the few cells that differ."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from hodman_features.builder.model.blueprint import TABLE_SIZE
from hodman_features.builder.model.problems import Kind, Problems
from hodman_features.builder.model.site import Site
from hodman_protocol.geometry import BlockPos, Box

Mask: TypeAlias = NDArray[np.bool_]

_CELLS_A_PIECE = 8192
_SINGLES_A_SLICE = 16


def pieces(site: Site) -> Iterator[Box]:
    """From the bottom up, in the order of the grid."""
    (low, high), (width, _, length) = (site.box.low, site.box.high), site.box.size
    rows = max(_CELLS_A_PIECE // width, 1)
    layers = max(rows // length, 1)
    for y in range(low.y, high.y + 1, layers):
        for z in range(low.z, high.z + 1, rows):
            far = BlockPos(high.x, min(y + layers - 1, high.y), min(z + rows - 1, high.z))
            yield Box(BlockPos(low.x, y, z), far)


def singles(mask: Mask, low: BlockPos) -> Iterator[BlockPos | None]:
    """The marked cells, with None wherever a slice of work ends."""
    for count, (y, z, x) in enumerate(np.argwhere(mask), 1):
        yield low.offset(int(x), int(y), int(z))
        if count % _SINGLES_A_SLICE == 0:
            yield None


def mask_of(site: Site, cells: Iterable[BlockPos]) -> Generator[None, None, Mask]:
    mask = np.zeros(site.grid.shape, np.bool_)
    for count, cell in enumerate(list(cells), 1):
        if cell in site.box:
            mask[site.cell_of(cell)] = True
        if count % 256 == 0:
            yield
    return mask


def beside(mask: Mask) -> Mask:
    """The cells that touch a marked one by a face. The answer is a cell smaller on every side."""
    inner = slice(1, -1)
    found: Mask = mask[:-2, inner, inner] | mask[2:, inner, inner]
    found |= mask[inner, :-2, inner] | mask[inner, 2:, inner]
    found |= mask[inner, inner, :-2] | mask[inner, inner, 2:]
    return found


class StateTest:
    """A test of state ids or palette indices for whole grids. Each value is judged when it is first met."""

    _UNJUDGED = 2

    def __init__(self, test: Callable[[int], object]) -> None:
        self._test = test
        self._table = np.full(TABLE_SIZE, self._UNJUDGED, np.uint8)

    def __call__(self, grid: NDArray[np.uint16]) -> Mask:
        answers = self._table.take(grid)
        if (is_new := answers == self._UNJUDGED).any():
            for value in np.unique(grid[is_new]).tolist():
                self._table[value] = bool(self._test(value))
            answers = self._table.take(grid)
        return answers.view(np.bool_)


def gather(
    problems: Problems,
    mask: Mask,
    low: BlockPos,
    keys: NDArray[Any],
    kind_of: Callable[[int], Kind | None],
    kind_at: Callable[[BlockPos], Kind] | None = None,
) -> Generator[None, None, None]:
    """Add the marked cells. Those with one key are of one kind, or else `kind_at` is asked about each."""
    y, z, x = np.nonzero(mask)
    if not len(y):
        return
    cells = np.stack((x + low.x, y + low.y, z + low.z), axis=1)
    distinct, which = np.unique(keys[mask], return_inverse=True)
    shared, numbers = [], dict[Kind, int]()
    for count, key in enumerate(distinct.tolist(), 1):
        kind = kind_of(key)
        shared.append(-1 if kind is None else numbers.setdefault(kind, len(numbers)))
        if count % (4 * _SINGLES_A_SLICE) == 0:
            yield
    which = np.array(shared)[which]
    for count, row in enumerate(np.flatnonzero(which < 0).tolist(), 1):
        assert kind_at is not None
        which[row] = numbers.setdefault(kind_at(BlockPos(*cells[row].tolist())), len(numbers))
        if count % _SINGLES_A_SLICE == 0:
            yield
    problems.add(cells, which, list(numbers))
    yield
