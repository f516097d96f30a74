"""The player list, with each part of a row kept as the bytes that came."""

from __future__ import annotations

from collections.abc import Iterator
from uuid import UUID

from hodman_features.proxy.packets import component_type, to_client
from hodman_protocol.transport import Packet
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import read_varint

# The bits of an update's action. Each of the others stands for one VarInt.
_PROFILE, _CHAT_SESSION, GAME_MODE, _DISPLAY_NAME, _HAT = 1, 2, 4, 32, 128
_SESSION_HEAD_BYTES = 24


class Players:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._rows: dict[bytes, dict[int, bytes]] = {}
        self.handlers = {"player_info": self._update, "player_remove": self._remove}

    def __contains__(self, uuid: UUID) -> bool:
        return uuid.bytes in self._rows

    def replay(self) -> Iterator[Packet]:
        # Chat reaches an attached client unsigned, so it has no use for anyone's key.
        return (_row(uuid, parts, ~_CHAT_SESSION) for uuid, parts in self._rows.items())

    def twin(self, original: UUID, twin: UUID) -> Packet:
        """A row that is not listed, with a player's name and skin under another UUID."""
        return _row(twin.bytes, self._rows[original.bytes], _PROFILE | _HAT)

    def _update(self, packet: Packet) -> None:
        payload = packet.payload
        bits = [1 << shift for shift in range(8) if payload[0] >> shift & 1]
        count, at = read_varint(payload, 1)
        for _ in range(count):
            uuid, at = payload[at : at + 16], at + 16
            parts = {}
            for bit in bits:
                start, at = at, self._skip(bit, payload, at)
                parts[bit] = payload[start:at]
            if _PROFILE in parts or uuid in self._rows:
                self._rows.setdefault(uuid, {}).update(parts)

    def _remove(self, packet: Packet) -> None:
        for uuid in self._codec.decode(packet.name, packet.payload)["players"]:
            self._rows.pop(uuid.bytes, None)

    def _skip(self, bit: int, payload: bytes, at: int) -> int:
        if bit == _PROFILE:
            properties, at = read_varint(payload, _skip_strings(payload, at, 1))
            for _ in range(properties):
                at = _skip_strings(payload, at, 2)
                at = _skip_strings(payload, at + 1, payload[at])
            return at
        if bit not in (_CHAT_SESSION, _DISPLAY_NAME):
            return read_varint(payload, at)[1]
        if not payload[at]:
            return at + 1
        if bit == _CHAT_SESSION:
            return _skip_strings(payload, at + 1 + _SESSION_HEAD_BYTES, 2)
        return self._codec.read(component_type(self._codec), payload, at + 1)[1]


def _skip_strings(payload: bytes, at: int, count: int) -> int:
    for _ in range(count):
        length, at = read_varint(payload, at)
        if length < 0:
            raise ValueError("a negative length")
        at += length
    return at


def _row(uuid: bytes, parts: dict[int, bytes], wanted: int) -> Packet:
    bits = sorted(bit for bit in parts if bit & wanted)
    return to_client("player_info", bytes((sum(bits), 1)) + uuid + b"".join(parts[bit] for bit in bits))
