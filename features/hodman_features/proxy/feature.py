"""The `spectate` and `drive` commands, and the ports. Until a port is opened, nothing else is loaded."""

from __future__ import annotations

import logging
from functools import cached_property
from typing import TYPE_CHECKING, Any, cast

from twisted.internet.error import CannotListenError

from hodman import Caller, CommandError, Feature, command
from hodman_protocol.errors import UsageError
from hodman_protocol.transport import Address

if TYPE_CHECKING:
    from hodman_features.proxy.admission import Admission
    from hodman_features.proxy.attachments import Attachments
    from hodman_features.proxy.client import Clients
    from hodman_protocol.transport import ServerFactory

log = logging.getLogger(__name__)

_FAREWELL = "hodman has stopped."


class Proxy(Feature):
    _attachments: Attachments | None = None
    _address: Address | None = None

    def open_proxy(self, port: int) -> Address:
        """Let owners play as the bot. Call it before the bot has joined. Port 0 is any free one."""
        self._address = self._listen(self.proxy_factory(), port, "proxy")
        log.info("The proxy is on %s. Join it with your game to play as the bot.", self._address)
        return self._address

    def open_relay(self, port: int) -> Address:
        """Let owners play as themselves, and see the bot's holograms."""
        address = self._listen(self.relay_factory(), port, "relay")
        log.info("The relay is on %s. Join it in place of the server to see holograms.", address)
        return address

    @command
    def spectate(self, caller: Caller) -> str:
        """Watch through the proxy while I work."""
        attachments = self._open_attachments()
        client = attachments.client_of(caller.name) or attachments.driving
        if client is None:
            raise CommandError(self._how_to_attach())
        if client.driver is None:
            raise CommandError("You are watching already.")
        client.watch()
        prefix = self.bot.settings.chat.prefix
        return f"{client.name} is watching, and I can work. Say {prefix}drive to take over."

    @command
    def drive(self, caller: Caller) -> str:
        """Take over my account through the proxy. My work waits meanwhile."""
        attachments = self._open_attachments()
        client = attachments.client_of(caller.name)
        if client is None:
            raise CommandError(self._how_to_attach())
        attachments.let_drive(client)
        return f"You are driving, and my work waits. Say {self.bot.settings.chat.prefix}spectate to watch."

    # What follows serves tests and simulations, and is not part of the promised API.

    def proxy_factory(self) -> ServerFactory:
        from hodman_features.proxy.attachments import Attachments

        if self._attachments is not None or self.bot.session.link is not None:
            raise UsageError("The proxy can be opened once, and only before the bot has joined.")
        admission = self._admission
        self._attachments = hub = Attachments(self.bot, self.scope.child(), self._clients)
        title = f"hodman: play as {self.bot.me.name}"
        return self._own(admission.factory(title, hub.welcome, hub.accept, hub.configuration))

    def relay_factory(self) -> ServerFactory:
        from hodman_features.proxy.relay import Relay

        relay = Relay(self.bot, self.scope.child(), self._clients, self._admission.identity_for)
        return self._own(self._admission.factory("hodman: play with holograms", relay.welcome, relay.accept))

    @cached_property
    def _admission(self) -> Admission:
        from hodman_features.proxy.admission import Admission

        return Admission(self.bot)

    @cached_property
    def _clients(self) -> Clients:
        from hodman_features.proxy.client import Clients

        return Clients(self.bot)

    def _own(self, factory: ServerFactory) -> ServerFactory:
        self.scope.on_close(lambda: factory.close_all(_FAREWELL))
        return factory

    def _listen(self, factory: ServerFactory, port: int, what: str) -> Address:
        host = str(self._admission.interface)
        try:
            listening = cast(Any, self.bot.environment.clock).listenTCP(port, factory, interface=host)
        except CannotListenError as error:
            cause = getattr(error.socketError, "strerror", None) or error.socketError
            raise UsageError(
                f"The {what} cannot listen on {Address(host, port)}: {cause}. Give --{what} another port."
            ) from None
        self.scope.on_close(listening.stopListening)
        return Address(host, listening.getHost().port)

    def _open_attachments(self) -> Attachments:
        if self._attachments is None:
            raise CommandError(
                "The proxy is off. Start me with --proxy 25566, then join localhost:25566 with your game."
            )
        return self._attachments

    def _how_to_attach(self) -> str:
        return f"Your game is not on the proxy. Join {self._address or 'it'} first."
