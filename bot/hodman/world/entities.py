"""Another player, a mob or a dropped item."""

from dataclasses import dataclass
from uuid import UUID

from hodman_protocol.geometry import Look, Vec3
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
    # What it is, if it is a dropped item and the server has said.
    item: ItemStack | None = None

    @property
    def box(self) -> tuple[float, float, float, float, float, float]:
        """The lowest x, y and z that it takes up, then the highest."""
        x, y, z = self.position
        half = self.width / 2
        return x - half, y, z - half, x + half, y + self.height, z + half

    @property
    def eye(self) -> Vec3:
        return self.position.offset(
            0, STANDING_EYE_HEIGHT if self.kind == "player" else self.height * 0.85, 0
        )
