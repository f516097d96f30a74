"""The 24 ways in which a structure can lie, their mirror images, and what they do to cells and states."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hodman_features.schematics import transform_state
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos

# A quarter turn, clockwise as seen from the east, from above and from the south.
_QUARTER = {
    "X": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "Y": np.array([[0, 0, -1], [0, 1, 0], [1, 0, 0]]),
    "Z": np.array([[0, 1, 0], [-1, 0, 0], [0, 0, 1]]),
}
_TIPS = {
    "Y": ("Y", 0),
    "X": ("Z", 90),
    "X_FLIP": ("Z", 270),
    "Z": ("X", 270),
    "Z_FLIP": ("X", 90),
    "Y_FLIP": ("X", 180),
}
_TOPS = {"X": "east", "X_FLIP": "west", "Z": "south", "Z_FLIP": "north"}
_UPSIDE_DOWN = {"top": "bottom", "bottom": "top", "floor": "ceiling", "ceiling": "floor"}
_ANGLES = (0, 90, 180, 270)


@dataclass(frozen=True, slots=True)
class Orientation:
    """The pattern is mirrored east to west if `mirrored`, tipped until its top points along `axis`, and then
    turned by `rotation` degrees about that axis.

    `axis` is "Y" (upright), "X", "Z", one of those with "_FLIP" for the negative direction, or "NONE" for
    what has no shape.
    """

    axis: str = "Y"
    rotation: int = 0
    mirrored: bool = False

    @property
    def tipped(self) -> bool:
        return self.axis not in ("Y", "NONE")

    def apply(self, offset: BlockPos) -> BlockPos:
        """Where a cell of the pattern, given from the origin, lies from the origin in the world."""
        return BlockPos(*(_matrix(self) @ offset).tolist())

    def __str__(self) -> str:
        """Empty for a pattern that lies as it was written."""
        words = ["mirrored"] if self.mirrored else []
        if self.tipped:
            words.append(f"top to the {_TOPS[self.axis]}" if self.axis in _TOPS else "upside down")
        if self.rotation:
            words.append(f"rotated {self.rotation}")
        return ", ".join(words)


MODES = {
    "none": (Orientation(),),
    "horizontal": tuple(Orientation("Y", angle) for angle in _ANGLES),
    "all": tuple(Orientation(axis, angle) for axis in _TIPS for angle in _ANGLES),
}


def turned_about(axis: str, angle: int) -> Orientation:
    wanted = _turn(axis, angle)
    return next(each for each in MODES["all"] if np.array_equal(_matrix(each), wanted))


def turn_grid(orientation: Orientation, grid: NDArray[Any]) -> NDArray[Any]:
    """A view of a [y, z, x] grid as it lies in the world."""
    rows = _matrix(orientation)[[1, 2, 0]][:, [1, 2, 0]]
    backwards = tuple(np.flatnonzero(rows.sum(axis=1) < 0).tolist())
    return np.flip(grid.transpose(np.abs(rows).argmax(axis=1)), backwards)


def turn_properties(orientation: Orientation, properties: Mapping[str, str]) -> Mapping[str, str]:
    """What cannot lie that way, such as a slab's half on its side, stays as it is."""
    state = transform_state(
        BlockState("any", properties),
        rotation=0 if orientation.tipped else orientation.rotation,
        mirror="x" if orientation.mirrored else None,
    )
    if not orientation.tipped:
        return state.properties
    tip = Orientation(orientation.axis, orientation.rotation)
    face_of = {face.vector: face for face in FACES}
    sides = {face.label: face_of[tip.apply(face.vector)].label for face in FACES}
    axes = {face.axis: face_of[tip.apply(face.vector)].axis for face in FACES}
    changes = {"facing": sides, "vertical_direction": sides, "axis": axes}
    if tip.axis == "Y_FLIP":
        changes |= dict.fromkeys(("half", "type", "face"), _UPSIDE_DOWN)
    return {
        sides.get(key, key): changes.get(key, {}).get(value, value) for key, value in state.properties.items()
    }


@cache
def _matrix(orientation: Orientation) -> NDArray[np.int64]:
    axis = "Y" if orientation.axis == "NONE" else orientation.axis
    mirror = np.diag([-1 if orientation.mirrored else 1, 1, 1])
    matrix: NDArray[np.int64] = _turn(axis[0], orientation.rotation) @ _turn(*_TIPS[axis]) @ mirror
    return matrix


def _turn(axis: str, angle: int) -> NDArray[np.int64]:
    return np.linalg.matrix_power(_QUARTER[axis], angle // 90 % 4)
