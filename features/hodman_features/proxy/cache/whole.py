"""One connection's packets, sorted into the parts that keep them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator

from hodman_features.proxy.cache.chunks import Chunks
from hodman_features.proxy.cache.configuration import BRAND, Configuration
from hodman_features.proxy.cache.entities import Entities
from hodman_features.proxy.cache.panels import Panels
from hodman_features.proxy.cache.players import Players
from hodman_features.proxy.cache.scoreboard import Scoreboard
from hodman_features.proxy.packets import Latest
from hodman_protocol.adapters.translator import MISSHAPEN
from hodman_protocol.geometry import ChunkPos
from hodman_protocol.transport import Direction, Packet, State
from hodman_protocol.versions import GameVersion
from hodman_protocol.wire.codec import codec_for

log = logging.getLogger(__name__)

# Each of these replaces the last of its name.
_REPLACED = (
    *("difficulty", "declare_commands", "declare_recipes", "tags", "feature_flags", "recipe_book_settings"),
    *("server_data", "server_links", "custom_report_details", "playerlist_header", "set_title_time"),
    *("update_view_distance", "simulation_distance", "update_view_position", "spawn_position"),
    *("initialize_world_border", "world_border_center", "world_border_size", "world_border_lerp_size"),
    *("world_border_warning_delay", "world_border_warning_reach", "set_ticking_state", "experience"),
)
# The game events that last, by what they set.
_WEATHER = {1: "raining", 2: "raining", 7: "rain", 8: "thunder"}
_RULES = {11: "respawn screen", 12: "limited crafting"}
# The events on the player's own entity that last.
_STATUSES = {22: "debug", 23: "debug"} | dict.fromkeys(range(24, 29), "operator")


class PacketCache:
    def __init__(self, version: GameVersion, now: Callable[[], float]) -> None:
        self.codec = codec_for(version, State.PLAY, Direction.TO_CLIENT)
        self.configuration = Configuration()
        # Rises whenever the registries may change, which a client can learn only by being configured again.
        self.generation = 0
        self._now = now
        self._unreadable: set[str] = set()
        self._leave_play()

    @property
    def is_ready(self) -> bool:
        """Whether the server has put the bot somewhere."""
        return self._login is not None and self._is_placed

    def note(self, packet: Packet) -> None:
        """Take a packet from the server. One that cannot be read is only missed by clients who come later."""
        try:
            if packet.state is State.CONFIGURATION:
                self.configuration.note(packet)
            elif handler := self._handlers.get(packet.name):
                handler(packet)
        except MISSHAPEN as error:
            if packet.name not in self._unreadable:
                self._unreadable.add(packet.name)
                log.warning("The proxy cannot keep the server's %s packet: %s", packet.name, error)

    def opening(self) -> Iterator[Packet]:
        """All that comes before the player is placed."""
        yield from filter(None, (self._login, self._respawn))
        yield from self._latest
        yield from self.players.replay()
        yield from self._scoreboard.replay()
        yield from self._panels.replay()

    def surroundings(self, centre: ChunkPos) -> Iterator[Packet]:
        yield from self._chunks.replay(centre)
        yield from self.entities.replay()
        yield from self.configuration.resource_packs

    def _leave_play(self) -> None:
        self._login: Packet | None = None
        self._respawn: Packet | None = None
        self._world = ""
        self._is_placed = False
        self._latest = Latest()
        self._chunks = Chunks(self.codec)
        self._scoreboard = Scoreboard(self.codec)
        self._panels = Panels(self.codec)
        self.entities = Entities(self.codec, self._now)
        self.players = Players(self.codec)
        self._handlers: dict[str, Callable[[Packet], object]] = {
            **dict.fromkeys(_REPLACED, self._replace),
            **self._chunks.handlers,
            **self._scoreboard.handlers,
            **self._panels.handlers,
            **self.entities.handlers,
            **self.players.handlers,
            **self.configuration.pack_handlers,
            "login": self._join,
            "respawn": self._start_life,
            "position": self._place,
            "start_configuration": self._reconfigure,
            "game_state_change": self._note_event,
            "entity_status": self._note_status,
            "update_time": self._note_time,
            "custom_payload": self._note_brand,
        }

    def _reconfigure(self, _packet: Packet) -> None:
        self.generation += 1
        self.configuration.begin_again()
        self._leave_play()

    def _join(self, packet: Packet) -> None:
        self._login, self._respawn, self._world = packet, None, ""
        self.entities.own_id = int.from_bytes(packet.payload[:4], signed=True)
        self._scoreboard.clear()
        self._latest.drop("operator")
        self._enter(packet)

    def _start_life(self, packet: Packet) -> None:
        self._respawn = packet
        self._enter(packet)

    def _enter(self, packet: Packet) -> None:
        fields = self.codec.decode(packet.name, packet.payload)
        world = fields["worldState"]["name"] if "worldState" in fields else fields["worldName"]
        self._is_placed = False
        self.entities.start_life(keep_values=bool(fields.get("copyMetadata")))
        # A client keeps its chunks and entities through a respawn in the same world.
        if world != self._world:
            self._world = world
            self._chunks.clear()
            self.entities.clear()
            for key in _WEATHER.values():
                self._latest.drop(key)

    def _place(self, _packet: Packet) -> None:
        self._is_placed = True

    def _replace(self, packet: Packet) -> None:
        self._latest.put(packet.name, packet)

    def _note_event(self, packet: Packet) -> None:
        if key := _WEATHER.get(packet.payload[0]) or _RULES.get(packet.payload[0]):
            self._latest.put(key, packet)

    def _note_status(self, packet: Packet) -> None:
        key = _STATUSES.get(packet.payload[4])
        if key and int.from_bytes(packet.payload[:4], signed=True) == self.entities.own_id:
            self._latest.put(key, packet)

    def _note_time(self, packet: Packet) -> None:
        # Where there are several clocks, a packet names only those that it sets.
        clocks = self.codec.decode(packet.name, packet.payload).get("clockUpdates", ())
        self._latest.put((packet.name, *(clock["id"] for clock in clocks)), packet)

    def _note_brand(self, packet: Packet) -> None:
        if packet.payload.startswith(BRAND):
            self._replace(packet)
