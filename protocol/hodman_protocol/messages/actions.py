"""What the player's hands do. All of these come from the client."""

from enum import Enum, IntEnum, auto

from hodman_protocol.geometry import BlockPos, Face, Look, Vec3
from hodman_protocol.messages.base import Message, record


class Hand(IntEnum):
    MAIN = 0
    OFF = 1


class Action(Enum):
    START_DIGGING = auto()
    ABORT_DIGGING = auto()
    FINISH_DIGGING = auto()
    DROP_STACK = auto()
    DROP_ONE = auto()
    RELEASE_ITEM = auto()
    SWAP_HANDS = auto()


@record
class UseItemOn(Message):
    """A right click on a block. The cursor is relative to that block's lowest corner."""

    position: BlockPos
    face: Face
    cursor: Vec3
    sequence: int
    hand: Hand = Hand.MAIN
    inside: bool = False


@record
class UseItem(Message):
    """A right click with no block. Read on a version whose packet has no rotation, `look` is None."""

    sequence: int
    look: Look | None
    hand: Hand = Hand.MAIN


@record
class PlayerAction(Message):
    action: Action
    position: BlockPos = BlockPos(0, 0, 0)
    face: Face = Face.DOWN
    sequence: int = 0


@record
class Attack(Message):
    """Where the packet carries `sneaking`, it overwrites what the server had."""

    entity_id: int
    sneaking: bool = False


@record
class UseEntity(Message):
    """A right click. The point is relative to the entity's feet."""

    entity_id: int
    point: Vec3
    sneaking: bool = False
    hand: Hand = Hand.MAIN


@record
class Swing(Message):
    hand: Hand = Hand.MAIN


@record
class UpdateSign(Message):
    position: BlockPos
    lines: tuple[str, ...]
    front: bool = True
