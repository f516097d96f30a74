"""Stops on a given spot, though a key cannot be pressed in part.

One tick of a key shifts the place where the body would come to rest by a fixed length, in any direction that
the yaw gives it. Two ticks therefore reach any spot within twice that length.
"""

from __future__ import annotations

import cmath
import math

from hodman.body.stride import Wish
from hodman.physics import Keys, Motion, Stats, drag, grip, is_supported, step
from hodman.world import BlockView
from hodman_protocol.geometry import Vec3

_NEAR_ENOUGH = 0.015
# In ticks of a key. From more speed than a sprint's, as on ice, braking is quicker than gliding.
_FASTEST_GLIDE = 1.7


def stop_at(view: BlockView, motion: Motion, spot: Vec3, keys: Keys, stats: Stats) -> Wish | None:
    """For a body on the ground. None while it is too far off, or too fast."""
    strength, glide = grip(view, motion, keys, stats), 1 / (1 - drag(view, motion))
    shift, miss = strength * glide, _miss(motion, spot, glide)
    if abs(miss) > 2 * shift or math.hypot(*motion.velocity[::2]) > _FASTEST_GLIDE * strength:
        return None
    if abs(miss) <= _NEAR_ENOUGH:
        return Wish(keys, keeps_footing=True)
    aside = 0.0 if abs(abs(miss) - shift) <= _NEAR_ENOUGH else math.acos(abs(miss) / (2 * shift))

    def drawbacks(heading: complex) -> tuple[bool, bool, float]:
        after = step(view, motion, keys._replace(x=heading.real, z=heading.imag), stats)
        return not is_supported(view, after.position, 0.01), after.against_wall, math.hypot(*after.velocity)

    headings = [cmath.rect(1, cmath.phase(miss) + turn) for turn in (aside, -aside)]
    best = min(headings, key=drawbacks) if aside else headings[0]
    return Wish(keys._replace(x=best.real, z=best.imag), is_exact=True, keeps_footing=True)


def _miss(motion: Motion, spot: Vec3, glide: float) -> complex:
    """From where the body would come to rest, to the spot."""
    (x, _, z), (dx, _, dz) = motion.position, motion.velocity
    return complex(spot.x - x - dx * glide, spot.z - z - dz * glide)
