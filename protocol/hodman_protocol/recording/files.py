"""The capture format: gzip, holding one line of JSON and then entries. docs/recordings.md describes it."""

from __future__ import annotations

import gzip
import json
import os
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeAlias

from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.versions import GameVersion, version_numbered
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.limits import MAX_PACKET_BYTES
from hodman_protocol.wire.packets import Direction, Packet, State

FORMAT = "hodman-recording"
FORMAT_VERSION = 1

# Milliseconds since the start, kind, state, and the lengths of the name and the payload.
_ENTRY = struct.Struct(">IBBBI")
_TO_SERVER, _WITHHELD, _MARK = 1, 2, 4
_STATES = (State.HANDSHAKE, State.STATUS, State.LOGIN, State.CONFIGURATION, State.PLAY)
_LONGEST_HEADER = 4096
_LATEST_MS = (1 << 32) - 1


class RecordingError(UsageError):
    """A file that is not a recording, is damaged, or needs a newer hodman."""


class Captured(NamedTuple):
    seconds: float
    packet: Packet
    # Its payload could hold a secret, and was left out.
    withheld: bool = False


class Mark(NamedTuple):
    """A named moment."""

    seconds: float
    name: str


Entry: TypeAlias = Captured | Mark


def header_bytes(version: GameVersion, player: str) -> bytes:
    header = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "protocol": version.protocol,
        "player": player,
    }
    return json.dumps(header).encode() + b"\n"


def entry_bytes(entry: Entry) -> bytes:
    if isinstance(entry, Mark):
        kind, state, name, payload = _MARK, 0, entry.name.encode(), b""
    else:
        packet = entry.packet
        kind = _TO_SERVER if packet.direction is Direction.TO_SERVER else 0
        kind |= _WITHHELD if entry.withheld else 0
        state, name, payload = _STATES.index(packet.state), packet.name.encode(), packet.payload
    ms = max(0, min(_LATEST_MS, round(entry.seconds * 1000)))
    return _ENTRY.pack(ms, kind, state, len(name), len(payload)) + name + payload


@dataclass(frozen=True)
class Recording:
    """Iterating reads the file afresh. One that was cut off ends at its last whole entry."""

    path: Path
    version: GameVersion
    player: str

    def __iter__(self) -> Iterator[Entry]:
        try:
            with gzip.open(self.path) as file:
                file.readline(_LONGEST_HEADER)
                while len(head := file.read(_ENTRY.size)) == _ENTRY.size:
                    ms, kind, state, name_length, payload_length = _ENTRY.unpack(head)
                    if payload_length > MAX_PACKET_BYTES or state >= len(_STATES):
                        raise self._damaged()
                    name, payload = file.read(name_length).decode(errors="replace"), file.read(payload_length)
                    if len(payload) < payload_length:
                        return
                    yield self._entry(ms / 1000, kind, _STATES[state], name, payload)
        except EOFError:
            return
        except (gzip.BadGzipFile, zlib.error):
            raise self._damaged() from None

    def _entry(self, seconds: float, kind: int, state: State, name: str, payload: bytes) -> Entry:
        if kind & _MARK:
            return Mark(seconds, "".join(filter(str.isprintable, name)))
        direction = Direction.TO_SERVER if kind & _TO_SERVER else Direction.TO_CLIENT
        if name not in codec_for(self.version, state, direction).prefixes:
            raise self._damaged()
        return Captured(seconds, Packet(state, direction, name, payload), bool(kind & _WITHHELD))

    def _damaged(self) -> RecordingError:
        return RecordingError(f"The recording {self.path} is damaged.")


def read_recording(path: str | os.PathLike[str]) -> Recording:
    path = Path(path)
    try:
        with gzip.open(path) as file:
            header = json.loads(file.readline(_LONGEST_HEADER))
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError):
        header = None
    except OSError as error:
        raise RecordingError(f"Cannot read {path}: {error.strerror}.") from None
    match header:
        case {"format": "hodman-recording", "format_version": int(number)} if number > FORMAT_VERSION:
            raise RecordingError(f"{path} is in recording format {number}, which needs a newer hodman.")
        case {"format": "hodman-recording", "protocol": int(protocol), "player": str(player)}:
            try:
                return Recording(path, version_numbered(protocol), player)
            except JoinError:
                raise RecordingError(f"{path} is of protocol {protocol}, which is not supported.") from None
    raise RecordingError(f"{path} is not a recording. `hodman record` makes them.")
