"""Small tools for raw packets."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Sequence

from hodman_protocol.transport import Direction, Packet, State
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import read_varint, varint

# The game's own limit.
_LONGEST_BUNDLE = 4096
_FULLY_FILTERED = 1


def to_client(name: str, payload: bytes) -> Packet:
    return Packet(State.PLAY, Direction.TO_CLIENT, name, payload)


def subject_of(packet: Packet) -> int:
    """The entity that a packet is about, for the many packets that begin with its id."""
    return read_varint(packet.payload, 0)[0]


def about(entity_id: int, packet: Packet) -> Packet:
    """The same news of another entity."""
    return to_client(packet.name, varint(entity_id) + packet.payload[read_varint(packet.payload, 0)[1] :])


def without_signature(codec: Codec, chat: Packet) -> Packet | None:
    """A player's chat in a form that looks the same and is outside the signed chain.

    A client that joined late lacks the message count and the earlier signatures that the original refers to.
    """
    payload = chat.payload
    start = codec.decode_through(chat.name, "previousMessages", payload)[1]
    end = codec.decode_through(chat.name, "unsignedChatContent", payload)[1]
    fields, sender_at = codec.decode_through(chat.name, "filterTypeMask", payload)
    if fields["filterType"] == _FULLY_FILTERED:
        return None
    content = payload[start + 1 : end] or _plain_component(codec, fields["plainMessage"])
    return to_client("profileless_chat", content + payload[sender_at:])


def component_type(codec: Codec) -> str:
    return str(codec.field_type("system_chat", "content"))


def _plain_component(codec: Codec, text: str) -> bytes:
    kind = component_type(codec)
    return codec.write(kind, json.dumps({"text": text}) if kind == "string" else text)


class Latest:
    """The last packet for each key, oldest first, so that where two overlap the newer has the last word."""

    __slots__ = ("_limit", "_packets")

    def __init__(self, limit: int = 256) -> None:
        self._packets: dict[Hashable, Packet] = {}
        self._limit = limit

    def __iter__(self) -> Iterator[Packet]:
        return iter(self._packets.values())

    def put(self, key: Hashable, packet: Packet) -> None:
        self.drop(key)
        self._packets[key] = packet
        if len(self._packets) > self._limit:
            del self._packets[next(iter(self._packets))]

    def drop(self, key: Hashable) -> None:
        self._packets.pop(key, None)

    def clear(self) -> None:
        self._packets.clear()


class Bundles:
    """Holds a bundle back until it is whole, so that no client starts in one, and nothing is added to one."""

    def __init__(self) -> None:
        self._open: list[Packet] = []

    def take(self, packet: Packet) -> Sequence[Packet]:
        is_delimiter = packet.name == "bundle_delimiter"
        if not (self._open or is_delimiter):
            return (packet,)
        self._open.append(packet)
        if is_delimiter and len(self._open) > 1:
            whole, self._open = self._open, []
            return whole
        if len(self._open) > _LONGEST_BUNDLE:
            loose, self._open = self._open[1:], self._open[:1]
            return loose
        return ()
