"""Whether a block of the job's may come out for a while: to get at a cell, to a drop, or free."""

from __future__ import annotations

from collections.abc import Container

from hodman.foresight import Fate, Foresight
from hodman.placement import UPWARDS
from hodman.world import World
from hodman_features.builder.model.holders import may_hold_items
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.plan.shafts import tilts_of
from hodman_protocol.geometry import BlockPos

_MOST_LIFTS = 5


def has_lifts_left(state: BuildState, cell: BlockPos) -> bool:
    return state.lifts[cell] < _MOST_LIFTS


def may_come_out(
    state: BuildState, world: World, sight: Foresight, cell: BlockPos, bearable: Container[Fate] = ()
) -> bool:
    """Whether digging it by hand costs no item, and has only such effects."""
    return (
        state.guard.is_own(world, cell)
        and not may_hold_items(world, cell)
        and not sight.losses(cell)
        and all(each.fate in bearable for each in sight.dig(cell))
    )


def goes_back(state: BuildState, cell: BlockPos, state_id: int) -> bool:
    """Whether it drops itself, and a walker can place it again once all round it stands."""
    book, block = state.blueprint.book, state.blueprint.registry.block_of(state_id)
    return (
        block.item in block.drops
        and len(book.cells(cell, state_id)) == 1
        and tilts_of(book, state_id) != {UPWARDS}
        and not book.is_caused(state_id)
    )
