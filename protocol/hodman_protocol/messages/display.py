"""What a player is shown: particles, boss bars and floating text."""

from uuid import UUID

from hodman_protocol.geometry import Vec3
from hodman_protocol.messages.base import Component, Message, record


@record
class SignText:
    """The four plain lines on each side of a sign."""

    front: tuple[str, ...] = ("", "", "", "")
    back: tuple[str, ...] = ("", "", "", "")


@record
class Particles(Message):
    """`colour` (0xRRGGBB) and `scale` apply to `dust`, and `block_state_id` to `block_marker`."""

    particle: str
    position: Vec3
    colour: int = 0xFFFFFF
    scale: float = 1.0
    block_state_id: int = 0
    spread: Vec3 = Vec3(0.0, 0.0, 0.0)
    speed: float = 0.0
    count: int = 1
    force: bool = True


@record
class BossBarShown(Message):
    """Adds the bar, or replaces the one with this id."""

    bar_id: UUID
    title: Component
    progress: float
    colour: str = "blue"


@record
class BossBarRemoved(Message):
    bar_id: UUID


@record
class DisplayText(Message):
    """Sets the text of a `text_display` entity, and makes it face whoever looks."""

    entity_id: int
    text: Component
