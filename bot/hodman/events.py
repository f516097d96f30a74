"""What happens to a bot. Subscribe to these classes with `bot.on` or `@on`."""

from dataclasses import dataclass
from uuid import UUID

from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, ChunkPos, Vec3


class Event:
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Joined(Event):
    """The server let the bot in. The world follows."""

    game_version: str
    rejoined: bool


@dataclass(frozen=True, slots=True)
class Spawned(Event):
    """The bot stands in a world and can act: after joining, a respawn, a portal or a server switch."""

    dimension: str
    position: Vec3


@dataclass(frozen=True, slots=True)
class LeftWorld(Event):
    """The mirror was emptied: by a disconnect, a change of dimension or a server switch."""

    dimension: str


@dataclass(frozen=True, slots=True)
class Disconnected(Event):
    reason: str
    will_retry: bool


@dataclass(frozen=True, slots=True)
class Died(Event):
    position: Vec3
    dimension: str
    cause: str


@dataclass(frozen=True, slots=True)
class Hurt(Event):
    health: float
    damage: float


@dataclass(frozen=True, slots=True)
class Teleported(Event):
    """The server moved the bot, or set it back."""

    before: Vec3
    after: Vec3


@dataclass(frozen=True, slots=True)
class BlockChange:
    position: BlockPos
    before: BlockState
    after: BlockState


@dataclass(frozen=True, slots=True)
class BlocksChanged(Event):
    """All that one packet changed."""

    changes: tuple[BlockChange, ...]


@dataclass(frozen=True, slots=True)
class ChunkLoaded(Event):
    position: ChunkPos


@dataclass(frozen=True, slots=True)
class ChunkDropped(Event):
    """Its blocks are now unknown."""

    position: ChunkPos


@dataclass(frozen=True, slots=True)
class PlayerJoined(Event):
    uuid: UUID
    name: str


@dataclass(frozen=True, slots=True)
class PlayerLeft(Event):
    uuid: UUID
    name: str


@dataclass(frozen=True, slots=True)
class ChatReceived(Event):
    """A line of chat from someone else. `sender` is None for server text, which anyone can imitate."""

    text: str
    sender: str | None
    sender_uuid: UUID | None
    is_whisper: bool


@dataclass(frozen=True, slots=True)
class Notified(Event):
    """The bot has news for a player, such as a job's ending."""

    player: str
    text: str
    # Whether another player has just been told the same, as each owner is.
    is_repeat: bool = False
