"""A mob's body: it walks its route, strolls, is shoved aside, and flies when it is struck."""

import math

from hodman_features.practice.rules import wounds
from hodman_features.practice.rules.mobs.routes import Ground
from hodman_features.practice.state.entities import STILL
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.mobs import Mob
from hodman_features.practice.state.shapes import obstacles, overlaps, slide, swept
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.registry import Trait

_STROLLS_EVERY_TICKS, _STROLL_CELLS = 120, 60
_SHOVE = 0.08


def walk(mob: Mob, ticks: int, haste: float = 1.0) -> None:
    """So many ticks' worth of its route."""
    speed = mob.species.speed * haste * (1.5 if mob.scale < 1 and mob.is_monster else 1)
    stride, (x, y, z) = 43 * speed**2 / 20 * ticks, mob.position
    if mob.level.world.has(mob.position.block, Trait.WATER) and mob.kind != "drowned":
        stride /= 2
    while mob.route and stride > 0:
        point = mob.route[0]
        if Ground(mob).footing(*point.block) != point.y:
            mob.fling()
            break
        if point.y > y:
            y = min(point.y, y + ticks * (0.2 if point.y - y > 1.25 else 0.6))
            if point.y > y:
                break
        apart = math.hypot(point.x - x, point.z - z)
        if apart:
            share = min(1.0, stride / apart)
            mob.look = Look.towards(Vec3(x, 0, z), point._replace(y=0))
            x, z = x + (point.x - x) * share, z + (point.z - z) * share
        if apart - stride < 0.2:
            y = max(point.y, y - 0.5 * ticks)
        if apart > stride or y != point.y:
            break
        stride -= apart
        mob.route.popleft()
    if (x, y, z) != mob.position:
        mob.move(Vec3(x, y, z))


def is_between_floors(mob: Mob) -> bool:
    """It is climbing, or on its way down a drop, and no new route can start from there."""
    return bool(mob.route) and Ground(mob).footing(*mob.position.block) != mob.position.y


def stroll(mob: Mob, ticks: int) -> None:
    game = mob.level.game
    if mob.route:
        walk(mob, ticks)
    elif game.chance(ticks / _STROLLS_EVERY_TICKS):
        goal = mob.position.offset(game.random.randint(-10, 10), 0, game.random.randint(-10, 10))
        mob.route = Ground(mob).route(mob.position, goal, _STROLL_CELLS)


def give_way(mob: Mob, player: PlayerState, ticks: int) -> None:
    if overlaps(mob.bounds, player.bounds):
        x, z = mob.position.x - player.position.x, mob.position.z - player.position.z
        scale = _SHOVE * ticks / (math.hypot(x, z) or 1)
        shove = Vec3(x * scale or 0.01, 0, z * scale)
        walls = obstacles(mob.level.world, swept(mob.bounds, *shove))
        mob.move(mob.position.offset(*slide(mob.bounds, shove, walls)))


def has_lost_its_floor(mob: Mob) -> bool:
    world = mob.level.world
    is_held = mob.route or world.has(mob.position.block, Trait.WATER)
    return not (is_held or obstacles(world, swept(mob.bounds, 0, -0.01, 0), standing_at=mob.position.y))


def tumble(mob: Mob) -> None:
    """One tick of being flung."""
    world, wanted = mob.level.world, mob.velocity
    moved = slide(
        mob.bounds, wanted, obstacles(world, swept(mob.bounds, *wanted), standing_at=mob.position.y)
    )
    drag = 0.546 if mob.on_ground else 0.91
    mob.on_ground = wanted.y < moved.y <= 0
    mob.velocity = Vec3(moved.x * drag, (moved.y - 0.08) * 0.98, moved.z * drag)
    if moved != STILL:
        mob.move(mob.position.offset(*moved))
    if mob.position.y < world.min_y:
        mob.remove()
    elif mob.on_ground or (wanted.y < 0 and world.has(mob.position.block, Trait.WATER)):
        mob.is_flung, mob.on_ground, mob.plans_at = False, True, 0
        # The height from which a body comes to this speed.
        if wanted.y < moved.y and (damage := math.ceil(wanted.y**2 / 0.14 - 3.5)) > 0:
            wounds.hurt_mob(mob, damage)
