"""What the server sent before play, and its resource packs."""

from __future__ import annotations

from hodman_features.proxy.packets import Latest, to_client
from hodman_protocol.transport import Packet

BRAND = b"\x0fminecraft:brand"
# In the order that a client expects. The rest are questions that the bot has answered.
_REPLAYED = (
    "custom_payload",
    "server_links",
    "custom_report_details",
    "feature_flags",
    "select_known_packs",
    "registry_data",
    "tags",
)
_UUID_BYTES = 16


class Configuration:
    def __init__(self) -> None:
        # These are replayed in play, where a slow download holds nothing up.
        self.resource_packs = Latest()
        self._packets: dict[str, list[Packet]] = {}
        self._renewed: set[str] = set()
        self.pack_handlers = {
            "resource_pack_send": lambda packet: self._add_pack(None, packet),
            "add_resource_pack": lambda packet: self._add_pack(packet.payload[:_UUID_BYTES], packet),
            "remove_resource_pack": self._remove_pack,
        }

    def replay(self) -> list[Packet]:
        return [packet for name in _REPLAYED for packet in self._packets.get(name, ())]

    def begin_again(self) -> None:
        """What a re-configuration does not send again still holds."""
        self._renewed.clear()

    def note(self, packet: Packet) -> None:
        name = packet.name
        if handler := self.pack_handlers.get(name):
            handler(packet)
        elif name in _REPLAYED and (name != "custom_payload" or packet.payload.startswith(BRAND)):
            if name not in self._renewed:
                self._renewed.add(name)
                self._packets[name] = []
            self._packets[name].append(packet)

    def _add_pack(self, key: bytes | None, packet: Packet) -> None:
        self.resource_packs.put(key, to_client(packet.name, packet.payload))

    def _remove_pack(self, packet: Packet) -> None:
        if packet.payload[0]:
            self.resource_packs.drop(packet.payload[1:])
        else:
            self.resource_packs.clear()
