"""Digs down beside a drop that lies in a hole under an overhang. Its layer may get there too late."""

from __future__ import annotations

from hodman.body import cells_touching
from hodman.world import has_trait
from hodman_features.builder.model.holders import may_hold_items
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face, Vec3
from hodman_protocol.registry import Trait


async def dig_down_beside(point: Vec3, surroundings: Surroundings, navigator: Navigator) -> bool:
    """One block, which was to be cleared anyway. False if there is none that would help."""
    state, world, follower = surroundings.state, surroundings.world, navigator.follower
    if not state.order.clearing or state.is_cancelled or state.stopped:
        return False
    steps = [cell for cell in cells_touching(point, at_a_stretch=True) if _is_a_step_down(cell, surroundings)]
    for cell in sorted(filter(follower.keeps_drop, steps), key=lambda cell: cell.centre.distance_to(point)):
        rim = [cell.step(side).step(Face.UP) for side in HORIZONTAL_FACES]
        is_there = await navigator.climb_to(rim, thrifty=True, digs=cell)
        if is_there and cell not in surroundings.underfoot and follower.can_dig(cell):
            await follower.put(cell, None)
            return not world.state_id(*cell)
    return False


def _is_a_step_down(cell: BlockPos, surroundings: Surroundings) -> bool:
    world, state, sight = surroundings.world, surroundings.state, surroundings.perils.sight
    return (
        state.order.has_task(cell)
        and state.guard.why_not_cleared(world, cell) is None
        and all(has_trait(world, each, Trait.FULL_CUBE) for each in (cell, cell.step(Face.DOWN)))
        and not may_hold_items(world, cell)
        and not any(world.state_id(*cell.offset(0, up, 0)) for up in (1, 2))
        and surroundings.place.claims.allows(cell, None)
        and surroundings.place.claims.may_remove(cell)
        and not (sight.losses(cell) or any(sight.dig(cell)))
    )
