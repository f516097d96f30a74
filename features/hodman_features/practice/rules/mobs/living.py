"""One tick of the living world. A mob takes its turns as often as its distance from a player calls for."""

from hodman_features.practice.rules import light, wounds
from hodman_features.practice.rules.mobs import hunting, moving, spawning
from hodman_features.practice.state.game import Game, PlayerState
from hodman_features.practice.state.mobs import Attack, Mob
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import Face
from hodman_protocol.messages import GameMode
from hodman_protocol.registry import Trait

# Beyond this nothing strolls, and a wild monster that has been left alone may vanish.
_AWAKE_WITHIN, _IDLE_TICKS, _VANISHES_EVERY_TICKS = 32, 600, 800
_CLOSE = 12
_BURN_TICKS, _LAVA_BURN_TICKS = 160, 300


def tick(game: Game) -> None:
    """Visitors only look on: nothing spawns for them, and nothing hunts them."""
    now = game.ticks
    for level in game.levels:
        players = [
            player
            for player in game.online
            if player.session and player.level is level and player.game_mode is not GameMode.SPECTATOR
        ]
        if not players:
            continue
        mobs = [entity for entity in level.entities.values() if type(entity) is Mob]
        for mob in mobs:
            # An earlier one may have blown it up.
            if mob.acts_at <= now and mob.entity_id in level.entities:
                _take_turn(mob, min(players, key=lambda player: player.position.distance_to(mob.position)))
        spawning.tick(level, players, mobs)


def _take_turn(mob: Mob, nearest: PlayerState) -> None:
    game, distance = nearest.game, nearest.position.distance_to(mob.position)
    ticks, mob.acted_at = min(game.ticks - mob.acted_at, 40), game.ticks
    if _vanishes(mob, distance, ticks):
        mob.remove()
        return
    if game.ticks - mob.felt_at >= 20:
        mob.felt_at = game.ticks
        _feel(mob, light.is_night(game.time_of_day))
    if mob.is_monster:
        hunting.choose_target(mob, nearest, ticks)
    if mob.target and mob.species.attack is Attack.BLAST:
        hunting.burn_fuse(mob, mob.target, ticks)
    if mob.entity_id not in mob.level.entities:
        return
    if mob.species.attack is Attack.SWOOP:
        hunting.fly(mob, ticks)
    elif mob.is_flung:
        moving.tumble(mob)
    elif mob.target:
        hunting.hunt(mob, mob.target, min(ticks, 4))
    elif distance <= _AWAKE_WITHIN or mob.route:
        moving.stroll(mob, min(ticks, 10))
    hunting.show_temper(mob)
    if distance < 2 and not mob.is_flung:
        moving.give_way(mob, nearest, min(ticks, 2))
    mob.acts_at = game.ticks + _ticks_to_next_turn(mob, distance)


def _ticks_to_next_turn(mob: Mob, distance: float) -> int:
    if mob.is_flung:
        return 1
    if distance < 4 or (mob.target and (distance < _CLOSE or mob.species.attack is Attack.SWOOP)):
        return 2
    if mob.target or (mob.route and distance < _CLOSE) or (mob.kind == "enderman" and distance <= 64):
        return 4
    return 10 if distance <= _AWAKE_WITHIN + 4 else 40


def _vanishes(mob: Mob, distance: float, ticks: int) -> bool:
    game = mob.level.game
    if distance <= _AWAKE_WITHIN or not mob.is_wild:
        mob.near_at = game.ticks
        return False
    is_idle = game.ticks - mob.near_at > _IDLE_TICKS
    return distance > spawning.FURTHEST or (is_idle and game.chance(ticks / _VANISHES_EVERY_TICKS))


def _feel(mob: Mob, is_night: bool) -> None:
    """A second's worth of sun, fire and water, and of an enderman's pilfering."""
    world, now, feet = mob.level.world, mob.level.game.ticks, mob.position.block
    was_burning = mob.burns_until > now - 20
    if world.has(feet, Trait.WATER):
        mob.burns_until = min(mob.burns_until, now)
        if mob.kind == "enderman":
            wounds.hurt_mob(mob, 2)
    elif world.has(feet, Trait.LAVA):
        mob.burns_until = now + _LAVA_BURN_TICKS
        wounds.hurt_mob(mob, 8)
    elif mob.species.burns and not is_night and light.sky_from_above(world, mob.eye.block) == light.BRIGHTEST:
        mob.burns_until = now + _BURN_TICKS
    if mob.burns_until > now:
        wounds.hurt_mob(mob, 1)
    elif was_burning:
        mob.show()
    if mob.species.attack is not Attack.SWOOP and not mob.is_flung and moving.has_lost_its_floor(mob):
        mob.fling()
    if mob.kind == "enderman":
        _pilfer(mob)


def _pilfer(mob: Mob) -> None:
    level, random = mob.level, mob.level.game.random
    world = level.world
    cell = mob.position.offset(random.uniform(-2, 2), random.uniform(0, 3), random.uniform(-2, 2)).block
    state = world.block_at(cell)
    if mob.carried is None and state.name in world.registry.block_tag("enderman_holdable"):
        mob.carried = world.id_at(*cell)
        level.game.log.add("pop", position=cell, block=state, reason="taken by an enderman")
        level.set(cell, AIR)
    elif mob.carried and state.is_air and world.offers(cell, Face.DOWN) and level.game.chance(0.01):
        block, mob.carried = world.registry.state(mob.carried), None
        level.game.log.add("set", position=cell, block=block, reason="left by an enderman")
        level.set(cell, block)
