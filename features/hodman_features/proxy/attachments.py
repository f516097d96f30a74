"""The proxy: shares the bot's connection with the clients that attach to it."""

from __future__ import annotations

import logging
from weakref import WeakKeyDictionary

from hodman import Bot, CommandError
from hodman.events import Disconnected
from hodman.runtime import Scope
from hodman_features.proxy.attached import Attached
from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.client import Clients
from hodman_features.proxy.packets import Bundles, without_signature
from hodman_protocol import messages as m
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import Profile
from hodman_protocol.transport import Direction, Link, Packet, State

log = logging.getLogger(__name__)

# Each leg of the proxy has its own.
_NOT_PASSED_DOWN = frozenset(
    {
        *("keep_alive", "ping", "position", "acknowledge_player_digging", "kick_disconnect", "hide_message"),
        *("chunk_batch_start", "chunk_batch_finished", "cookie_request", "store_cookie", "transfer"),
    }
)
_LOOKED_AT = _NOT_PASSED_DOWN | {"player_chat", "start_configuration", "login", "respawn"}
# Less than a game waits for a login.
_JOIN_SECONDS = 20.0
_CONFIGURATION_SECONDS = 120.0
_NOT_THERE = "The bot is not on the server at the moment. Try again when it has joined."


class Attachments:
    def __init__(self, bot: Bot, scope: Scope, clients: Clients) -> None:
        self.attached: list[Attached] = []
        self._bot = bot
        self._scope = scope
        self._clients = clients
        self._cache: PacketCache | None = None
        self._bundles = Bundles()
        self._configured: WeakKeyDictionary[Link, tuple[PacketCache, int]] = WeakKeyDictionary()
        for undo in (
            bot.on_packet(self._note),
            bot.context.on_message(m.Teleport, self._teleported),
            bot.context.on_message(m.GameModeChanged, self._game_mode_changed),
            bot.runtime.events.subscribe(Disconnected, self._disconnected),
        ):
            scope.on_close(undo)

    @property
    def driving(self) -> Attached | None:
        return next((client for client in self.attached if client.driver is not None), None)

    def client_of(self, name: str) -> Attached | None:
        """Of several with that name, the one that gave a command last."""
        named = (client for client in self.attached if client.name.lower() == name.lower())
        return max(named, key=lambda client: client.last_command_at, default=None)

    def let_drive(self, client: Attached) -> None:
        if (driver := self.driving) is client:
            raise CommandError("You are driving already.")
        if driver is not None:
            driver.watch()
            driver.tell(f"{client.name} has taken over, so you are watching.")
        client.drive()

    async def welcome(self, link: Link) -> Profile:
        """The client is told that it is the bot, as every packet from the server assumes."""
        await self._ready_cache(_JOIN_SECONDS)
        if link.version != self._bot.world.registry.version:
            raise JoinError(f"The server runs {self._bot.world.registry.version}. Join with that version.")
        return Profile(self._bot.me.name, self._bot.me.uuid)

    async def configuration(self, link: Link) -> list[Packet]:
        cache = await self._ready_cache(_CONFIGURATION_SECONDS)
        self._configured[link] = cache, cache.generation
        return cache.configuration.replay()

    def accept(self, link: Link) -> Attached:
        cache = self._configured[link][0] if link in self._configured else self._cache
        assert cache is not None
        client = Attached(self._bot, link, self._scope.child(), cache, self._enter)
        if cache is not self._cache:
            link.close(_NOT_THERE)
            return client
        drives, prefix = self.driving is None, self._bot.settings.chat.prefix
        log.info("%s has attached, and is %s.", client.name, "driving" if drives else "watching")
        self.attached.append(client)
        client.scope.on_close(lambda: self.attached.remove(client))
        self._clients.add(client)
        if drives:
            client.drive()
        self._enter(client)
        if drives:
            client.tell(f"You are driving, and my work waits. Say {prefix}spectate to watch me work.")
        else:
            client.tell(f"Someone is driving, so you are watching. Say {prefix}drive to take over.")
        return client

    async def _ready_cache(self, timeout: float) -> PacketCache:
        await self._bot.runtime.until(lambda: self._cache and self._cache.is_ready, timeout)
        if self._cache is None or not self._cache.is_ready:
            raise JoinError(_NOT_THERE)
        return self._cache

    def _enter(self, client: Attached) -> None:
        cache, configured = self._cache, self._configured.get(client.link)
        if cache is None:
            client.link.close(_NOT_THERE)
        elif configured is not None and configured != (cache, cache.generation):
            client.reconfigure()
        else:
            client.catch_up()

    def _note(self, packet: Packet) -> None:
        if packet.direction is Direction.TO_SERVER:
            if packet.name == "arm_animation":
                for client in self.attached:
                    client.bot_swung(packet)
        elif packet.state is State.LOGIN:
            if packet.name == "success":
                self._lose_server("The bot has moved to another server. Join again.")
                self._cache = PacketCache(self._bot.world.registry.version, self._bot.runtime.clock.seconds)
        elif (cache := self._cache) is not None:
            for each in self._bundles.take(packet):
                cache.note(each)
                if self.attached and each.state is State.PLAY:
                    self._pass_down(cache, each)

    def _pass_down(self, cache: PacketCache, packet: Packet) -> None:
        name = packet.name
        if name in _LOOKED_AT:
            shown = without_signature(cache.codec, packet) if name == "player_chat" else packet
            if shown is None or name in _NOT_PASSED_DOWN:
                return
            packet = shown
        for client in self._in_step():
            if name == "start_configuration":
                client.reconfigure()
                continue
            if name in ("login", "respawn"):
                client.leave_world()
            client.pass_down(packet)

    def _in_step(self) -> list[Attached]:
        return [client for client in self.attached if client.is_in_step]

    def _teleported(self, teleport: m.Teleport) -> None:
        for client in self._in_step():
            client.teleported(teleport)

    def _game_mode_changed(self, _change: m.GameModeChanged) -> None:
        for client in self._in_step():
            if not client.is_driving:
                client.game_mode_changed()

    def _disconnected(self, event: Disconnected) -> None:
        self._lose_server(f"The bot was disconnected: {event.reason}")

    def _lose_server(self, reason: str) -> None:
        self._cache, self._bundles = None, Bundles()
        for client in list(self.attached):
            client.link.close(reason)
            client.scope.close()
