"""Keeps a depth under water, where the keys can only push up, push down or let the body sink."""

from __future__ import annotations

from hodman.physics import Keys, Motion, bounds_at, immersion, is_free, is_supported
from hodman.world import BlockView
from hodman_protocol.geometry import Vec3

# Water lets a body drift on for about this many ticks.
_DRIFT_TICKS = 3
# From further above its level than this, the body is pushed down.
_HIGH = 0.5


def must_duck(view: BlockView, spot: Vec3) -> bool:
    """Whether a spot in the water has too little room for a body that bobs at the surface."""
    return not is_free(view, bounds_at(spot.offset(0, 1, 0))) and immersion(view, bounds_at(spot)).water > 0


def keys_for_depth(view: BlockView, motion: Motion, spot: Vec3, *, sneak: bool = False) -> Keys:
    """Over a floor the body is let down on to it, as digging is five times as quick from there."""
    drifted = motion.position.y + _DRIFT_TICKS * motion.velocity.y
    has_floor = is_supported(view, spot, 0.01)
    rises = motion.position.y < spot.y - 0.01 if has_floor else drifted < spot.y + 0.02
    # A sneak for a click would pull the body down.
    rises = rises or (sneak and not has_floor)
    return Keys(jump=rises, sneak=sneak or (not motion.on_ground and drifted > spot.y + _HIGH))
