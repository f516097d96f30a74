"""One click that is ready to be made, and how to make it from where the player is."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from hodman.placement.clicks import Click
from hodman.placement.sight import AT_THE_EYE, is_in_sight
from hodman.placement.steps import Gesture
from hodman.placement.targets import ANY_LOOK, Bounds, Target
from hodman.world.entities import STANDING_EYE_HEIGHT
from hodman.world.me import SNEAKING_EYE_HEIGHT
from hodman.world.views import BlockView
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack

_HALF_WIDTH = 0.3
_HEIGHT = 1.8
_TOUCHING = 1e-6
_REACH_MARGIN = 0.03
# The server's own ray, for a bucket, comes from rounded angles.
_WOBBLE = 0.01


class Viewpoint(NamedTuple):
    feet: Vec3
    reach: float
    flying: bool = True
    sneaking: bool = False

    def eye(self, sneak: bool | None = None) -> Vec3:
        """Where the eye is when sneaking or not, or as things are if `sneak` is None."""
        crouched = not self.flying and (self.sneaking if sneak is None else sneak)
        x, y, z = self.feet
        return Vec3(x, y + (SNEAKING_EYE_HEIGHT if crouched else STANDING_EYE_HEIGHT), z)

    @property
    def body(self) -> Bounds:
        x, y, z = self.feet
        return x - _HALF_WIDTH, y, z - _HALF_WIDTH, x + _HALF_WIDTH, y + _HEIGHT, z + _HALF_WIDTH


class Aim(NamedTuple):
    clicked: BlockPos
    face: Face
    point: Vec3
    eye: Vec3
    # None if it makes no difference.
    sneak: bool | None

    @property
    def look(self) -> Look:
        return Look.towards(self.eye, self.point)

    @property
    def cursor(self) -> Vec3:
        return self.point.offset(-self.clicked.x, -self.clicked.y, -self.clicked.z)


@dataclass(slots=True, eq=False)
class Plan:
    """The next click at a cell. It holds until the cell or one of its neighbours changes."""

    position: BlockPos
    gesture: Gesture
    # Any one of these will do. None at all means a bare hand.
    items: tuple[ItemStack, ...]
    # The state ids that the click should leave, with `position` first.
    cells: Mapping[BlockPos, int]
    targets: list[Target]
    # The space that must hold no player or mob.
    room: list[Bounds] = field(default_factory=list)
    # The click uses an item up.
    spends: bool = False
    # The forward rule on the real neighbours: whether this very click gives what is wanted.
    check: Callable[[Click], bool] | None = None
    # How many cells away blocks can change the outcome. None that near may be about to change.
    reads_neighbours: int = 0

    @property
    def expected(self) -> int:
        return self.cells[self.position]

    @property
    def needs_turn(self) -> bool:
        """Whether the server reads the player's rotation for this click."""
        return self.gesture is Gesture.CAST or any(target.looks is not ANY_LOOK for target in self.targets)

    def is_obstructed_by(self, box: Bounds) -> bool:
        x0, y0, z0, x1, y1, z1 = box
        y0 += _TOUCHING
        for low_x, low_y, low_z, high_x, high_y, high_z in self.room:
            if x0 < high_x and x1 > low_x and z0 < high_z and z1 > low_z and y0 < high_y and y1 > low_y:
                return True
        return False

    def could(self, viewpoint: Viewpoint) -> bool:
        """Whether reach, side and look allow the click from here. Sight is not tested."""
        reach = viewpoint.reach - _REACH_MARGIN
        for target in self.targets:
            for _ in target.points(viewpoint.eye(target.sneak), reach):
                return not self.is_obstructed_by(viewpoint.body)
        return False

    def aim(
        self, view: BlockView, viewpoint: Viewpoint, changing: Container[tuple[int, int, int]] = ()
    ) -> Aim | None:
        """A way to make the click from here. `changing` cells are neither clicked nor seen through."""
        if self.is_obstructed_by(viewpoint.body):
            return None
        if self.gesture is Gesture.DIG and (eye := viewpoint.eye()).block == self.position:
            # From inside a block, the crosshair is on it wherever it points.
            return Aim(self.position, Face.UP, eye.offset(0, -AT_THE_EYE / 2, 0), eye, None)
        reach = viewpoint.reach - _REACH_MARGIN
        for target in self.targets:
            if target.clicked in changing:
                continue
            eye = viewpoint.eye(target.sneak)
            for point in target.points(eye, reach):
                if not is_in_sight(view, eye, point, changing):
                    continue
                aim = Aim(target.clicked, target.face, point, eye, target.sneak)
                if self.comes_out_right(aim) and (self.gesture is not Gesture.CAST or _is_steady(view, aim)):
                    return aim
        return None

    def comes_out_right(self, aim: Aim, head_yaw: float | None = None) -> bool:
        """`head_yaw` is for asking what happens if the server still has an earlier one."""
        if self.check is None:
            return True
        look = aim.look
        cursor = aim.point.offset(-self.position.x, -self.position.y, -self.position.z)
        head_yaw = look.yaw if head_yaw is None else head_yaw
        return self.check(
            Click(aim.face, cursor, look, head_yaw, bool(aim.sneak), aim.clicked == self.position)
        )

    def allows(self, aim: Aim, earlier: Plan) -> bool:
        """Whether an aim that was found for an earlier plan of this cell does the same for this one."""
        if (self.cells, self.items) != (earlier.cells, earlier.items):
            return False
        return any(
            (clicked, face, sneak) == (aim.clicked, aim.face, aim.sneak)
            and all(patch[axis] <= aim.point[axis] <= patch[axis + 3] for axis in range(3))
            for clicked, face, patch, _, sneak in self.targets
        )

    def stances(self, reach: float, flying: bool = True) -> Iterator[BlockPos]:
        """Cells, nearest first, where the feet could be for this click. Room and sight are not tested."""
        for dx, dy, dz in _offsets_within(reach):
            feet = self.position.offset(dx, dy, dz)
            if self.could(Viewpoint(feet.floor_centre, reach, flying)):
                yield feet


def _is_steady(view: BlockView, aim: Aim) -> bool:
    """Whether the ray still arrives if it is slightly off."""
    normal = aim.face.vector
    for axis, amount in itertools.product(range(3), (-_WOBBLE, _WOBBLE)):
        shift = [amount * (index == axis) for index in range(3)]
        if not normal[axis] and not is_in_sight(view, aim.eye, aim.point.offset(*shift)):
            return False
    return True


@functools.cache
def _offsets_within(reach: float) -> list[tuple[int, int, int]]:
    def distance(offset: tuple[int, int, int]) -> float:
        return math.hypot(offset[0], offset[1] + STANDING_EYE_HEIGHT - 0.5, offset[2])

    span = range(-math.ceil(reach) - 2, math.ceil(reach) + 2)
    offsets = ((dx, dy, dz) for dy in reversed(span) for dz in span for dx in span)
    return sorted((offset for offset in offsets if distance(offset) <= reach + 0.9), key=distance)
