"""Keeps the eyes off an enderman's."""

from __future__ import annotations

import math

from hodman import Bot
from hodman_protocol.geometry import Look

_SEES_FROM, _EYE_HEIGHT = 66.0, 2.55
# The game's figure, and degrees to spare for where it has got to since the server last said.
_STARE, _SPARE = 0.025, 3.0


def avert_eyes(bot: Bot) -> None:
    """Only the pitch changes, so that no step does."""
    me = bot.me
    for mob in bot.world.entities.values():
        if mob.kind != "enderman" or mob.is_aggressive or me.driven or me.may_fly:
            continue
        eyes = mob.position.offset(0, _EYE_HEIGHT, 0)
        if not 0.5 < (distance := me.eye.distance_to(eyes)) < _SEES_FROM:
            continue
        stare, cone = Look.towards(me.eye, eyes), math.degrees(math.acos(1 - _STARE / distance)) + _SPARE
        along = sum(a * b for a, b in zip(stare.direction, me.look.direction, strict=True))
        if along > math.cos(math.radians(cone)):
            below = stare.pitch + cone + 1
            me.look = Look(me.look.yaw, below if below <= 90 else stare.pitch - cone - 1)
