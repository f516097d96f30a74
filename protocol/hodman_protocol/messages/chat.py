"""Chat, commands and their signatures."""

from uuid import UUID

from hodman_protocol.messages.base import Component, Message, record


@record
class PlayerChat(Message):
    """`kind` is the chat type's name, such as `chat` or `msg_command_incoming`."""

    sender: UUID
    sender_name: Component
    text: str
    kind: str = "chat"
    signature: bytes | None = None
    index: int = 0
    timestamp_ms: int = 0
    salt: int = 0
    target_name: Component | None = None


@record
class DisguisedChat(Message):
    sender_name: Component
    content: Component
    kind: str = "chat"


@record
class SystemChat(Message):
    content: Component
    action_bar: bool = False


@record
class CommandNode:
    """The root has no name, a literal has no parser, and an argument has both (`message`, `entity`)."""

    name: str | None
    parser: str | None = None
    children: tuple[int, ...] = ()
    redirect: int | None = None
    executable: bool = False


@record
class CommandTree(Message):
    nodes: tuple[CommandNode, ...]
    root: int = 0


# From the client.


@record
class LastSeen:
    offset: int = 0
    # Twenty bits, the oldest message in the lowest.
    acknowledged: int = 0
    checksum: int = 0


@record
class SendChat(Message):
    text: str
    timestamp_ms: int = 0
    salt: int = 0
    signature: bytes | None = None
    last_seen: LastSeen = LastSeen()


@record
class SendCommand(Message):
    """A command without its slash. With no `last_seen` it takes the version's plainest form."""

    command: str
    timestamp_ms: int = 0
    salt: int = 0
    signatures: tuple[tuple[str, bytes], ...] = ()
    last_seen: LastSeen | None = None


@record
class AcknowledgeChat(Message):
    offset: int


@record
class StartChatSession(Message):
    session_id: UUID
    expires_ms: int
    public_key: bytes
    key_signature: bytes
