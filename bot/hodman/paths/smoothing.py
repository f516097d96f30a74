"""Turns a chain of cells into a few straight lines of flight."""

from __future__ import annotations

from hodman.paths.goals import Mask
from hodman.paths.grid import Grid
from hodman_protocol.geometry import BlockPos

_LONGEST_LINE = 48


def _is_clear_line(grid: Grid, is_open: Mask, start: BlockPos, end: BlockPos) -> bool:
    """Whether a body a whole cell wide could fly straight between two cells, which leaves room for drift."""
    cells = is_open.data
    dx, dy, dz = end.x - start.x, end.y - start.y, end.z - start.z
    count = max(abs(dx), abs(dy), abs(dz), 1)
    first, row, layer = grid.index(start), grid.row, grid.layer
    for n in range(count):
        xs = _spanned(dx, n, count)
        for y in _spanned(dy, n, count):
            for z in _spanned(dz, n, count):
                base = first + y * layer + z * row
                if not all(cells[base + xs.start : base + xs.stop]):
                    return False
    return True


def _spanned(distance: int, step: int, count: int) -> range:
    low, high = distance * step, distance * (step + 1)
    if distance < 0:
        low, high = high, low
    return range(low // count, -(-high // count) + 1)


def straightened(grid: Grid, is_open: Mask, cells: list[BlockPos]) -> list[BlockPos]:
    corners, here = cells[:1], 0
    while here < len(cells) - 1:
        clear, blocked = here + 1, min(len(cells), here + _LONGEST_LINE)
        trial = blocked - 1
        while trial > clear:
            if _is_clear_line(grid, is_open, cells[here], cells[trial]):
                clear = trial
            else:
                blocked = trial
            trial = (clear + blocked) // 2
        corners.append(cells[clear])
        here = clear
    return corners
