"""What an attached client and a relayed one share: a screen for effects, `!` commands and the wand."""

from __future__ import annotations

import logging
import math
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable

from hodman import Bot, Role
from hodman.inventory import OFF_HAND, Inventory
from hodman.runtime import Phase, Scope
from hodman.world import Entity
from hodman_features.jobs import Jobs
from hodman_features.proxy import wand
from hodman_features.render import Effects
from hodman_protocol import messages as m
from hodman_protocol.adapters.translator import Translator
from hodman_protocol.errors import ProtocolError, UsageError
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.transport import BaseListener, Direction, Ending, EndingKind, Link, Packet, State

log = logging.getLogger(__name__)

# A client's own chain of signatures would have a gap for each `!` command, so hodman keeps the chain.
_CHAT_BOOKKEEPING = frozenset({"chat_session_update", "message_acknowledgement"})
# Items can hold what the tables do not describe, so a fault in these need not be the client's.
_WITH_ITEMS = frozenset({"set_creative_slot", "window_click"})
_MOST_WAITING_LINES = 20


class Client(BaseListener, ABC):
    """An owner's game. It is the listener of its link, and a Screen for the render loop."""

    def __init__(self, bot: Bot, link: Link, scope: Scope, inventory: Inventory) -> None:
        self.name = link.profile.name
        self.position: Vec3 | None = None
        self.dimension = ""
        self.look = Look(0.0, 0.0)
        self.keys = m.Input()
        self.link = link
        self.scope = scope
        self.last_command_at = bot.runtime.now
        self._bot = bot
        self._inventory = inventory
        self._translator = Translator(link.version, Direction.TO_SERVER)
        self._wand = wand.Wand()
        self._lines: deque[m.SendChat | m.SendCommand] = deque()
        self._leave_screens: Callable[[], object] | None = None
        bot.session.wires.tap(link, "game")
        scope.on_close(lambda: link.close("hodman has stopped."))
        scope.on_close(self.hide_effects)
        scope.on_close(bot.runtime.every_tick(Phase.EVENTS, self.tick))

    def send(self, message: m.Message) -> None:
        # Particles are drawn again soon, so a client that is behind can do without them.
        if not (self.link.is_congested and isinstance(message, m.Particles)):
            self.link.send(message)

    def tell(self, text: str) -> None:
        label = {"text": f"[{self._bot.me.name}] ", "color": "aqua"}
        self.link.send(m.SystemChat({"text": "", "extra": [label, {"text": text}]}))

    def show_effects(self) -> None:
        """Call it whenever the client has been given a new world."""
        self.hide_effects()
        if effects := self._bot.feature(Effects):
            self._leave_screens = effects.attach(self)

    def hide_effects(self) -> None:
        leave, self._leave_screens = self._leave_screens, None
        if leave:
            leave()

    def leave_world(self) -> None:
        """The server is about to make a new player, who holds no keys."""
        self.hide_effects()
        self.position, self.dimension = None, ""
        self.keys = self._translator.context.keys = m.Input()

    def packet_seen(self, packet: Packet) -> None:
        if packet.direction is Direction.TO_CLIENT or packet.name in _CHAT_BOOKKEEPING:
            return
        try:
            message = self._read(packet)
        except ProtocolError as error:
            if packet.name in _WITH_ITEMS:
                self.unreadable(packet)
            else:
                self.link.close(f"Your game sent {error}.")
            return
        if not self._is_ours(message):
            self.pass_up(packet, message)

    def closed(self, ending: Ending) -> None:
        log.info(
            "%s's game has left%s", self.name, "." if ending.kind is EndingKind.LEFT else f": {ending.text}"
        )
        self.scope.close()

    def tick(self) -> None:
        self._type_lines()

    @abstractmethod
    def pass_up(self, packet: Packet, message: m.Message | None) -> None:
        """Deal with a packet that is meant for the server."""

    @abstractmethod
    def unreadable(self, packet: Packet) -> None:
        """Deal with a packet whose items could not be read."""

    @abstractmethod
    def type_line(self, line: m.SendChat | m.SendCommand) -> bool:
        """Sign and send what the player typed. False if it must wait."""

    def holds_wand(self) -> bool:
        held = self._inventory.held
        return held is not None and held.name == wand.ITEM

    def moved(self, move: m.Move) -> None:
        self.position = move.position or self.position
        self.look = move.look or self.look

    def _read(self, packet: Packet) -> m.Message | None:
        if packet.state is not State.PLAY:
            return None
        message = self._translator.read(packet.name, packet.payload)
        if isinstance(message, m.Move):
            if not math.isfinite(sum(message.position or ()) + sum(message.look or ())):
                raise ProtocolError("a move to nowhere")
        elif isinstance(message, m.Input):
            self.keys = message
        return message

    def _is_ours(self, message: m.Message | None) -> bool:
        if isinstance(message, m.SendChat | m.SendCommand):
            self._hear(message)
            return True
        if isinstance(message, m.UseItem | m.UseItemOn) and self.holds_wand() and self._is_near_build():
            self._wave_wand(message)
            return True
        return False

    def _hear(self, line: m.SendChat | m.SendCommand) -> None:
        prefix = self._bot.settings.chat.prefix
        if isinstance(line, m.SendChat) and line.text.lstrip().startswith(prefix):
            self._obey(line.text.strip().removeprefix(prefix))
        elif len(self._lines) < _MOST_WAITING_LINES:
            self._lines.append(line)
            self._type_lines()
        else:
            self.tell("That line was not sent: the server would kick for so many.")

    def _type_lines(self) -> None:
        while self._lines:
            try:
                if not self.type_line(self._lines[0]):
                    return
            except UsageError as error:
                self.tell(f"That line was not sent. {error}")
            self._lines.popleft()

    def _obey(self, line: str) -> None:
        chat = self._bot.chat
        log.info("From %s: %s", self.name, line[:256])
        self.last_command_at = self._bot.runtime.now
        chat.dispatcher.run(chat.caller(self.name, self.link.profile.uuid, Role.OWNER, self._locate), line)

    def _locate(self) -> Entity | None:
        if self.position is None or self.dimension != self._bot.world.dimension.name:
            return None
        return Entity(-1, self.link.profile.uuid, "player", self.position, self.look)

    def _is_near_build(self) -> bool:
        jobs = self._bot.feature(Jobs)
        selection = jobs.selections.current if jobs else None
        if selection is None or selection.box is None or self.position is None:
            return False
        return selection.dimension == self.dimension and wand.is_in_reach(self.position, selection.box)

    def _wave_wand(self, click: m.UseItem | m.UseItemOn) -> None:
        # The client takes back whatever it foresaw of the click, but for the item that it thinks it used up.
        self.link.send(m.BlockAck(click.sequence))
        other = self._inventory.slots[OFF_HAND]
        if click.hand is m.Hand.OFF and other is not None and other.is_plain and ":" not in other.name:
            self.link.send(m.InventorySlot(OFF_HAND, other))
        if line := self._wand.command_for(click, self._bot.runtime.now, sneaking=self.keys.sneak):
            self._obey(line)


class Clients:
    """Everyone on the proxy or the relay. The bot's replies to them do not go through the server."""

    def __init__(self, bot: Bot) -> None:
        self._direct = bot.chat.direct
        self._all: list[Client] = []

    def add(self, client: Client) -> None:
        self._all.append(client)
        self._direct[client.name] = lambda text: self._tell(client.name, text)
        client.scope.on_close(lambda: self._remove(client))

    def _tell(self, name: str, text: str) -> None:
        for client in self._all:
            if client.name == name:
                client.tell(text)

    def _remove(self, client: Client) -> None:
        self._all.remove(client)
        if all(other.name != client.name for other in self._all):
            del self._direct[client.name]
