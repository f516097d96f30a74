"""Item frames, paintings and leads. The server allows a click that knocks one down, so the bot must not."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from hodman.world import Entity, World
from hodman.world.views import has_trait
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

HANGING = frozenset({"item_frame", "glow_item_frame", "painting", "leash_knot"})
# The game's largest painting, which stands in for one whose size the server has not said.
_LARGEST = (4, 4)


def cells_to_spare(world: World, *, near: BlockPos | None = None) -> dict[BlockPos, str]:
    """The cells that something hangs in or on, each with its kind. `near` leaves out what is far from it."""
    return {
        cell: entity.kind
        for entity in world.entities.values()
        if entity.kind in HANGING
        and (near is None or entity.position.distance_to(near.centre) < _range_of(entity))
        for cell in _cells_of(world, entity)
    }


def _cells_of(world: World, entity: Entity) -> Iterator[BlockPos]:
    own = entity.position.block
    yield own
    if entity.kind == "leash_knot":
        return
    facing = entity.facing
    yield own.step(facing.opposite)
    if entity.kind == "painting":
        for aside, up in itertools.product(*map(_span, entity.canvas or _LARGEST)):
            front = own.step(facing.counterclockwise, aside).step(Face.UP, up)
            wall = front.step(facing.opposite)
            if entity.canvas or (
                has_trait(world, wall, Trait.SOLID) and not has_trait(world, front, Trait.FULL_CUBE)
            ):
                yield from (front, wall)


def _span(blocks: int) -> range:
    """From the painting's own cell. An even size has its odd block above, or on the viewer's right."""
    return range(-((blocks - 1) // 2), blocks // 2 + 1)


def _range_of(entity: Entity) -> int:
    return max(*_LARGEST, *entity.canvas or ()) + 2
