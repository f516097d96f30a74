"""Points along lines, rings and boxes."""

import itertools
import math

import numpy as np

from hodman_features.render.renderable import Points
from hodman_protocol.geometry import Box, Vec3

Corner = tuple[float, float, float]


def line(start: Corner, end: Corner, spacing: float) -> Points:
    """Both ends, and points between them at most `spacing` apart."""
    return np.linspace(start, end, math.ceil(math.dist(start, end) / spacing - 1e-9) + 1)


def ring(radius: float, height: float, count: int, *, turned: float = 0.0) -> Points:
    angles = turned + np.arange(count) * (2 * math.pi / count)
    return np.column_stack([radius * np.cos(angles), np.full(count, height), radius * np.sin(angles)])


def edges(low: Corner, high: Corner, spacing: float) -> Points:
    """The twelve edges of a cuboid, each point once."""
    corners = [(x, y, z) for x, y, z in itertools.product(*zip(low, high, strict=True))]
    pairs = ((index, index | bit) for index in range(8) for bit in (1, 2, 4) if not index & bit)
    return unique(np.concatenate([line(corners[first], corners[second], spacing) for first, second in pairs]))


def outline(box: Box, most: int, *, outset: float = 0.0) -> Points:
    """Round a box of blocks: its corners, and as many points along its edges as `most` allows."""
    spacing = max(0.5, 4 * (sum(box.size) + 6 * outset) / max(most - 8, 1e-6))
    low, high = Vec3(*box.low), Vec3(*box.high.offset(1, 1, 1))
    return edges(low.offset(-outset, -outset, -outset), high.offset(outset, outset, outset), spacing)


def unique(points: Points) -> Points:
    return np.unique(points.round(3) + 0.0, axis=0)
