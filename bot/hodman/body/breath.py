"""Counts the bot's air, as the game does."""

from __future__ import annotations

from hodman.physics import is_under_water
from hodman.world import FULL_AIR, Me, World

_A_GULP, _USUAL_TICK_RATE = 4, 20
_GILLS = ("water_breathing", "conduit_power")


def breathe(world: World, me: Me) -> None:
    """One tick. What air it has on arrival is not known, so it counts on none."""
    me.is_under_water = me.in_world and is_under_water(world, me.eye)
    if not me.in_world:
        me.air = 0
    elif me.is_under_water and not me.may_fly and me.effects.keys().isdisjoint(_GILLS):
        me.air = max(me.air - 1, 0)
    else:
        me.air = min(me.air + _A_GULP * min(me.server_tick_rate / _USUAL_TICK_RATE, 1), FULL_AIR)
