"""What a comparator reads in the job's own containers."""

from __future__ import annotations

from hodman.inventory import stack_size
from hodman.world import BlockView, state_in
from hodman_features.builder.model.furnishing.flow import size_of
from hodman_features.builder.model.furnishing.pieces import Store
from hodman_features.builder.model.holders import has_window
from hodman_features.builder.model.state import BuildState
from hodman_features.schematics import Contents, other_half
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Registry

_FULL = 15


class Readings:
    def __init__(self, state: BuildState, world: BlockView) -> None:
        self._state, self._world = state, world

    def __call__(self, view: BlockView, cell: BlockPos, filled: Store | None = None) -> int | None:
        """None for what is no container of the job. `filled` counts as holding all that it is to."""
        block, filed = state_in(view, cell), self._state.site.block_at(cell)
        if (
            filed is None
            or filed.name != block.name
            or not (has_window(block.name) or block.name == "lectern")
        ):
            return None
        held = [self._held(half, filled) for half in (cell, other_half(cell, block)) if half]
        return _reading(view.registry, block.name, held)

    def _held(self, cell: BlockPos, filled: Store | None) -> Contents:
        if (store := self._state.furnishing.store_at(cell)) is None:
            return Contents(())
        # One that will be walled in is filled as it is placed.
        is_coming = store.is_buried and state_in(self._world, cell).name != store.name
        return store.wanted if is_coming or store is filled else store.known


def _reading(registry: Registry, name: str, held: list[Contents]) -> int:
    stacks = [stack for each in held for stack in each.slots if stack]
    if name == "crafter":
        return len(stacks) + len(held[0].disabled)
    if not stacks:
        return 0
    if name == "lectern":
        last = len(stacks[0].pages) - 1
        return 1 + (_FULL - 1) * held[0].page // last if last > 0 else _FULL
    share = sum(stack.count / stack_size(registry, stack.name) for stack in stacks)
    return 1 + int((_FULL - 1) * share / (size_of(name) * len(held)))
