"""Whom a monster goes for, and how each kind attacks."""

import math
from collections import deque

from hodman_features.practice.rules import explosions, light, wounds
from hodman_features.practice.rules.mobs import missiles, moving
from hodman_features.practice.rules.mobs.routes import Ground
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.mobs import Attack, Mob
from hodman_features.practice.state.shapes import cast, grown, overlaps
from hodman_protocol.geometry import Look
from hodman_protocol.registry import Trait

_LOOKS_EVERY_TICKS, _FORGETS_TICKS, _STARE_TICKS = 10, 60, 5
_MELEE_REACH, _MELEE_TICKS = 0.83, 20
_BOW_RANGE, _DRAW_TICKS, _TRIDENT_RANGE, _TRIDENT_TICKS = 15, 20, 10, 40
_CROSSBOW_RANGE, _LOAD_TICKS, _HELD_LOADED_TICKS = 8, 25, (20, 39)
# How long a mob does not show as aggressive after a swing, and after its fuse has gone out.
_ARMS_DOWN_TICKS, _COOLING_TICKS = 10, 20
_FUSE_TICKS, _LIGHTS_WITHIN, _BURNS_WITHIN, _CREEPER_POWER = 30, 3, 7, 3.0
_LONGEST_HUNTING_TURN = 4
_ROUTE_CELLS = 240
_CIRCLES_AT, _CIRCLE, _FLYING_SPEED = 16, 8, 0.5


def choose_target(mob: Mob, player: PlayerState, ticks: int) -> None:
    """`player` is the nearest, and `ticks` have passed since the mob's last turn."""
    now, target = mob.level.game.ticks, mob.target
    if target is None and mob.kind == "enderman":
        mob.stared_at = mob.stared_at + ticks if _is_stared_at(mob, player) else 0
    if now < mob.looks_at:
        return
    mob.looks_at = now + _LOOKS_EVERY_TICKS
    if target is None:
        if _can_hunt(mob, player) and _is_provoked(mob, player) and _sees(mob, player):
            mob.target, mob.saw_at = player, now
            mob.show()
        return
    if _sees(mob, target):
        mob.saw_at = now
    is_dazzled = mob.kind.endswith("spider") and mob.level.game.chance(0.1) and not _is_dark(mob, target)
    if now - mob.saw_at > _FORGETS_TICKS or not _can_hunt(mob, target) or is_dazzled:
        mob.target, mob.fuse, mob.is_lit, mob.is_drawing = None, 0, False, False
        mob.fling()
        mob.show()


def burn_fuse(mob: Mob, target: PlayerState, ticks: int) -> None:
    if ticks > _LONGEST_HUNTING_TURN:
        # It has had nobody near, so its fuse has not burnt meanwhile.
        mob.fuse, ticks = 0, _LONGEST_HUNTING_TURN
    distance = mob.position.distance_to(target.position)
    is_lit = distance < (_BURNS_WITHIN if mob.is_lit else _LIGHTS_WITHIN) and _sees(mob, target)
    if is_lit:
        mob.calm_until = mob.level.game.ticks + _COOLING_TICKS
    if is_lit != mob.is_lit:
        mob.is_lit = is_lit
        mob.show()
    mob.fuse = max(0, mob.fuse + (ticks if is_lit else -ticks))
    if mob.fuse >= _FUSE_TICKS:
        mob.remove()
        explosions.explode(mob.level, mob.position, _CREEPER_POWER, cause=mob)


def show_temper(mob: Mob) -> None:
    if mob.looks_calm != (mob.level.game.ticks < mob.calm_until):
        mob.looks_calm = not mob.looks_calm
        mob.show()


def hunt(mob: Mob, target: PlayerState, ticks: int) -> None:
    attack, now = mob.species.attack, mob.level.game.ticks
    distance, has_sight = mob.position.distance_to(target.position), now - mob.saw_at <= _LOOKS_EVERY_TICKS
    if attack is Attack.BOW and distance <= _BOW_RANGE and (has_sight or mob.is_drawing):
        _shoot(mob, target, ticks)
    elif attack is Attack.CROSSBOW and distance <= _CROSSBOW_RANGE and has_sight:
        _work_crossbow(mob, target)
    elif attack is Attack.TRIDENT and distance <= _TRIDENT_RANGE and has_sight:
        if now >= mob.strikes_at:
            mob.strikes_at = now + _TRIDENT_TICKS
            missiles.launch(mob, "trident", target)
    elif not mob.is_lit:
        mob.is_drawing = False
        if not overlaps(grown(mob.bounds, 0.3, 0), target.bounds):
            _close_in(mob, target, ticks)
        is_in_reach = overlaps(grown(mob.bounds, _MELEE_REACH, 0), target.bounds)
        if attack is Attack.MELEE and is_in_reach and now >= mob.strikes_at and _sees(mob, target):
            mob.strikes_at, mob.calm_until = now + _MELEE_TICKS, now + _ARMS_DOWN_TICKS
            wounds.hurt_player(target, mob.species.damage, "mob", mob.position, mob)


def fly(mob: Mob, ticks: int) -> None:
    """A phantom circles, and swoops every ten seconds or so until it hits, is hit or meets a block."""
    game, target = mob.level.game, mob.target
    if target is None:
        return
    swoops = game.ticks >= mob.strikes_at
    angle = game.ticks / 25 + mob.entity_id
    circling = target.position.offset(_CIRCLE * math.cos(angle), _CIRCLES_AT, _CIRCLE * math.sin(angle))
    mob.look = Look.towards(mob.position, target.position.offset(0, 0.9, 0) if swoops else circling)
    ahead = mob.position.offset(*(part * _FLYING_SPEED * ticks for part in mob.look.direction))
    if is_free := mob.level.world.has(ahead.block, Trait.NO_COLLISION):
        mob.move(ahead)
    has_hit = swoops and overlaps(grown(mob.bounds, 0.2, 0.2), target.bounds)
    if has_hit:
        wounds.hurt_player(target, mob.species.damage, "mob", mob.position, mob)
    if has_hit or mob.is_flung or (swoops and not is_free):
        mob.strikes_at, mob.is_flung = game.ticks + game.random.randint(160, 240), False


def _close_in(mob: Mob, target: PlayerState, ticks: int) -> None:
    now = mob.level.game.ticks
    if now >= mob.plans_at and not moving.is_between_floors(mob):
        mob.route = Ground(mob).route(mob.position, target.position, _ROUTE_CELLS)
        end = mob.route[-1] if mob.route else mob.position
        is_cut_off = end.distance_to(target.position) > 2
        mob.plans_at = now + (40 if is_cut_off else 6 + len(mob.route))
    moving.walk(mob, ticks, 1.5 if mob.kind == "enderman" else 1.0)


def _shoot(mob: Mob, target: PlayerState, ticks: int) -> None:
    """It keeps its distance, a step at a time."""
    game, here = mob.level.game, mob.position
    if game.ticks >= mob.strikes_at:
        if mob.is_drawing:
            missiles.launch(mob, "arrow", target)
        mob.is_drawing = not mob.is_drawing
        pause = 20 if game.rules.difficulty == "hard" else 40
        mob.strikes_at = game.ticks + (_DRAW_TICKS if mob.is_drawing else pause)
        mob.look = Look.towards(mob.eye, target.eye)
        mob.show()
        if not moving.is_between_floors(mob):
            back = here.offset(*(at - other for at, other in zip(here, target.position, strict=True)))
            is_crowded = here.distance_to(target.position) < _BOW_RANGE / 2
            mob.route = Ground(mob).route(here, back, 2) if is_crowded else deque()
    moving.walk(mob, ticks, 0.7)


def _work_crossbow(mob: Mob, target: PlayerState) -> None:
    """It loads, holds it loaded for a while, and shoots."""
    game = mob.level.game
    if game.ticks < mob.strikes_at:
        return
    if mob.is_loaded:
        missiles.launch(mob, "arrow", target)
    mob.is_loaded, mob.is_drawing = mob.is_drawing, not mob.is_drawing
    mob.strikes_at = game.ticks + (game.random.randint(*_HELD_LOADED_TICKS) if mob.is_loaded else _LOAD_TICKS)
    mob.look = Look.towards(mob.eye, target.eye)
    mob.show()


def _can_hunt(mob: Mob, player: PlayerState) -> bool:
    is_there = player.online and player.level is mob.level and player.health > 0 and not player.may_fly
    return is_there and mob.position.distance_to(player.position) <= mob.species.follows


def _is_provoked(mob: Mob, player: PlayerState) -> bool:
    if mob.kind == "enderman":
        return mob.stared_at >= _STARE_TICKS
    if mob.kind == "drowned" and not light.is_night(player.game.time_of_day):
        return player.world.has(player.position.block, Trait.WATER)
    return _is_dark(mob, player) if mob.kind.endswith("spider") else mob.kind != "zombified_piglin"


def _is_dark(mob: Mob, player: PlayerState) -> bool:
    world, cell = mob.level.world, mob.eye.block
    sky = light.sky_from_above(world, cell) - light.darkening(player.game.time_of_day)
    return sky < 12 and light.block_light(world, cell, within=3) < 12


def _is_stared_at(mob: Mob, player: PlayerState) -> bool:
    if (worn := player.inventory[5]) and worn.name == "carved_pumpkin":
        return False
    line = [to - at for to, at in zip(mob.eye, player.eye, strict=True)]
    distance = math.hypot(*line) or 1e-4
    along = sum(a * b for a, b in zip(line, player.look.direction, strict=True)) / distance
    return along > 1 - 0.025 / distance and _sees(mob, player)


def _sees(mob: Mob, player: PlayerState) -> bool:
    world, eye = mob.level.world, mob.eye
    collision, id_at = world.registry.collision, world.id_at
    direction = Look.towards(eye, player.eye).direction
    return cast(eye, direction, eye.distance_to(player.eye), lambda cell: collision(id_at(*cell))) is None
