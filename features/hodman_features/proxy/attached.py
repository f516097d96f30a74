"""A client on the bot's own connection. It logs in as the bot, and either drives or watches."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import replace

from hodman import Bot
from hodman.inventory import SEND_EVERY_SLOT
from hodman.runtime import Scope
from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.cache.players import GAME_MODE
from hodman_features.proxy.client import Client
from hodman_features.proxy.driver import END_CREDITS, Driver
from hodman_features.proxy.packets import subject_of
from hodman_features.proxy.puppet import Puppet
from hodman_protocol import messages as m
from hodman_protocol.errors import ProtocolError
from hodman_protocol.transport import Link, Packet, State

# What only the one who plays may be sent.
_THE_DRIVERS = frozenset(
    {
        *("open_window", "open_horse_window", "close_window", "window_items", "set_slot", "set_cursor_item"),
        *("set_player_inventory", "craft_progress_bar", "craft_recipe_response", "trade_list", "open_book"),
        *("held_item_slot", "open_sign_entity", "show_dialog", "abilities", "update_health", "camera"),
        *("death_combat_event", "face_player", "player_rotation", "vehicle_move"),
    }
)
# What happens to the bot's body, and so to the puppet.
_BODILY = frozenset({"entity_metadata", "entity_velocity", "animation", "hurt_animation", "damage_event"})
_LOOKED_AT = _THE_DRIVERS | _BODILY | {"game_state_change", "player_info", "set_passengers"}
# Questions that change nothing, so a spectator may ask them.
_QUESTIONS = frozenset({"tab_complete", "ping_request"})
_NEW_GAME_MODE, _CHUNKS_FOLLOW = 3, 13
# The chunks that a spectator has are those round the bot.
_FARTHEST_FROM_A_TELEPORT = 48
_RELATIVE_POSITION = m.Relative.X | m.Relative.Y | m.Relative.Z
_SPECTATOR = m.Abilities(invulnerable=True, flying=True, may_fly=True, instant_build=False)
# A server kicks a player who hangs in the air for four seconds.
_LONGEST_HANG_SECONDS = 2.0
# A game sends about 60 packets a second, and Paper kicks at 3,500 in seven.
_PACKETS_A_TICK, _LONGEST_BURST = 15, 600


class Attached(Client):
    def __init__(
        self, bot: Bot, link: Link, scope: Scope, cache: PacketCache, enter: Callable[[Attached], None]
    ) -> None:
        super().__init__(bot, link, scope, bot.inventory)
        # Whether it has been given the bot's present world, and so can follow the server's news of it.
        self.is_in_step = False
        self.driver: Driver | None = None
        self._cache = cache
        self._enter = enter
        self._puppet: Puppet | None = None
        self._is_placed = False
        self._teleport_ids = itertools.count(1)
        self._unconfirmed: int | None = None
        self._has_just_confirmed = False
        self._moved_at = bot.runtime.now
        self._allowance = _LONGEST_BURST

    @property
    def is_driving(self) -> bool:
        return self.driver is not None and self.driver.is_engaged

    def drive(self) -> None:
        if self.driver is None:
            self.driver = Driver(self._bot, self.link, self._cache, self.scope)
            if self._is_placed:
                self._change_role()
                self._teleport()

    def watch(self) -> None:
        if self.driver is not None:
            window = self._bot.inventory.window
            self.driver.release()
            self.driver = None
            if window is not None:
                self.link.send(m.WindowClosed(window.id))
            if self._is_placed:
                self._change_role()

    def catch_up(self) -> None:
        """Send the world as it is now, in one turn, so that live packets follow with none missed."""
        for packet in self._cache.opening():
            self.link.send_packet(packet)
        if self._cache.is_ready:
            self._place()
        self.link.send(m.GameEvent(_CHUNKS_FOLLOW))
        for packet in self._cache.surroundings(self._bot.me.position.block.chunk):
            self.pass_down(packet)
        self.is_in_step = True

    def reconfigure(self) -> None:
        self.leave_world()
        self.is_in_step = False
        if self.driver is not None:
            self.driver.disengage()
        self.link.send(m.StartConfiguration())

    def reentered(self) -> None:
        self._enter(self)

    def leave_world(self) -> None:
        super().leave_world()
        self._remove_puppet()
        self._is_placed = False

    def teleported(self, teleport: m.Teleport) -> None:
        """The bot has confirmed it already, and stands there."""
        if not self._is_placed:
            self._place()
        elif self.is_driving:
            relative = teleport.relative & ~_RELATIVE_POSITION
            self._teleport(replace(teleport, position=self._bot.me.position, relative=relative))
        elif self.position and math.dist(self.position, self._bot.me.position) > _FARTHEST_FROM_A_TELEPORT:
            self._teleport()

    def game_mode_changed(self) -> None:
        if self.driver is not None:
            self.link.send(m.GameModeChanged(self._bot.me.game_mode))

    def pass_down(self, packet: Packet) -> None:
        if packet.name not in _LOOKED_AT or self.is_driving:
            self.link.send_packet(packet)
        elif packet.name in _BODILY and subject_of(packet) == self._bot.me.entity_id:
            if self._puppet is not None:
                self._puppet.mimic(packet)
        elif packet.name == "set_passengers" and self._puppet is not None:
            self._puppet.seat(packet)
        elif _is_for_a_watcher(packet):
            self.link.send_packet(packet)
            if packet.name == "player_info" and packet.payload[0] & GAME_MODE and self.driver is None:
                self._list_as(m.GameMode.SPECTATOR)

    def bot_swung(self, packet: Packet) -> None:
        if self._puppet is not None:
            self._puppet.swing(packet)

    def pass_up(self, packet: Packet, message: m.Message | None) -> None:
        self._allowance -= 1
        if self._allowance < 0:
            self.link.close("Your game sent more packets than the server would allow.")
        elif packet.state is not State.PLAY or not self.is_in_step:
            return
        elif isinstance(message, m.ConfirmTeleport):
            self._confirm(message.teleport_id)
        elif isinstance(message, m.Move):
            self._move(packet, message)
        elif self.driver is not None and self.is_driving:
            self.driver.pass_up(packet, message)
        elif isinstance(message, m.UseItemOn | m.UseItem | m.PlayerAction):
            self.link.send(m.BlockAck(message.sequence))
        elif packet.name in _QUESTIONS:
            self._ask(packet)

    def unreadable(self, packet: Packet) -> None:
        if self.is_driving:
            self.tell("I could not read that item, so the server was not told.")
            self._ask_for_inventory()

    def type_line(self, line: m.SendChat | m.SendCommand) -> bool:
        outbox = self._bot.chat.outbox
        if not (self.is_in_step and outbox.has_room):
            return False
        if isinstance(line, m.SendCommand):
            outbox.pass_on(line.command, is_command=True)
        else:
            outbox.pass_on(line.text, is_command=False)
        return True

    def holds_wand(self) -> bool:
        # A spectator has no hands, and nothing else to click for.
        return self.driver is None or super().holds_wand()

    def tick(self) -> None:
        super().tick()
        self._allowance = min(_LONGEST_BURST, self._allowance + _PACKETS_A_TICK)
        if self._puppet is not None:
            self._puppet.follow()
        me = self._bot.me
        is_hanging = me.in_world and not (me.on_ground or me.may_fly)
        if self.driver and is_hanging and self._bot.runtime.now - self._moved_at > _LONGEST_HANG_SECONDS:
            self.driver.disengage()

    def _place(self) -> None:
        self._is_placed = True
        self.dimension = self._bot.world.dimension.name
        self._take_role()
        self._teleport()
        self._send_condition()
        self.show_effects()

    def _change_role(self) -> None:
        self._take_role()
        if seat := self._cache.entities.own_seat():
            self.pass_down(seat)

    def _take_role(self) -> None:
        me = self._bot.me
        mode = me.game_mode if self.driver else m.GameMode.SPECTATOR
        self._remove_puppet()
        self._list_as(mode)
        self.link.send(m.GameModeChanged(mode))
        if self.driver is None:
            self.link.send(_SPECTATOR)
            self._puppet = Puppet(self._bot, self.link, self._cache)
        else:
            self._send_abilities()

    def _list_as(self, mode: m.GameMode) -> None:
        # The game looks in the player list to see whether its own player can pass through walls.
        me = self._bot.me
        name = None if me.uuid in self._cache.players else me.name
        self.link.send(m.PlayersUpdated((m.PlayerEntry(me.uuid, name, mode),)))

    def _send_abilities(self) -> None:
        me = self._bot.me
        usual = m.Abilities(me.is_creative, me.flying, me.may_fly, me.is_creative)
        self.link.send(replace(me.abilities or usual, flying=me.flying))

    def _send_condition(self) -> None:
        me, inventory, items = self._bot.me, self._bot.inventory, self._bot.world.registry.items
        slots = tuple(stack if stack and stack.name in items else None for stack in inventory.slots)
        self.link.send(m.WindowContents(0, inventory.state_id, slots))
        self.link.send(m.HeldSlotChanged(inventory.selected))
        if me.health > 0:
            self.link.send(m.Health(me.health, me.food, me.saturation))
        if self.is_driving and list(slots) != inventory.slots:
            self._ask_for_inventory()

    def _ask_for_inventory(self) -> None:
        self._bot.context.transmit(SEND_EVERY_SLOT)

    def _ask(self, question: Packet) -> None:
        try:
            self._translator.context.to_server.decode(question.name, question.payload)
        except ProtocolError:
            return
        if upstream := self._bot.session.link:
            upstream.send_packet(question)

    def _remove_puppet(self) -> None:
        if self._puppet is not None:
            self._puppet.remove()
            self._puppet = None

    def _teleport(self, teleport: m.Teleport | None = None) -> None:
        me = self._bot.me
        self.position, self.look = me.position, me.look
        self._unconfirmed = next(self._teleport_ids)
        self.link.send(
            replace(teleport or m.Teleport(0, me.position, me.look), teleport_id=self._unconfirmed)
        )

    def _confirm(self, teleport_id: int) -> None:
        if teleport_id == self._unconfirmed:
            self._unconfirmed, self._has_just_confirmed = None, True
            self._hand_over()

    def _move(self, packet: Packet, move: m.Move) -> None:
        # A game follows its confirmation with a move to the same place, as the bot has done already.
        # From 26.3 a second position in one tick is a kick.
        is_echo = self._has_just_confirmed and move.position == self.position
        self._has_just_confirmed = False
        if self._unconfirmed is not None or not self._is_placed or self._hand_over() or is_echo:
            return
        self._moved_at = self._bot.runtime.now
        self.moved(move)
        if self.driver is not None and self.is_driving:
            self.driver.pass_up(packet, move)

    def _hand_over(self) -> bool:
        """Give the controls to a client that has answered, and tell it what changed while it loaded."""
        me = self._bot.me
        if self.driver is None or self.is_driving or not me.in_world:
            return False
        self.driver.engage(self.keys)
        self._moved_at = self._bot.runtime.now
        self._send_abilities()
        if self.position != me.position:
            self._teleport()
        self._send_condition()
        for packet in self._cache.entities.own_values("entity_metadata"):
            self.link.send_packet(packet)
        return True


def _is_for_a_watcher(packet: Packet) -> bool:
    if packet.name == "game_state_change":
        return packet.payload[0] not in (_NEW_GAME_MODE, END_CREDITS)
    return packet.name not in _THE_DRIVERS
