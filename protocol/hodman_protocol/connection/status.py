"""Asking a server what it runs."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from hodman_protocol.adapters.base import parse_json_text
from hodman_protocol.connection.address import Address
from hodman_protocol.connection.base import INTENT_STATUS, BaseListener, Connection, Driver
from hodman_protocol.connection.ending import Ending, EndingKind, one_line
from hodman_protocol.errors import ProtocolError
from hodman_protocol.text import plain_text
from hodman_protocol.versions import NEWEST, SUPPORTED, GameVersion, version_numbered
from hodman_protocol.wire.codec import Fields
from hodman_protocol.wire.packets import Direction, State

_SOFTWARE_AND_RELEASE = re.compile(r"(?:[A-Za-z]+ )?(\d+\.\d+(?:\.\d+)?)")
_NETWORK = re.compile(r"velocity|bungee|waterfall|\d\.[\dx]+ ?- ?\d+\.", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Status:
    protocol: int
    version_name: str
    description: str = ""
    players_online: int = 0

    @property
    def hides_release(self) -> bool:
        """A network's proxy echoes the version that it was asked with, whatever its servers run."""
        return _NETWORK.search(self.version_name) is not None

    @property
    def version(self) -> GameVersion:
        """Raises JoinError if it is not supported."""
        # With ViaVersion a server echoes the number that it was asked with, and names its own release.
        # Its commands and blocks are that release's, whatever it is spoken to in.
        if self.protocol == NEWEST.protocol and (named := _SOFTWARE_AND_RELEASE.fullmatch(self.version_name)):
            return next((version for version in SUPPORTED if named[1] in version.names), NEWEST)
        return version_numbered(self.protocol, self.version_name)


class StatusConnection(Connection):
    incoming, outgoing, other = Direction.TO_CLIENT, Direction.TO_SERVER, "server"

    def __init__(self, driver: Driver) -> None:
        # A server that speaks several versions answers with the client's, if it has it.
        super().__init__(NEWEST, driver, BaseListener())
        self.status: Status | None = None

    def ask(self, address: Address) -> None:
        where = {"serverHost": address.host, "serverPort": address.port}
        self._send_fields(
            "set_protocol", {"protocolVersion": NEWEST.protocol, **where, "nextState": INTENT_STATUS}
        )
        self._enter(State.STATUS)
        self._send_fields("ping_start")

    def _on_reply(self, fields: Fields) -> None:
        reply = parse_json_text(fields["response"])
        protocol = _part(reply, "version", "protocol")
        if not isinstance(protocol, int):
            raise ProtocolError("its status does not say which version it runs")
        name = one_line(plain_text(_part(reply, "version", "name")))
        description = one_line(plain_text(_part(reply, "description")))
        online = _part(reply, "players", "online")
        self.status = Status(protocol, name, description, online if isinstance(online, int) else 0)
        self.end(Ending(EndingKind.LEFT, "The server gave its status."))

    handlers = {State.STATUS: {"server_info": _on_reply}}  # noqa: RUF012


def _part(value: Any, *path: str) -> Any:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value
