"""No block shuts in a cell that is still to be filled. Under an old roof, the furthest in goes first."""

from __future__ import annotations

from hodman.world import BlockView, has_trait
from hodman_features.builder.model.state import BuildState
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Trait

# Further in than this, nobody could reach from outside anyway.
_DEEPEST = 6


def further_in(state: BuildState, view: BlockView, cell: BlockPos) -> BlockPos | None:
    """A neighbour that is still to be filled, and that a block in this cell would shut in."""
    for near in map(cell.step, HORIZONTAL_FACES):
        is_wanted = state.order.has_task(near) or state.order.deserves_another_try(near)
        is_roofed = is_wanted and _is_roofed(state, view, near)
        if is_roofed and _depth(state, view, near) > _depth(state, view, cell):
            return near
    # The next pass would come too late.
    below = cell.step(Face.DOWN)
    return below if state.order.deserves_another_try(below) else None


def will_be_closed_in(state: BuildState, view: BlockView, cell: BlockPos) -> bool:
    """Whether the finished build leaves it no open top, and no side that is open to a body's height."""

    def is_shut(near: BlockPos) -> bool:
        return state.blueprint.wants_block(near) or has_trait(view, near, Trait.FULL_CUBE)

    sides = map(cell.step, HORIZONTAL_FACES)
    return is_shut(cell.step(Face.UP)) and all(is_shut(side) or is_shut(side.step(Face.UP)) for side in sides)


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
