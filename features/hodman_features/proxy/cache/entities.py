"""The entities in view, and the like facts about the bot's own player."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hodman_features.proxy.packets import Latest, subject_of, to_client
from hodman_protocol.adapters.entities import byte_angle
from hodman_protocol.errors import ProtocolError
from hodman_protocol.geometry import Look, Vec3
from hodman_protocol.transport import Packet
from hodman_protocol.wire.codec import Codec, Fields
from hodman_protocol.wire.varint import varint

_MOVE_UNITS = 4096
_TICKS_A_SECOND = 20
# The packets that each set some of an entity's values: their list, and what names a value in it.
_PARTIAL = {
    "entity_metadata": ("metadata", "key"),
    "entity_equipment": ("equipments", "slot"),
    "entity_update_attributes": ("properties", "key"),
}


@dataclass(slots=True)
class _Tracked:
    spawn: Packet | None = None
    # The spawn packet's fields, brought up to date, once it has moved.
    moved: Fields | None = None
    values: Latest = field(default_factory=Latest)
    # Its passengers and its lead, which can be told only when the other entities are there.
    ties: Latest = field(default_factory=Latest)
    # Each with the time at which it came.
    effects: dict[int, tuple[Packet, float]] = field(default_factory=dict)


class Entities:
    def __init__(self, codec: Codec, now: Callable[[], float]) -> None:
        self._codec = codec
        self._now = now
        self._own = _Tracked()
        self._others: dict[int, _Tracked] = {}
        self.own_id = -1
        self.handlers: dict[str, Callable[[Packet], None]] = {
            **dict.fromkeys(("spawn_entity", "named_entity_spawn", "spawn_entity_experience_orb"), self._add),
            **dict.fromkeys(("rel_entity_move", "entity_move_look", "entity_look"), self._move),
            **dict.fromkeys(("entity_teleport", "sync_entity_position"), self._teleport),
            **dict.fromkeys(("entity_head_rotation", "entity_velocity"), self._set_value),
            **dict.fromkeys(_PARTIAL, self._set_some_values),
            "entity_destroy": self._remove,
            "entity_effect": self._add_effect,
            "remove_entity_effect": self._remove_effect,
            "set_passengers": self._seat,
            "attach_entity": self._leash,
        }

    def clear(self) -> None:
        self._others.clear()

    def start_life(self, *, keep_values: bool) -> None:
        self._own = _Tracked(values=self._own.values if keep_values else Latest())

    def own_values(self, name: str) -> list[Packet]:
        return [packet for packet in self._own.values if packet.name == name]

    def own_seat(self) -> Packet | None:
        """The list of passengers that the bot is on."""
        ties = (tie for entity in self._others.values() for tie in entity.ties)
        seats = (tie for tie in ties if tie.name == "set_passengers")
        return next((seat for seat in seats if self.own_id in self._decode(seat)["passengers"]), None)

    def steer(self, position: Vec3, look: Look) -> None:
        """The server does not tell a rider where they have taken their vehicle."""
        if (seat := self.own_seat()) and (place := self._place_of(subject_of(seat))):
            place.update(position._asdict(), yaw=byte_angle(look.yaw), pitch=byte_angle(look.pitch))

    def replay(self) -> Iterator[Packet]:
        for entity in self._others.values():
            if spawn := entity.spawn:
                moved = entity.moved
                yield to_client(spawn.name, self._codec.encode(spawn.name, moved)) if moved else spawn
            yield from entity.values
            yield from self._effects_of(entity)
        yield from (packet for packet in self._own.values if packet.name != "entity_velocity")
        yield from self._effects_of(self._own)
        for entity in (*self._others.values(), self._own):
            yield from entity.ties

    def _effects_of(self, entity: _Tracked) -> Iterator[Packet]:
        for packet, since in entity.effects.values():
            fields, end = self._codec.decode_through(packet.name, "duration", packet.payload)
            if fields["duration"] < 0:
                yield packet
                continue
            left = max(1, fields["duration"] - round((self._now() - since) * _TICKS_A_SECOND))
            start = self._codec.decode_through(packet.name, "amplifier", packet.payload)[1]
            yield to_client(packet.name, packet.payload[:start] + varint(left) + packet.payload[end:])

    def _decode(self, packet: Packet) -> Fields:
        return self._codec.decode(packet.name, packet.payload)

    def _find(self, entity_id: int) -> _Tracked | None:
        return self._own if entity_id == self.own_id else self._others.get(entity_id)

    def _place_of(self, entity_id: int) -> Fields:
        """Fields to update. They are empty for an entity that is not in view."""
        entity = self._others.get(entity_id)
        if entity is None or entity.spawn is None:
            return {}
        if entity.moved is None:
            entity.moved = self._decode(entity.spawn)
        return entity.moved

    def _add(self, packet: Packet) -> None:
        self._others[subject_of(packet)] = _Tracked(packet)

    def _remove(self, packet: Packet) -> None:
        for entity_id in self._decode(packet)["entityIds"]:
            self._others.pop(entity_id, None)

    def _move(self, packet: Packet) -> None:
        fields = self._decode(packet)
        if place := self._place_of(fields["entityId"]):
            if "dX" in fields:
                for axis in "xyz":
                    place[axis] += fields[f"d{axis.upper()}"] / _MOVE_UNITS
            if "yaw" in fields:
                place.update(yaw=fields["yaw"], pitch=fields["pitch"])

    def _teleport(self, packet: Packet) -> None:
        fields = self._decode(packet)
        if place := self._place_of(fields["entityId"]):
            relative = fields.get("flags", 0)
            for bit, axis in enumerate("xyz"):
                place[axis] = fields[axis] + (place[axis] if relative >> bit & 1 else 0)
            for bit, angle in enumerate(("yaw", "pitch"), start=3):
                if not relative >> bit & 1:
                    place[angle] = byte_angle(fields[angle]) if "dx" in fields else fields[angle]

    def _set_value(self, packet: Packet) -> None:
        if entity := self._find(subject_of(packet)):
            entity.values.put(packet.name, packet)

    def _set_some_values(self, packet: Packet) -> None:
        if entity := self._find(subject_of(packet)):
            rows, key = _PARTIAL[packet.name]
            try:
                keys = tuple(row.get(key, row.get("name")) for row in self._decode(packet)[rows])
            except ProtocolError:
                # The client may well know an item or a value that the tables do not.
                keys = (None, len(packet.payload))
            entity.values.put((packet.name, keys), packet)

    def _add_effect(self, packet: Packet) -> None:
        fields, _ = self._codec.decode_through(packet.name, "duration", packet.payload)
        if entity := self._find(fields["entityId"]):
            entity.effects[fields["effectId"]] = packet, self._now()

    def _remove_effect(self, packet: Packet) -> None:
        fields = self._decode(packet)
        if entity := self._find(fields["entityId"]):
            entity.effects.pop(fields["effectId"], None)

    def _seat(self, packet: Packet) -> None:
        if entity := self._find(subject_of(packet)):
            entity.ties.put(packet.name, packet)

    def _leash(self, packet: Packet) -> None:
        if entity := self._find(self._decode(packet)["entityId"]):
            entity.ties.put(packet.name, packet)
