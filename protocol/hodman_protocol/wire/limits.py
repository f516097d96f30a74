"""How much the other side may make us read. The first two are the game's own limits."""

from hodman_protocol.errors import ProtocolError

MAX_FRAME_BYTES = (1 << 21) - 1
MAX_PACKET_BYTES = 1 << 23
# One byte can become a dict, so a packet's length alone does not bound the memory that it takes.
MAX_PACKET_VALUES = 1 << 18


class LimitError(ProtocolError):
    """A size or depth that no honest peer sends. Unlike a misread packet, it ends the connection."""
