"""The state that all of a server's parts share, and its tick."""

import itertools
import random
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from twisted.internet.interfaces import IReactorTime

from hodman_features.practice import chat
from hodman_features.practice.commands.displays import BossBars
from hodman_features.practice.level import Level
from hodman_features.practice.log import Log
from hodman_features.practice.player import Player
from hodman_features.practice.rules import Rules
from hodman_features.practice.world import World
from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.geometry import Vec3
from hodman_protocol.messages import (
    Dimension,
    Message,
    PlayerEntry,
    PlayersRemoved,
    PlayersUpdated,
    WorldTime,
)
from hodman_protocol.registry import registry_for
from hodman_protocol.versions import GameVersion


class Game:
    def __init__(self, version: GameVersion, clock: IReactorTime, rules: Rules, seed: int) -> None:
        self.registry = registry_for(version)
        self.quirks = quirks_of(version)
        self.clock = clock
        self.rules = rules
        self.random = random.Random(seed)
        self.ticks = 0
        self.is_stalled = False
        self.log = Log(lambda: self.ticks)
        self.entity_ids = itertools.count(1)
        self.levels: list[Level] = []
        self.home = self.add_level(rules.dimension, rules.ground_y)
        self.players: dict[str, Player] = {}
        self.online: list[Player] = []
        self.boss_bars = BossBars()

    @property
    def spawn(self) -> Vec3:
        return self.rules.spawn or Vec3(0.5, float(self.rules.ground_y), 0.5)

    def add_level(self, dimension: Dimension, ground_y: int) -> Level:
        self.levels.append(Level(self, World(self.registry, dimension, ground_y)))
        return self.levels[-1]

    def change_rules(self, changes: Mapping[str, Any]) -> None:
        self.rules = replace(self.rules, **changes)

    def chance(self, probability: float) -> bool:
        return probability > 0 and self.random.random() < probability

    def find(self, name: str) -> Player | None:
        return next((player for player in self.online if player.name.lower() == name.lower()), None)

    def broadcast(self, message: Message) -> None:
        for player in self.online:
            player.send(message)

    def admit(self, player: Player) -> None:
        for other in self.online:
            chat.tell(other, chat.translated("multiplayer.player.joined", player.name))
        self.broadcast(PlayersUpdated((_entry(player),)))
        self.online.append(player)
        player.online = True
        player.send(PlayersUpdated(tuple(map(_entry, self.online))))
        player.level.add(player)
        player.note("join")

    def dismiss(self, player: Player) -> None:
        if not player.online:
            return
        self.online.remove(player)
        player.online = False
        player.remove()
        player.note("leave")
        self.broadcast(PlayersRemoved((player.uuid,)))
        for other in self.online:
            chat.tell(other, chat.translated("multiplayer.player.left", player.name))

    def tick(self) -> None:
        """Blocks change, players hear of it, and only then are their clicks acknowledged."""
        self.ticks += 1
        sessions = [player.session for player in self.online if player.session]
        for level in self.levels:
            level.tick()
        for session in sessions:
            session.send_world()
        for level in self.levels:
            world = level.world
            for unsent in (
                world.unsent_cells,
                world.unsent_signs,
                world.unsent_chunks,
                level.unsent_entities,
            ):
                unsent.clear()
        for session in sessions:
            session.tick()
        if self.ticks % 20 == 0:
            self.broadcast(WorldTime(self.ticks))


def _entry(player: Player) -> PlayerEntry:
    return PlayerEntry(player.uuid, player.name, player.game_mode)
