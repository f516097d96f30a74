"""Mobs, dropped items and falling blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING
from uuid import UUID

from hodman_features.practice.blocks.joins import joined
from hodman_features.practice.blocks.loot import loot
from hodman_features.practice.shapes import Bounds, body, grown, obstacles, slide, swept
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import Component
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from hodman_features.practice.level import Level

STILL = Vec3(0.0, 0.0, 0.0)
_DROP_LIFETIME = 6000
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
        size = level.world.registry.entities[kind]
        self.width, self.height = size.width, size.height
        self._position = position

    @property
    def position(self) -> Vec3:
        return self._position

    @property
    def bounds(self) -> Bounds:
        return body(self._position, self.width, self.height)

    @property
    def obstructs(self) -> bool:
        return not self.kind.endswith(_PASSABLE)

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
        wanted = self.velocity.offset(0, -0.04, 0)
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
        self._gone_at = level.game.ticks + _DROP_LIFETIME
        self._rested_at_revision = -1

    def tick(self) -> None:
        world = self.level.world
        if self.level.game.ticks >= self._gone_at:
            self.lose("despawned")
        elif self._rested_at_revision != world.revision and self._is_due():
            self._drift()
            if world.has(self.position.block, Trait.LAVA) or self.position.y < world.min_y - 64:
                self.lose("destroyed")

    def lose(self, how: str) -> None:
        reason = f"{self.stack.count} {self.stack.name} {how}"
        self.level.game.log.add("loss", position=self.position.block, reason=reason)
        self.remove()

    def _is_due(self) -> bool:
        return self._rested_at_revision < 0 or (self.level.game.ticks + self.entity_id) % 4 == 0

    def _drift(self) -> None:
        self._rested_at_revision = -1
        world = self.level.world
        if obstacles(world, grown(self.bounds, -1e-4, -1e-4)):
            self._squeeze_out()
        elif world.has(self.position.offset(0, 0.2, 0).block, Trait.WATER):
            self.velocity = Vec3(0.0, 0.08, 0.0)
            super().tick()
        else:
            super().tick()
            if self.on_ground and abs(self.velocity.x) + abs(self.velocity.z) < 0.005:
                self._rested_at_revision = world.revision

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
            for stack in loot(world.registry, self.block, None):
                self.level.spill(cell, stack)
