"""The entities that time acts on: dropped items, falling blocks, lit TNT and what hangs."""

import math

from hodman_features.practice.state.level import Entity, Level
from hodman_features.practice.state.shapes import Bounds
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import Box, Face, Vec3
from hodman_protocol.items import ItemStack

STILL = Vec3(0.0, 0.0, 0.0)
FUSE_TICKS = 80
_DROP_LIFETIME = 6000


class Falling(Entity):
    """An entity that gravity moves."""

    is_ticked = True

    def __init__(self, level: Level, kind: str, position: Vec3, velocity: Vec3 = STILL) -> None:
        super().__init__(level, kind, position)
        self.velocity = velocity
        self.on_ground = False


class Drop(Falling):
    def __init__(self, level: Level, position: Vec3, stack: ItemStack, velocity: Vec3, delay: int) -> None:
        super().__init__(level, "item", position, velocity)
        self.stack = stack
        self.ready_at = level.game.ticks + delay
        self.is_resting = False
        self.health = 5.0
        self.gone_at = level.game.ticks + _DROP_LIFETIME
        self.looked_at_revision = -1

    def shrink_to(self, left: ItemStack | None) -> int:
        """Returns how many items were taken."""
        taken = self.stack.count - (left.count if left else 0)
        if left is None:
            self.remove()
        elif taken:
            self.stack = left
            self.move(self.position)
        return taken


class FallingBlock(Falling):
    def __init__(self, level: Level, position: Vec3, block: BlockState) -> None:
        super().__init__(level, "falling_block", position)
        self.block, self.fell_from = block, position.y


class LitTnt(Falling):
    def __init__(self, level: Level, position: Vec3, fuse: int = FUSE_TICKS) -> None:
        angle = level.game.random.uniform(0, math.tau)
        super().__init__(level, "tnt", position, Vec3(0.02 * math.sin(angle), 0.2, 0.02 * math.cos(angle)))
        self.bursts_at = level.game.ticks + fuse


class Hanging(Entity):
    """It faces the way it looks, with its block behind it."""

    is_ticked = True

    def __init__(self, level: Level, kind: str, position: Vec3) -> None:
        super().__init__(level, kind, position)
        self.item: ItemStack | None = None
        # A painting's width and height.
        self.canvas = (1, 1)
        self.picture = ""
        # Of a frame's item, in eighths.
        self.turn = 0
        self.hung_at = level.game.ticks

    @property
    def covered(self) -> Box:
        """Its own cell is the middle one, or of two the lower and the one on the left as it is looked at."""
        cell, (width, height) = self.position.block, self.canvas
        right = self.facing.counterclockwise
        top_right = cell.step(right, width // 2).offset(0, height // 2, 0)
        return Box.between(top_right, top_right.step(right, 1 - width).offset(0, 1 - height, 0))

    @property
    def bounds(self) -> Bounds:
        if self.kind == "leash_knot":
            return super().bounds
        margin = 0.0 if self.kind == "painting" else 1 / 8
        spans = {0: (margin, 1 - margin), 1: (0, 1 / 16), -1: (15 / 16, 1)}
        corners = enumerate((self.covered.low, self.covered.high))
        ways = self.facing.vector
        return [at + spans[way][end] for end, cell in corners for at, way in zip(cell, ways, strict=True)]

    @property
    def facing(self) -> Face:
        if abs(self.look.pitch) < 45:
            return self.look.horizontal
        return Face.UP if self.look.pitch < 0 else Face.DOWN


def drops_in(level: Level) -> list[Drop]:
    return [entity for entity in level.ticking if isinstance(entity, Drop)]
