"""Writing the packets of one connection to a file as they pass."""

from __future__ import annotations

import gzip
from collections.abc import Callable
from typing import BinaryIO

from hodman_protocol.recording.files import Captured, Entry, Mark, entry_bytes, header_bytes
from hodman_protocol.versions import NEWEST, GameVersion, version_numbered
from hodman_protocol.wire.codec import codec_for
from hodman_protocol.wire.packets import Direction, Packet, State

# Keys and session tickets, addresses and signed links, and plugins' own channels.
_WITHHELD = frozenset(
    {
        *("encryption_begin", "chat_session_update", "store_cookie", "cookie_request", "cookie_response"),
        *("set_protocol", "transfer", "resource_pack_send", "add_resource_pack", "server_links"),
        *("login_plugin_request", "login_plugin_response", "custom_payload", "custom_report_details"),
        *("show_dialog", "custom_click_action"),
        # What the client types can be a password, as in /login.
        *("chat_message", "chat_command", "chat_command_signed"),
    }
)
_FLUSH_SECONDS = 2.0
_LONGEST_MARK = 60


class Recorder:
    """Give `packet_seen` every packet of a client. It records the first connection only."""

    def __init__(self, file: BinaryIO, now: Callable[[], float]) -> None:
        self.packets = 0
        self.is_finished = False
        # With no name and no time in it, the gzip header says nothing of the machine.
        self._file = gzip.GzipFile("", "wb", 6, file, mtime=0)
        self._now = now
        self._version: GameVersion | None = None
        self._started = self._flushed = 0.0
        # The header names the player, who is known only from the second packet.
        self._waiting: list[Entry] | None = []

    def packet_seen(self, packet: Packet) -> None:
        if packet.state is State.HANDSHAKE:
            self._begin(packet)
        if self.is_finished or self._version is None:
            return
        if packet.name == "login_start" and self._waiting is not None:
            login = codec_for(self._version, State.LOGIN, Direction.TO_SERVER)
            header = header_bytes(self._version, login.decode(packet.name, packet.payload)["username"])
            self._file.write(header + b"".join(map(entry_bytes, self._waiting)))
            self._waiting = None
        withheld = packet.name in _WITHHELD
        kept = packet._replace(payload=b"") if withheld else packet
        self._write(Captured(self._now() - self._started, kept, withheld))
        self.packets += 1

    def mark(self, name: str) -> None:
        """Name this moment, so that a replay can be played up to it."""
        if self._version is not None and not self.is_finished:
            self._write(Mark(self._now() - self._started, name[:_LONGEST_MARK]))

    def finish(self) -> None:
        """End the recording. The file stays open."""
        if not self.is_finished:
            self.is_finished = True
            self._file.close()

    def _begin(self, handshake: Packet) -> None:
        if self._version is not None:
            self.finish()
            return
        fields = codec_for(NEWEST, State.HANDSHAKE, Direction.TO_SERVER).decode(
            handshake.name, handshake.payload
        )
        self._version = version_numbered(fields["protocolVersion"])
        self._started = self._flushed = self._now()

    def _write(self, entry: Entry) -> None:
        if self._waiting is not None:
            self._waiting.append(entry)
            return
        self._file.write(entry_bytes(entry))
        # So that a crash, which is often what is being recorded, loses little.
        if self._now() - self._flushed >= _FLUSH_SECONDS:
            self._flushed = self._now()
            self._file.flush()
