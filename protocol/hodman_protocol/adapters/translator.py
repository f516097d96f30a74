"""Play packets to messages and back, for one end of one connection."""

from __future__ import annotations

import logging
import struct
from collections.abc import Callable

# Importing these enters their adapters in the tables.
from hodman_protocol.adapters import (  # noqa: F401
    actions,
    chat,
    display,
    entities,
    metadata,
    movement,
    session,
    windows,
    world,
)
from hodman_protocol.adapters.base import READERS, SALVAGERS, TO_CLIENT, TO_SERVER, WRITERS, Context
from hodman_protocol.errors import ProtocolError
from hodman_protocol.messages import Message
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.limits import LimitError
from hodman_protocol.wire.packets import Direction

_log = logging.getLogger(__name__)

# NBT and enums come from the other side, so an adapter can meet any shape or number.
MISSHAPEN = (ProtocolError, ValueError, LookupError, TypeError, AttributeError, OverflowError, struct.error)


class Translator:
    """`incoming` is the direction that this end reads. It writes the other."""

    def __init__(self, version: GameVersion, incoming: Direction) -> None:
        self.context = context = Context(version)
        is_client = incoming is TO_CLIENT
        self._forgiving = is_client
        self._readers = READERS[incoming]
        self._writers = WRITERS[TO_SERVER if is_client else TO_CLIENT]
        self._decode = (context.to_client if is_client else context.to_server).decode
        self._encode = (context.to_server if is_client else context.to_client).encode
        # The names of the packets that could not be read.
        self.faults: set[str] = set()

    def read(
        self, name: str, payload: bytes, wants: Callable[[type[Message]], bool] = lambda kind: True
    ) -> Message | None:
        """The packet's message, if it has one that is wanted.

        A client survives a bad packet that it can do without. Any other raises ProtocolError.
        """
        reading = self._readers.get(name)
        if reading is None:
            return None
        function, produces, raw, vital = reading
        if not (vital or any(map(wants, produces))):
            return None
        try:
            message = function(self.context, payload if raw else self._decode(name, payload))
        except MISSHAPEN as error:
            message = self._recover(name, payload, error, vital)
        if message is None or ((vital or len(produces) > 1) and not wants(type(message))):
            return None
        return message

    def write(self, message: Message) -> list[tuple[str, bytes]]:
        """The name and payload of each packet that carries the message. There may be none."""
        writer = self._writers.get(type(message))
        if writer is None:
            raise TypeError(f"This end of a connection cannot send {type(message).__name__}.")
        return [
            (name, fields if isinstance(fields, bytes) else self._encode(name, fields))
            for name, fields in writer(self.context, message)
        ]

    def _recover(self, name: str, payload: bytes, error: Exception, vital: bool) -> Message | None:
        salvage = SALVAGERS.get(name)
        if vital or not self._forgiving or (isinstance(error, LimitError) and salvage is None):
            raise bad_packet(name, error) from error
        try:
            message = salvage(self.context, payload) if salvage else None
        except MISSHAPEN:
            raise bad_packet(name, error) from error
        if name not in self.faults:
            self.faults.add(name)
            outcome = "What could not be read counts as unknown" if salvage else "It was skipped"
            _log.warning("The server sent %s. %s.", bad_packet(name, error), outcome)
        return message


def bad_packet(name: str, error: Exception) -> ProtocolError:
    cause = (
        str(error) if isinstance(error, ProtocolError) else f"it holds an unexpected value ({error!r:.80})"
    )
    return (LimitError if isinstance(error, LimitError) else ProtocolError)(f"a bad {name} packet: {cause}")
