"""Where a path may end. A goal is a set of cells for the feet."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from hodman.world import STANDING_EYE_HEIGHT
from hodman_protocol.geometry import BlockPos, Box, Vec3

Mask = NDArray[np.bool_]


class Goal(Protocol):
    @property
    def bounds(self) -> Box | None:
        """A box round all of its cells, which guides the search. None if they lie on every side."""

    def mask(self, box: Box) -> Mask:
        """Which cells of the box belong to it, as [y, z, x]."""


@dataclass(frozen=True, slots=True)
class Near:
    """Within so many blocks of a cell. With 0, the cell itself."""

    target: BlockPos
    within: float = 0

    @property
    def bounds(self) -> Box:
        return Box(self.target, self.target).grown(math.floor(self.within))

    def mask(self, box: Box) -> Mask:
        return _ball(box, self.bounds, Vec3(*self.target), self.within)


@dataclass(frozen=True, slots=True)
class InReach:
    """With the eyes within reach of a block's centre, and the body not in it. It may be out of sight."""

    target: BlockPos
    reach: float = 4.0

    @property
    def bounds(self) -> Box:
        feet = self.target.offset(0, -1, 0)
        return Box(feet, feet).grown(math.ceil(self.reach))

    def mask(self, box: Box) -> Mask:
        x, y, z = self.target
        near = _ball(box, self.bounds, Vec3(x, y + 0.5 - STANDING_EYE_HEIGHT, z), self.reach)
        return near & ~AnyOf((self.target, self.target.offset(0, -1, 0))).mask(box)


@dataclass(frozen=True, slots=True)
class AnyOf:
    """Whichever of these cells is the quickest to get to. There must be at least one."""

    cells: Collection[BlockPos]

    @property
    def bounds(self) -> Box:
        axes = list(zip(*self.cells, strict=True))
        return Box(BlockPos(*map(min, axes)), BlockPos(*map(max, axes)))

    def mask(self, box: Box) -> Mask:
        mask = _nothing(box)
        x, y, z = box.low
        for cell in self.cells:
            if cell in box:
                mask[cell.y - y, cell.z - z, cell.x - x] = True
        return mask


@dataclass(frozen=True, slots=True)
class Inside:
    """With the feet anywhere in a box."""

    bounds: Box

    def mask(self, box: Box) -> Mask:
        mask = _nothing(box)
        if part := box.overlap(self.bounds):
            mask[box.slices_of(part)] = True
        return mask


@dataclass(frozen=True, slots=True)
class Outside:
    """With neither the feet nor the head in a box."""

    area: Box

    @property
    def bounds(self) -> None:
        return None

    def mask(self, box: Box) -> Mask:
        mask = ~_nothing(box)
        if inside := box.overlap(Box(self.area.low.offset(0, -1, 0), self.area.high)):
            mask[box.slices_of(inside)] = False
        return mask


def _nothing(box: Box) -> Mask:
    width, height, depth = box.size
    return np.zeros((height, depth, width), np.bool_)


def _ball(box: Box, bounds: Box, centre: Vec3, radius: float) -> Mask:
    mask = _nothing(box)
    if part := box.overlap(bounds):
        low, high = part.low, part.high
        y, z, x = np.ogrid[low.y : high.y + 1, low.z : high.z + 1, low.x : high.x + 1]
        squared = (x - centre.x) ** 2 + (y - centre.y) ** 2 + (z - centre.z) ** 2
        mask[box.slices_of(part)] = squared <= radius**2 + 1e-9
    return mask
