"""Boxes that move through the world, and rays cast into it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Registry, Trait

# Lowest x, y and z, then highest.
Bounds = Sequence[float]
ShapeAt = Callable[[BlockPos], Sequence[Bounds]]

WHOLE_CELL: tuple[Bounds, ...] = ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),)
_EPSILON = 1e-7
_NO_COLLISION = int(Trait.NO_COLLISION)
_OFFSET = int(Trait.OFFSET)
# By axis: the face that a ray meets when it runs towards higher values, and towards lower ones.
_ENTERED = ((Face.WEST, Face.EAST), (Face.DOWN, Face.UP), (Face.NORTH, Face.SOUTH))


class Hit(NamedTuple):
    position: BlockPos
    face: Face
    point: Vec3
    inside: bool = False


def body(feet: Vec3, width: float, height: float) -> Bounds:
    x, y, z = feet
    half = width / 2
    return x - half, y, z - half, x + half, y + height, z + half


def shifted(box: Bounds, x: float, y: float, z: float) -> Bounds:
    return box[0] + x, box[1] + y, box[2] + z, box[3] + x, box[4] + y, box[5] + z


def grown(box: Bounds, sideways: float, vertically: float) -> Bounds:
    s, v = sideways, vertically
    return box[0] - s, box[1] - v, box[2] - s, box[3] + s, box[4] + v, box[5] + s


def overlaps(a: Bounds, b: Bounds) -> bool:
    e = _EPSILON
    return (
        a[0] + e < b[3]
        and b[0] + e < a[3]
        and a[1] + e < b[4]
        and b[1] + e < a[4]
        and a[2] + e < b[5]
        and b[2] + e < a[5]
    )


def cells_of(box: Bounds) -> Iterator[tuple[int, int, int]]:
    x0, y0, z0, x1, y1, z1 = map(math.floor, box)
    for y in range(y0, y1 + 1):
        for z in range(z0, z1 + 1):
            for x in range(x0, x1 + 1):
                yield x, y, z


def placed(world: World, state_id: int, x: int, z: int, shape: Sequence[Bounds]) -> Sequence[Bounds]:
    """A shape as it stands in this column: bamboo, dripstone and flowers are off centre."""
    if not world.traits[state_id] & _OFFSET:
        return shape
    dx, dz = world.registry.shape_offset(state_id, x, z)
    return [shifted(box, dx, 0, dz) for box in shape]


def outline(world: World, position: BlockPos) -> Sequence[Bounds]:
    state_id = world.id_at(*position)
    return placed(world, state_id, position.x, position.z, world.registry.outline(state_id))


def obstacles(world: World, area: Bounds, *, standing_at: float | None = None) -> list[Bounds]:
    """The collision boxes in an area. Scaffolding holds only what is `standing_at` or above its top."""
    found = []
    traits, id_at, registry = world.traits, world.id_at, world.registry
    scaffolding = registry.blocks["scaffolding"].state_ids
    # Fences and walls reach half a block into the cell above.
    for x, y, z in cells_of((area[0], area[1] - 0.5, *area[2:])):
        state_id = id_at(x, y, z)
        if state_id in scaffolding:
            holds = standing_at is not None and standing_at > y + 1 - 1e-5
            shape: Sequence[Bounds] = ((0, 0.875, 0, 1, 1, 1),) if holds else ()
        elif traits[state_id] & _NO_COLLISION:
            continue
        else:
            shape = placed(world, state_id, x, z, registry.collision(state_id))
        found += [box for part in shape if overlaps(box := shifted(part, x, y, z), area)]
    return found


def swept(box: Bounds, x: float, y: float, z: float) -> Bounds:
    moved = shifted(box, x, y, z)
    return (*map(min, box[:3], moved[:3]), *map(max, box[3:], moved[3:]))


def slide(box: Bounds, delta: Vec3, walls: Sequence[Bounds]) -> Vec3:
    """How far a box gets: vertically first, then along the longer of its sideways steps."""
    moved = [0.0, 0.0, 0.0]
    for axis in (1, 2, 0) if abs(delta.x) < abs(delta.z) else (1, 0, 2):
        moved[axis] = _clip(shifted(box, *moved), axis, delta[axis], walls)
    return Vec3(*moved)


def _clip(box: Bounds, axis: int, distance: float, walls: Iterable[Bounds]) -> float:
    others = ((axis + 1) % 3, (axis + 2) % 3)
    for wall in walls:
        if all(box[i] + _EPSILON < wall[i + 3] and wall[i] + _EPSILON < box[i + 3] for i in others):
            if distance > 0 and (gap := wall[axis] - box[axis + 3]) >= -_EPSILON:
                distance = min(distance, max(gap, 0.0))
            elif distance < 0 and (gap := wall[axis + 3] - box[axis]) <= _EPSILON:
                distance = max(distance, min(gap, 0.0))
    return distance


def distance_to_cell(point: Vec3, cell: BlockPos) -> float:
    return math.hypot(*(max(low - at, at - low - 1, 0.0) for at, low in zip(point, cell, strict=True)))


def covers(shape: Sequence[Bounds], face: Face, points: Iterable[tuple[float, float]]) -> bool:
    """Whether a shape has all these points on a face. They are given along the other two axes, in order."""
    axis = "xyz".index(face.axis)
    u, v = (other for other in range(3) if other != axis)
    high = face.vector[axis] > 0
    flush = [box for box in shape if (box[axis + 3] >= 1 if high else box[axis] <= 0)]
    return all(any(b[u] <= p <= b[u + 3] and b[v] <= q <= b[v + 3] for b in flush) for p, q in points)


_FACE_POINTS = tuple((u, v) for u in (0.01, 0.25, 0.5, 0.75, 0.99) for v in (0.01, 0.25, 0.5, 0.75, 0.99))


def has_full_face(world: World, position: BlockPos, face: Face) -> bool:
    """Whether the collision shape fills that face, as leaves do though they are not sturdy."""
    return _fills(world.registry, world.id_at(*position), face)


@cache
def _fills(registry: Registry, state_id: int, face: Face) -> bool:
    return covers(registry.collision(state_id), face, _FACE_POINTS)


def cast(eye: Vec3, direction: Vec3, length: float, shape_at: ShapeAt) -> Hit | None:
    """The first shape along a ray. `direction` is a unit vector."""
    cell = list(eye.block)
    steps = [1 if part > 0 else -1 for part in direction]
    strides = [abs(1 / part) if part else math.inf for part in direction]
    borders = [
        (cell[axis] + (part > 0) - eye[axis]) / part if part else math.inf
        for axis, part in enumerate(direction)
    ]
    travelled = 0.0
    while travelled <= length:
        position = BlockPos(*cell)
        if (shape := shape_at(position)) and (hit := _strike(eye, direction, length, position, shape)):
            return hit
        travelled = min(borders)
        axis = borders.index(travelled)
        cell[axis] += steps[axis]
        borders[axis] += strides[axis]
    return None


def _strike(eye: Vec3, direction: Vec3, length: float, cell: BlockPos, shape: Sequence[Bounds]) -> Hit | None:
    entries = [entry for box in shape if (entry := enter(eye, direction, shifted(box, *cell)))]
    if not entries:
        return None
    distance, axis = min(entries)
    if distance > length:
        return None
    point = eye.offset(*(part * max(distance, 0.0) for part in direction))
    return Hit(cell, _ENTERED[axis][direction[axis] < 0], point, inside=distance < 0)


def enter(eye: Vec3, direction: Vec3, box: Bounds) -> tuple[float, int] | None:
    near, far, entered = -math.inf, math.inf, 0
    for axis, part in enumerate(direction):
        low, high = box[axis] - eye[axis], box[axis + 3] - eye[axis]
        if abs(part) < 1e-12:
            if low > 0 or high < 0:
                return None
            continue
        first, last = (low / part, high / part) if part > 0 else (high / part, low / part)
        if first > near:
            near, entered = first, axis
        far = min(far, last)
    return (near, entered) if near <= far + _EPSILON and far > 0 else None
