"""The server's side, for the practice server and the proxy. Any fault in a client's packets is fatal."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable
from typing import Any, Protocol
from uuid import UUID

from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.connection.base import (
    INTENT_LOGIN,
    INTENT_STATUS,
    INTENT_TRANSFER,
    PACK_ACCEPTED,
    PACK_DECLINED,
    PACK_DOWNLOADED,
    BaseListener,
    Connection,
    Driver,
)
from hodman_protocol.connection.ending import Ending, EndingKind
from hodman_protocol.errors import ProtocolError
from hodman_protocol.identity import LOGIN_NAME, Profile
from hodman_protocol.messages import Component, Disconnect, Message, StartConfiguration
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields
from hodman_protocol.wire.packets import Direction, Packet, State

# The packets that hold up a configuration, each with the answer that it waits for.
_ANSWERS = {
    "select_known_packs": "select_known_packs",
    "code_of_conduct": "accept_code_of_conduct",
    "resource_pack_send": "resource_pack_receive",
    "add_resource_pack": "resource_pack_receive",
}
# Each connection sends these for itself, so they are left out of a replayed configuration.
_NOT_REPLAYED = ("keep_alive", "ping", "finish_configuration")
_PACK_UNDER_WAY = (PACK_ACCEPTED, PACK_DOWNLOADED)


class ServerDriver(Driver, Protocol):
    def status(self) -> dict[str, Any]: ...

    def login_requested(self, name: str) -> None:
        """Answer with `request_encryption`, `admit` or `kick`, now or later."""

    def secret_received(self, sealed_secret: bytes, sealed_token: bytes) -> None:
        """Enable the framer's encryption now. Then `admit` or `kick`, now or later."""

    def configuration_needed(self) -> None:
        """Answer with `configure`, now or later."""

    def entered_play(self) -> None: ...


class ServerConnection(Connection):
    incoming, outgoing, other = Direction.TO_SERVER, Direction.TO_CLIENT, "client"
    _driver: ServerDriver

    def __init__(self, version: GameVersion, driver: ServerDriver) -> None:
        super().__init__(version, driver, BaseListener())
        self._quirks = quirks_of(version)
        # The one packet that may move the login or the configuration on.
        self._awaited: str | None = "set_protocol"
        self._to_configure: deque[Packet] = deque()
        self._pack_is_required = False
        self._keep_alives = 0
        self._keep_alive_is_open = False

    def request_encryption(self, public_key: bytes, token: bytes) -> None:
        self._awaited = "encryption_begin"
        self.translator.context.online_mode = True
        fields = {"serverId": "", "publicKey": public_key, "verifyToken": token, "shouldAuthenticate": True}
        self._send_fields("encryption_begin", fields)

    def admit(self, profile: Profile, compression_threshold: int | None) -> None:
        if self.ending is not None:
            return
        if compression_threshold is not None:
            self._send_fields("compress", {"threshold": compression_threshold})
            self.framer.threshold = compression_threshold
        success = {"uuid": profile.uuid, "username": profile.name, "properties": []}
        self._send_fields("success", {**success, "strictErrorHandling": False, "sessionId": UUID(int=0)})
        if self._quirks.has_configuration:
            self._write_in(State.CONFIGURATION)
            self._awaited = "login_acknowledged"
        else:
            self._enter(State.PLAY)
            self._driver.entered_play()

    def configure(self, packets: Iterable[Packet]) -> None:
        """Send these, waiting for each answer that is due, and then go on to play."""
        self._to_configure.extend(packet for packet in packets if packet.name not in _NOT_REPLAYED)
        self._go_on_configuring()

    def kick(self, reason: Component, ending: Ending | None = None) -> None:
        if self.write_state is State.LOGIN:
            self._send_fields("disconnect", {"reason": json.dumps(reason)})
        elif self.write_state in (State.CONFIGURATION, State.PLAY):
            name = "kick_disconnect" if self.write_state is State.PLAY else "disconnect"
            self._send_fields(name, {"reason": self.translator.context.write_text(reason)})
        self.end(ending or Ending.from_reason(EndingKind.KICKED, reason))

    def keep_alive(self) -> None:
        """Call this at intervals. A client that has not answered since the last call is dropped."""
        if self._keep_alive_is_open:
            self.kick(
                {"translate": "disconnect.timeout"}, Ending(EndingKind.TIMED_OUT, "The client timed out.")
            )
        elif self.write_state in (State.CONFIGURATION, State.PLAY) and not self.is_passive:
            self._keep_alives += 1
            self._keep_alive_is_open = True
            self._send_fields("keep_alive", {"keepAliveId": self._keep_alives})

    def send(self, message: Message) -> None:
        if isinstance(message, Disconnect):
            self.kick(message.reason)
        elif isinstance(message, StartConfiguration):
            self._reconfigure()
        else:
            super().send(message)

    def _reconfigure(self) -> None:
        if self.write_state is not State.PLAY or self.read_state is not State.PLAY or self.ending is not None:
            return
        if not self._quirks.has_configuration:
            # A network's switch on this version is simply a second JoinGame.
            self._driver.entered_play()
            return
        self._send_fields("start_configuration")
        self._write_in(State.CONFIGURATION)
        self._awaited = "configuration_acknowledged"

    def _fail(self, error: ProtocolError) -> None:
        ending = Ending(EndingKind.PROTOCOL_ERROR, f"The client broke the protocol: {error}.")
        self.kick({"translate": "disconnect.genericReason", "with": [str(error)]}, ending)

    def _expect(self, name: str) -> None:
        if self._awaited != name:
            raise ProtocolError(f"it sent {name} unasked")
        self._awaited = None

    def _go_on_configuring(self) -> None:
        while self._to_configure:
            packet = self._to_configure.popleft()
            if packet.name == "registry_data":
                self._hear_registries(packet.payload)
            self.send_packet(packet)
            if answer := _ANSWERS.get(packet.name):
                self._awaited = answer
                self._pack_is_required = self._writer.decode(packet.name, packet.payload).get("forced", False)
                return
        self._send_fields("finish_configuration")
        self._write_in(State.PLAY)
        self._awaited = "finish_configuration"

    def _on_handshake(self, fields: Fields) -> None:
        intent = fields["nextState"]
        if intent == INTENT_STATUS:
            self._enter(State.STATUS)
            self._awaited = "ping_start"
            return
        if intent not in (INTENT_LOGIN, INTENT_TRANSFER):
            raise ProtocolError(f"its handshake has an unknown intent, {intent}")
        self._enter(State.LOGIN)
        self._awaited = "login_start"
        if fields["protocolVersion"] != self.version.protocol:
            self.kick({"translate": "multiplayer.disconnect.incompatible", "with": [self.version.name]})

    def _on_status(self, fields: Fields) -> None:
        self._expect("ping_start")
        version = {"name": self.version.name, "protocol": self.version.protocol}
        self._send_fields(
            "server_info", {"response": json.dumps({"version": version, **self._driver.status()})}
        )

    def _on_status_ping(self, fields: Fields) -> None:
        self._send_fields("ping", fields)
        self.end(Ending(EndingKind.LEFT, "The client asked for the status."))

    def _on_login(self, fields: Fields) -> None:
        self._expect("login_start")
        if not LOGIN_NAME.fullmatch(fields["username"]):
            raise ProtocolError("its name is not one that a player can have")
        self._driver.login_requested(fields["username"])

    def _on_secret(self, fields: Fields) -> None:
        self._expect("encryption_begin")
        self._driver.secret_received(fields["sharedSecret"], fields["verifyToken"])

    def _on_acknowledged(self, fields: Fields) -> None:
        self._expect("login_acknowledged" if self.read_state is State.LOGIN else "configuration_acknowledged")
        self._read_in(State.CONFIGURATION)
        self._driver.configuration_needed()

    def _on_known_packs(self, fields: Fields) -> None:
        if self._awaited == "select_known_packs":
            self._awaited = None
            self._go_on_configuring()

    def _on_conduct_accepted(self, fields: Fields) -> None:
        self._expect("accept_code_of_conduct")
        self._go_on_configuring()

    def _on_pack_status(self, fields: Fields) -> None:
        if fields["result"] == PACK_DECLINED and self._pack_is_required:
            self.kick({"translate": "multiplayer.requiredTexturePrompt.disconnect"})
        elif self._awaited == "resource_pack_receive" and fields["result"] not in _PACK_UNDER_WAY:
            self._awaited = None
            self._go_on_configuring()

    def _on_configured(self, fields: Fields) -> None:
        self._expect("finish_configuration")
        self._read_in(State.PLAY)
        self._driver.entered_play()

    def _on_keep_alive(self, fields: Fields) -> None:
        if not self._keep_alive_is_open or fields["keepAliveId"] != self._keep_alives:
            raise ProtocolError("it answered a keep-alive that was not open")
        self._keep_alive_is_open = False

    handlers = {  # noqa: RUF012
        State.HANDSHAKE: {"set_protocol": _on_handshake},
        State.STATUS: {"ping_start": _on_status, "ping": _on_status_ping},
        State.LOGIN: {
            "login_start": _on_login,
            "encryption_begin": _on_secret,
            "login_acknowledged": _on_acknowledged,
        },
        State.CONFIGURATION: {
            "keep_alive": _on_keep_alive,
            "select_known_packs": _on_known_packs,
            "accept_code_of_conduct": _on_conduct_accepted,
            "resource_pack_receive": _on_pack_status,
            "finish_configuration": _on_configured,
        },
        State.PLAY: {"keep_alive": _on_keep_alive, "configuration_acknowledged": _on_acknowledged},
    }
