"""Under a roof that was there before the job, the cell furthest from the open goes first."""

from __future__ import annotations

from hodman.world import BlockView
from hodman_features.builder.board import Board
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face

# Further in than this, nobody could reach from outside anyway.
_DEEPEST = 6


def further_in(board: Board, view: BlockView, cell: BlockPos) -> BlockPos | None:
    """A neighbour that is still to be filled, and that a block in this cell would shut in."""
    for near in map(cell.step, HORIZONTAL_FACES):
        is_roofed = board.agenda.has_task(near) and _is_roofed(board, view, near)
        if is_roofed and _depth(board, view, near) > _depth(board, view, cell):
            return near
    return None


def _is_roofed(board: Board, view: BlockView, cell: BlockPos) -> bool:
    """What the job builds in its turn is no roof, as the order of work keeps that from covering anything."""
    # Under a roof one block higher, the gap that is left is too low to stand in.
    return any(
        not board.blueprint.book.free[view.state_id(*above)]
        and (above in board.plugged or not board.placements(above))
        and above not in board.ledger.scaffold
        for above in (cell.step(Face.UP), cell.step(Face.UP, 2))
    )


def _depth(board: Board, view: BlockView, cell: BlockPos) -> int:
    seen, edge = {cell}, [cell]
    for depth in range(_DEEPEST):
        if not all(_is_roofed(board, view, each) for each in edge):
            return depth
        around = (each.step(face) for each in edge for face in HORIZONTAL_FACES)
        edge = [
            near for near in around if near not in seen and board.blueprint.book.free[view.state_id(*near)]
        ]
        seen.update(edge)
    return _DEEPEST
