"""Blocks that take a temporary one to be placed against go before the hoppers that would swallow its drop."""

from __future__ import annotations

from hodman.world import BlockView
from hodman_features.builder.model.state import BuildState
from hodman_protocol.geometry import BlockPos, Box

# A prop is beside its block, and its drop drifts two columns.
_ASIDE, _ABOVE = 3, 3
_LARGEST_RAFT = 48


class Floaters:
    def __init__(self, state: BuildState, view: BlockView) -> None:
        self._state, self._view = state, view
        self._is_grounded: set[BlockPos] = set()

    def before(self, hopper: BlockPos) -> list[BlockPos]:
        """From the lowest."""
        state = self._state
        shadow = Box(hopper.offset(-_ASIDE, 0, -_ASIDE), hopper.offset(_ASIDE, _ABOVE, _ASIDE))
        cells = (cell for cell in shadow.overlap(state.site.box) or () if cell != hopper)
        waiting = (cell for cell in cells if cell not in self._is_grounded and state.order.is_awaited(cell))
        return sorted(filter(self._floats, waiting), key=lambda cell: cell.y)

    def _floats(self, start: BlockPos) -> bool:
        """Whether nothing in its layer or below leads to a face for it, and any face would do."""
        state, blueprint, book = self._state, self._state.blueprint, self._state.blueprint.book
        raft = [start]
        for cell in raft:
            wanted = blueprint.wanted(cell) or 0
            if cell == start and (book.supports(cell, wanted) or _needs_a_block_of_the_file(state, cell)):
                break
            anchors = book.supports(cell, wanted) or book.anchors(cell, wanted)
            coming = [each for each in anchors if each.y <= cell.y and blueprint.is_to_place(each)]
            is_firm = any(not book.free[self._view.state_id(*each)] for each in anchors)
            if is_firm or len(raft) > _LARGEST_RAFT or any(each.y < cell.y for each in coming):
                break
            raft += (each for each in coming if each not in raft)
        else:
            return True
        self._is_grounded.add(start)
        return False


def _needs_a_block_of_the_file(state: BuildState, cell: BlockPos) -> bool:
    """As a hopper does the block that it points into. That one is then the floater."""
    anchors = state.blueprint.book.anchors(cell, state.blueprint.wanted(cell) or 0)
    return all(map(state.blueprint.is_to_place, anchors))
