"""The shapes that scaffolding stands in."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable

from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face


def connected_parts(
    cells: Iterable[BlockPos], is_of_interest: Callable[[BlockPos], bool] | None = None
) -> list[set[BlockPos]]:
    """Those that have a cell of interest, or all."""
    left, parts = set(cells), []
    for first in filter(left.__contains__, sorted(filter(is_of_interest, left))):
        front = [first]
        left.remove(first)
        for cell in front:
            near = left.intersection(map(cell.step, FACES))
            left -= near
            front += near
        parts.append(set(front))
    return sorted(parts, key=min)


def pillar_from(top: BlockPos, piece: Collection[BlockPos]) -> list[BlockPos]:
    """The cells from there down, as far as nothing is joined to their sides."""
    cells, cell = [], top
    while cell in piece and not any(cell.step(face) in piece for face in HORIZONTAL_FACES):
        cells.append(cell)
        cell = cell.step(Face.DOWN)
    return cells


def ends_of(piece: Collection[BlockPos]) -> list[BlockPos]:
    """The cells of its top layer that can go without cutting that in two, or all of them if it is a ring."""
    top = max(cell.y for cell in piece)
    cells = sorted(cell for cell in piece if cell.y == top)
    ends = [cell for cell in cells if sum(cell.step(face) in piece for face in HORIZONTAL_FACES) < 2]
    # The top of a pillar bears the bridge that starts from it.
    return [cell for cell in ends if cell.step(Face.DOWN) not in piece] or ends or cells
