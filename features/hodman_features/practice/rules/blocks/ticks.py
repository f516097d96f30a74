"""What blocks do by themselves, some ticks after they were disturbed or at random."""

from hodman_features.practice.rules.blocks import breaking, redstone
from hodman_features.practice.rules.blocks.joins import joined
from hodman_features.practice.rules.blocks.support import survives
from hodman_features.practice.state.entities import FallingBlock
from hodman_features.practice.state.kinds import Kind, is_set, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

CORALS = (Kind.CORAL, Kind.WALL_CORAL, Kind.CORAL_BLOCK)


def run(level: Level, position: BlockPos) -> None:
    world = level.world
    state = world.block_at(position)
    kind = kind_of(state.name)
    if kind is Kind.SCAFFOLDING:
        _scaffolding(level, position, state)
    elif world.has(position, Trait.GRAVITY) and kind is not Kind.DRIPSTONE:
        if position.y > world.min_y and world.has(position.step(Face.DOWN), Trait.AIR | Trait.REPLACEABLE):
            fall(level, position, state)
    elif kind is Kind.BUTTON:
        level.set(position, state.with_properties(powered="false"))
    elif kind in redstone.SENSITIVE:
        redstone.switch(level, position, state)
    elif kind in CORALS:
        if is_drying(world, position, state):
            level.set(position, BlockState(f"dead_{state.name}", state.properties))
    elif survives(world, position, state):
        level.set(position, joined(world, position, state))
    elif kind is Kind.TILLED:
        level.set(position, world.default("dirt"))
    else:
        breaking.pop(level, position, "unsupported")


def is_drying(world: World, position: BlockPos, state: BlockState) -> bool:
    if state.name.startswith("dead_") or is_set(state, "waterlogged"):
        return False
    return not any(world.has(position.step(side), Trait.WATER) for side in FACES)


def grow(level: Level, position: BlockPos) -> None:
    world = level.world
    state = world.block_at(position)
    covered = world.has(position.step(Face.UP), Trait.CONDUCTS_REDSTONE | Trait.WATER)
    if state.name == "dirt" and not covered:
        around = (position.offset(x, y, z) for x in (-1, 0, 1) for y in range(-1, 4) for z in (-1, 0, 1))
        if any(world.block_at(cell).name == "grass_block" for cell in around):
            level.set(position, world.default("grass_block"))
    elif state.name == "grass_block" and covered:
        level.set(position, world.default("dirt"))
    elif kind_of(state.name) is Kind.CROP and state.get("age") and not state.get("half"):
        older = str(int(state["age"]) + 1)
        if older in world.registry.blocks[state.name].properties["age"]:
            level.set(position, state.with_properties(age=older))


def _scaffolding(level: Level, position: BlockPos, state: BlockState) -> None:
    shaped = joined(level.world, position, state)
    if shaped["distance"] != "7":
        level.set(position, shaped)
    elif state["distance"] == "7":
        fall(level, position, state)
    else:
        breaking.pop(level, position, "unsupported")


def fall(level: Level, position: BlockPos, state: BlockState) -> None:
    level.game.log.add("fall", position=position, block=state)
    level.set(position, breaking.emptied(level, position))
    level.add(FallingBlock(level, position.floor_centre, state))
