"""Lit TNT, and what a blast does to blocks, players, mobs, drops and what hangs."""

import itertools
import math
import re
from functools import cache

from hodman_features.practice.rules import falling, hangings, wounds
from hodman_features.practice.rules.blocks import breaking
from hodman_features.practice.state.entities import Drop, Hanging, LitTnt
from hodman_features.practice.state.game import PlayerState
from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.mobs import Mob
from hodman_features.practice.state.shapes import cast
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import Explosion
from hodman_protocol.registry import Registry, Trait

_TNT_POWER, _HEARD_WITHIN = 4.0, 64
_STEP = 0.3
_BLASTPROOF = re.compile(".*obsidian|.*anvil|ancient_debris|netherite_block|enchanting_table|ender_chest")
_SOFT_STONE = re.compile(
    ".*sandstone.*|.*quartz.*|.*_ore|.*concrete|.*terracotta|netherrack|.*basalt|calcite"
)


def tick(tnt: LitTnt) -> None:
    falling.fall(tnt)
    if tnt.level.game.ticks >= tnt.bursts_at:
        tnt.remove()
        explode(tnt.level, tnt.position.offset(0, tnt.height / 16, 0), _TNT_POWER)


def explode(level: Level, centre: Vec3, power: float, *, cause: Mob | None = None) -> None:
    """Of the blocks that a mob blows up, only one in `power` drops."""
    level.game.log.add("explosion", position=centre.block, reason=cause.kind if cause else "")
    cells = _blasted(level, centre, power)
    for entity in list(level.entities.values()):
        if isinstance(entity, PlayerState) and entity.position.distance_to(centre) < _HEARD_WITHIN:
            entity.send(Explosion(None, centre))
        _strike(entity, centre, power, cause)
    for cell in cells:
        if level.world.block_at(cell).name == "tnt":
            breaking.prime(level, cell, 10 + level.game.random.randrange(20))
        elif not level.world.has(cell, Trait.AIR):
            level.game.log.add("pop", position=cell, block=level.world.block_at(cell), reason="blown up")
            breaking.destroy(level, cell, drops=cause is None or level.game.chance(1 / power))


@cache
def _resistance(registry: Registry, state_id: int) -> float:
    """The tables have no blast resistance. For most blocks it is the hardness, and for masonry 6."""
    block = registry.blocks[registry.state(state_id).name]
    if block.hardness < 0 or _BLASTPROOF.fullmatch(block.name):
        return 1200
    if registry.traits[state_id] & (Trait.WATER | Trait.LAVA).value:
        return 100
    is_masonry = block.needs_tool and block.hardness >= 1.5 and not _SOFT_STONE.fullmatch(block.name)
    return 6 if is_masonry else 3 if block.name.endswith("_planks") else block.hardness


@cache
def _rays() -> list[tuple[float, ...]]:
    """One step towards each cell on the surface of a cube of 16."""
    ends = (end for end in itertools.product(range(-15, 16, 2), repeat=3) if 15 in map(abs, end))
    return [tuple(part * _STEP / math.hypot(*end) for part in end) for end in ends]


def _blasted(level: Level, centre: Vec3, power: float) -> list[BlockPos]:
    world, air, floor = level.world, Trait.AIR.value, math.floor
    cells = set()
    for dx, dy, dz in _rays():
        x, y, z = centre
        strength = power * level.game.random.uniform(0.7, 1.3)
        while strength > 0:
            cell = floor(x), floor(y), floor(z)
            if not world.traits[state_id := world.id_at(*cell)] & air:
                strength -= (_resistance(world.registry, state_id) + 0.3) * _STEP
                if strength > 0:
                    cells.add(cell)
            x, y, z, strength = x + dx, y + dy, z + dz, strength - 0.225
    return [BlockPos(*cell) for cell in sorted(cells)]


def _strike(entity: Entity, centre: Vec3, power: float, cause: Mob | None) -> None:
    reach = 2 * power
    distance = entity.position.distance_to(centre)
    if distance >= reach:
        return
    impact = (1 - distance / reach) * _exposure(entity, centre)
    damage = 3.5 * reach * (impact**2 + impact) + 1
    if isinstance(entity, Hanging):
        hangings.knock_down(entity, "blown up")
    elif isinstance(entity, Drop):
        falling.damage(entity, damage, "a blast")
    elif isinstance(entity, PlayerState):
        push = None if entity.flying else Vec3(*(part * impact for part in _towards(centre, entity.eye)))
        wounds.hurt_player(entity, damage, "explosion", centre, cause, push)
    elif isinstance(entity, Mob) and entity.level.game.rules.mobs:
        wounds.hurt_mob(entity, damage)
        entity.fling(Vec3(*(part * impact for part in _towards(centre, entity.eye))))


def _exposure(entity: Entity, centre: Vec3) -> float:
    """The share of its box's corners that have a clear line to the blast."""
    world, box = entity.level.world, entity.bounds
    corners = [Vec3(box[x], box[y], box[z]) for x in (0, 3) for y in (1, 4) for z in (2, 5)]
    hits = (
        cast(
            centre,
            _towards(centre, corner),
            centre.distance_to(corner) - 1e-3,
            lambda cell: world.registry.collision(world.id_at(*cell)),
        )
        for corner in corners
    )
    return sum(hit is None for hit in hits) / len(corners)


def _towards(start: Vec3, end: Vec3) -> Vec3:
    distance = start.distance_to(end)
    return Vec3(*((b - a) / distance for a, b in zip(start, end, strict=True))) if distance else Vec3(0, 1, 0)
