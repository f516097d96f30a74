"""The relay: a player's own connection, passed on as it is but for chat, the wand and what hodman shows."""

from __future__ import annotations

import logging
from collections.abc import Awaitable, Callable

from hodman import Bot
from hodman.inventory import Inventory
from hodman.runtime import EventBus, Scope
from hodman_features.proxy import holdings
from hodman_features.proxy.client import Client, Clients
from hodman_features.proxy.packets import Bundles
from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import JoinError
from hodman_protocol.identity import Identity, Profile
from hodman_protocol.signing import ChatSession
from hodman_protocol.transport import BaseListener, Direction, Ending, Link, Packet, State, connect

log = logging.getLogger(__name__)

# The only packets from the server that are decoded.
_READ = frozenset(
    {
        *("login", "respawn", "player_chat", "declare_commands", "update_time", "held_item_slot"),
        *("open_window", "close_window", "window_items", "set_slot", "set_player_inventory"),
    }
)


class Relay:
    def __init__(
        self, bot: Bot, scope: Scope, clients: Clients, identify: Callable[[Profile], Awaitable[Identity]]
    ) -> None:
        self._bot = bot
        self._scope = scope
        self._clients = clients
        self._identify = identify
        self._relayed: dict[Link, Relayed] = {}

    async def welcome(self, link: Link) -> Profile:
        """Log in to the server as this player. The client is told who the server says that it is."""
        bot, name = self._bot, link.profile.name
        if name.lower() == bot.me.name.lower():
            raise JoinError(f"{name} is the bot's own account. Use the proxy to play as the bot.")
        identity = await self._identify(link.profile)
        environment = bot.environment
        upstream = await connect(
            bot.address,
            identity,
            BaseListener(),
            version=link.version,
            connector=environment.connector,
            clock=environment.clock,
        )
        if not link.is_open:
            upstream.close()
            raise JoinError("The client has left.")
        log.info("%s is playing through the relay.", name)
        client = self._relayed[link] = Relayed(bot, link, self._scope.child(), upstream, identity)
        client.scope.on_close(lambda: self._relayed.pop(link, None))
        self._clients.add(client)
        return upstream.profile

    def accept(self, link: Link) -> Relayed:
        return self._relayed[link]


class Relayed(Client):
    """The game and the server answer each other's keep-alives, teleports and questions themselves."""

    def __init__(self, bot: Bot, link: Link, scope: Scope, upstream: Link, identity: Identity) -> None:
        self._inbox = EventBus(bot.runtime.faults)
        super().__init__(bot, link, scope, Inventory(self._inbox))
        self._upstream = upstream
        self._identity = identity
        self._bundles = Bundles()
        self._from_server = Translator(link.version, Direction.TO_CLIENT)
        self._chat = ChatSession(
            link.version, upstream.profile.uuid, now=bot.runtime.clock.seconds, random=bot.environment.random
        )
        self._signing = Scope()
        self._awaits_keys = False
        self._is_showing = False
        self._has_greeted = False
        bot.session.wires.tap(upstream, "relay")
        scope.on_close(upstream.close)
        link.pass_through(self)
        upstream.pass_through(_ServerEnd(self))

    def pass_down(self, packet: Packet) -> None:
        if packet.state is not State.PLAY:
            if packet.name == "registry_data":
                self._from_server.context.synced.hear(packet.payload)
            self.link.send_packet(packet)
            return
        for each in self._bundles.take(packet):
            if each.name in ("login", "respawn", "start_configuration"):
                self.leave_world()
                if each.name != "respawn":
                    self._signing.close()
            self.link.send_packet(each)
            if each.name in _READ and (message := self._from_server.read(each.name, each.payload)):
                self._learn(message)

    def pass_up(self, packet: Packet, message: m.Message | None) -> None:
        self._upstream.send_packet(packet)
        if isinstance(message, m.Move):
            self.moved(message)
            if not self._is_showing and self.dimension and self.position is not None:
                self._arrive()
        elif message is not None:
            holdings.follow(self._inventory, message, 0)

    def unreadable(self, packet: Packet) -> None:
        self._upstream.send_packet(packet)

    def type_line(self, line: m.SendChat | m.SendCommand) -> bool:
        if self._awaits_keys or self._upstream.state is not State.PLAY:
            return False
        self._upstream.send(
            self._chat.command(line.command) if isinstance(line, m.SendCommand) else self._chat.say(line.text)
        )
        return True

    def leave_world(self) -> None:
        super().leave_world()
        self._is_showing = False

    def tick(self) -> None:
        super().tick()
        self._inventory.tick()

    def _arrive(self) -> None:
        self._is_showing = True
        self.show_effects()
        if not self._has_greeted:
            self._has_greeted = True
            self.tell(f"You are on my relay. Say {self._bot.settings.chat.prefix}help for my commands.")

    def _learn(self, message: m.Message) -> None:
        self._inbox.emit(message)
        for owed in self._chat.hear(message):
            self._upstream.send(owed)
        if isinstance(message, m.JoinGame | m.Respawn):
            self.dimension = message.dimension.name
        # An offline-mode server gives the account another UUID, and would kick for its key.
        if isinstance(message, m.JoinGame) and self._upstream.profile.uuid == self._identity.profile.uuid:
            self._signing = self.scope.child()
            self._signing.spawn(self._keep_signing())

    async def _keep_signing(self) -> None:
        send, sleep = self._upstream.send, self._bot.runtime.sleep
        await self._chat.renew_keys(self._identity, hold_chat=self._hold_chat, send=send, sleep=sleep)

    def _hold_chat(self, is_held: bool) -> None:
        self._awaits_keys = is_held


class _ServerEnd(BaseListener):
    def __init__(self, client: Relayed) -> None:
        self._client = client

    def packet_seen(self, packet: Packet) -> None:
        if packet.direction is Direction.TO_CLIENT:
            self._client.pass_down(packet)

    def closed(self, ending: Ending) -> None:
        self._client.link.close(ending.text)
