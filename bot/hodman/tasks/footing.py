"""Placing a block to stand on."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from hodman.body import Order, Outcome
from hodman.body.hands import Hands
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos

if TYPE_CHECKING:
    from hodman.tasks.body import Body


async def try_a_click(hands: Hands, order: Order) -> bool:
    """The world says how it went. False if the server has not answered, so that it may yet take effect."""
    try:
        return (await hands.carry_out(order)).outcome is not Outcome.TIMED_OUT
    except HodmanError:
        return True


async def lay_footing(body: Body, cell: BlockPos, state_id: int) -> bool:
    """As `try_a_click`. As in the game, the legs stand on it before the server has confirmed it."""
    hands, legs = body.hands, body.legs
    placing = body.scope.spawn(try_a_click(hands, Order(cell, state_id)))
    try:
        await body.bot.runtime.until(lambda: placing.done or cell in hands.in_flight, math.inf)
        legs.assume({cell: state_id})
        return await placing
    finally:
        legs.assume({})
