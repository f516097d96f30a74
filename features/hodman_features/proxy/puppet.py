"""The bot as a spectator sees it. The client has the bot's own entity id and UUID, so this has others."""

from __future__ import annotations

from uuid import UUID

from hodman import Bot
from hodman_features.proxy.cache import PacketCache
from hodman_features.proxy.packets import about, to_client
from hodman_protocol import messages as m
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.transport import Link, Packet
from hodman_protocol.wire.stacks import RawStack
from hodman_protocol.wire.varint import varint

# Far above the ids that a server counts up to.
ENTITY_ID = 0x6D00_0000
_UUID = UUID("686f646d-616e-4000-8000-707570706574")
_SWINGS = {m.Hand.MAIN: 0, m.Hand.OFF: 3}


class Puppet:
    def __init__(self, bot: Bot, link: Link, cache: PacketCache) -> None:
        self._bot = bot
        self._link = link
        self._codec = cache.codec
        me = bot.me
        self._pose: tuple[Vec3, Look] = me.position, me.look
        self._held: str | None = None
        if me.uuid in cache.players:
            link.send_packet(cache.players.twin(me.uuid, _UUID))
        else:
            link.send(m.PlayersUpdated((m.PlayerEntry(_UUID, me.name),)))
        link.send(m.EntitySpawned(ENTITY_ID, _UUID, "player", me.position, me.look))
        for packet in cache.entities.own_values("entity_metadata"):
            self.mimic(packet)

    def follow(self) -> None:
        me, held = self._bot.me, self._bot.inventory.held
        if self._pose != (me.position, me.look):
            self._pose = me.position, me.look
            self._link.send(m.EntityTeleported(ENTITY_ID, me.position, me.look, me.on_ground))
        if self._held != (name := held.name if held else None):
            self._held = name
            kind = self._bot.world.registry.items.get(name or "")
            hand = {"slot": 0, "item": RawStack(kind.id, 1) if kind else None}
            fields = {"entityId": ENTITY_ID, "equipments": [hand]}
            self._link.send_raw("entity_equipment", self._codec.encode("entity_equipment", fields))

    def mimic(self, packet: Packet) -> None:
        """Take a packet about the bot's own entity."""
        self._link.send_packet(about(ENTITY_ID, packet))

    def seat(self, packet: Packet) -> None:
        """Take a list of passengers, and ride in the bot's place."""
        fields, own_id = self._codec.decode(packet.name, packet.payload), self._bot.me.entity_id
        fields["passengers"] = [ENTITY_ID if each == own_id else each for each in fields["passengers"]]
        self._link.send_raw(packet.name, self._codec.encode(packet.name, fields))

    def swing(self, packet: Packet) -> None:
        animation = _SWINGS[m.Hand.OFF if packet.payload[0] else m.Hand.MAIN]
        self._link.send_packet(to_client("animation", varint(ENTITY_ID) + bytes([animation])))

    def remove(self) -> None:
        self._link.send(m.EntitiesRemoved((ENTITY_ID,)))
