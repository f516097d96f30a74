"""What the game shows beside the world: boss bars, waypoints, maps, recipes and advancements."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

import numpy as np
from numpy.typing import NDArray

from hodman_features.proxy.packets import Latest, to_client
from hodman_protocol.transport import Packet
from hodman_protocol.wire.codec import Codec
from hodman_protocol.wire.varint import varint

_ADD, _REMOVE = 0, 1
_MAP_SIDE = 128
_MOST_MAPS = 4096
# These packets only add to the first, so they cannot be keyed. Play sends a few hundred in all.
_MOST_ADDITIONS = 4096


class Panels:
    def __init__(self, codec: Codec) -> None:
        self._codec = codec
        self._markers: dict[Hashable, Latest] = {}
        # By id: what precedes the picture in its latest packet, and the whole picture.
        self._maps: dict[int, tuple[bytes, NDArray[np.uint8]]] = {}
        self._recipes: list[Packet] = []
        self._advancements: list[Packet] = []
        self.handlers = {
            "boss_bar": lambda packet: self._mark(packet.payload[:16], packet.payload[16], packet),
            "tracked_waypoint": self._change_waypoint,
            "map": self._draw_map,
            "unlock_recipes": lambda packet: _add(self._recipes, packet, anew=not packet.payload[0]),
            "recipe_book_add": lambda packet: _add(self._recipes, packet, anew=bool(packet.payload[-1])),
            "recipe_book_remove": lambda packet: _add(self._recipes, packet, anew=False),
            "advancements": lambda packet: _add(self._advancements, packet, anew=bool(packet.payload[0])),
        }

    def replay(self) -> Iterator[Packet]:
        for changes in self._markers.values():
            yield from changes
        whole = bytes((_MAP_SIDE, _MAP_SIDE, 0, 0)) + varint(_MAP_SIDE**2)
        for head, picture in self._maps.values():
            yield to_client("map", head + whole + picture.tobytes())
        yield from self._recipes
        yield from self._advancements

    def _mark(self, key: Hashable, action: int, packet: Packet) -> None:
        if action == _ADD:
            self._markers[key] = Latest()
        if action == _REMOVE:
            self._markers.pop(key, None)
        elif key in self._markers:
            self._markers[key].put(action, packet)

    def _change_waypoint(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        waypoint = fields["waypoint"]
        self._mark(waypoint.get("uuid") or waypoint["id"], fields["operation"], packet)

    def _draw_map(self, packet: Packet) -> None:
        fields = self._codec.decode(packet.name, packet.payload)
        head = packet.payload[: self._codec.decode_through(packet.name, "icons", packet.payload)[1]]
        known = self._maps.pop(fields["itemDamage"], None)
        picture = known[1] if known else np.zeros((_MAP_SIDE, _MAP_SIDE), np.uint8)
        self._maps[fields["itemDamage"]] = head, picture
        if len(self._maps) > _MOST_MAPS:
            del self._maps[next(iter(self._maps))]
        if width := fields["columns"]:
            x, y, height = fields["x"], fields["y"], fields["rows"]
            picture[y : y + height, x : x + width] = np.frombuffer(fields["data"], np.uint8).reshape(
                -1, width
            )


def _add(packets: list[Packet], packet: Packet, *, anew: bool) -> None:
    if anew:
        packets.clear()
    elif len(packets) >= _MOST_ADDITIONS:
        del packets[1]
    packets.append(packet)
