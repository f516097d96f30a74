"""Entering and leaving a world, and the player's own condition."""

from collections.abc import Mapping
from enum import IntEnum
from uuid import UUID

from hodman_protocol.messages.base import Component, Message, record


class GameMode(IntEnum):
    SURVIVAL = 0
    CREATIVE = 1
    ADVENTURE = 2
    SPECTATOR = 3


@record
class Dimension:
    """A world and its height, resolved through the server's registries."""

    name: str = "overworld"
    kind: str = "overworld"
    min_y: int = -64
    height: int = 384
    hashed_seed: int = 0
    evaporates_water: bool = False


@record
class JoinGame(Message):
    entity_id: int
    dimension: Dimension
    game_mode: GameMode
    view_distance: int = 10
    hardcore: bool = False
    enforces_secure_chat: bool = False


@record
class Respawn(Message):
    dimension: Dimension
    game_mode: GameMode


@record
class StartConfiguration(Message):
    """The world is about to be replaced. The connection acknowledges once its listener has heard this."""


@record
class Disconnect(Message):
    reason: Component


@record
class GameModeChanged(Message):
    game_mode: GameMode


@record
class GameEvent(Message):
    """Any game event but a change of mode. 4 is the end credits, and 13 says that chunks will follow."""

    event: int
    value: float = 0.0


@record
class Abilities(Message):
    invulnerable: bool
    flying: bool
    may_fly: bool
    instant_build: bool
    flying_speed: float = 0.05
    walking_speed: float = 0.1


@record
class Health(Message):
    health: float
    food: int
    saturation: float


@record
class Experience(Message):
    bar: float
    level: int
    total: int


@record
class WorldTime(Message):
    age: int
    time_of_day: int = 6000
    # How far the time of day moves in a tick.
    rate: float = 0.0


@record
class PlayerEntry:
    """A row of the player list. A field is None when this update leaves it alone."""

    uuid: UUID
    name: str | None = None
    game_mode: GameMode | None = None
    # Whether the tab list shows it, as it does not an NPC. A new row that does not say is sent as shown.
    listed: bool | None = None


@record
class PlayersUpdated(Message):
    entries: tuple[PlayerEntry, ...]


@record
class PlayersRemoved(Message):
    uuids: tuple[UUID, ...]


@record
class AttributeModifier:
    name: str
    amount: float
    operation: int


@record
class Attribute:
    base: float
    modifiers: tuple[AttributeModifier, ...] = ()


@record
class Attributes(Message):
    """Names are today's, without `generic.` or `player.`: `movement_speed`, `block_interaction_range`."""

    entity_id: int
    attributes: Mapping[str, Attribute]


@record
class EffectAdded(Message):
    entity_id: int
    effect: str
    amplifier: int
    ticks: int


@record
class EffectRemoved(Message):
    entity_id: int
    effect: str


# From the client.


@record
class RequestRespawn(Message):
    pass


@record
class PlayerLoaded(Message):
    """Not sent on versions that lack it."""


@record
class TickEnd(Message):
    """Not sent on versions that lack it."""
