"""A dig that takes time."""

from __future__ import annotations

from dataclasses import dataclass

from hodman.body.context import Context
from hodman.body.orders import Order
from hodman.physics import is_under_water
from hodman.placement import Aim, Digger, Plan, progress_per_tick

# What the vanilla client waits after a block that took time.
REST_TICKS = 5
# A server that sets the speed to nothing may be timing the dig itself.
_PATIENCE_TICKS = 200


@dataclass(slots=True, eq=False)
class Dig:
    order: Order
    plan: Plan
    aim: Aim
    before: int
    is_offered: bool
    progress: float = 0.0
    ticks: int = 0
    last_speed: float = 0.0

    @property
    def is_futile(self) -> bool:
        return self.ticks > _PATIENCE_TICKS and self.last_speed <= 0


def efficiency_in_hand(context: Context) -> int:
    held = context.inventory.held
    return dict(held.enchantments).get("efficiency", 0) if held else 0


def digging_speed(context: Context, state_id: int) -> float:
    """The share of this block that a tick digs, with what is in the hand and where the body is now."""
    me, world = context.me, context.world
    if me.is_creative:
        return 1.0
    registry = world.registry
    digger = Digger(
        tool=context.inventory.held,
        on_ground=me.on_ground,
        eyes_in_water=is_under_water(world, me.eye),
        effects=me.effects,
        break_speed=me.attribute("block_break_speed", 1.0),
    )
    return progress_per_tick(registry, registry.block_of(state_id), digger)
