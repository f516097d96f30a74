"""A world in motion: its entities, and the updates and ticks that its blocks wait for."""

from __future__ import annotations

import itertools
import random
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar
from uuid import UUID

from twisted.internet.interfaces import IReactorTime

from hodman_features.practice.state.log import Log
from hodman_features.practice.state.setup import Rules
from hodman_features.practice.state.shapes import Bounds, body
from hodman_features.practice.state.world import World
from hodman_protocol.adapters.quirks import quirks_of
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import FACES, BlockPos, ChunkPos, Face, Look, Vec3
from hodman_protocol.messages import Component
from hodman_protocol.registry import Trait, registry_for
from hodman_protocol.versions import GameVersion

_Entity = TypeVar("_Entity", bound="Entity")
Reaction = Callable[["Level", BlockPos, Face | None], None]
_Action = Callable[["Level", BlockPos], None]
_Task = tuple[BlockPos, _Action | None]

_SIGNAL = int(Trait.SIGNAL_SOURCE)
# Power reaches through one block.
_NEARBY = tuple(
    (x, y, z)
    for x in range(-2, 3)
    for y in range(-2, 3)
    for z in range(-2, 3)
    if abs(x) + abs(y) + abs(z) == 2
)
_PASSABLE = ("item", "_display", "marker", "experience_orb", "arrow", "item_frame", "painting")
# As in the game, a chain of updates is cut off rather than left to hang the server.
_MOST_CHAINED_UPDATES = 1_000_000


class SharedState:
    """What all of a server's levels and players have in common."""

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

    def change_rules(self, changes: Mapping[str, Any]) -> None:
        self.rules = replace(self.rules, **changes)

    def chance(self, probability: float) -> bool:
        return probability > 0 and self.random.random() < probability


class Entity:
    """It stands where it is put, unless a rule moves it."""

    is_ticked = False

    def __init__(self, level: Level, kind: str, position: Vec3) -> None:
        self.level = level
        self.kind = kind
        self.entity_id = next(level.game.entity_ids)
        self.uuid = UUID(int=level.game.random.getrandbits(128), version=4)
        self.look = Look(0.0, 0.0)
        self.on_ground = True
        self.tags: frozenset[str] = frozenset()
        self.text: Component | None = None
        self.damage_taken = 0.0
        # The tick and the damage of the last blow.
        self.last_hurt = (-20, 0.0)
        self.is_solid = kind.endswith(("boat", "raft", "shulker"))
        self.resize(1.0)
        self._position = position

    @property
    def position(self) -> Vec3:
        return self._position

    @property
    def bounds(self) -> Bounds:
        return body(self._position, self.width, self.height)

    @property
    def obstructs(self) -> bool:
        return self.scale > 0 and not self.kind.endswith(_PASSABLE)

    def resize(self, scale: float) -> None:
        """0 for a marker stand, 0.5 for a small stand or a baby, or a slime's size."""
        size = self.level.world.registry.entities[self.kind]
        self.scale, self.width, self.height = scale, size.width * scale, size.height * scale

    def move(self, position: Vec3) -> None:
        self._position = position
        self.level.unsent_entities[self] = None

    def teleport(self, position: Vec3, look: Look | None = None) -> None:
        self.move(position)
        self.look = look or self.look

    def kill(self) -> None:
        self.remove()

    def remove(self) -> None:
        self.level.discard(self)


class Level:
    """`react` is the rule by which a block answers a change beside it."""

    def __init__(self, game: SharedState, world: World, react: Reaction) -> None:
        self._react = react
        self.game = game
        self.world = world
        self.entities: dict[int, Entity] = {}
        self.unsent_entities: dict[Entity, None] = {}
        self.forced_chunks: set[ChunkPos] = set()
        self.extended_at: dict[BlockPos, int] = {}
        # Every minecart that was ever put on each rail.
        self.carts: dict[BlockPos, list[Entity]] = {}
        self.ticking: dict[Entity, None] = {}
        self.due: dict[int, list[_Task]] = {}
        self.scheduled: set[_Task] = set()
        # A cell, and the side on which something changed; None for power from further off.
        self._updates: deque[tuple[BlockPos, Face | None]] = deque()
        self._updating = False
        self.growing: dict[BlockPos, None] = {}

    def set(self, position: BlockPos, state: BlockState) -> None:
        self.set_together([(position, state)])

    def set_together(self, cells: Sequence[tuple[BlockPos, BlockState]], *, settle: bool = True) -> None:
        """Change these cells, and only then let the neighbours react. With `settle`, so do the cells."""
        world = self.world
        changed = []
        for position, state in cells:
            old, new = world.id_at(*position), world.state_id(state)
            if old != new:
                world.set_block(position, state)
                changed.append((position, old, new))
        for position, old, new in changed:
            if settle:
                self._updates.append((position, None))
            self._updates += [(position.step(side), side.opposite) for side in FACES]
            if self._tells_afar(old) or self._tells_afar(new):
                self._updates += [(position.offset(*offset), None) for offset in _NEARBY]
            if self.game.rules.random_tick_speed:
                self.growing[position] = None
        self._run_updates()

    def disturb(self, position: BlockPos) -> None:
        self._updates += [(position, side) for side in FACES]
        self._run_updates()

    def signal(self, position: BlockPos) -> None:
        """The power from this cell has changed, though its block has not."""
        offsets = (*(side.vector for side in FACES), *_NEARBY)
        self._updates += [(position.offset(*offset), None) for offset in offsets]
        self._run_updates()

    def schedule(self, position: BlockPos, delay: int, action: _Action | None = None) -> None:
        """Without an `action`, the block that is there by then gets its own tick."""
        if (task := (position, action)) not in self.scheduled:
            self.scheduled.add(task)
            self.due.setdefault(self.game.ticks + delay, []).append(task)

    def add(self, entity: _Entity) -> _Entity:
        self.entities[entity.entity_id] = entity
        self.unsent_entities[entity] = None
        if entity.is_ticked:
            self.ticking[entity] = None
        return entity

    def discard(self, entity: Entity) -> None:
        self.entities.pop(entity.entity_id, None)
        self.unsent_entities[entity] = None
        self.ticking.pop(entity, None)

    def forget_unsent(self) -> None:
        world = self.world
        for unsent in (world.unsent_cells, world.unsent_signs, world.unsent_chunks, self.unsent_entities):
            unsent.clear()

    def _tells_afar(self, state_id: int) -> bool:
        """A block of redstone tells only its neighbours, so a piston can have its power and not know."""
        world = self.world
        return (
            bool(world.traits[state_id] & _SIGNAL)
            and world.registry.block_of(state_id).name != "redstone_block"
        )

    def _run_updates(self) -> None:
        if self._updating:
            return
        self._updating = True
        try:
            for _ in range(_MOST_CHAINED_UPDATES):
                if not self._updates:
                    break
                self._react(self, *self._updates.popleft())
        finally:
            self._updates.clear()
            self._updating = False
