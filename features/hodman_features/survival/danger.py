"""What hurts, and where to go to be out of its way."""

from __future__ import annotations

from hodman import Box, Vec3
from hodman.paths import Outside
from hodman.world import World
from hodman_protocol.registry import MONSTERS

# As far as a skeleton shoots.
_THREAT_RANGE = 16
_FROM_A_MOB, _FROM_A_PLACE = 18, 5


def nearest_threat(world: World, here: Vec3) -> Vec3 | None:
    mobs = (entity.position for entity in world.entities.values() if entity.kind in MONSTERS)
    return min(
        (mob for mob in mobs if mob.distance_to(here) <= _THREAT_RANGE), key=here.distance_to, default=None
    )


def safety(world: World, here: Vec3) -> Outside:
    """Well away from the nearest monster or, if there is none, from where it hurt."""
    threat = nearest_threat(world, here)
    cell = (threat or here).block
    return Outside(Box(cell, cell).grown(_FROM_A_MOB if threat else _FROM_A_PLACE))
