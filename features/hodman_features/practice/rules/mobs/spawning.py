"""Monsters in the dark, phantoms for the sleepless, and a few animals."""

import numpy as np

from hodman_features.practice.rules import light
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.mobs import Attack, Mob, species_of
from hodman_features.practice.state.shapes import obstacles
from hodman_protocol.geometry import BlockPos, Box, Face, Vec3
from hodman_protocol.registry import Trait

# The weights of the game's plains.
_MONSTERS = {"zombie": 100, "skeleton": 100, "creeper": 100, "spider": 100, "enderman": 10}
_ANIMALS = {"sheep": 12, "pig": 10, "chicken": 10, "cow": 8}
_CAP_A_CHUNK, _NEAREST, FURTHEST = 70 / 289, 24, 128
# So that a small save has monsters too.
_FEWEST_CHUNKS = 49
_ANIMALS_WANTED, _ANIMALS_WITHIN, _ANIMALS_FROM = 6, 32, 8
_TRIES_EVERY_TICKS, _PHANTOMS_EVERY_TICKS, _SLEEPLESS_TICKS, _SEA_LEVEL = 10, 1800, 72_000, 63
_NO_FLOOR = ("glass", "_leaves", "bedrock", "barrier", "ice", "magma_block", "_trapdoor")
_NO_ROOM = Trait.WATER | Trait.LAVA | Trait.SIGNAL_SOURCE


def tick(level: Level, players: list[PlayerState], mobs: list[Mob]) -> None:
    game = players[0].game
    if game.ticks % _TRIES_EVERY_TICKS or not game.rules.spawning or not light.has_sky(level.world):
        return
    player, monsters = game.random.choice(players), sum(mob.is_monster for mob in mobs)
    chunks = {chunk for each in players if each.session for chunk in each.session.chunks}
    if not chunks:
        return
    if monsters < _CAP_A_CHUNK * max(len(chunks), _FEWEST_CHUNKS):
        x, z = game.random.choice(sorted(chunks))
        _spawn_pack(level, players, x * 16 + game.random.randrange(16), z * 16 + game.random.randrange(16))
    if game.animals_spawned < _ANIMALS_WANTED:
        _spawn_animal(level, player)
    if light.is_night(game.time_of_day) and game.chance(_TRIES_EVERY_TICKS / _PHANTOMS_EVERY_TICKS):
        spawn_phantoms(level, player)


def _spawn_pack(level: Level, players: list[PlayerState], x: int, z: int) -> None:
    """Every floor of a column is as likely as any other, in a cave or under the sky."""
    world, game = level.world, players[0].game
    if not (floors := _floors(level, x, z)):
        return
    cell = game.random.choice(floors)
    is_wet = world.has(cell, Trait.WATER)
    kind = "drowned" if is_wet else game.random.choices(list(_MONSTERS), list(_MONSTERS.values()))[0]
    if (is_wet and not game.chance(1 / 15)) or not _is_dark(level, cell, light.darkening(game.time_of_day)):
        return
    spawn = game.spawn
    for number in range(game.random.randint(1, 3)):
        spot = cell.offset(game.random.randint(-3, 3), 0, game.random.randint(-3, 3)) if number else cell
        distance = min(player.position.distance_to(spot.floor_centre) for player in players)
        if not _NEAREST < distance <= FURTHEST or spawn.distance_to(spot.floor_centre) <= _NEAREST:
            continue
        fits = world.has(spot, Trait.WATER) if is_wet else _has_floor(level, spot)
        if (
            fits
            and not (number and light.block_light(world, spot))
            and (mob := _add(level, kind, spot.floor_centre))
        ):
            mob.is_wild = True
            if kind == "zombie" and game.chance(0.05):
                mob.resize(0.5)
            elif kind == "drowned" and game.chance(1 / 16):
                mob.species = mob.species._replace(attack=Attack.TRIDENT)


def _floors(level: Level, x: int, z: int) -> list[BlockPos]:
    """The cells of a column that are open and have something under them, and the top of any water."""
    world = level.world
    ids = world.read(Box(BlockPos(x, world.min_y, z), BlockPos(x, world.max_y, z))).ravel()
    traits = world.registry.traits.take(ids)
    is_open, is_wet = traits & Trait.NO_COLLISION.value != 0, traits & Trait.WATER.value != 0
    dry, deep = is_open[1:] & ~is_open[:-1] & ~is_wet[1:], is_wet[1:-1] & is_wet[:-2] & ~is_wet[2:]
    heights = [*np.flatnonzero(dry).tolist(), *np.flatnonzero(deep).tolist()]
    cells = (BlockPos(x, world.min_y + 1 + y, z) for y in heights)
    return [cell for cell in cells if world.has(cell, Trait.WATER) or _has_floor(level, cell)]


def _has_floor(level: Level, cell: BlockPos) -> bool:
    world = level.world
    if not world.offers(cell, Face.DOWN) or world.block_at(cell.step(Face.DOWN)).name.endswith(_NO_FLOOR):
        return False
    is_rail = kind_of(world.block_at(cell).name) is Kind.RAIL
    return not (is_rail or world.has(cell, _NO_ROOM) or world.has(cell.step(Face.UP), _NO_ROOM))


def _is_dark(level: Level, cell: BlockPos, darkening: int) -> bool:
    world, random = level.world, level.game.random
    most_sky = min(random.randrange(32), random.randrange(8) + darkening)
    if light.sky_from_above(world, cell) > most_sky:
        return False
    return light.sky_light(world, cell) <= most_sky and not light.block_light(world, cell)


def _spawn_animal(level: Level, player: PlayerState) -> None:
    game, here = player.game, player.position.block
    x, z = (at + game.random.randint(-_ANIMALS_WITHIN, _ANIMALS_WITHIN) for at in (here.x, here.z))
    for cell in _floors(level, x, z):
        is_lawn = level.world.block_at(cell.step(Face.DOWN)).name == "grass_block"
        if is_lawn and cell.floor_centre.distance_to(player.position) > _ANIMALS_FROM:
            kind = game.random.choices(list(_ANIMALS), list(_ANIMALS.values()))[0]
            game.animals_spawned += _add(level, kind, cell.floor_centre) is not None
            return


def spawn_phantoms(level: Level, player: PlayerState) -> None:
    game, here = player.game, player.position
    awake = max(1, game.ticks - player.vitals.rested_at)
    if player.may_fly or here.y < _SEA_LEVEL or not game.chance(1 - _SLEEPLESS_TICKS / awake):
        return
    if light.sky_from_above(level.world, player.eye.block) == light.BRIGHTEST:
        x, y, z = game.random.randint(-10, 10), game.random.randint(20, 34), game.random.randint(-10, 10)
        for _ in range(game.random.randint(1, 3)):
            if mob := _add(level, "phantom", here.offset(x, y, z)):
                mob.is_wild = True


def _add(level: Level, kind: str, position: Vec3) -> Mob | None:
    species = species_of(kind)
    assert species is not None
    mob = Mob(level, kind, position, species)
    return None if obstacles(level.world, mob.bounds) else level.add(mob)
