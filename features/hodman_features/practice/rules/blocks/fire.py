"""What burns, how lava lights it, and how fire spreads and goes out, on Normal difficulty without rain."""

import itertools
import re
from functools import cache
from typing import NamedTuple

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.kinds import flag, is_set
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait


class Odds(NamedTuple):
    """How readily fire appears beside a block, and how readily it eats the block."""

    catches: int = 0
    burns: int = 0


_WOOD = "(stripped_)?(oak|spruce|birch|jungle|acacia|cherry|dark_oak|pale_oak|mangrove|bamboo)"
_ODDS = {
    f"{_WOOD}_(planks|mosaic|(mosaic_)?(slab|stairs)|fence|fence_gate|roots)|composter|beehive": Odds(5, 20),
    f"{_WOOD}_(log|wood|block)|coal_block": Odds(5, 5),
    ".*_leaves|.*_wool|dried_kelp_block|.*azalea|hanging_roots": Odds(30, 60),
    "bookshelf|lectern|bee_nest|.*_shelf": Odds(30, 20),
    "tnt|vine|glow_lichen|.*_dripleaf(_stem)?": Odds(15, 100),
    "target": Odds(15, 20),
    "(?!moss).*_carpet|hay_block": Odds(60, 20),
    "bamboo|scaffolding": Odds(60, 60),
    (
        "(short_|tall_|.*_dry_)?grass|(large_)?fern|.*bush|sunflower|lilac|peony|dandelion|poppy|blue_orchid"
        "|allium|azure_bluet|.*_tulip|oxeye_daisy|cornflower|lily_of_the_valley|wither_rose|torchflower"
        "|pitcher_plant|pink_petals|wildflowers|leaf_litter|spore_blossom|cactus_flower|.*_eyeblossom"
    ): Odds(60, 100),
}
# Lava starts fires beside these too, though fire does not eat them.
_KINDLING = re.compile(
    f"{_WOOD}_(door|trapdoor|pressure_plate|.*sign)|.*_bed|.*_banner|(trapped_)?chest|barrel|note_block|jukebox"
    "|(crafting|cartography|fletching|smithing)_table|loom|chiseled_bookshelf|daylight_detector|.*campfire"
)
_EVERLASTING = ("netherrack", "magma_block")
_OLDEST = 15


@cache
def _odds_of(name: str) -> Odds:
    if name.startswith(("potted_", "crimson_", "warped_")):
        return Odds()
    return next((odds for pattern, odds in _ODDS.items() if re.fullmatch(pattern, name)), Odds())


def odds_at(world: World, position: BlockPos) -> Odds:
    state = world.block_at(position)
    return Odds() if is_set(state, "waterlogged") else _odds_of(state.name)


def has_fuel(world: World, position: BlockPos) -> bool:
    return any(odds_at(world, position.step(side)).catches for side in FACES)


def kindle(level: Level, lava: BlockPos) -> None:
    """Lava's random tick."""
    world, random = level.world, level.game.random

    def is_kindling(cell: BlockPos) -> bool:
        name = world.block_at(cell).name
        return bool(_odds_of(name).catches or _KINDLING.fullmatch(name))

    if rise := random.randrange(3):
        cell = lava
        for _ in range(rise):
            cell = cell.offset(random.randint(-1, 1), 1, random.randint(-1, 1))
            if world.has(cell, Trait.SOLID):
                return
            if world.has(cell, Trait.AIR) and any(is_kindling(cell.step(side)) for side in FACES):
                _light(level, cell, 0)
                return
        return
    for _ in range(3):
        cell = lava.offset(random.randint(-1, 1), 0, random.randint(-1, 1))
        if is_kindling(cell) and world.has(cell.step(Face.UP), Trait.AIR):
            _light(level, cell.step(Face.UP), 0)


def keep_burning(level: Level, position: BlockPos) -> None:
    level.schedule(position, 30 + level.game.random.randrange(10), _burn)


def _burn(level: Level, position: BlockPos) -> None:
    world, random = level.world, level.game.random
    state, below = world.block_at(position), position.step(Face.DOWN)
    if state.name != "fire" or not level.game.rules.random_tick_speed:
        return
    keep_burning(level, position)
    age = int(state["age"])
    if world.block_at(below).name not in _EVERLASTING:
        if has_fuel(world, position):
            is_spent = age == _OLDEST and not odds_at(world, below).catches and random.randrange(4) == 0
        else:
            is_spent = age > 3 or not world.offers(position, Face.DOWN)
        if is_spent:
            level.set(position, AIR)
            return
    world.set_block(position, state.with_properties(age=str(min(_OLDEST, age + random.randrange(3) // 2))))
    for side in FACES:
        if random.randrange(300 if side.is_horizontal else 250) < odds_at(world, position.step(side)).burns:
            _consume(level, position.step(side), age)
    _leap(level, position, age)


def _consume(level: Level, position: BlockPos, age: int) -> None:
    state = level.world.block_at(position)
    if state.name == "tnt":
        breaking.prime(level, position)
        return
    level.game.log.add("pop", position=position, block=state, reason="burnt")
    level.set(position, AIR)
    if level.game.random.randrange(age + 10) < 5:
        _light(level, position, age)


def _leap(level: Level, position: BlockPos, age: int) -> None:
    world = level.world
    for x, y, z in itertools.product((-1, 0, 1), range(-1, 5), (-1, 0, 1)):
        cell = position.offset(x, y, z)
        # No fuel gives odds above 3, so most cells need no look at their neighbours.
        roll = level.game.random.randrange(100 * max(y, 1))
        if roll <= 3 and world.has(cell, Trait.AIR):
            fuel = max(odds_at(world, cell.step(side)).catches for side in FACES)
            if fuel and roll <= (fuel + 54) // (age + 30):
                _light(level, cell, age)


def _light(level: Level, position: BlockPos, age: int) -> None:
    world = level.world
    if not world.spans(position):
        return
    walls = [] if world.offers(position, Face.DOWN) else [side for side in FACES if side is not Face.DOWN]
    flames = {side.label: flag(odds_at(world, position.step(side)).catches) for side in walls}
    state = BlockState("fire", {"age": str(age), **flames})
    level.game.log.add("fire", position=position, block=state)
    level.set(position, state)
