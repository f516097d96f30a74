"""Water and lava: spreading, drying up and meeting."""

import itertools
import math

from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.kinds import SIGNS, Kind, flag, fluid_state, kind_of
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.shapes import has_full_face
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Face, Vec3
from hodman_protocol.registry import Trait

SOURCE, FALLING = 0, 8
_DAMS = (*SIGNS, Kind.DOOR, Kind.LADDER, Kind.CANE, Kind.BUBBLES)


def fluid_at(world: World, position: BlockPos) -> tuple[str, int] | None:
    """The fluid's name and its `level`."""
    if not world.has(position, Trait.WATER | Trait.LAVA):
        return None
    state = world.block_at(position)
    return (state.name, int(state["level"])) if kind_of(state.name) is Kind.FLUID else ("water", SOURCE)


def surface(world: World, position: BlockPos) -> float:
    """How high the fluid stands in its cell."""
    fluid, above = fluid_at(world, position), fluid_at(world, position.step(Face.UP))
    if fluid is None:
        return 0.0
    return 1.0 if above and above[0] == fluid[0] else _height(fluid[1])


def current(world: World, position: BlockPos) -> tuple[float, float]:
    """The way that the water in a cell runs, along x and z: a unit vector, or zero."""

    def height(cell: BlockPos) -> float:
        fluid = fluid_at(world, cell)
        return _height(fluid[1]) if fluid and fluid[0] == "water" else 0.0

    own, x, z = height(position), 0.0, 0.0
    for side in HORIZONTAL_FACES:
        beside = position.step(side)
        if other := height(beside):
            slope = own - other
        elif not world.has(beside, Trait.SOLID) and (lower := height(beside.step(Face.DOWN))):
            slope = own - lower + _height(SOURCE)
        else:
            continue
        x, z = x + side.vector.x * slope, z + side.vector.z * slope
    length = math.hypot(x, z)
    return (x / length, z / length) if length > 1e-6 else (0.0, 0.0)


def pull(world: World, position: BlockPos) -> Vec3:
    """The current, turned steeply down where the water falls beside a wall."""
    (x, z), fluid = current(world, position), fluid_at(world, position)
    if fluid and fluid[1] >= FALLING:
        for cell, side in itertools.product((position, position.step(Face.UP)), HORIZONTAL_FACES):
            wall = cell.step(side)
            if (
                world.registry.is_sturdy(world.id_at(*wall), side)
                and not world.has(wall, Trait.WATER)
                and world.block_at(wall).name not in ("ice", "frosted_ice")
            ):
                length = math.hypot(x, 6, z)
                return Vec3(x / length, -6 / length, z / length)
    return Vec3(x, 0.0, z)


def _height(depth: int) -> float:
    return (8 if depth >= FALLING else 8 - depth) / 9


def delay(world: World, position: BlockPos) -> int:
    if world.has(position, Trait.WATER):
        return 5
    return 10 if world.dimension.evaporates_water else 30


def quenched(world: World, position: BlockPos) -> BlockState | None:
    """What lava turns into where it touches water."""
    if not any(world.has(position.step(side), Trait.WATER) for side in FACES if side is not Face.DOWN):
        return None
    return world.default("obsidian" if world.block_at(position)["level"] == "0" else "cobblestone")


def flow(level: Level, position: BlockPos) -> None:
    world = level.world
    fluid = fluid_at(world, position)
    if fluid is None:
        return
    name, depth = fluid
    if depth != SOURCE:
        fed = _fed_depth(world, position, name)
        if fed != depth:
            level.set(position, AIR if fed is None else fluid_state(name, fed))
        if fed is None:
            return
        depth = fed
    elif name == "water":
        _bubble(level, position)
    _spread(level, position, name, depth)


def _bubble(level: Level, position: BlockPos) -> None:
    state, below = level.world.block_at(position), level.world.block_at(position.step(Face.DOWN))
    if state.name not in ("water", "bubble_column"):
        return
    if below.name in ("soul_sand", "magma_block"):
        below = BlockState("bubble_column", {"drag": flag(below.name == "magma_block")})
    level.set(position, below if below.name == "bubble_column" else fluid_state("water"))


def _step(world: World, name: str) -> int:
    return 2 if name == "lava" and not world.dimension.evaporates_water else 1


def _open(world: World, position: BlockPos, side: Face) -> bool:
    return not has_full_face(world, position, side) and not has_full_face(
        world, position.step(side), side.opposite
    )


def _holds(world: World, position: BlockPos) -> bool:
    state = world.block_at(position)
    if kind_of(state.name) in _DAMS or "portal" in state.name or position.y < world.min_y:
        return False
    if state.get("waterlogged") or (world.has(position, Trait.WATER) and state.name != "water"):
        return False
    return state.name == "cobweb" or not world.has(position, Trait.SOLID)


def _fed_depth(world: World, position: BlockPos, name: str) -> int | None:
    beside = [
        fluid[1]
        for side in HORIZONTAL_FACES
        if (fluid := fluid_at(world, position.step(side)))
        and fluid[0] == name
        and _open(world, position, side)
    ]
    below = position.step(Face.DOWN)
    rests = world.has(below, Trait.SOLID) or fluid_at(world, below) == (name, SOURCE)
    if name == "water" and beside.count(SOURCE) >= 2 and rests:
        return SOURCE
    above = fluid_at(world, position.step(Face.UP))
    if above and above[0] == name and _open(world, position, Face.UP):
        return FALLING
    depth = min((0 if other >= FALLING else other for other in beside), default=FALLING) + _step(world, name)
    return depth if depth < FALLING else None


def _drains(world: World, position: BlockPos) -> bool:
    return _open(world, position, Face.DOWN) and _holds(world, position.step(Face.DOWN))


def _spread(level: Level, position: BlockPos, name: str, depth: int) -> None:
    world, below = level.world, position.step(Face.DOWN)
    if _drains(world, position):
        under = fluid_at(world, below)
        if under is None:
            _enter(level, below, name)
            sources = sum(fluid_at(world, position.step(side)) == (name, SOURCE) for side in HORIZONTAL_FACES)
            if sources < 3:
                return
        elif name == "lava" and under[0] == "water":
            level.set(below, world.default("stone"))
            return
        elif depth != SOURCE:
            return
    if depth < FALLING <= depth + _step(world, name):
        return
    beside = {side: position.step(side) for side in HORIZONTAL_FACES}
    for cell in beside.values() if (name, depth) == ("water", SOURCE) else ():
        _soak(level, cell)
    dry = [side for side, cell in beside.items() if fluid_at(world, cell) is None and _holds(world, cell)]
    for side in _downhill(world, position, name) if dry else ():
        if side in dry:
            _enter(level, position.step(side), name)


def _soak(level: Level, position: BlockPos) -> None:
    """A block takes in no flow, but it does take the source that two others make."""
    state = level.world.block_at(position)
    is_dry = can_soak(state) and state["waterlogged"] == "false"
    if is_dry and _fed_depth(level.world, position, "water") == SOURCE:
        level.set(position, soaked(state))


def can_soak(state: BlockState) -> bool:
    return state.get("waterlogged") is not None and state.get("type") != "double"


def soaked(state: BlockState) -> BlockState:
    doused = {"lit": "false"} if kind_of(state.name) in (Kind.CAMPFIRE, Kind.CANDLE) else {}
    return state.with_properties(waterlogged="true", **doused)


def _enter(level: Level, position: BlockPos, name: str) -> None:
    depth = _fed_depth(level.world, position, name)
    if depth is None:
        return
    if not level.world.has(position, Trait.AIR):
        breaking.pop(level, position, "washed away")
    level.set(position, fluid_state(name, depth))


def _downhill(world: World, start: BlockPos, name: str) -> list[Face]:
    """The sides that lead soonest to a hole, or all open ones if there is none near."""

    def onward(cell: BlockPos, side: Face) -> bool:
        target = cell.step(side)
        return (
            _holds(world, target) and fluid_at(world, target) != (name, SOURCE) and _open(world, cell, side)
        )

    sides = [side for side in HORIZONTAL_FACES if onward(start, side)]
    # Each cell at this distance, with the first steps that lead to it.
    front = {start.step(side): {side} for side in sides}
    seen = {start, *front}
    for steps_left in range(4 // _step(world, name), -1, -1):
        if found := {side for cell, firsts in front.items() if _drains(world, cell) for side in firsts}:
            return sorted(found)
        behind, front = front, {}
        for cell, firsts in behind.items() if steps_left else ():
            for side in HORIZONTAL_FACES:
                if (target := cell.step(side)) not in seen and onward(cell, side):
                    front.setdefault(target, set()).update(firsts)
        seen.update(front)
    return sides
