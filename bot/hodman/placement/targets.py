"""Patches of a block's surface that are worth clicking, and the points on them that suit an eye."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from hodman_protocol.geometry import HORIZONTAL_FACES, BlockPos, Face, Vec3
from hodman_protocol.registry import Shape

Bounds: TypeAlias = tuple[float, float, float, float, float, float]

EVERYWHERE: Bounds = (-1.0, -1.0, -1.0, 2.0, 2.0, 2.0)
DOWNWARDS, LEVEL, UPWARDS = -1, 0, 1
ALL_TILTS = frozenset({DOWNWARDS, LEVEL, UPWARDS})

_AXIS = (1, 1, 2, 2, 0, 0)
# Unequal, so that a ray between cell centres never runs exactly through an edge, where servers could differ.
_INSETS = (0.083, 0.089, 0.097)
_NARROW_INSET = 0.311
_OFF_CENTRE = (0.513, 0.481, 0.523)
# How far in front of a face the eye must be.
_GRAZING = 0.04
# Degrees kept clear of the border between two facings.
_YAW_MARGIN = 1.0
_TILT_MARGIN = 1.04


class Looks(NamedTuple):
    """The ways that a player may look while clicking."""

    # The compass is cut into this many sectors, with sector 0 centred on south. One means any yaw.
    sectors: int = 1
    yaws: frozenset[int] = frozenset({0})
    # Whether the six-way look is down, level or up.
    tilts: frozenset[int] = ALL_TILTS

    @classmethod
    def heading(cls, headings: tuple[Face, ...]) -> Looks:
        return cls(4, frozenset(map(HORIZONTAL_FACES.index, headings)))

    @property
    def headings(self) -> frozenset[Face]:
        if self.sectors == 1:
            return frozenset(HORIZONTAL_FACES)
        return frozenset(HORIZONTAL_FACES[math.floor(yaw * 4 / self.sectors + 0.5) & 3] for yaw in self.yaws)

    def allow(self, dx: float, dy: float, dz: float) -> bool:
        sectors, yaws, tilts = self
        if len(tilts) < 3:
            flat, steep = max(abs(dx), abs(dz)), abs(dy)
            if steep > flat * _TILT_MARGIN:
                if (UPWARDS if dy > 0 else DOWNWARDS) not in tilts:
                    return False
            elif steep * _TILT_MARGIN > flat or LEVEL not in tilts:
                return False
        if sectors == 1:
            return True
        if dx * dx + dz * dz < 0.0025:
            return False
        sector = math.atan2(-dx, dz) / math.tau * sectors + 0.5
        margin = _YAW_MARGIN / 360 * sectors
        return math.floor(sector - margin) % sectors in yaws and math.floor(sector + margin) % sectors in yaws


ANY_LOOK = Looks()


class Target(NamedTuple):
    """A flat patch of one face of a block, in the world's coordinates."""

    clicked: BlockPos
    face: Face
    patch: Bounds
    looks: Looks = ANY_LOOK
    # None if it makes no difference.
    sneak: bool | None = None

    def points(self, eye: Vec3, reach: float) -> Iterator[Vec3]:
        """Points of the patch that face this eye, are in reach and give a right look. Sight is not tested."""
        _, face, patch, looks, _ = self
        ahead = eye[_AXIS[face]] - patch[_AXIS[face]]
        if (ahead if face & 1 else -ahead) < _GRAZING:
            return
        ex, ey, ez = eye
        x0, y0, z0, x1, y1, z1 = patch
        nearest = (
            x0 if ex < x0 else x1 if ex > x1 else ex,
            y0 if ey < y0 else y1 if ey > y1 else ey,
            z0 if ez < z0 else z1 if ez > z1 else ez,
        )
        if math.dist(nearest, eye) > reach:
            return
        free = looks is ANY_LOOK
        for point in self._candidates(eye, nearest):
            x, y, z = point
            if (free or looks.allow(x - ex, y - ey, z - ez)) and math.dist(point, eye) <= reach:
                yield Vec3(x, y, z)

    def _candidates(
        self, eye: Vec3, nearest: tuple[float, float, float]
    ) -> Iterator[tuple[float, float, float]]:
        x0, y0, z0, x1, y1, z1 = self.patch
        x, y, z = (
            x0 + (x1 - x0) * _OFF_CENTRE[0],
            y0 + (y1 - y0) * _OFF_CENTRE[1],
            z0 + (z1 - z0) * _OFF_CENTRE[2],
        )
        yield x, y, z
        yield nearest
        if y0 != y1:
            yield from ((x0, y1, z0), (x1, y1, z1), (x0, y0, z0), (x1, y0, z1))
            return
        if self.looks.sectors > 1:
            # From above or below, any yaw can be had by aiming a little way along it.
            for yaw in self.looks.yaws:
                angle = yaw * math.tau / self.looks.sectors
                east, south = -math.sin(angle), math.cos(angle)
                along = max(0.25, (x - eye.x) * east + (z - eye.z) * south)
                yield min(max(eye.x + east * along, x0), x1), y, min(max(eye.z + south * along, z0), z1)
        yield from ((x0, y, z0), (x1, y, z1), (x0, y, z1), (x1, y, z0))


def outer_boxes(shape: Shape, face: Face) -> Shape:
    """Those that reach that side of their cell."""
    return tuple(box for box in shape if box[_AXIS[face] + 3 * (face & 1)] == face & 1)


def patches_of(shape: Shape, cell: BlockPos, face: Face, within: Bounds = EVERYWHERE) -> list[Bounds]:
    """The sides of a shape's boxes that look along `face`, cut to `within` and kept off their edges."""
    normal = _AXIS[face]
    patches = []
    for box in shape:
        low, high = [0.0] * 3, [0.0] * 3
        for axis in range(3):
            if axis == normal:
                low[axis] = high[axis] = cell[axis] + box[axis + 3 * (face & 1)]
                continue
            start, end = max(box[axis], within[axis], 0.0), min(box[axis + 3], within[axis + 3], 1.0)
            if end <= start:
                break
            inset = min(_INSETS[axis], (end - start) * _NARROW_INSET)
            low[axis], high[axis] = cell[axis] + start + inset, cell[axis] + end - inset
        else:
            patches.append((low[0], low[1], low[2], high[0], high[1], high[2]))
    return patches
