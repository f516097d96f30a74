"""Carries out a single order, first going to wherever its clicks can be made from."""

from __future__ import annotations

import itertools
import math

from hodman.body.context import Context
from hodman.body.hands import Hands
from hodman.body.legs import Legs
from hodman.body.orders import Order, Outcome, OutOfReach, Result, require_right
from hodman.body.prudence import Prudence
from hodman.paths import AnyOf, hover_point
from hodman.paths.checks import can_stay
from hodman.physics import bounds_at, is_free
from hodman.placement import Plan, Viewpoint
from hodman_protocol.geometry import BlockPos, Vec3

_MOVES = 6
_STANCES = 24
# The legs stop near the middle of a cell, not on it.
_REACH_MARGIN = 0.3
_AT_REST = 0.02


async def fulfil(context: Context, legs: Legs, hands: Hands, order: Order, *, anyway: bool) -> None:
    """Raises unless the order comes out right. A wrong block is placed again once, if that could help."""
    result = await carry_out_nearby(context, legs, hands, order, anyway=anyway)
    if result.outcome is Outcome.WRONG and result.retry:
        await fulfil(context, legs, hands, Order(order.position, None), anyway=anyway)
        result = await carry_out_nearby(context, legs, hands, order, anyway=anyway)
    require_right(result, context.world.registry)


async def carry_out_nearby(
    context: Context, legs: Legs, hands: Hands, order: Order, *, anyway: bool = True
) -> Result:
    """Without `anyway` it raises CannotPlace sooner than do harm. With it, the caller has asked the model."""
    me, world = context.me, context.world
    if not world.is_loaded(order.position):
        await legs.walk_to(order.position, within=me.reach)
    tried: set[BlockPos] = set()
    for _ in range(_MOVES):
        plan = hands.plan_for(order)
        if isinstance(plan, Plan):
            prudence = None if anyway else Prudence(context, order, plan)
            if not plan.aim(world, hands.viewpoint) or (prudence and prudence.why_not_from(me.position)):
                await _go_and_see(context, legs, order, plan, tried, prudence)
                if prudence is not None:
                    # The world may have changed on the way.
                    continue
        try:
            return await hands.carry_out(order)
        except OutOfReach:
            tried.add(me.position.standing_block)
    raise OutOfReach(f"I found nowhere from which to {order.describe(world.registry)}.")


async def _go_and_see(
    context: Context, legs: Legs, order: Order, plan: Plan, tried: set[BlockPos], prudence: Prudence | None
) -> None:
    me, world = context.me, context.world
    reach, harms = me.reach - _REACH_MARGIN, []

    def will_do(cell: BlockPos) -> bool:
        feet = hover_point(cell) if me.may_fly else standing_in(context, cell)
        if cell in tried or feet is None or not is_free(world, bounds_at(feet)):
            return False
        if plan.aim(world, Viewpoint(feet, reach, me.may_fly)) is None:
            return False
        if harm := prudence and prudence.why_not_from(feet):
            harms.append(harm)
        return not harm

    cells = list(itertools.islice(filter(will_do, plan.stances(reach, me.may_fly)), _STANCES))
    deed = order.describe(world.registry)
    if prudence and harms and not cells:
        raise prudence.refusal(harms[0])
    if not cells:
        raise OutOfReach(f"There is nowhere from which to {deed}.")
    await legs.go(AnyOf(cells), f"where I could {deed}")
    tried.add(me.position.standing_block)
    await context.runtime.until(lambda: math.hypot(me.velocity.x, me.velocity.z) < _AT_REST, 1.0)


def standing_in(context: Context, cell: BlockPos) -> Vec3 | None:
    world = context.world
    state_id = world.state_id(*cell)
    if state_id >= world.registry.state_count:
        return None
    floor = max((box[4] for box in world.registry.collision(state_id)), default=0.0)
    feet = cell.floor_centre.offset(0, floor if floor < 1 else 0.0, 0)
    return feet if can_stay(world, feet) else None
