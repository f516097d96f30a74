"""Blocks whose look follows from their neighbours. Only an observer takes notice of that."""

from __future__ import annotations

import functools

from hodman.foresight.ripple import Ripple
from hodman.placement.families import names_like
from hodman.placement.signals import WIRE, arms_of
from hodman.world import BlockView
from hodman.world.views import has_trait, state_in
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face
from hodman_protocol.registry import Registry, Trait

_JOINING = names_like("*_fence *_pane *_bars *_wall *_stairs *chest tripwire")
_JOINED_TO = names_like("*_fence *_fence_gate *_pane *_bars *_wall")


def show_round(ripple: Ripple, changed: BlockPos) -> None:
    for side in FACES:
        near = changed.step(side)
        if side.opposite in _sides_heeded(ripple.registry, ripple.state_id(*near)) and _look(
            ripple, near, changed
        ) != _look(ripple.before, near, changed):
            ripple.show_a_change(near)
        if side.is_horizontal and ripple.at(changed).name == WIRE:
            for far in (near.step(Face.UP), near.step(Face.DOWN)):
                if ripple.at(far).name == WIRE and arms_of(ripple, far) != arms_of(ripple.before, far):
                    ripple.show_a_change(far)


@functools.cache
def _sides_heeded(registry: Registry, state_id: int) -> tuple[Face, ...]:
    name = registry.block_of(state_id).name if state_id < registry.state_count else ""
    if name == "note_block":
        return (Face.DOWN,)
    if name == WIRE or name.endswith("_wall"):
        return (*HORIZONTAL_FACES, Face.UP)
    return tuple(HORIZONTAL_FACES) if _JOINING.match(name) else ()


def _look(view: BlockView, cell: BlockPos, neighbour: BlockPos) -> object:
    """As far as that neighbour has a say in it. In doubt, each block gives another look."""
    name, other = state_in(view, cell).name, state_in(view, neighbour).name
    if name == WIRE:
        return arms_of(view, cell)
    if name == "note_block" or neighbour.y > cell.y:
        return other
    if name.endswith(("_stairs", "chest", "tripwire")):
        return other.rpartition("_")[2] == name.rpartition("_")[2]
    return has_trait(view, neighbour, Trait.FULL_CUBE) or bool(_JOINED_TO.match(other))
