"""Listening as a server: the status ping, login, configuration, and then a link for each client."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from twisted.internet.defer import Deferred
from twisted.internet.interfaces import IAddress, IReactorTime
from twisted.internet.protocol import Factory

from hodman_protocol.connection.base import Listener
from hodman_protocol.connection.configuration import own_configuration
from hodman_protocol.connection.ending import Ending, EndingKind
from hodman_protocol.connection.server import ServerConnection
from hodman_protocol.errors import HodmanError
from hodman_protocol.identity import Profile, offline_uuid
from hodman_protocol.messages import Component, Dimension
from hodman_protocol.transport.carrier import Carrier
from hodman_protocol.transport.link import Link
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.packets import Packet

if TYPE_CHECKING:
    from hodman_protocol.transport.keys import ServerKeys

_log = logging.getLogger(__name__)


class ServerListener(Listener, Protocol):
    def reentered(self) -> None:
        """The client is back in play after a re-configuration, and expects a JoinGame."""


@dataclass(frozen=True, slots=True, kw_only=True)
class ServerOptions:
    motd: Component = "hodman"
    max_players: int = 20
    # Worlds whose heights are not those of the game's dimension type of that name.
    dimensions: tuple[Dimension, ...] = ()
    compression_threshold: int | None = 256
    # Given this, the server is in online mode. It is called with the name that a client claims and the server
    # hash, and gives the profile that the session service vouches for, or None.
    authenticate: Callable[[str, str], Awaitable[Profile | None]] | None = None
    # Gives the reason to refuse a player, or None to let them in.
    admit: Callable[[Profile], Component | None] | None = None
    # Gives the profile that an admitted client is told it has. A HodmanError sends it away with that text.
    welcome: Callable[[Link], Awaitable[Profile]] | None = None
    # Gives the packets of each configuration, in place of the game's own data and the next two options.
    # If it raises a HodmanError, the client is sent away with that text.
    configuration: Callable[[Link], Awaitable[Iterable[Packet]]] | None = None
    code_of_conduct: str | None = None
    # Whether each configuration requires a resource pack.
    resource_pack: bool = False
    login_timeout: float = 30.0
    keep_alive_interval: float = 15.0


_DEFAULT_OPTIONS = ServerOptions()


class ServerFactory(Factory):
    """`accept` is called when a client first reaches play. `options` may be replaced at any time."""

    noisy = False

    def __init__(
        self,
        version: GameVersion,
        clock: IReactorTime,
        accept: Callable[[Link], ServerListener],
        *,
        options: ServerOptions = _DEFAULT_OPTIONS,
    ) -> None:
        self.version = version
        self.clock = clock
        self.accept = accept
        self.options = options
        self.carriers: dict[_ServerCarrier, None] = {}

    def buildProtocol(self, addr: IAddress | None) -> Carrier:
        return _ServerCarrier(self)

    def close_all(self, reason: str = "") -> None:
        """End every connection, including those that have not reached play."""
        for carrier in list(self.carriers):
            carrier.close(reason)

    @cached_property
    def keys(self) -> ServerKeys:
        from hodman_protocol.transport.keys import ServerKeys

        return ServerKeys()


class _ServerCarrier(Carrier):
    connection: ServerConnection
    _link: Link

    def __init__(self, server: ServerFactory) -> None:
        super().__init__(server.clock)
        self.connection = ServerConnection(server.version, self)
        self.listener: ServerListener | None = None
        self._server = server
        self._name = ""
        self._token = b""

    def connectionMade(self) -> None:
        super().connectionMade()
        self._server.carriers[self] = None
        slow = {"translate": "multiplayer.disconnect.slow_login"}
        self.set_timer("login", self._server.options.login_timeout, lambda: self.connection.kick(slow))

    def status(self) -> dict[str, Any]:
        options = self._server.options
        online = sum(carrier.listener is not None for carrier in self._server.carriers)
        return {"description": options.motd, "players": {"max": options.max_players, "online": online}}

    def login_requested(self, name: str) -> None:
        self._name = name
        if self._server.options.authenticate is None:
            self._admit(Profile(name, offline_uuid(name)))
        else:
            self._token = self._server.keys.new_token()
            self.connection.request_encryption(self._server.keys.public_key, self._token)

    def secret_received(self, sealed_secret: bytes, sealed_token: bytes) -> None:
        secret, server_hash = self._server.keys.unseal(sealed_secret, sealed_token, self._token)
        self.connection.framer.enable_encryption(secret)
        self._start(self._authenticate(server_hash))

    def configuration_needed(self) -> None:
        self._start(self._configure())

    def entered_play(self) -> None:
        if self.listener is None:
            self.listener = self.connection.listener = self._server.accept(self._link)
        else:
            self.listener.reentered()

    def close(self, reason: str) -> None:
        told = reason or {"translate": "multiplayer.disconnect.server_shutdown"}
        self.connection.kick(told, Ending(EndingKind.LEFT, reason or "The connection was closed."))

    def ending_of_loss(self, cleanly: bool) -> Ending:
        if cleanly:
            return Ending(EndingKind.LEFT, "The client left.")
        return Ending(EndingKind.LOST, "The connection to the client was lost.")

    def closed(self, ending: Ending) -> None:
        self._server.carriers.pop(self, None)
        self.connection.listener.closed(ending)

    def _start(self, step: Coroutine[Any, Any, None]) -> None:
        async def guarded() -> None:
            try:
                await step
            except HodmanError as refusal:
                self.connection.kick(str(refusal))
            except Exception:
                _log.exception("Letting %s in failed.", self._name)
                self.connection.kick({"translate": "multiplayer.disconnect.generic"})

        Deferred.fromCoroutine(guarded())

    async def _authenticate(self, server_hash: str) -> None:
        check = self._server.options.authenticate
        profile = await check(self._name, server_hash) if check else None
        if profile is None:
            self.connection.kick({"translate": "multiplayer.disconnect.unverified_username"})
        elif self.connection.ending is None:
            self._admit(profile)

    def _admit(self, profile: Profile) -> None:
        options = self._server.options
        if options.admit and (refusal := options.admit(profile)) is not None:
            self.connection.kick(refusal)
            return
        self._link = Link(self, profile)
        self._start(self._welcome(profile))

    async def _welcome(self, profile: Profile) -> None:
        options = self._server.options
        if options.welcome is not None:
            profile = await options.welcome(self._link)
        self.stop_timer("login")
        self.set_timer("keep-alive", options.keep_alive_interval, self._keep_alive)
        self.connection.translator.context.synced.dimensions = options.dimensions
        self.connection.admit(profile, options.compression_threshold)

    async def _configure(self) -> None:
        options = self._server.options
        if options.configuration is not None:
            packets = await options.configuration(self._link)
        else:
            version = self._server.version
            packets = own_configuration(
                version, options.dimensions, options.code_of_conduct, options.resource_pack
            )
        self.connection.configure(packets)

    def _keep_alive(self) -> None:
        self.connection.keep_alive()
        self.set_timer("keep-alive", self._server.options.keep_alive_interval, self._keep_alive)
