"""Where the drop of a dug block ends up."""

from __future__ import annotations

import functools
import itertools
import math
from enum import Enum
from typing import NamedTuple

from hodman.foresight.fluids import fluid_of
from hodman.foresight.ripple import has_trait
from hodman.world import BlockView
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Registry, Trait

# A player picks up what is within 1.425 of their middle. The rest allows for the drop's drift.
_CATCH_REACH = 1.1
_BESIDE = tuple(side for side in itertools.product((-1, 0, 1), repeat=2) if any(side))


class Peril(Enum):
    LAVA = "lava"
    FIRE = "fire"
    CACTUS = "a cactus"
    HOPPER = "a hopper"
    STREAM = "a stream"
    VOID = "the void"


class Loss(NamedTuple):
    peril: Peril
    at: BlockPos
    # False if only a drop that drifts aside gets there.
    is_certain: bool

    def __str__(self) -> str:
        return f"lose its drop to {self.peril.value} at {self.at}"


@functools.cache
def peril_of(registry: Registry, state_id: int) -> Peril | None:
    """What the block does to an item that lands in or on it."""
    if state_id >= registry.state_count:
        return None
    state, fluid = registry.state(state_id), fluid_of(registry, state_id)
    if state.name in ("lava", "lava_cauldron"):
        return Peril.LAVA
    if fluid is not None and not fluid.is_source:
        return Peril.STREAM
    # A hopper that is locked now will take what lies on it later.
    return {"fire": Peril.FIRE, "soul_fire": Peril.FIRE, "cactus": Peril.CACTUS, "hopper": Peril.HOPPER}.get(
        state.name
    )


def loss_from(view: BlockView, cell: BlockPos, min_y: int) -> Loss | None:
    """For a drop that appears in a cell, which is empty by then. It may drift one column aside."""
    if found := _falls_to(view, cell.step(Face.DOWN), min_y):
        return Loss(*found, is_certain=True)
    for dx, dz in _BESIDE:
        near = cell.offset(dx, 0, dz)
        is_open = not (dx and dz) or any(
            has_trait(view, side, Trait.NO_COLLISION)
            for side in (cell.offset(dx, 0, 0), cell.offset(0, 0, dz))
        )
        if is_open and (found := _falls_to(view, near, min_y)):
            return Loss(*found, is_certain=False)
    return None


def can_catch(feet: Vec3, cell: BlockPos) -> bool:
    """Whether a player there has the drop in reach when it can first be picked up, before it has fallen."""
    is_level = -0.5 <= cell.y - feet.y <= 2
    return is_level and math.dist((feet.x, feet.z), (cell.x + 0.5, cell.z + 0.5)) <= _CATCH_REACH


def _falls_to(view: BlockView, start: BlockPos, min_y: int) -> tuple[Peril, BlockPos] | None:
    registry, (x, top, z) = view.registry, start
    for y in range(top, min_y - 1, -1):
        state_id = view.state_id(x, y, z)
        if not state_id:
            continue
        if peril := peril_of(registry, state_id):
            return peril, BlockPos(x, y, z)
        if state_id >= registry.state_count or (traits := registry.traits.item(state_id)) & Trait.FULL_CUBE:
            return None
        if not traits & Trait.NO_COLLISION:
            # A hopper reaches up through a carpet or a slab.
            is_taken = peril_of(registry, view.state_id(x, y - 1, z)) is Peril.HOPPER
            return (Peril.HOPPER, BlockPos(x, y - 1, z)) if is_taken else None
        if traits & Trait.WATER:
            return None
    return Peril.VOID, BlockPos(x, min_y - 1, z)
