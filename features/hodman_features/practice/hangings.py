"""Item frames, paintings and leads, which drop when their block goes or their place is taken."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hodman_features.practice.blocks.kinds import Kind, kind_of
from hodman_features.practice.entities import Entity
from hodman_features.practice.shapes import Bounds, obstacles
from hodman_protocol.geometry import Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from hodman_features.practice.level import Level

# Each kind, and the item that it drops as.
HANGING = {kind: kind for kind in ("item_frame", "glow_item_frame", "painting")} | {"leash_knot": "lead"}
_CHECK_TICKS = 100


class Hanging(Entity):
    """It faces the way it looks, with its block behind it. A painting covers one cell."""

    def __init__(self, level: Level, kind: str, position: Vec3) -> None:
        super().__init__(level, kind, position)
        self.item: ItemStack | None = None
        self._hung_at = level.game.ticks

    @property
    def facing(self) -> Face:
        if abs(self.look.pitch) < 45:
            return self.look.horizontal
        return Face.UP if self.look.pitch < 0 else Face.DOWN

    def tick(self) -> None:
        if (self.level.game.ticks - self._hung_at) % _CHECK_TICKS == 0 and not self._is_held():
            self.knock_down("unsupported")

    def knock_down(self, why: str) -> None:
        cell = self.position.block
        self.level.game.log.add("pop", position=cell, reason=f"{self.kind} {why}")
        self.remove()
        for stack in filter(None, (ItemStack(HANGING[self.kind]), self.item)):
            self.level.spill(cell, stack)

    def _is_held(self) -> bool:
        world, cell = self.level.world, self.position.block
        if self.kind == "leash_knot":
            return kind_of(world.block_at(cell).name) is Kind.FENCE
        return world.has(cell.step(self.facing.opposite), Trait.SOLID) and not obstacles(world, self._board())

    def _board(self) -> Bounds:
        margin = 0.0 if self.kind == "painting" else 1 / 8
        spans = {0: (margin, 1 - margin), 1: (0, 1 / 16), -1: (15 / 16, 1)}
        axes = list(zip(self.position.block, self.facing.vector, strict=True))
        return [at + spans[way][end] for end in (0, 1) for at, way in axes]
