"""A server's levels and players."""

from __future__ import annotations

import math
from collections import Counter, deque
from typing import NamedTuple, Protocol

from twisted.internet.interfaces import IReactorTime

from hodman_features.practice.state.boss_bars import BossBar
from hodman_features.practice.state.command_tree import command_tree
from hodman_features.practice.state.contents import Slots, count_items, insert
from hodman_features.practice.state.entities import Drop
from hodman_features.practice.state.level import Entity, Level, Reaction, SharedState
from hodman_features.practice.state.setup import Rules
from hodman_features.practice.state.terrain import Terrain
from hodman_features.practice.state.vitals import Vitals
from hodman_features.practice.state.windows.stations import OwnWindow
from hodman_features.practice.state.windows.window import HOTBAR, MAIN, OFF_HAND, Window
from hodman_features.practice.state.world import World
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, ChunkPos, Look, Vec3
from hodman_protocol.identity import offline_uuid
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import (
    Abilities,
    Attribute,
    Attributes,
    Dimension,
    EntityCondition,
    EntityStatus,
    GameMode,
    GameModeChanged,
    Hand,
    Message,
    PlayerEntry,
    PlayersUpdated,
    WorldTime,
)
from hodman_protocol.versions import GameVersion

STANDING, CROUCHING, SWIMMING = 1.8, 1.5, 0.6
EYE_HEIGHTS = {STANDING: 1.62, CROUCHING: 1.27, SWIMMING: 0.4}


class Heard(NamedTuple):
    """A line of chat. `kind` is `chat`, `whisper` or `system`; system text has no sender."""

    kind: str
    sender: str | None
    text: str


class Client(Protocol):
    """What the rules need of a player's connection."""

    @property
    def chunks(self) -> set[ChunkPos]: ...

    def send(self, message: Message) -> None: ...

    def send_teleport(self) -> None: ...

    def push(self, velocity: Vec3) -> None: ...

    def track_signature(self, signature: bytes) -> None: ...


class Game(SharedState):
    def __init__(
        self, version: GameVersion, clock: IReactorTime, rules: Rules, seed: int, react: Reaction
    ) -> None:
        super().__init__(version, clock, rules, seed)
        self._react = react
        self.levels: list[Level] = []
        self.home = self.add_level(rules.dimension, rules.ground_y, rules.terrain)
        self.online: list[PlayerState] = []
        self.boss_bars: dict[str, BossBar] = {}
        self.time_of_day = rules.day_time
        self.animals_spawned = 0

    @property
    def is_sun_moving(self) -> bool:
        return self.rules.mobs if self.rules.daylight_cycle is None else self.rules.daylight_cycle

    @property
    def time(self) -> WorldTime:
        return WorldTime(self.ticks, self.time_of_day, float(self.is_sun_moving))

    @property
    def spawn(self) -> Vec3:
        return self.rules.spawn or Vec3(0.5, float(self.rules.ground_y), 0.5)

    def add_level(self, dimension: Dimension, ground_y: int, terrain: Terrain | None = None) -> Level:
        self.levels.append(Level(self, World(self.registry, dimension, ground_y, terrain), self._react))
        return self.levels[-1]

    def find(self, name: str) -> PlayerState | None:
        return next((player for player in self.online if player.name.lower() == name.lower()), None)

    def broadcast(self, message: Message) -> None:
        for player in self.online:
            player.send(message)


class PlayerState(Entity):
    """It outlasts the connection.

    `inventory` is numbered as window 0 and may be changed in place: the client hears at the next tick.
    """

    def __init__(self, game: Game, name: str) -> None:
        super().__init__(game.home, "player", game.spawn)
        self.game = game
        self.name = name
        self.uuid = offline_uuid(name)
        self.width, self.height = 0.6, STANDING
        self.session: Client | None = None
        self.online = False
        # What a chat plugin puts before the name, such as "[VIP] ".
        self.rank = ""
        self.heard: deque[Heard] = deque(maxlen=100_000)

        self.head_yaw = 0.0
        self.sneaking = self.sprinting = self.flying = False
        self.vitals = Vitals(rested_at=game.ticks)
        self.spawn_bed: tuple[Level, BlockPos] | None = None

        self.inventory: Slots = [None] * (OFF_HAND + 1)
        self.ender_chest: Slots = [None] * 27
        self.cursor: ItemStack | None = None
        self.held_slot = 0
        # Of experience. Only a scene gives any.
        self.levels = 0
        self.own_window = OwnWindow(self)
        self.window: Window = self.own_window
        self.last_window_id = 0
        self._game_mode = game.rules.game_mode
        self._op = name.lower() in map(str.lower, game.rules.ops)

    def __repr__(self) -> str:
        return f"<Player {self.name} at {self.position.block}>"

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def game_mode(self) -> GameMode:
        return self._game_mode

    @game_mode.setter
    def game_mode(self, mode: GameMode) -> None:
        self._game_mode = mode
        self.flying = mode is GameMode.SPECTATOR or (self.flying and self.may_fly)
        self.send(GameModeChanged(mode))
        self.send_abilities()
        if self.online:
            self.game.broadcast(PlayersUpdated((PlayerEntry(self.uuid, game_mode=mode),)))

    @property
    def op(self) -> bool:
        return self._op

    @op.setter
    def op(self, granted: bool) -> None:
        self._op = granted
        self.send_permissions()

    @property
    def health(self) -> float:
        return self.vitals.health

    @health.setter
    def health(self, value: float) -> None:
        self.vitals.health = value

    @property
    def food(self) -> int:
        return self.vitals.food

    @food.setter
    def food(self, value: int) -> None:
        self.vitals.food, self.vitals.saturation = value, 0.0

    @property
    def condition(self) -> EntityCondition:
        is_burning, is_asleep = self.vitals.burns_until > self.game.ticks, self.vitals.bed is not None
        return EntityCondition(self.entity_id, is_burning=is_burning, is_asleep=is_asleep)

    @property
    def is_creative(self) -> bool:
        return self._game_mode is GameMode.CREATIVE

    @property
    def may_fly(self) -> bool:
        return self._game_mode in (GameMode.CREATIVE, GameMode.SPECTATOR)

    @property
    def obstructs(self) -> bool:
        return self._game_mode is not GameMode.SPECTATOR and self.health > 0

    @property
    def eye(self) -> Vec3:
        return self.position.offset(0, EYE_HEIGHTS[self.height], 0)

    @property
    def reach(self) -> float:
        return 5.0 if self.is_creative else 4.5

    @property
    def held(self) -> ItemStack | None:
        return self.inventory[self.slot_of(Hand.MAIN)]

    def items(self) -> Counter[str]:
        """All that the player carries, by name, with the cursor and an open crafting grid."""
        grid = [] if self.window is self.own_window else [self.window[at] for at in self.window.loose()]
        return count_items([*self.inventory[1:], self.cursor, *grid])

    def give(self, item: str | ItemStack, count: int = 1) -> ItemStack | None:
        """Add to the hotbar, then to the main slots. Returns what did not fit."""
        stack = ItemStack(item, count) if isinstance(item, str) else item
        first = [self.slot_of(Hand.MAIN), OFF_HAND]
        order = [*(slot for slot in first if self.inventory[slot]), *HOTBAR, *MAIN]
        return insert(self.inventory, order, stack, self.world.stack_size(stack))

    def teleport(self, position: Vec3, look: Look | None = None) -> None:
        super().teleport(Vec3(*position), look)
        self.head_yaw = self.look.yaw
        self.vitals.fallen = 0.0
        if self.session:
            self.session.send_teleport()

    def send(self, message: Message) -> None:
        if self.session:
            self.session.send(message)

    def send_abilities(self) -> None:
        self.send(Abilities(self.may_fly, self.flying, self.may_fly, self.is_creative))
        if self.game.quirks.reach_is_attribute:
            reaches = {"block": self.reach, "entity": 5.0 if self.is_creative else 3.0}
            ranges = {f"{what}_interaction_range": Attribute(reach) for what, reach in reaches.items()}
            self.send(Attributes(self.entity_id, ranges))

    def send_permissions(self) -> None:
        self.send(EntityStatus(self.entity_id, 28 if self._op else 24))
        if self.game.rules.command_tree:
            self.send(command_tree(op=self._op, whispers=self.game.rules.whispers))

    def note(
        self, kind: str, position: BlockPos | None = None, block: BlockState | None = None, reason: str = ""
    ) -> None:
        self.game.log.add(kind, self.name, position, block, reason)

    def slot_of(self, hand: Hand) -> int:
        return OFF_HAND if hand is Hand.OFF else HOTBAR[self.held_slot]

    def keep(self, stack: ItemStack) -> None:
        if left := self.give(stack):
            self.throw(left)

    def throw(self, stack: ItemStack) -> None:
        self.note("throw", self.position.block, reason=f"{stack.count} {stack.name}")
        x, y, z = self.look.direction
        velocity = Vec3(x * 0.3, y * 0.3 + 0.1, z * 0.3)
        self.level.add(Drop(self.level, self.eye.offset(0, -0.3, 0), stack, velocity, delay=40))

    def turn(self, look: Look) -> None:
        self.look = Look(math.remainder(look.yaw, 360), max(-90.0, min(90.0, look.pitch)))
        if not self.game.rules.head_yaw_lag:
            self.head_yaw = self.look.yaw
        self.level.unsent_entities[self] = None
