"""No block shuts in a cell that is still to be filled. Under an old roof, the furthest in goes first."""

from __future__ import annotations

from hodman.world import BlockView, has_trait
from hodman_features.builder.model.report import Reason
from hodman_features.builder.model.state import BuildState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

# Further in than this, nobody could reach from outside anyway.
_DEEPEST = 6
_OUT_OF_REACH = (Reason.UNREACHABLE, Reason.BLOCKED)


def further_in(state: BuildState, view: BlockView, cell: BlockPos) -> BlockPos | None:
    """A neighbour that is still to be filled, and that a block in this cell would shut in."""
    for near in map(cell.step, HORIZONTAL_FACES):
        is_roofed = _is_to_be_filled(state, near) and _is_roofed(state, view, near)
        if is_roofed and _depth(state, view, near) > _depth(state, view, cell):
            return near
    # Whoever stood in it may have gone, and the next pass would come too late.
    why = state.order.parked.get(below := cell.step(Face.DOWN))
    return below if why and why.reason is Reason.BLOCKED and _is_a_socket(view, below) else None


def will_be_closed_in(state: BuildState, view: BlockView, cell: BlockPos) -> bool:
    """Whether the finished build leaves it no open side or top."""
    return all(
        state.blueprint.wants_block(near) or has_trait(view, near, Trait.FULL_CUBE)
        for near in map(cell.step, (*HORIZONTAL_FACES, Face.UP))
    )


def _is_to_be_filled(state: BuildState, cell: BlockPos) -> bool:
    why = state.order.parked.get(cell)
    return state.order.has_task(cell) or (why is not None and why.reason in _OUT_OF_REACH)


def _is_a_socket(view: BlockView, cell: BlockPos) -> bool:
    """Empty, and open only at the top."""
    walls = map(cell.step, (*HORIZONTAL_FACES, Face.DOWN))
    return not view.state_id(*cell) and all(has_trait(view, wall, Trait.FULL_CUBE) for wall in walls)


def _is_roofed(state: BuildState, view: BlockView, cell: BlockPos) -> bool:
    """What the job builds in its turn is no roof, as it covers only cells that were put off."""
    was_put_off = state.order.was_put_off(cell)
    # Under a roof one block higher, the gap that is left is too low to stand in.
    return any(
        not state.blueprint.book.free[view.state_id(*above)]
        and (was_put_off or above in state.plugged or not state.placements(above))
        and above not in state.ledger.scaffold
        for above in (cell.step(Face.UP), cell.step(Face.UP, 2))
    )


def _depth(state: BuildState, view: BlockView, cell: BlockPos) -> int:
    seen, edge = {cell}, [cell]
    for depth in range(_DEEPEST):
        if not all(_is_roofed(state, view, each) for each in edge):
            return depth
        around = (each.step(face) for each in edge for face in HORIZONTAL_FACES)
        edge = [
            near for near in around if near not in seen and state.blueprint.book.free[view.state_id(*near)]
        ]
        seen.update(edge)
    return _DEEPEST
