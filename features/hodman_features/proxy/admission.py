"""Who may come in, to the proxy and the relay alike, and as whom they go on to the server."""

from __future__ import annotations

import ipaddress
import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from twisted.internet.interfaces import IAddress

from hodman import Bot
from hodman_protocol.errors import JoinError, UsageError
from hodman_protocol.identity import Identity, OfflineIdentity, Profile, offline_uuid
from hodman_protocol.transport import Link, Packet, ServerFactory, ServerListener, ServerOptions
from hodman_protocol.transport.carrier import Carrier

if TYPE_CHECKING:
    from hodman_protocol.auth import Accounts

log = logging.getLogger(__name__)

_MOST_CONNECTIONS = 64


def interface_of(bind: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address:
    try:
        return ipaddress.ip_address("127.0.0.1" if bind.lower() == "localhost" else bind)
    except ValueError:
        raise UsageError(
            f"proxy.bind is {bind[:60]!r}, which is not an IP address. "
            "Use 127.0.0.1 for this computer alone, or 0.0.0.0 for any."
        ) from None


class Admission:
    def __init__(self, bot: Bot) -> None:
        self.interface = interface_of(bot.settings.proxy.bind)
        # A bare name proves nothing, so it opens only what anyone on this computer could do without hodman.
        self.checks_accounts = not (bot.account.is_offline and self.interface.is_loopback)
        self._bot = bot

    def factory(
        self,
        title: str,
        welcome: Callable[[Link], Awaitable[Profile]],
        accept: Callable[[Link], ServerListener],
        configuration: Callable[[Link], Awaitable[Iterable[Packet]]] | None = None,
    ) -> ServerFactory:
        options = ServerOptions(
            motd=title,
            authenticate=self._authenticate if self.checks_accounts else None,
            admit=self._refusal,
            welcome=welcome,
            configuration=configuration,
        )
        return _Factory(self._bot, accept, options)

    async def identity_for(self, player: Profile) -> Identity:
        """A saved account is used only for the player who has just proved to own it."""
        if self._bot.account.is_offline:
            return OfflineIdentity(player.name)
        try:
            identity = await self._accounts.identity(str(player.uuid))
        except UsageError:
            if self._bot.me.uuid == offline_uuid(self._bot.me.name):
                return OfflineIdentity(player.name)
            raise JoinError(
                f"The server is in online mode, so hodman needs {player.name}'s sign-in too. "
                "Run `hodman login` with that account, and join again."
            ) from None
        return identity

    async def _authenticate(self, name: str, server_hash: str) -> Profile | None:
        # The service is not asked about strangers, so that they cannot use up its rate limit.
        if not self._is_owner(name):
            raise JoinError(self._turn_away(name))
        account = self._bot.account
        beside = None if account.is_offline else account.name
        return await self._accounts.verify_join(name, server_hash, beside=beside)

    def _refusal(self, player: Profile) -> str | None:
        if not self._is_owner(player.name):
            return self._turn_away(player.name)
        if self.checks_accounts:
            roster, me = self._bot.chat.roster, self._bot.me
            # On an offline-mode server the name is pinned to that server's UUID for it.
            if me.uuid.int and me.uuid != offline_uuid(me.name):
                roster.notice(player.name, player.uuid)
            if roster.pinned(player.name) not in (None, player.uuid, offline_uuid(player.name)):
                log.warning("Refused %s's game: another account had that name first.", player.name)
                return f"Another account had the name {player.name} first."
        return None

    def _is_owner(self, name: str) -> bool:
        return name.lower() in map(str.lower, self._bot.chat.roster.owners)

    def _turn_away(self, name: str) -> str:
        log.warning("Refused %s's game: not an owner. To allow it, start with --owner %s", name, name)
        return "Only this bot's owners may join here."

    @cached_property
    def _accounts(self) -> Accounts:
        # The HTTP client is slow to import, and an offline bot on loopback has no use for it.
        from hodman_protocol.auth import Accounts

        bot, settings = self._bot, self._bot.settings.account
        return Accounts(
            bot.home.tokens,
            clock=bot.environment.clock,
            application_id=settings.application_id,
            service_url=settings.service_url,
        )


class _Factory(ServerFactory):
    def __init__(self, bot: Bot, accept: Callable[[Link], ServerListener], options: ServerOptions) -> None:
        super().__init__(bot.world.registry.version, bot.runtime.clock, accept, options=options)
        self._world = bot.world

    def buildProtocol(self, addr: IAddress | None) -> Carrier | None:  # type: ignore[override]
        if len(self.carriers) >= _MOST_CONNECTIONS:
            return None
        # The server's version is learnt on joining it, and can change when it restarts.
        self.version = self._world.registry.version
        return super().buildProtocol(addr)
