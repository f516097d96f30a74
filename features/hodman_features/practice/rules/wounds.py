"""Blows between mobs and players: damage by difficulty, knockback and death."""

import math

from hodman_features.practice.rules import armour, vitals
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity
from hodman_features.practice.state.mobs import Mob
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import EntityHurt, EntityStatus

_USUAL_HEALTH, _DIED, _REELING_TICKS = 20, 3, 10
_KNOCKBACK = 0.4


def hurt_player(
    player: PlayerState,
    damage: float,
    cause: str,
    source: Vec3,
    attacker: Entity | None = None,
    push: Vec3 | None = None,
) -> None:
    """By a mob, a missile or a blast at `source`. A blast brings its own `push`."""
    game = player.game
    damage = {"easy": min(damage / 2 + 1, damage), "normal": damage, "hard": damage * 1.5}[
        game.rules.difficulty
    ]
    if armour.blocks(player, damage, source):
        return
    if not player.may_fly and game.ticks - player.vitals.last_hurt[0] >= _REELING_TICKS:
        push = push or _away(source, player.position, 0.36 * player.on_ground)
        player.send(EntityHurt(player.entity_id, attacker.entity_id if attacker else None))
    vitals.hurt(player, damage, cause, knockback=push, by=attacker.kind if attacker else None)


def hurt_mob(mob: Entity, damage: float, attacker: PlayerState | None = None) -> None:
    game = mob.level.game
    when, worst = mob.last_hurt
    is_reeling = game.ticks - when < _REELING_TICKS
    mob.last_hurt = (when, max(worst, damage)) if is_reeling else (game.ticks, damage)
    damage = max(0.0, damage - worst) if is_reeling else damage
    is_alive = isinstance(mob, Mob) and game.rules.mobs
    mob.damage_taken += (
        armour.softened(damage, mob.species.armour) if isinstance(mob, Mob) and is_alive else damage
    )
    if mob.damage_taken >= (mob.species.health if isinstance(mob, Mob) else _USUAL_HEALTH):
        if attacker:
            attacker.note("kill", mob.position.block, reason=mob.kind)
            attacker.game.broadcast(EntityStatus(mob.entity_id, _DIED))
        mob.remove()
    elif isinstance(mob, Mob) and is_alive:
        mob.show()
        if attacker and mob.is_monster and not attacker.may_fly:
            mob.target, mob.saw_at = attacker, game.ticks
        if attacker and not is_reeling:
            mob.fling(_away(attacker.position, mob.position, _KNOCKBACK * mob.on_ground))


def _away(source: Vec3, victim: Vec3, rise: float) -> Vec3:
    x, z = victim.x - source.x, victim.z - source.z
    scale = _KNOCKBACK / max(math.hypot(x, z), 1e-4)
    return Vec3(x * scale, rise, z * scale)
