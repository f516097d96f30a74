"""Arrows and tridents. One that misses is gone."""

import math

from hodman_features.practice.rules import wounds
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.mobs import Missile, Mob
from hodman_features.practice.state.shapes import cast, enter, grown
from hodman_protocol.geometry import Vec3

_SPEED, _TRIDENT_DAMAGE = 1.6, 8
_SCATTER = {"easy": 10, "normal": 6, "hard": 2}


def launch(mob: Mob, kind: str, target: PlayerState) -> None:
    game, eye = mob.level.game, mob.eye
    x, z = target.position.x - eye.x, target.position.z - eye.z
    line = x, target.position.y + target.height / 3 - (eye.y - 0.1) + 0.2 * math.hypot(x, z), z
    scatter, length = 0.0172 * _SCATTER[game.rules.difficulty], math.hypot(*line) or 1
    velocity = Vec3(*((part / length + game.random.triangular(-scatter, scatter)) * _SPEED for part in line))
    mob.level.add(Missile(mob, kind, velocity))


def tick(missile: Missile) -> None:
    level, start, (x, y, z) = missile.level, missile.position, missile.velocity
    world, speed = level.world, math.hypot(x, y, z)
    direction = Vec3(x / speed, y / speed, z / speed)
    wall = cast(start, direction, speed, lambda cell: world.registry.collision(world.id_at(*cell)))
    flight = start.distance_to(wall.point) if wall else speed
    for player in level.entities.values():
        if isinstance(player, PlayerState) and player.session and player.obstructs:
            entry = enter(start, direction, grown(player.bounds, 0.3, 0.3))
            if entry and entry[0] <= flight:
                missile.remove()
                _hit(missile, player, speed)
                return
    if wall or start.y < world.min_y:
        missile.remove()
    else:
        missile.move(start.offset(x, y, z))
        missile.velocity = Vec3(x * 0.99, y * 0.99 - 0.05, z * 0.99)


def _hit(missile: Missile, player: PlayerState, speed: float) -> None:
    sharpness = 2.22 + player.game.random.triangular(-0.57, 0.57)
    damage = math.ceil(speed * sharpness) if missile.kind == "arrow" else _TRIDENT_DAMAGE
    source = player.position.offset(*(-part for part in missile.velocity))
    wounds.hurt_player(player, damage, missile.kind, source, missile.shooter)
