"""One tick of a player's movement, as the vanilla client computes it. Pure."""

from hodman.physics.collision import HALF_WIDTH, bounds_at, is_free, is_supported
from hodman.physics.motion import Keys, Motion, Stats
from hodman.physics.surroundings import immersion, is_on_ladder, is_under_water
from hodman.physics.travel import NEGLIGIBLE, drag, grip, step

__all__ = [
    "HALF_WIDTH",
    "NEGLIGIBLE",
    "Keys",
    "Motion",
    "Stats",
    "bounds_at",
    "drag",
    "grip",
    "immersion",
    "is_free",
    "is_on_ladder",
    "is_supported",
    "is_under_water",
    "step",
]
