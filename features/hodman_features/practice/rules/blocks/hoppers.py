"""Hoppers take drops and pass items on. Droppers and dispensers throw them out."""

from collections.abc import Sequence

from hodman_features.practice.state.contents import insert, shrunk
from hodman_features.practice.state.entities import Drop, drops_in
from hodman_features.practice.state.kinds import facing, is_set
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.shapes import cells_of, overlaps, swept
from hodman_features.practice.state.world import World
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Trait

_TICKS_PER_ITEM = 8
_BOWL = 11 / 16


def tick(level: Level) -> None:
    world, is_due = level.world, level.game.ticks % _TICKS_PER_ITEM == 0
    for drop in drops_in(level):
        if is_due or not drop.is_resting:
            _swallow(level, drop)
    for position, hopper in list(world.hoppers.items()) if is_due else ():
        above = position.step(Face.UP)
        if not (any(hopper.slots) or above in world.containers):
            continue
        if is_set(state := world.block_at(position), "enabled"):
            _pass_one(level, position, facing(state))
            _pass_one(level, above, Face.DOWN)


def eject(level: Level, position: BlockPos) -> None:
    """A dispenser throws its item too, whatever it would do with it in the game."""
    world = level.world
    state = world.block_at(position)
    if state.name not in ("dropper", "dispenser"):
        return
    way, slots = facing(state), world.slots(position)
    filled = [(slot, stack) for slot, stack in enumerate(slots) if stack]
    if state.name == "dropper" and position.step(way) in world.containers:
        _pass_one(level, position, way)
    elif filled:
        slot, stack = level.game.random.choice(filled)
        slots[slot] = shrunk(stack)
        level.game.log.add("throw", position=position, block=state, reason=f"1 {stack.name}")
        x, y, z = way.vector
        start = position.centre.offset(x * 0.7, y * 0.7 - 0.125, z * 0.7)
        level.add(Drop(level, start, stack.with_count(1), Vec3(x * 0.25, 0.2, z * 0.25), delay=0))


def _swallow(level: Level, drop: Drop) -> None:
    world = level.world
    for x, y, z in cells_of(swept(drop.bounds, 0, -1, 0)):
        position = BlockPos(x, y, z)
        hopper = world.hoppers.get(position)
        if hopper is None or not overlaps(drop.bounds, (x, y + _BOWL, z, x + 1, y + 2, z + 1)):
            continue
        if not is_set(world.block_at(position), "enabled") or world.has(
            position.step(Face.UP), Trait.FULL_CUBE
        ):
            continue
        left = insert(hopper.slots, range(len(hopper.slots)), drop.stack, world.stack_size(drop.stack))
        name = drop.stack.name
        if taken := drop.shrink_to(left):
            level.game.log.add("hopper", position=position, reason=f"{taken} {name}")
            level.signal(position)
        if left is None:
            return


def _pass_one(level: Level, source: BlockPos, way: Face) -> None:
    world, target = level.world, source.step(way)
    if source not in world.containers or target not in world.containers:
        return
    giving, taking = world.slots(source), world.slots(target)
    for slot in _open_slots(world, source, way):
        if (stack := giving[slot]) is None:
            continue
        order = _open_slots(world, target, way.opposite)
        if insert(taking, order, stack.with_count(1), world.stack_size(stack)) is None:
            giving[slot] = shrunk(stack)
            level.signal(source)
            level.signal(target)
            return


def _open_slots(world: World, position: BlockPos, side: Face) -> Sequence[int]:
    if position in world.furnaces:
        return [{Face.UP: 0, Face.DOWN: 2}.get(side, 1)]
    return range(len(world.slots(position)))
