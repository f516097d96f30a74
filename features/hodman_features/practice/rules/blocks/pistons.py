"""Pistons push and pull at once, with no moving blocks in between."""

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.kinds import Kind, facing, is_set, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_IMMOVABLE = (
    "obsidian",
    "crying_obsidian",
    "respawn_anchor",
    "reinforced_deepslate",
    "piston_head",
    "grindstone",
)
_CRUSHED = (
    *(Kind.DOOR, Kind.BED, Kind.LEAVES, Kind.LADDER, Kind.LANTERN, Kind.CAKE, Kind.CANDLE, Kind.CACTUS),
    *(Kind.POT, Kind.POTTED, Kind.SNOW, Kind.SCAFFOLDING, Kind.REPEATER, Kind.COMPARATOR, Kind.SHULKER_BOX),
)
_STICKY = ("slime_block", "honey_block")
_MOST_MOVED = 12
# A sticky piston whose power is gone within this time lets go of its block.
_TRAVEL_TICKS = 2


def extend(level: Level, position: BlockPos, piston: BlockState) -> None:
    way = facing(piston)
    moving = _load(level.world, position, position.step(way), way)
    if moving is None:
        return
    grip = "sticky" if piston.name == "sticky_piston" else "normal"
    head = level.world.default("piston_head").with_properties(facing=way.label, type=grip)
    level.extended_at[position] = level.game.ticks
    _move(level, moving, way, {position: piston, position.step(way): head})


def retract(level: Level, position: BlockPos, piston: BlockState) -> None:
    world, way = level.world, facing(piston)
    head, held = position.step(way), position.step(way, 2)
    had_head = world.block_at(head).name == "piston_head"
    level.set_together([(position, piston), (head, AIR)] if had_head else [(position, piston)])
    extended_at = level.extended_at.pop(position, None)
    lets_go = extended_at is not None and level.game.ticks - extended_at <= _TRAVEL_TICKS
    if had_head and piston.name == "sticky_piston" and not lets_go and _can_be_dragged(world, held):
        _move(level, _load(world, position, held, way.opposite) or [], way.opposite, {})


def _is_crushed(world: World, position: BlockPos) -> bool:
    kind = kind_of(world.block_at(position).name)
    return kind in _CRUSHED or (
        world.has(position, Trait.NO_COLLISION) and kind not in (Kind.RAIL, Kind.GATE)
    )


def _is_movable(world: World, position: BlockPos) -> bool:
    state = world.block_at(position)
    if state.name in _IMMOVABLE or is_set(state, "extended") or world.has(position, Trait.BLOCK_ENTITY):
        return False
    return kind_of(state.name) is not Kind.ANVIL and world.registry.blocks[state.name].hardness >= 0


def _can_be_dragged(world: World, position: BlockPos) -> bool:
    slippery = world.block_at(position).name.endswith("glazed_terracotta")
    return not slippery and not _is_crushed(world, position) and _is_movable(world, position)


def _load(world: World, piston: BlockPos, first: BlockPos, way: Face) -> list[BlockPos] | None:
    """The blocks that would move, or None if they cannot."""
    moving: list[BlockPos] = []
    waiting = [first]
    while waiting:
        cell = waiting.pop()
        if not world.spans(cell):
            return None
        if cell in moving or _is_crushed(world, cell):
            continue
        if cell == piston or len(moving) == _MOST_MOVED or not _is_movable(world, cell):
            return None
        moving.append(cell)
        waiting.append(cell.step(way))
        if (glue := world.block_at(cell).name) in _STICKY:
            touching = (other for side in FACES if (other := cell.step(side)) != piston)
            waiting += [
                other
                for other in touching
                if _can_be_dragged(world, other) and {glue, world.block_at(other).name} != set(_STICKY)
            ]
    return moving


def _move(level: Level, moving: list[BlockPos], way: Face, parts: dict[BlockPos, BlockState]) -> None:
    world = level.world
    arrivals = {cell.step(way): world.block_at(cell) for cell in moving}
    for cell in (*arrivals, *list(parts)[1:]):
        if cell not in moving and not world.has(cell, Trait.AIR):
            breaking.pop(level, cell, "crushed")
    for cell in moving:
        level.game.log.add("push", position=cell, block=world.block_at(cell))
    level.set_together(list((dict.fromkeys(moving, AIR) | arrivals | parts).items()))
    for cell, state in arrivals.items():
        if state.name == "observer":
            level.schedule(cell, 2)
