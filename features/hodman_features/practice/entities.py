"""Mobs, dropped items and falling blocks."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING
from uuid import UUID

from hodman_features.practice.blocks import fluids
from hodman_features.practice.blocks.joins import joined
from hodman_features.practice.blocks.loot import loot
from hodman_features.practice.contents import count_items
from hodman_features.practice.shapes import Bounds, body, cells_of, grown, obstacles, overlaps, slide, swept
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Component
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from hodman_features.practice.level import Level

STILL = Vec3(0.0, 0.0, 0.0)
_DROP_LIFETIME = 6000
_GRAVITY = 0.04
# A drop in water: blocks a tick upwards, how deep it floats, and the current's push and drag.
_RISE, _DRAUGHT, _PUSH, _WATER_DRAG = 0.04, 0.1, 0.014, 0.95
_FIREPROOF = ("netherite_", "ancient_debris")
_PASSABLE = ("item", "_display", "marker", "experience_orb", "arrow", "item_frame", "painting")


class Entity:
    """It stands where it is put. A mob has no mind of its own."""

    def __init__(self, level: Level, kind: str, position: Vec3) -> None:
        self.level = level
        self.kind = kind
        self.entity_id = next(level.game.entity_ids)
        self.uuid = UUID(int=level.game.random.getrandbits(128), version=4)
        self.look = Look(0.0, 0.0)
        self.on_ground = True
        self.tags: frozenset[str] = frozenset()
        self.text: Component | None = None
        self.is_solid = kind.endswith(("boat", "raft", "shulker"))
        self.resize(1.0)
        self._position = position

    @property
    def position(self) -> Vec3:
        return self._position

    @property
    def bounds(self) -> Bounds:
        return body(self._position, self.width, self.height)

    @property
    def obstructs(self) -> bool:
        return self.scale > 0 and not self.kind.endswith(_PASSABLE)

    def resize(self, scale: float) -> None:
        """0 for a marker stand, 0.5 for a small stand or a baby, or a slime's size."""
        size = self.level.world.registry.entities[self.kind]
        self.scale, self.width, self.height = scale, size.width * scale, size.height * scale

    def move(self, position: Vec3) -> None:
        self._position = position
        self.level.unsent_entities[self] = None

    def teleport(self, position: Vec3, look: Look | None = None) -> None:
        self.move(position)
        self.look = look or self.look

    def kill(self) -> None:
        self.remove()

    def remove(self) -> None:
        self.level.discard(self)


class Falling(Entity):
    """An entity that gravity moves."""

    def __init__(self, level: Level, kind: str, position: Vec3, velocity: Vec3 = STILL) -> None:
        super().__init__(level, kind, position)
        self.velocity = velocity
        self.on_ground = False

    def tick(self) -> None:
        wanted = self.velocity.offset(0, -_GRAVITY, 0)
        walls = obstacles(self.level.world, swept(self.bounds, *wanted), standing_at=self.position.y)
        moved = slide(self.bounds, wanted, walls)
        self.on_ground = wanted.y < moved.y <= 0
        x, y, z = (part if part == aim else 0.0 for part, aim in zip(moved, wanted, strict=True))
        drag = 0.588 if self.on_ground else 0.98
        self.velocity = Vec3(x * drag, y * 0.98, z * drag)
        if moved != STILL:
            self.move(self.position.offset(*moved))


class Drop(Falling):
    def __init__(self, level: Level, position: Vec3, stack: ItemStack, velocity: Vec3, delay: int) -> None:
        super().__init__(level, "item", position, velocity)
        self.stack = stack
        self.ready_at = level.game.ticks + delay
        self.is_resting = False
        self._health = 5.0
        self._gone_at = level.game.ticks + _DROP_LIFETIME
        self._looked_at_revision = -1

    def tick(self) -> None:
        world, ticks = self.level.world, self.level.game.ticks
        if ticks >= self._gone_at:
            self.lose("despawned")
        elif not self.is_resting or (
            self._looked_at_revision != world.revision and (ticks + self.entity_id) % 4 == 0
        ):
            self._looked_at_revision = world.revision
            was_resting = self.is_resting
            self._drift()
            if harm := self._harm():
                self.is_resting = False
                self.damage(*harm)
            elif self.is_resting and not was_resting:
                self._merge()

    def damage(self, amount: float, cause: str) -> None:
        self._health -= amount
        if self._health <= 0:
            self.lose(f"destroyed by {cause}")

    def lose(self, how: str) -> None:
        for name, count in count_items([self.stack]).items():
            self.level.game.log.add("loss", position=self.position.block, reason=f"{count} {name} {how}")
        self.remove()

    def shrink_to(self, left: ItemStack | None) -> int:
        """Returns how many items were taken."""
        taken = self.stack.count - (left.count if left else 0)
        if left is None:
            self.remove()
        elif taken:
            self.stack = left
            self.move(self.position)
        return taken

    def _harm(self) -> tuple[float, str] | None:
        """What catches fire burns up, however briefly it touched."""
        world = self.level.world
        if self.position.y < world.min_y - 64:
            return math.inf, "the void"
        for cell in cells_of(grown(self.bounds, -0.001, -0.001)):
            name = world.registry.state(world.id_at(*cell)).name
            if name == "cactus":
                return 1, name
            if name in ("lava", "fire", "soul_fire") and not self.stack.name.startswith(_FIREPROOF):
                top = fluids.surface(world, BlockPos(*cell)) if name == "lava" else 1
                if self.position.y < cell[1] + top:
                    return math.inf, name
        return None

    def _merge(self) -> None:
        near, most = grown(self.bounds, 0.5, 0), self.level.world.stack_size(self.stack)
        for other in self.level.drops:
            total = self.stack.count + other.stack.count
            if other is self or total > most or not overlaps(near, other.bounds):
                continue
            if other.stack.stacks_with(self.stack):
                kept, gone = (self, other) if other.stack.count < self.stack.count else (other, self)
                kept.stack = kept.stack.with_count(total)
                kept.ready_at = max(kept.ready_at, gone.ready_at)
                kept._gone_at = max(kept._gone_at, gone._gone_at)
                kept.move(kept.position)
                gone.remove()
                return

    def _drift(self) -> None:
        world, cell = self.level.world, self.position.block
        self.is_resting = False
        if obstacles(world, grown(self.bounds, -1e-4, -1e-4)):
            self._squeeze_out()
            return
        depth = cell.y + fluids.surface(world, cell) - self.position.y
        if depth <= 0:
            super().tick()
            self.is_resting = self.on_ground and _is_slow(self.velocity)
            return
        # It rises to the surface and stays there, without the game's bobbing.
        x, z = fluids.current(world, cell)
        lift = min(_RISE, depth - _DRAUGHT if not fluids.fluid_at(world, cell.step(Face.UP)) else _RISE)
        fluid = fluids.fluid_at(world, cell)
        if fluid and fluid[1] >= fluids.FALLING and not self.on_ground:
            lift = -_RISE
        before, (vx, _, vz) = self.position, self.velocity
        self.velocity = Vec3(vx * _WATER_DRAG + x * _PUSH, lift + _GRAVITY, vz * _WATER_DRAG + z * _PUSH)
        super().tick()
        self.is_resting = abs(self.position.y - before.y) < 1e-4 and _is_slow(self.velocity)

    def _squeeze_out(self) -> None:
        cell = self.position.block
        ways = (Face.NORTH, Face.SOUTH, Face.WEST, Face.EAST, Face.UP)
        free = [way for way in ways if not self.level.world.has(cell.step(way), Trait.FULL_CUBE)]
        if not self.level.world.has(cell, Trait.FULL_CUBE):
            free = []
        way = min(free, key=lambda way: cell.step(way).centre.distance_to(self.position), default=Face.UP)
        self.velocity = STILL
        self.move(self.position.offset(*(part * 0.15 for part in way.vector)))


class FallingBlock(Falling):
    def __init__(self, level: Level, position: Vec3, block: BlockState) -> None:
        super().__init__(level, "falling_block", position)
        self.block = block

    def tick(self) -> None:
        super().tick()
        world, cell = self.level.world, self.position.block
        hardens = self.block.name.endswith("_powder") and world.has(cell, Trait.WATER)
        if not (self.on_ground or hardens or cell.y < world.min_y):
            return
        self.remove()
        landed = joined(world, cell, self.block)
        if (
            cell.y >= world.min_y
            and world.has(cell, Trait.REPLACEABLE | Trait.AIR)
            and landed.get("distance") != "7"
        ):
            self.level.set(cell, landed)
        else:
            self.level.game.log.add("pop", position=cell, block=self.block, reason="broke on landing")
            for stack in loot(world.registry, self.block, None):
                self.level.spill(cell, stack)


def _is_slow(velocity: Vec3) -> bool:
    return abs(velocity.x) + abs(velocity.z) < 0.005
