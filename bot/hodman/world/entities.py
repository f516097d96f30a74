"""Another player, a mob or a dropped item."""

import math
from dataclasses import dataclass, field
from uuid import UUID

from hodman.world.views import Bounds
from hodman_protocol.geometry import Face, Look, Vec3
from hodman_protocol.items import ItemStack

STANDING_EYE_HEIGHT = 1.62


@dataclass(slots=True, eq=False)
class Entity:
    id: int
    uuid: UUID
    kind: str
    position: Vec3
    look: Look = Look(0.0, 0.0)
    width: float = 0.6
    height: float = 1.8
    # What it is, if it is a dropped item or what a frame shows, and the server has said.
    item: ItemStack | None = None
    # A shulker's lid: the side that it clings by, and how far it is open, from 0 to 100.
    attached: Face = Face.DOWN
    peek: int = 0
    # A painting's width and height in blocks, if the server has said.
    canvas: tuple[int, int] | None = None
    picture: str = ""
    # A frame's turn, in eighths, and what an armour stand wears, by the slots of `StandEquipped`.
    turn: int = 0
    worn: dict[int, ItemStack] = field(default_factory=dict)
    # Of a monster or a player, as far as the server has said.
    health: float | None = None
    is_named: bool = False
    is_burning: bool = False
    is_asleep: bool = False
    # A drawn bow, a raised shield or a meal.
    is_using_item: bool = False
    # It is going for somebody.
    is_aggressive: bool = False
    # A creeper's fuse.
    is_lit: bool = False
    # A sheep's fleece.
    colour: str = "white"
    is_sheared: bool = False

    @property
    def is_solid(self) -> bool:
        return self.kind.endswith(("boat", "_raft", "shulker"))

    @property
    def facing(self) -> Face:
        """Of a frame or a painting: the way that it looks, with its block behind it."""
        if abs(self.look.pitch) < 45:
            return self.look.horizontal
        return Face.UP if self.look.pitch < 0 else Face.DOWN

    @property
    def box(self) -> Bounds:
        """The lowest x, y and z that it takes up, then the highest."""
        x, y, z = self.position
        half = self.width / 2
        if not self.peek:
            return x - half, y, z - half, x + half, y + self.height, z + half
        lid = self.height * (1 - math.cos(math.pi * self.peek / 100)) / 2
        dx, dy, dz = (-part * lid for part in self.attached.vector)
        low = x - half + min(dx, 0), y + min(dy, 0), z - half + min(dz, 0)
        return *low, x + half + max(dx, 0), y + self.height + max(dy, 0), z + half + max(dz, 0)

    @property
    def eye(self) -> Vec3:
        return self.position.offset(
            0, STANDING_EYE_HEIGHT if self.kind == "player" else self.height * 0.85, 0
        )
