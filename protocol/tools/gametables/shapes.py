"""Block shapes, and which faces they make sturdy."""

from __future__ import annotations

import functools
import itertools
import re

from hodman_protocol.geometry import Face
from hodman_protocol.registry.types import SUPPORT_SHIFT, Shape

CUBE: Shape = ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),)

_Rectangle = tuple[float, float, float, float]
_WHOLE: list[_Rectangle] = [(0, 0, 1, 1)]
_RIM: list[_Rectangle] = [(0, 0, 1, 2 / 16), (0, 14 / 16, 1, 1), (0, 0, 2 / 16, 1), (14 / 16, 0, 1, 1)]
# The post that centre support must cover, seen along each axis.
_POST: dict[str, list[_Rectangle]] = {
    "x": [(0, 7 / 16, 10 / 16, 9 / 16)],
    "y": [(7 / 16, 7 / 16, 9 / 16, 9 / 16)],
    "z": [(7 / 16, 0, 9 / 16, 10 / 16)],
}


@functools.cache
def parse_shape(text: str) -> Shape:
    """Read `[AABB[0.0, 0.0, 0.0] -> [1.0, 0.5, 1.0], ...]`."""
    numbers = iter(round(float(number), 7) for number in re.findall(r"-?\d[\d.]*(?:E-?\d+)?", text))
    return tuple(zip(numbers, numbers, numbers, numbers, numbers, numbers, strict=True))


def centred(shape: Shape) -> Shape:
    """Undo the shift of an offset block, whose shape was measured at one position."""
    if not shape:
        return shape
    dx = 0.5 - (min(box[0] for box in shape) + max(box[3] for box in shape)) / 2
    dz = 0.5 - (min(box[2] for box in shape) + max(box[5] for box in shape)) / 2
    return tuple((x0 + dx, y0, z0 + dz, x1 + dx, y1, z1 + dz) for x0, y0, z0, x1, y1, z1 in shape)


@functools.cache
def sturdy_faces(shape: Shape) -> int:
    bits = 0
    for face in Face:
        touching = _touching(shape, face)
        needs = {"full": _WHOLE, "centre": _POST[face.axis], "rigid": _WHOLE if face.is_horizontal else _RIM}
        for support, shift in SUPPORT_SHIFT.items():
            if all(_covers(touching, rectangle) for rectangle in needs[support]):
                bits |= 1 << (shift + face)
    return bits


def _touching(shape: Shape, face: Face) -> list[_Rectangle]:
    axis = "xyz".index(face.axis)
    depth = 0.9999999 if face.vector[axis] > 0 else 0.0000001
    u, v = (other for other in range(3) if other != axis)
    return [(box[u], box[v], box[u + 3], box[v + 3]) for box in shape if box[axis] <= depth <= box[axis + 3]]


def _covers(rectangles: list[_Rectangle], wanted: _Rectangle) -> bool:
    def midpoints(axis: int) -> list[float]:
        low, high = wanted[axis], wanted[axis + 2]
        edges = {low, high} | {edge for each in rectangles for edge in each[axis::2] if low < edge < high}
        return [(first + second) / 2 for first, second in itertools.pairwise(sorted(edges))]

    return all(
        any(u0 < u < u1 and v0 < v < v1 for u0, v0, u1, v1 in rectangles)
        for u, v in itertools.product(midpoints(0), midpoints(1))
    )
