"""A long climb is made in stages, as one search for the whole of it would run out before it got there."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection

from hodman.world import Me
from hodman_features.builder.run.walk.stock import ScaffoldStock
from hodman_protocol.geometry import BlockPos, Box

_A_LONG_CLIMB, _A_STAGE = 72, 48
# How far to the side a stage may end. Straight under the goal there may be no room.
_STRAYING = (3, 10)
_MOST_TRIPS = 3


async def climb_towards(
    goal: BlockPos, me: Me, stock: ScaffoldStock, climb_to: Callable[[Collection[BlockPos]], Awaitable[bool]]
) -> None:
    """Until the rest is no long climb, or a stage fails."""
    trips = 0
    while stock.block and (height := goal.y - me.position.block.y) > _A_LONG_CLIMB and trips < _MOST_TRIPS:
        # To go down for more would undo the stages so far.
        if not await stock.is_enough_to_climb(height + max(_STRAYING) * (height // _A_STAGE)):
            trips += 1
            continue
        middle = goal._replace(y=me.position.block.y + _A_STAGE)
        for aside in _STRAYING:
            if await climb_to([*Box(middle.offset(-aside, 0, -aside), middle.offset(aside, 0, aside))]):
                break
        else:
            return
