"""Other players, mobs and dropped items."""

from uuid import UUID

from hodman_protocol.geometry import Face, Look, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.messages.base import Component, Message, record


@record
class EntitySpawned(Message):
    entity_id: int
    uuid: UUID
    kind: str
    position: Vec3
    look: Look = Look(0.0, 0.0)


@record
class EntityMoved(Message):
    entity_id: int
    delta: Vec3 | None
    look: Look | None = None
    on_ground: bool = True


@record
class EntityTeleported(Message):
    entity_id: int
    position: Vec3
    look: Look = Look(0.0, 0.0)
    on_ground: bool = True


@record
class EntityVelocity(Message):
    """In blocks a tick. For the player's own id it is knock-back."""

    entity_id: int
    velocity: Vec3


@record
class EntitiesRemoved(Message):
    entity_ids: tuple[int, ...]


@record
class EntityStatus(Message):
    """On the player's own id, 9 ends a meal and 24 to 28 give the operator level."""

    entity_id: int
    status: int


@record
class EntityItem(Message):
    """What a dropped item is, from its metadata."""

    entity_id: int
    stack: ItemStack | None


@record
class EntityScaled(Message):
    """Its box is its kind's times this: 0 for a marker, 0.5 for a baby or small stand, or a slime's size."""

    entity_id: int
    scale: float


@record
class EntityCondition(Message):
    """Of a monster, a sheep or a player. None is no change."""

    entity_id: int
    health: float | None = None
    is_burning: bool | None = None
    is_named: bool | None = None
    is_asleep: bool | None = None
    # A drawn bow, a raised shield or a meal.
    is_using_item: bool | None = None
    is_aggressive: bool | None = None
    # A creeper's fuse.
    is_lit: bool | None = None
    # A sheep's fleece. These two travel together.
    colour: str | None = None
    is_sheared: bool | None = None
    # Only ever read: what would be an EntityScaled, had it come in a packet of its own.
    scale: float | None = None


@record
class EntityHurt(Message):
    """For an arrow, the attacker is whoever shot it."""

    entity_id: int
    attacker_id: int | None = None


@record
class PaintingSized(Message):
    """In blocks. Without a picture it travels as any of that size."""

    entity_id: int
    width: int
    height: int
    picture: str = ""


@record
class FrameChanged(Message):
    """An item frame's item, unless `has_item` is False, and its turn in eighths, unless that is None."""

    entity_id: int
    has_item: bool = False
    stack: ItemStack | None = None
    turn: int | None = None


@record
class StandEquipped(Message):
    """An armour stand's changed slots: 0 and 1 are its hands, and 2 to 5 run from its feet to its head."""

    entity_id: int
    slots: tuple[tuple[int, ItemStack | None], ...]


@record
class ShulkerMoved(Message):
    """None is no change. It begins shut and attached below. `peek` runs from 0 to 100, for fully open."""

    entity_id: int
    attached: Face | None = None
    peek: int | None = None


@record
class ItemCollected(Message):
    entity_id: int
    collector_id: int
    count: int


@record
class PlayerDied(Message):
    entity_id: int
    message: Component
