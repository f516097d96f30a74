"""Moves a box through the world's collision shapes. An unloaded cell is a wall."""

from __future__ import annotations

from math import floor

from hodman.physics.motion import HEIGHT
from hodman.world import UNKNOWN, BlockView
from hodman.world.views import Bounds, barriers_in
from hodman_protocol.geometry import Vec3
from hodman_protocol.registry import Trait

# The game's 0.3 is a 32-bit float. With less, the server would find a body that touches a wall inside it.
HALF_WIDTH = 0.30000001192092896
_EPSILON = 1e-7
_EDGE_STEP = 0.05
_CUBE = ((0.0, 0.0, 0.0, 1.0, 1.0, 1.0),)
_OFFSET = int(Trait.OFFSET)


def bounds_at(feet: Vec3, height: float = HEIGHT) -> Bounds:
    x, y, z = feet
    return x - HALF_WIDTH, y, z - HALF_WIDTH, x + HALF_WIDTH, y + height, z + HALF_WIDTH


def obstacles(view: BlockView, area: Bounds) -> list[Bounds]:
    """The collision boxes that overlap an area, not counting those that only touch it."""
    x0, y0, z0 = area[0] + _EPSILON, area[1] + _EPSILON, area[2] + _EPSILON
    x1, y1, z1 = area[3] - _EPSILON, area[4] - _EPSILON, area[5] - _EPSILON
    state_at, registry = view.state_id, view.registry
    found = barriers_in(view, (x0, y0, z0, x1, y1, z1))
    # Fences and walls reach half a block into the cell above.
    layers = range(floor(y0 - 0.5), floor(y1) + 1)
    for x in range(floor(x0), floor(x1) + 1):
        for z in range(floor(z0), floor(z1) + 1):
            for y in layers:
                if not (state_id := state_at(x, y, z)):
                    continue
                shape = _CUBE if state_id == UNKNOWN else registry.collision(state_id)
                east, south = float(x), float(z)
                if shape and shape != _CUBE and registry.traits[state_id] & _OFFSET:
                    dx, dz = registry.shape_offset(state_id, x, z)
                    east, south = x + dx, z + dz
                for a, b, c, d, e, f in shape:
                    a, b, c, d, e, f = a + east, b + y, c + south, d + east, e + y, f + south
                    if a < x1 and d > x0 and b < y1 and e > y0 and c < z1 and f > z0:
                        found.append((a, b, c, d, e, f))
    return found


def is_free(view: BlockView, area: Bounds) -> bool:
    return not obstacles(view, area)


def is_supported(view: BlockView, feet: Vec3, depth: float = 0.6) -> bool:
    """Whether there is something to land on within `depth` under the feet."""
    return not is_free(view, bounds_at(feet.offset(0, -depth - 2 * _EPSILON, 0), depth + 2 * _EPSILON))


def footing_at(view: BlockView, feet: Vec3) -> tuple[int, int] | None:
    """The column of the nearest block that the feet rest on."""
    x, y, z = feet
    state_id = view.state_id(floor(x), floor(y - 1e-6), floor(z))
    if state_id != UNKNOWN and view.registry.collision(state_id) == _CUBE:
        return floor(x), floor(z)
    under = obstacles(view, bounds_at(Vec3(x, y - 1e-6, z), 1e-6))
    columns = {(floor((box[0] + box[3]) / 2), floor((box[2] + box[5]) / 2)) for box in under}
    return min(columns, key=lambda at: (at[0] + 0.5 - x) ** 2 + (at[1] + 0.5 - z) ** 2, default=None)


def slide(view: BlockView, body: Bounds, wanted: Vec3, *, on_ground: bool, step_height: float) -> Vec3:
    """As much of a move as is possible, along walls and up steps."""
    moved = _sweep(body, wanted, obstacles(view, _stretched(body, *wanted)))
    landed = wanted.y < 0 and moved.y != wanted.y
    if not (on_ground or landed) or (moved.x == wanted.x and moved.z == wanted.z):
        return moved
    drop = moved.y if landed else 0.0
    body = _moved(body, 1, drop)
    near = obstacles(view, _stretched(body, wanted.x, step_height, wanted.z))
    for height in sorted({box[4] - body[1] for box in near}):
        if 0 < height <= step_height:
            stepped = _sweep(body, Vec3(wanted.x, height, wanted.z), near)
            if stepped.x**2 + stepped.z**2 > moved.x**2 + moved.z**2:
                return stepped.offset(0, drop, 0)
    return moved


def held_at_edge(
    view: BlockView, feet: Vec3, dx: float, dz: float, step_height: float
) -> tuple[float, float]:
    """A sneaking player's move, cut short so that it does not go over an edge."""

    def falls(x: float, z: float) -> bool:
        return not is_supported(view, feet.offset(x, 0, z), step_height)

    while dx and falls(dx, 0):
        dx = _shortened(dx)
    while dz and falls(0, dz):
        dz = _shortened(dz)
    while dx and dz and falls(dx, dz):
        dx, dz = _shortened(dx), _shortened(dz)
    return dx, dz


def _shortened(distance: float) -> float:
    if abs(distance) <= _EDGE_STEP:
        return 0.0
    return distance - _EDGE_STEP if distance > 0 else distance + _EDGE_STEP


def _sweep(body: Bounds, wanted: Vec3, boxes: list[Bounds]) -> Vec3:
    if not boxes:
        return wanted
    moved = [0.0, 0.0, 0.0]
    for axis in (1, 2, 0) if abs(wanted.x) < abs(wanted.z) else (1, 0, 2):
        if wanted[axis]:
            moved[axis] = _clip(body, axis, wanted[axis], boxes)
            body = _moved(body, axis, moved[axis])
    return Vec3(*moved)


def _clip(body: Bounds, axis: int, distance: float, boxes: list[Bounds]) -> float:
    u, v = (axis + 1) % 3, (axis + 2) % 3
    u0, u1, v0, v1 = body[u] + _EPSILON, body[u + 3] - _EPSILON, body[v] + _EPSILON, body[v + 3] - _EPSILON
    forward = distance > 0
    for box in boxes:
        if box[u] < u1 and box[u + 3] > u0 and box[v] < v1 and box[v + 3] > v0:
            if forward:
                if (gap := box[axis] - body[axis + 3]) >= -_EPSILON:
                    distance = min(distance, gap)
            elif (gap := box[axis + 3] - body[axis]) <= _EPSILON:
                distance = max(distance, gap)
    return distance if abs(distance) > _EPSILON else 0.0


def _moved(box: Bounds, axis: int, distance: float) -> Bounds:
    x0, y0, z0, x1, y1, z1 = box
    if axis == 0:
        return x0 + distance, y0, z0, x1 + distance, y1, z1
    if axis == 1:
        return x0, y0 + distance, z0, x1, y1 + distance, z1
    return x0, y0, z0 + distance, x1, y1, z1 + distance


def _stretched(box: Bounds, dx: float, dy: float, dz: float) -> Bounds:
    x0, y0, z0, x1, y1, z1 = box
    return (
        x0 + min(dx, 0),
        y0 + min(dy, 0),
        z0 + min(dz, 0),
        x1 + max(dx, 0),
        y1 + max(dy, 0),
        z1 + max(dz, 0),
    )
