"""Hoppers and hopper minecarts take drops and pass items on."""

from hodman_features.practice.rules.blocks.containers import Part, parts_at, pass_one
from hodman_features.practice.state.contents import Container, insert
from hodman_features.practice.state.entities import Drop, drops_in
from hodman_features.practice.state.furniture import Vehicle
from hodman_features.practice.state.kinds import facing, is_set
from hodman_features.practice.state.level import Level
from hodman_features.practice.state.shapes import cells_of, grown, overlaps, swept
from hodman_protocol.geometry import FACES, BlockPos, Face
from hodman_protocol.registry import Trait

_TICKS_PER_ITEM = 8
_BOWL = 11 / 16


def tick(level: Level) -> None:
    """A hopper with nothing to do is looked at only every eighth tick, or when an item moves beside it."""
    world, now = level.world, level.game.ticks
    for drop in drops_in(level):
        if now % _TICKS_PER_ITEM == 0 or not drop.is_resting:
            _swallow(level, drop)
    for position, hopper in list(world.hoppers.items()):
        if hopper.idle_until <= now and hopper.cools_at <= now:
            hopper.idle_until = now + _TICKS_PER_ITEM
            _work(level, position, hopper)


def tick_cart(cart: Vehicle) -> None:
    level, cell = cart.level, cart.position.block
    if cart.kind != "hopper_minecart" or cart.load.idle_until > level.game.ticks:
        return
    rail = level.world.block_at(cell)
    if rail.name == "activator_rail" and is_set(rail, "powered"):
        return
    if hand_over(level, parts_at(level, cell.step(Face.UP)), [Part(cell, cart.kind, cart.load)], Face.DOWN):
        return
    cart.load.idle_until = level.game.ticks + _TICKS_PER_ITEM
    for drop in drops_in(level):
        if overlaps(drop.bounds, swept(grown(cart.bounds, 0.25, 0), 0, 1, 0)):
            _take(level, cell, cart.load, drop)


def hand_over(level: Level, givers: list[Part], takers: list[Part], way: Face) -> bool:
    was_empty = [part.held for part in takers if not any(part.held.slots)]
    if (moved := pass_one(level.world, givers, takers, way)) is None:
        return False
    if (taker := moved[1].held) in was_empty:
        # It waits before it passes the item on, which gives a hopper under it the first turn.
        taker.cools_at = level.game.ticks + _TICKS_PER_ITEM
    for part in (*givers, *takers):
        notice(level, part.cell)
    return True


def notice(level: Level, position: BlockPos) -> None:
    """What this container holds has changed."""
    for cell in (position, *map(position.step, FACES)):
        if hopper := level.world.hoppers.get(cell):
            hopper.idle_until = 0
    level.signal(position)


def _work(level: Level, position: BlockPos, hopper: Container) -> None:
    above = parts_at(level, position.step(Face.UP))
    if not (any(hopper.slots) or above) or not is_set(state := level.world.block_at(position), "enabled"):
        return
    own, way = [Part(position, "hopper", hopper)], facing(state)
    pushed = hand_over(level, own, parts_at(level, position.step(way)), way)
    if hand_over(level, above, own, Face.DOWN) or pushed:
        hopper.cools_at = level.game.ticks + _TICKS_PER_ITEM


def _swallow(level: Level, drop: Drop) -> None:
    world = level.world
    for x, y, z in cells_of(swept(drop.bounds, 0, -1, 0)):
        position = BlockPos(x, y, z)
        hopper = world.hoppers.get(position)
        if hopper is None or not overlaps(drop.bounds, (x, y + _BOWL, z, x + 1, y + 2, z + 1)):
            continue
        above = position.step(Face.UP)
        # With a container to pull from, it looks for no drops.
        is_covered = (
            world.has(above, Trait.FULL_CUBE)
            or world.block_at(above).name == "composter"
            or bool(parts_at(level, above))
        )
        if (
            is_set(world.block_at(position), "enabled")
            and not is_covered
            and _take(level, position, hopper, drop)
        ):
            return


def _take(level: Level, position: BlockPos, hopper: Container, drop: Drop) -> bool:
    """Whether it took all of it."""
    left = insert(hopper.slots, range(len(hopper.slots)), drop.stack, level.world.stack_size(drop.stack))
    name = drop.stack.name
    if taken := drop.shrink_to(left):
        level.game.log.add("hopper", position=position, reason=f"{taken} {name}")
        notice(level, position)
    return left is None
