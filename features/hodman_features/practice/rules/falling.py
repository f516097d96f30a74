"""How dropped items and falling blocks move, and how they end."""

import math

from hodman_features.practice.rules import vitals
from hodman_features.practice.rules.blocks import breaking, fluids
from hodman_features.practice.rules.blocks.joins import joined
from hodman_features.practice.rules.blocks.loot import loot
from hodman_features.practice.state.contents import count_items
from hodman_features.practice.state.entities import STILL, Drop, Falling, FallingBlock, drops_in
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.shapes import cells_of, grown, obstacles, overlaps, shifted, slide, swept
from hodman_protocol.geometry import BlockPos, Face, Vec3
from hodman_protocol.registry import Trait

_GRAVITY = 0.04
_AIR_DRAG = 0.98
# A drop in water: its lift in a tick, how deep it floats, and the current's push and drag.
_LIFT, _DRAUGHT, _PUSH, _WATER_DRAG = 0.0005, 0.1, 0.014, 0.99
# Half-hearts for each block that a stalactite's tip has fallen after the first, and at most.
_SPIKE_DAMAGE, _MOST_SPIKE_DAMAGE = 6, 40
_FIREPROOF = ("netherite_", "ancient_debris")


def fall(entity: Falling) -> None:
    wanted = entity.velocity.offset(0, -_GRAVITY, 0)
    walls = obstacles(entity.level.world, swept(entity.bounds, *wanted), standing_at=entity.position.y)
    moved = slide(entity.bounds, wanted, walls)
    entity.on_ground = wanted.y < moved.y <= 0
    x, y, z = (part if part == aim else 0.0 for part, aim in zip(moved, wanted, strict=True))
    if moved != STILL:
        entity.move(entity.position.offset(*moved))
    drag = _AIR_DRAG
    if entity.on_ground and (x or z):
        world = entity.level.world
        drag *= world.registry.block_of(world.id_at(*entity.position.offset(0, -0.999999, 0).block)).friction
    entity.velocity = Vec3(x * drag, y * _AIR_DRAG, z * drag)


def tick_block(entity: FallingBlock) -> None:
    fall(entity)
    world, cell = entity.level.world, entity.position.block
    hardens = entity.block.name.endswith("_powder") and world.has(cell, Trait.WATER)
    if not (entity.on_ground or hardens or cell.y < world.min_y):
        return
    entity.remove()
    landed, is_spike = joined(world, cell, entity.block), "thickness" in entity.block.properties
    if is_spike and entity.block["thickness"].startswith("tip"):
        _impale(entity)
    if (
        cell.y >= world.min_y
        and not is_spike
        and world.has(cell, Trait.REPLACEABLE | Trait.AIR)
        and landed.get("distance") != "7"
    ):
        entity.level.set(cell, landed)
    else:
        entity.level.game.log.add("pop", position=cell, block=entity.block, reason="broke on landing")
        for stack in loot(world.registry, entity.block, None):
            breaking.spill(entity.level, cell, stack)


def _impale(spike: FallingBlock) -> None:
    damage = min(_SPIKE_DAMAGE * math.ceil(spike.fell_from - spike.position.y - 1), _MOST_SPIKE_DAMAGE)
    for player in list(spike.level.entities.values()) if damage > 0 else ():
        if isinstance(player, PlayerState) and player.session and overlaps(spike.bounds, player.bounds):
            vitals.hurt(player, damage, "fallingStalactite")


def tick_drop(drop: Drop) -> None:
    world, ticks = drop.level.world, drop.level.game.ticks
    if ticks >= drop.gone_at:
        lose(drop, "despawned")
    elif not drop.is_resting or (
        drop.looked_at_revision != world.revision and (ticks + drop.entity_id) % 4 == 0
    ):
        drop.looked_at_revision = world.revision
        was_resting = drop.is_resting
        _drift(drop)
        if harm := _harm(drop):
            drop.is_resting = False
            damage(drop, *harm)
        elif drop.is_resting and not was_resting:
            _merge(drop)


def damage(drop: Drop, amount: float, cause: str) -> None:
    drop.health -= amount
    if drop.health <= 0:
        lose(drop, f"destroyed by {cause}")


def lose(drop: Drop, how: str) -> None:
    for name, count in count_items([drop.stack]).items():
        drop.level.game.log.add("loss", position=drop.position.block, reason=f"{count} {name} {how}")
    drop.remove()


def _harm(drop: Drop) -> tuple[float, str] | None:
    """What catches fire burns up, however briefly it touched."""
    world = drop.level.world
    if drop.position.y < world.min_y - 64:
        return math.inf, "the void"
    for cell in cells_of(grown(drop.bounds, -0.001, -0.001)):
        name = world.registry.state(world.id_at(*cell)).name
        if name == "cactus":
            return 1, name
        if name in ("lava", "fire", "soul_fire") and not drop.stack.name.startswith(_FIREPROOF):
            top = fluids.surface(world, BlockPos(*cell)) if name == "lava" else 1
            if drop.position.y < cell[1] + top:
                return math.inf, name
    return None


def _merge(drop: Drop) -> None:
    near, most = grown(drop.bounds, 0.5, 0), drop.level.world.stack_size(drop.stack)
    for other in drops_in(drop.level):
        total = drop.stack.count + other.stack.count
        if other is drop or total > most or not overlaps(near, other.bounds):
            continue
        if other.stack.stacks_with(drop.stack):
            kept, gone = (drop, other) if other.stack.count < drop.stack.count else (other, drop)
            kept.stack = kept.stack.with_count(total)
            kept.ready_at = max(kept.ready_at, gone.ready_at)
            kept.gone_at = max(kept.gone_at, gone.gone_at)
            kept.move(kept.position)
            gone.remove()
            return


def _drift(drop: Drop) -> None:
    world, cell = drop.level.world, drop.position.block
    drop.is_resting = False
    if obstacles(world, grown(drop.bounds, -1e-4, -1e-4)):
        _squeeze_out(drop)
        return
    depth = cell.y + fluids.surface(world, cell) - drop.position.y
    if depth <= 0:
        fall(drop)
        drop.is_resting = drop.on_ground and _is_slow(drop.velocity)
        return
    (x, z), (vx, lift, vz) = fluids.current(world, cell), drop.velocity
    fluid, is_at_the_top = fluids.fluid_at(world, cell), not fluids.fluid_at(world, cell.step(Face.UP))
    lift += -_PUSH if fluid and fluid[1] >= fluids.FALLING else _LIFT
    is_turning = abs(lift) < _LIFT
    if is_at_the_top:
        # It comes to rest there, without the game's bobbing.
        lift = min(lift, max(depth - _DRAUGHT, -_LIFT))
    before = drop.position
    drop.velocity = Vec3(vx * _WATER_DRAG + x * _PUSH, lift + _GRAVITY, vz * _WATER_DRAG + z * _PUSH)
    fall(drop)
    is_held = abs(drop.position.y - before.y) < 1e-6 and not is_turning
    has_just_landed = drop.on_ground and not (fluid and fluid[1] >= fluids.FALLING)
    drop.is_resting = is_held and not has_just_landed and _is_slow(drop.velocity)


def _squeeze_out(drop: Drop) -> None:
    cell = drop.position.block
    ways = (Face.NORTH, Face.SOUTH, Face.WEST, Face.EAST, Face.UP)
    free = [way for way in ways if not drop.level.world.has(cell.step(way), Trait.FULL_CUBE)]
    if not drop.level.world.has(cell, Trait.FULL_CUBE):
        # In the game its speed would now take the rest of it clear. Here it goes there in one step.
        x, y, z = drop.position
        half = drop.bounds[3] - x
        clear = Vec3(_within(x, cell.x, half), y, _within(z, cell.z, half))
        there = shifted(drop.bounds, clear.x - x, 0, clear.z - z)
        if not obstacles(drop.level.world, grown(there, -1e-4, -1e-4)):
            drop.velocity = STILL
            drop.move(clear)
            return
        free = []
    way = min(free, key=lambda way: cell.step(way).centre.distance_to(drop.position), default=Face.UP)
    drop.velocity = STILL
    drop.move(drop.position.offset(*(part * 0.15 for part in way.vector)))


def _within(part: float, cell: int, margin: float) -> float:
    return min(max(part, cell + margin), cell + 1 - margin)


def _is_slow(velocity: Vec3) -> bool:
    return abs(velocity.x) + abs(velocity.z) < 0.005
