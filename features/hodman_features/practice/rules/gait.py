"""Where one tick of keys takes a player who is not flying. It is this server's own account of the physics."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hodman_features.practice.rules.blocks import fluids
from hodman_features.practice.state.game import CROUCHING, STANDING
from hodman_features.practice.state.shapes import (
    Bounds,
    body,
    cells_of,
    grown,
    obstacles,
    overlaps,
    shifted,
    slide,
    swept,
)
from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import BlockType, Trait

STEP_HEIGHT = 0.6
# What a tick leaves of the speed with which a ladder is climbed.
CLIMBING = (0.2 - 0.08) * 0.98
_WIDTH = 0.6
_SLOWEST = 0.003
_WATER = int(Trait.WATER)


class Controls(NamedTuple):
    # 1, 0 or -1.
    forward: int = 0
    left: int = 0
    yaw: float = 0.0
    jump: bool = False
    sneak: bool = False
    sprint: bool = False
    eating: bool = False


class Walker(NamedTuple):
    feet: Vec3
    velocity: Vec3
    on_ground: bool
    crouching: bool = False
    # The x and z of the block that it stands on.
    column: tuple[int, int] | None = None
    # The share of its sideways speed that the last tick left it.
    kept: float = 0.91

    @property
    def box(self) -> Bounds:
        return body(self.feet, _WIDTH, CROUCHING if self.crouching else STANDING)


class Course(NamedTuple):
    world: World
    # What is solid besides blocks.
    barriers: Sequence[Bounds]
    stops_both_axes_together: bool
    # How far the player has fallen so far.
    fallen: float

    def walls(self, area: Bounds) -> list[Bounds]:
        return obstacles(self.world, area) + [box for box in self.barriers if overlaps(box, area)]

    def bears(self, box: Bounds, depth: float) -> bool:
        return bool(self.walls((box[0], box[1] - depth - 1e-6, box[2], box[3], box[1], box[5])))


def advance(course: Course, walker: Walker, controls: Controls) -> Walker:
    world = course.world
    depth = water_depth(world, walker.box)
    x, y, z = _impulse(course, walker, controls, depth)
    if not depth and is_climbable(world, walker.feet.block):
        x, z = (min(0.15, max(-0.15, part)) for part in (x, z))
        y = max(y, 0.0 if controls.sneak else -0.15)
    after, is_blocked = _travel(course, walker, Vec3(x, y, z), controls.sneak, is_dry=not depth)
    x, y, z = after.velocity
    if (is_blocked or (controls.jump and not depth)) and is_climbable(world, after.feet.block):
        y = 0.2
    kept = world.registry.block_of(world.id_at(*after.feet.block)).speed_factor
    kept = _floor(world, after).speed_factor if kept == 1 else kept
    if depth:
        kept, y = kept * 0.8, y * 0.8 - 0.005
        bank = shifted(after.box, x * kept, y + 0.6 + walker.feet.y - after.feet.y, z * kept)
        if is_blocked and not course.walls(bank) and not water_depth(world, bank):
            y = 0.3
    else:
        kept, y = kept * 0.91 * (_floor(world, walker).friction if walker.on_ground else 1), (y - 0.08) * 0.98
    stoops = controls.sneak or (walker.crouching and bool(course.walls(body(after.feet, _WIDTH, STANDING))))
    return Walker(after.feet, Vec3(x * kept, y, z * kept), after.on_ground, stoops, after.column, kept)


def heading(controls: Controls) -> tuple[float, float]:
    """Along x and z. It is longer for two keys than for one."""
    sin, cos = math.sin(math.radians(controls.yaw)), math.cos(math.radians(controls.yaw))
    return controls.left * cos - controls.forward * sin, controls.forward * cos + controls.left * sin


def water_depth(world: World, box: Bounds) -> float:
    return max((depth for _, depth in _wet_cells(world, box)), default=0.0)


def _wet_cells(world: World, box: Bounds) -> Iterator[tuple[BlockPos, float]]:
    """Each cell whose water touches the box, and how far that stands above the feet."""
    for cell in cells_of(grown(box, -0.001, -0.001)):
        if world.traits[world.id_at(*cell)] & _WATER:
            position = BlockPos(*cell)
            if (depth := position.y + fluids.surface(world, position) - box[1] - 0.001) > 0:
                yield position, depth


def _swept_along(world: World, box: Bounds, velocity: Vec3) -> Vec3:
    """The velocity with the mean pull of the water. Shallow water pulls less."""
    cells, deepest, push = sorted(_wet_cells(world, box)), 0.0, Vec3(0.0, 0.0, 0.0)
    for cell, depth in cells:
        deepest = max(deepest, depth)
        weight = 0.014 * (deepest if deepest < 0.4 else 1) / len(cells)
        push = push.offset(*(part * weight for part in fluids.pull(world, cell)))
    strength = math.hypot(*push)
    if 1e-5 <= strength < 0.0045 and abs(velocity.x) < _SLOWEST and abs(velocity.z) < _SLOWEST:
        push = Vec3(*(part * 0.0045 / strength for part in push))
    return velocity.offset(*push)


def is_climbable(world: World, cell: BlockPos) -> bool:
    if world.has(cell, Trait.CLIMBABLE):
        return True
    here = world.block_at(cell)
    if not here.name.endswith("_trapdoor") or here["open"] != "true":
        return False
    below = world.block_at(cell.step(Face.DOWN))
    return below.name == "ladder" and below["facing"] == here["facing"]


def _impulse(course: Course, walker: Walker, controls: Controls, depth: float) -> Vec3:
    x, y, z = _swept_along(course.world, walker.box, walker.velocity) if depth else walker.velocity
    y -= 0.04 * bool(depth and controls.sneak)
    if not course.stops_both_axes_together or x * x + z * z < _SLOWEST**2:
        x, z = x * (abs(x) >= _SLOWEST), z * (abs(z) >= _SLOWEST)
    y *= abs(y) >= _SLOWEST
    if controls.jump and walker.on_ground and depth <= 0.4:
        y = max(y, 0.42)
        if controls.sprint:
            ahead = heading(Controls(1, 0, controls.yaw))
            x, z = x + 0.2 * ahead[0], z + 0.2 * ahead[1]
    elif controls.jump and depth:
        y += 0.04
    if not (controls.forward or controls.left):
        return Vec3(x, y, z)
    if depth:
        speed = 0.02
    elif walker.on_ground:
        speed = (0.13 if controls.sprint else 0.1) * 0.216 / _floor(course.world, walker).friction ** 3
    else:
        speed = 0.026 if controls.sprint else 0.02
    east, south = heading(controls)
    pressure = 0.98 * (0.3 if walker.crouching else 1) * (0.2 if controls.eating else 1)
    speed *= min(pressure, 1 / math.hypot(east, south))
    return Vec3(x + east * speed, y, z + south * speed)


def _travel(
    course: Course, walker: Walker, velocity: Vec3, sneak: bool, *, is_dry: bool
) -> tuple[Walker, bool]:
    """The walker after the move, before drag and gravity, and whether a wall stopped it."""
    box, wanted = walker.box, velocity
    if sneak and velocity.y <= 0:
        drop = STEP_HEIGHT - course.fallen
        if walker.on_ground or (drop > 0 and course.bears(box, drop)):
            wanted = _short_of_the_edge(course, box, velocity)
    walls = course.walls(swept(box, *wanted))
    moved = slide(box, wanted, walls)
    lands = moved.y > wanted.y
    if (lands or walker.on_ground) and (moved.x, moved.z) != (wanted.x, wanted.z):
        moved = _up_a_step(course, box, wanted, moved, moved.y if lands else 0.0)
    if is_dry:
        # The game looks for water again at the end of a dry player's move.
        velocity = _swept_along(course.world, shifted(box, *moved), velocity)
    free_x, free_z = abs(moved.x - wanted.x) < 1e-5, abs(moved.z - wanted.z) < 1e-5
    left = Vec3(velocity.x * free_x, velocity.y * (moved.y == wanted.y), velocity.z * free_z)
    feet = Vec3(walker.feet.x + moved.x, round(walker.feet.y + moved.y, 8), walker.feet.z + moved.z)
    on_ground = wanted.y < 0 and moved.y != wanted.y
    column = None
    if on_ground:
        under = walls if moved.y <= 0 else course.walls(swept(shifted(box, *moved), 0, -0.01, 0))
        column = _column(under, feet) or _column(under, walker.feet._replace(y=feet.y))
    return Walker(feet, left, on_ground, walker.crouching, column), not (free_x and free_z)


def _up_a_step(course: Course, box: Bounds, wanted: Vec3, blocked: Vec3, sunk: float) -> Vec3:
    box = shifted(box, 0, sunk, 0)
    walls = course.walls(swept(box, wanted.x, STEP_HEIGHT, wanted.z))
    for rise in sorted({wall[4] - box[1] for wall in walls if 0 < wall[4] - box[1] <= STEP_HEIGHT}):
        x, y, z = slide(box, Vec3(wanted.x, rise, wanted.z), walls)
        if math.hypot(x, z) > math.hypot(blocked.x, blocked.z) + 1e-7:
            return Vec3(x, y + sunk, z)
    return blocked


def _short_of_the_edge(course: Course, box: Bounds, wanted: Vec3) -> Vec3:
    def less(part: float) -> float:
        return math.copysign(max(abs(part) - 0.05, 0.0), part)

    x, y, z = wanted
    while x and not course.bears(shifted(box, x, 0, 0), STEP_HEIGHT):
        x = less(x)
    while z and not course.bears(shifted(box, 0, 0, z), STEP_HEIGHT):
        z = less(z)
    while x and z and not course.bears(shifted(box, x, 0, z), STEP_HEIGHT):
        x, z = less(x), less(z)
    return Vec3(x, y, z)


def _column(walls: Sequence[Bounds], feet: Vec3) -> tuple[int, int] | None:
    sole = body(feet.offset(0, -1e-5, 0), _WIDTH, 1e-5)
    columns = [((wall[0] + wall[3]) // 2, (wall[2] + wall[5]) // 2) for wall in walls if overlaps(wall, sole)]
    if not columns:
        return None
    x, z = min(columns, key=lambda column: math.dist(column, (feet.x - 0.5, feet.z - 0.5)))
    return int(x), int(z)


def _floor(world: World, walker: Walker) -> BlockType:
    x, y, z = walker.feet.offset(0, -0.500001, 0).block
    x, z = walker.column or (x, z)
    return world.registry.block_of(world.id_at(x, y, z))
