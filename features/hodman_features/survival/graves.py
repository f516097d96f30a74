"""Where the items of a death come to lie."""

import math

from hodman import Box, Vec3

# On level ground, and at most, as the air slows them.
# A stalled server has the bot up to six blocks behind.
_NEAREST, _FURTHEST = 16.0, 28.0
_DEEPEST = 64


def is_flung_from(grave: Vec3, point: Vec3) -> bool:
    """The further they fall, the further they fly."""
    reach = min(_FURTHEST, _NEAREST + 2 * math.sqrt(max(0.0, grave.y - point.y)))
    return math.hypot(point.x - grave.x, point.z - grave.z) <= reach


def surroundings(grave: Vec3, margin: int) -> Box:
    """With the ground below, as the place itself may be in mid-air."""
    return Box(grave.block.offset(0, -_DEEPEST, 0), grave.block).grown(margin)
