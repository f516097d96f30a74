"""Gets to where a furnishing's click can be made, and makes it."""

from __future__ import annotations

import math
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from hodman import HodmanError, ItemStack, NoPath
from hodman.body import CannotPlace, Order, Outcome, OutOfReach
from hodman.placement import Plan
from hodman.world import Entity, Me
from hodman_features.builder.run.access import StopRequest
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.messages import Attack, Swing, UseEntity

_MOST_STANCES = 4
_LONGEST_WAY_SECONDS, _ANSWER_SECONDS = 600.0, 3.0
_AT_REST = 0.01
# The server turns the head a tick after it hears of the look.
_TURN_TICKS = 2
OUT_OF_REACH = "I can't get at it"


class Hindered(HodmanError):
    """Its text says why a piece is left, and follows the piece's name."""


class Rebuffed(Hindered):
    """Another try may go better."""


def entity_reach(me: Me) -> float:
    """A server that allows more, as the game does in creative, says so."""
    return me.attribute("entity_interaction_range", 3.0)


async def get_to(place: Workplace, plan: Plan, *, but_not_here: bool = False) -> None:
    me, world, runtime, access = place.bot.me, place.bot.world, place.bot.runtime, place.access
    failed = {me.position.standing_block} if but_not_here else set()
    while plan.targets:
        await runtime.until(lambda: not access.travelling, _LONGEST_WAY_SECONDS)
        await runtime.until(lambda: math.hypot(*me.velocity[:: 1 if me.flying else 2]) < _AT_REST, 2.0)
        if len(failed) >= 2 * but_not_here and plan.aim(world, place.body.hands.viewpoint):
            return
        if len(failed) == _MOST_STANCES:
            break
        place.body.windows.close()
        found = None
        with suppress(NoPath):
            found = await access.approach(StopRequest(plan, [], np.zeros((0, 3), np.intp), failed, True))
        if found is None or found[0] in failed:
            break
        failed.add(found[0])
    raise Hindered(OUT_OF_REACH)


async def click(place: Workplace, plan: Plan, has_worked: Callable[[], object]) -> None:
    """On a block. It is never repeated, as a second could put up a second entity."""
    await get_to(place, plan)
    try:
        result = await place.body.hands.carry_out(Order(plan.position, None, use=True, plan=plan))
    except (CannotPlace, OutOfReach):
        raise Hindered(OUT_OF_REACH) from None
    if result.outcome is Outcome.NO_ITEM:
        raise Hindered(f"I have no {result.detail}")
    if result.outcome is Outcome.OBSTRUCTED:
        raise Hindered(f"a {result.detail} is in the way")
    await expect(place, has_worked)


async def expect(place: Workplace, has_worked: Callable[[], object]) -> None:
    await place.bot.runtime.until(has_worked, _ANSWER_SECONDS)
    if not has_worked():
        raise Rebuffed("the server refused")


async def touch(
    place: Workplace, entity: Entity, plan: Plan, holding: ItemStack | None = None, *, strike: bool = False
) -> None:
    """Use an entity, or hit it. The bot is already where the plan can be aimed from."""
    me, runtime, items, context = place.bot.me, place.bot.runtime, place.body.items, place.bot.context
    if holding is None:
        items.hold_nothing_usable()
    elif not items.hold(holding):
        raise Hindered(f"I have no {holding.name}")
    me.wants_sneak = any(target.sneak for target in plan.targets)
    try:
        await runtime.until(lambda: me.sneaking == me.wants_sneak, 1.0)
        if (aim := plan.aim(place.bot.world, place.body.hands.viewpoint)) is None:
            raise Hindered(OUT_OF_REACH)
        for _ in range(0 if me.looks(aim.look) else _TURN_TICKS):
            me.turn(aim.look)
            await runtime.ticks()
        point = aim.point.offset(*(-part for part in entity.position))
        sneaks = me.holds_sneak
        context.send(Attack(entity.id, sneaks) if strike else UseEntity(entity.id, point, sneaks))
        context.send(Swing())
        await runtime.ticks()
    finally:
        me.wants_sneak = False
