"""A client's hold on the bot's account: what it may send, and keeping the bot's idea of itself in step."""

from __future__ import annotations

import logging
import math
from collections import deque
from dataclasses import replace

from hodman import Bot, Priority
from hodman.inventory import HOTBAR
from hodman.runtime import LeaseLost, Scope
from hodman_features.proxy import holdings, puppet
from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.cache.configuration import BRAND
from hodman_protocol import messages as m
from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.transport import Direction, Link, Packet, State
from hodman_protocol.wire.codec import Fields, codec_for

log = logging.getLogger(__name__)

# The bot has sent these for itself, and a second would get it kicked or undo its settings.
_THE_BOTS_OWN = frozenset(
    {
        *("keep_alive", "pong", "teleport_confirm", "player_loaded", "chunk_batch_received", "settings"),
        *("configuration_acknowledged", "cookie_response", "resource_pack_receive"),
    }
)
# These begin with their target, and a server kicks a player who attacks themselves.
_AT_AN_ENTITY = ("use_entity", "attack")
END_CREDITS = 4
_LONGEST_PLUGIN_MESSAGE = 32767
_MOST_UNACKNOWLEDGED = 1024
_STILL = Vec3(0.0, 0.0, 0.0)


class Driver:
    """The body is taken at once, so the job pauses. The bot goes on standing by itself until `engage`."""

    def __init__(self, bot: Bot, link: Link, cache: PacketCache, scope: Scope) -> None:
        self.is_engaged = False
        self._bot = bot
        self._link = link
        self._cache = cache
        self._codec = codec_for(link.version, State.PLAY, Direction.TO_SERVER)
        self._scope = scope.child()
        self._keys = m.Input()
        # The number of each click as the server knows it, and as the client does.
        self._sequences: deque[tuple[int, int]] = deque(maxlen=_MOST_UNACKNOWLEDGED)
        self._is_in_credits = False
        self._is_in_mid_tick = False
        self._scope.spawn(self._hold_body())
        self._scope.on_close(bot.context.on_message(m.GameEvent, self._note_event))
        self._scope.on_close(bot.context.on_message(m.BlockAck, self._acknowledge))
        self._scope.on_close(self.disengage)

    def engage(self, keys: m.Input) -> None:
        self.is_engaged = self._bot.me.driven = True
        self._bot.me.velocity = _STILL
        self._keys = keys
        self._bot.context.transmit(keys)

    def disengage(self) -> None:
        """Let go of all that the client held, and leave the bot to stand by itself."""
        if not self.is_engaged:
            return
        bot, transmit = self._bot, self._bot.context.transmit
        self.is_engaged = bot.me.driven = bot.me.sneaking = False
        bot.me.velocity = _STILL
        if self._is_in_mid_tick:
            # Or the bot's next move would be the second of that tick.
            self._is_in_mid_tick = False
            transmit(m.TickEnd())
        # The bot's link sends only changes of keys, and has not looked at those that were passed on.
        transmit(self._keys)
        transmit(m.Input())
        # This also puts back what is on the cursor and in the crafting grid.
        transmit(m.CloseWindow(bot.inventory.window.id if bot.inventory.window else 0))
        bot.inventory.note_closed()
        if self._is_in_credits:
            self._is_in_credits = False
            transmit(m.RequestRespawn())
        if self._sequences:
            self._link.send(m.BlockAck(self._sequences[-1][1]))
            self._sequences.clear()

    def release(self) -> None:
        self._scope.close()

    def pass_up(self, packet: Packet, message: m.Message | None) -> None:
        bot, upstream = self._bot, self._bot.session.link
        if upstream is None or packet.name in _THE_BOTS_OWN:
            return
        if message is None and not self._is_fit(packet):
            return
        if isinstance(message, m.Attack | m.UseEntity) and not self._is_fit(packet):
            return
        if isinstance(message, m.SelectSlot) and not 0 <= message.slot < len(HOTBAR):
            return
        if isinstance(message, m.UseItemOn | m.UseItem | m.PlayerAction) and message.sequence:
            if self._sequences and self._sequences[-1][0] > bot.context.sequence:
                # The numbers have begun again in a new world, which will not answer the old ones.
                self._sequences.clear()
            self._sequences.append((bot.context.next_sequence(), message.sequence))
            upstream.send(replace(message, sequence=bot.context.sequence))
        else:
            upstream.send_packet(packet)
        if message is not None:
            self._follow(message)

    async def _hold_body(self) -> None:
        while True:
            try:
                async with self._bot.control(Priority.OWNER):
                    await self._bot.runtime.sleep(math.inf)
            except LeaseLost:
                # A death, a portal or a new game mode ends every lease, and the owner is still there.
                continue

    def _is_fit(self, packet: Packet) -> bool:
        """Whether a packet can go to the server without costing the bot its place."""
        try:
            fields = self._codec.decode(packet.name, packet.payload)
        except ProtocolError as error:
            log.debug("A driver's %s packet was not passed on: %s", packet.name, error)
            return False
        if packet.name == "vehicle_move":
            return self._ride(fields)
        if packet.name in _AT_AN_ENTITY:
            return next(iter(fields.values())) not in (self._bot.me.entity_id, puppet.ENTITY_ID)
        if packet.name == "custom_payload":
            return not packet.payload.startswith(BRAND) and len(fields["data"]) <= _LONGEST_PLUGIN_MESSAGE
        return True

    def _ride(self, fields: Fields) -> bool:
        position, look = Vec3(fields["x"], fields["y"], fields["z"]), Look(fields["yaw"], fields["pitch"])
        if not math.isfinite(sum(position) + sum(look)):
            return False
        self._bot.me.position = position
        self._cache.entities.steer(position, look)
        return True

    def _follow(self, message: m.Message) -> None:
        me = self._bot.me
        match message:
            case m.Move(position, look, on_ground):
                me.position, me.look, me.on_ground = position or me.position, look or me.look, on_ground
                self._is_in_mid_tick = True
            case m.TickEnd():
                self._is_in_mid_tick = False
            case m.Input():
                self._keys, me.sneaking = message, message.sneak
            case m.SetFlying(flying):
                me.flying = flying and me.may_fly
            case m.RequestRespawn():
                self._is_in_credits = False
            case _:
                holdings.follow(self._bot.inventory, message, self._bot.context.sequence)

    def _note_event(self, event: m.GameEvent) -> None:
        # The player is in no world until the client says that it has seen them.
        self._is_in_credits |= self.is_engaged and event.event == END_CREDITS

    def _acknowledge(self, ack: m.BlockAck) -> None:
        settled = None
        while self._sequences and self._sequences[0][0] <= ack.sequence:
            settled = self._sequences.popleft()[1]
        if settled is not None:
            self._link.send(m.BlockAck(settled))
