"""The client's side. It answers all that a server expects answered, except teleports."""

from __future__ import annotations

import logging
from collections.abc import MutableMapping
from dataclasses import dataclass, field
from typing import Protocol

from hodman_protocol.adapters.base import parse_json_text
from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.connection.address import Address
from hodman_protocol.connection.base import (
    BRAND,
    BRAND_CHANNEL,
    INTENT_LOGIN,
    INTENT_TRANSFER,
    PACK_ACCEPTED,
    PACK_DECLINED,
    PACK_DOWNLOADED,
    PACK_LOADED,
    Connection,
    Driver,
    Listener,
)
from hodman_protocol.connection.ending import Cause, Ending, EndingKind
from hodman_protocol.errors import ProtocolError, UsageError
from hodman_protocol.identity import Profile
from hodman_protocol.messages import Disconnect, Message, StartConfiguration
from hodman_protocol.text import plain_text
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import Fields
from hodman_protocol.wire.limits import LimitError
from hodman_protocol.wire.packets import Direction, Packet, State

_log = logging.getLogger(__name__)

_MAX_COOKIE_BYTES = 5120
_MAX_COOKIES = 256
# The most that a server will grant.
_CHUNKS_PER_TICK = 64.0
_ALL_SKIN_PARTS, _RIGHT_HAND = 127, 1


@dataclass(frozen=True, slots=True, kw_only=True)
class ConnectOptions:
    view_distance: int = 10
    accept_code_of_conduct: bool = False
    # A bot draws nothing, so a pack is reported as loaded without being fetched.
    accept_resource_packs: bool = True
    # The server's cookies are stored here. Pass the same mapping again after a transfer.
    cookies: MutableMapping[str, bytes] | None = field(default=None, repr=False)
    # Whether another server sent the client here.
    transferred: bool = False
    # In seconds: to connect and log in, and then between any two bytes from the server.
    login_timeout: float = 30.0
    silence_timeout: float = 30.0


class ClientDriver(Driver, Protocol):
    def encryption_requested(
        self, server_id: str, public_key: bytes, token: bytes, authenticate: bool
    ) -> None:
        """Answer with `begin_encryption`, now or later."""

    def logged_in(self, profile: Profile) -> None: ...


class ClientConnection(Connection):
    incoming, outgoing, other = Direction.TO_CLIENT, Direction.TO_SERVER, "server"
    _driver: ClientDriver

    def __init__(
        self, version: GameVersion, driver: ClientDriver, listener: Listener, options: ConnectOptions
    ) -> None:
        super().__init__(version, driver, listener)
        self.cookies = {} if options.cookies is None else options.cookies
        self._options = options
        self._quirks = quirks_of(version)
        self._has_played = False
        self._was_asked_to_encrypt = False

    def log_in(self, address: Address, profile: Profile) -> None:
        transferred = self._options.transferred and self._quirks.has_transfer
        handshake = {
            "protocolVersion": self.version.protocol,
            "serverHost": address.host,
            "serverPort": address.port,
            "nextState": INTENT_TRANSFER if transferred else INTENT_LOGIN,
        }
        self._send_fields("set_protocol", handshake)
        self._enter(State.LOGIN)
        self._send_fields("login_start", {"username": profile.name, "playerUUID": profile.uuid})

    def begin_encryption(self, secret: bytes, sealed_secret: bytes, sealed_token: bytes) -> None:
        if self.write_state is State.LOGIN:
            self._send_fields(
                "encryption_begin", {"sharedSecret": sealed_secret, "verifyToken": sealed_token}
            )
            self.framer.enable_encryption(secret)

    def _handle(self, packet: Packet) -> None:
        if packet.name == "registry_data":
            self._hear_registries(packet.payload)
        elif packet.name == "login":
            self._has_played = True
            if not self._quirks.has_configuration:
                self._send_brand()
            # Some servers only look at the settings that they get in play.
            self._send_settings()
        super()._handle(packet)

    def _announce(self, message: Message) -> None:
        if self.listener.wants(type(message)):
            self._tell(self.listener.message_received, message)

    def _send_brand(self) -> None:
        self._send_fields("custom_payload", {"channel": BRAND_CHANNEL, "data": BRAND})

    def _send_settings(self) -> None:
        settings = {
            "locale": "en_us",
            "viewDistance": max(2, min(32, self._options.view_distance)),
            "chatFlags": 0,
            "chatColors": True,
            "skinParts": _ALL_SKIN_PARTS,
            "mainHand": _RIGHT_HAND,
            "enableTextFiltering": False,
            "enableServerListing": True,
            "particleStatus": 0,
        }
        self._send_fields("settings", settings)

    def _on_encryption(self, fields: Fields) -> None:
        if self._was_asked_to_encrypt:
            raise ProtocolError("it asked for encryption twice")
        self._was_asked_to_encrypt = True
        authenticate = fields.get("shouldAuthenticate", True)
        self._driver.encryption_requested(
            fields["serverId"], fields["publicKey"], fields["verifyToken"], authenticate
        )

    def _on_compression(self, fields: Fields) -> None:
        self.framer.threshold = fields["threshold"]

    def _on_plugin_request(self, fields: Fields) -> None:
        self._send_fields("login_plugin_response", {"messageId": fields["messageId"], "data": None})

    def _on_success(self, fields: Fields) -> None:
        if self._quirks.has_configuration:
            self._send_fields("login_acknowledged")
            self._enter(State.CONFIGURATION)
            self._send_brand()
            self._send_settings()
        else:
            self._enter(State.PLAY)
        self._driver.logged_in(Profile(plain_text(fields["username"])[:64], fields["uuid"]))

    def _on_disconnect(self, fields: Fields) -> None:
        read = parse_json_text if self.read_state is State.LOGIN else self.translator.context.read_text
        reason = read(fields["reason"])
        if self.read_state is not State.LOGIN:
            self._announce(Disconnect(reason))
        self.end(Ending.from_reason(EndingKind.KICKED if self._has_played else EndingKind.REFUSED, reason))

    def _on_keep_alive(self, fields: Fields) -> None:
        self._send_fields("keep_alive", fields)

    def _on_ping(self, fields: Fields) -> None:
        self._send_fields("pong", fields)

    def _on_known_packs(self, fields: Fields) -> None:
        # Claiming none makes the server send every registry entry in full.
        self._send_fields("select_known_packs", {"packs": []})

    def _on_cookie_request(self, fields: Fields) -> None:
        self._send_fields(
            "cookie_response", {"key": fields["cookie"], "value": self.cookies.get(fields["cookie"])}
        )

    def _on_cookie(self, fields: Fields) -> None:
        key, value = fields["key"], fields["value"]
        if max(len(key), len(value)) > _MAX_COOKIE_BYTES:
            raise LimitError(f"a cookie is longer than {_MAX_COOKIE_BYTES} bytes")
        if key not in self.cookies and len(self.cookies) >= _MAX_COOKIES:
            raise LimitError(f"it stored more than {_MAX_COOKIES} cookies")
        self.cookies[key] = value

    def _on_transfer(self, fields: Fields) -> None:
        try:
            address = Address.parse(str(Address(fields["host"], fields["port"])))
        except UsageError:
            raise ProtocolError("it asked for a transfer to something that is not an address") from None
        self.end(
            Ending(EndingKind.TRANSFER, f"The server sent the bot on to {address}.", transfer_to=address)
        )

    def _on_resource_pack(self, fields: Fields) -> None:
        # The step between came with the packs' ids.
        accepted = (
            (PACK_ACCEPTED, PACK_DOWNLOADED, PACK_LOADED)
            if "uuid" in fields
            else (PACK_ACCEPTED, PACK_LOADED)
        )
        for result in accepted if self._options.accept_resource_packs else (PACK_DECLINED,):
            self._send_fields("resource_pack_receive", {"uuid": fields.get("uuid"), "result": result})

    def _on_code_of_conduct(self, fields: Fields) -> None:
        accepts = self._options.accept_code_of_conduct
        level = logging.INFO if accepts else logging.WARNING
        _log.log(level, "The server's code of conduct:\n%s", plain_text(fields["contents"]))
        if accepts:
            self._send_fields("accept_code_of_conduct")
        else:
            text = "The server has a code of conduct, shown above. Set accept_code_of_conduct if you agree."
            self.end(Ending(EndingKind.REFUSED, text, cause=Cause.CONSENT))

    def _on_configured(self, fields: Fields) -> None:
        self._send_fields("finish_configuration")
        self._enter(State.PLAY)

    def _on_reconfiguration(self, fields: Fields) -> None:
        self._announce(StartConfiguration())
        self._send_fields("configuration_acknowledged")
        self._enter(State.CONFIGURATION)

    def _on_chunk_batch(self, fields: Fields) -> None:
        self._send_fields("chunk_batch_received", {"chunksPerTick": _CHUNKS_PER_TICK})

    _after_login = {  # noqa: RUF012
        "keep_alive": _on_keep_alive,
        "ping": _on_ping,
        "cookie_request": _on_cookie_request,
        "store_cookie": _on_cookie,
        "transfer": _on_transfer,
        "resource_pack_send": _on_resource_pack,
        "add_resource_pack": _on_resource_pack,
    }
    handlers = {  # noqa: RUF012
        State.LOGIN: {
            "disconnect": _on_disconnect,
            "encryption_begin": _on_encryption,
            "compress": _on_compression,
            "login_plugin_request": _on_plugin_request,
            "cookie_request": _on_cookie_request,
            "success": _on_success,
        },
        State.CONFIGURATION: {
            **_after_login,
            "disconnect": _on_disconnect,
            "select_known_packs": _on_known_packs,
            "code_of_conduct": _on_code_of_conduct,
            "finish_configuration": _on_configured,
        },
        State.PLAY: {
            **_after_login,
            "kick_disconnect": _on_disconnect,
            "chunk_batch_finished": _on_chunk_batch,
            "start_configuration": _on_reconfiguration,
        },
    }
