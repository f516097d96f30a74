"""A world in motion: blocks that answer their neighbours, scheduled ticks and entities."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from hodman_features.practice.blocks import ageing, fire, fluids, hoppers, redstone, sponges, ticks
from hodman_features.practice.blocks.kinds import Kind, facing, is_set, kind_of, other_half
from hodman_features.practice.blocks.loot import loot
from hodman_features.practice.blocks.neighbours import DELAYED, after_change
from hodman_features.practice.entities import Drop, Entity, Falling
from hodman_features.practice.explosions import FUSE_TICKS, LitTnt
from hodman_features.practice.hangings import Hanging
from hodman_features.practice.shapes import overlaps, placed, shifted
from hodman_features.practice.windows.furnace import smelt
from hodman_features.practice.world import World
from hodman_protocol.blocks import AIR, BlockState
from hodman_protocol.geometry import FACES, BlockPos, ChunkPos, Face, Vec3
from hodman_protocol.items import ItemStack
from hodman_protocol.registry import Trait

if TYPE_CHECKING:
    from hodman_features.practice.game import Game

_Entity = TypeVar("_Entity", bound=Entity)
_Task = tuple[BlockPos, Callable[["Level", BlockPos], None]]

_FLUID = int(Trait.WATER | Trait.LAVA)
_GRAVITY = int(Trait.GRAVITY)
_SIGNAL = int(Trait.SIGNAL_SOURCE)
# As in the game, a chain of updates is cut off rather than left to hang the server.
_MOST_CHAINED_UPDATES = 1_000_000


class Level:
    def __init__(self, game: Game, world: World) -> None:
        self.game = game
        self.world = world
        self.entities: dict[int, Entity] = {}
        self.unsent_entities: dict[Entity, None] = {}
        self.forced_chunks: set[ChunkPos] = set()
        self.extended_at: dict[BlockPos, int] = {}
        self._ticking: dict[Falling | Hanging, None] = {}
        self._due: dict[int, list[_Task]] = {}
        self._scheduled: set[_Task] = set()
        # A cell, and the side on which something changed; None for power from further off.
        self._updates: deque[tuple[BlockPos, Face | None]] = deque()
        self._updating = False
        self._growing: dict[BlockPos, None] = {}

    def set(self, position: BlockPos, state: BlockState) -> None:
        self.set_together([(position, state)])

    def set_together(self, cells: Sequence[tuple[BlockPos, BlockState]], *, settle: bool = True) -> None:
        """Change these cells, and only then let their neighbours react. Unless they `settle`, they do not."""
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
            if (world.traits[old] | world.traits[new]) & _SIGNAL:
                self._updates += [(position.offset(*offset), None) for offset in redstone.NEARBY]
            if self.game.rules.random_tick_speed:
                self._growing[position] = None
        self._run_updates()

    def disturb(self, position: BlockPos) -> None:
        self._updates += [(position, side) for side in FACES]
        self._run_updates()

    def signal(self, position: BlockPos) -> None:
        """The power from this cell has changed, though its block has not."""
        offsets = (*(side.vector for side in FACES), *redstone.NEARBY)
        self._updates += [(position.offset(*offset), None) for offset in offsets]
        self._run_updates()

    def emptied(self, position: BlockPos) -> BlockState:
        """What is left when the block in this cell goes."""
        wet = self.world.has(position, Trait.WATER) and self.world.block_at(position).name != "water"
        return fluids.fluid_state("water") if wet else AIR

    def pop(self, position: BlockPos, reason: str) -> None:
        self.game.log.add("pop", position=position, block=self.world.block_at(position), reason=reason)
        self.destroy(position)

    def prime(self, position: BlockPos, fuse: int = FUSE_TICKS) -> None:
        self.game.log.add("pop", position=position, block=self.world.block_at(position), reason="ignited")
        self.set(position, AIR)
        self.add(LitTnt(self, position.floor_centre, fuse))

    def destroy(self, position: BlockPos, *, tool: ItemStack | None = None, drops: bool = True) -> None:
        """Break a block and its other half. A container spills its items whatever `drops` says."""
        world = self.world
        state = world.block_at(position)
        cells = [position, *self._attached(position, state)]
        stacks = [
            stack for cell in cells if drops for stack in loot(world.registry, world.block_at(cell), tool)
        ]
        if container := world.containers.get(position):
            held = list(container.slots)
            while held and held[-1] is None:
                held.pop()
            if kind_of(state.name) is not Kind.SHULKER_BOX:
                stacks += filter(None, held)
            elif drops or held:
                stacks = [
                    replace(ItemStack(state.name), contents=tuple(held), custom_name=container.custom_name)
                ]
        self.set_together([(cell, self.emptied(cell)) for cell in cells])
        for stack in stacks:
            self.spill(position, stack)

    def schedule(
        self, position: BlockPos, delay: int, action: Callable[[Level, BlockPos], None] = ticks.run
    ) -> None:
        if (task := (position, action)) not in self._scheduled:
            self._scheduled.add(task)
            self._due.setdefault(self.game.ticks + delay, []).append(task)

    def add(self, entity: _Entity) -> _Entity:
        self.entities[entity.entity_id] = entity
        self.unsent_entities[entity] = None
        if isinstance(entity, Falling | Hanging):
            self._ticking[entity] = None
        return entity

    def discard(self, entity: Entity) -> None:
        self.entities.pop(entity.entity_id, None)
        self.unsent_entities[entity] = None
        if isinstance(entity, Falling | Hanging):
            self._ticking.pop(entity, None)

    @property
    def drops(self) -> list[Drop]:
        return [entity for entity in self._ticking if isinstance(entity, Drop)]

    def spill(self, position: BlockPos, stack: ItemStack) -> Drop:
        spread = self.game.random.uniform
        start = position.centre.offset(spread(-0.25, 0.25), spread(-0.25, 0.25) - 0.125, spread(-0.25, 0.25))
        return self.add(Drop(self, start, stack, Vec3(spread(-0.1, 0.1), 0.2, spread(-0.1, 0.1)), delay=10))

    def obstructor(self, position: BlockPos, state: BlockState) -> Entity | None:
        """An entity that stands where this block would be solid."""
        if state.name == "scaffolding":
            return None
        state_id = self.world.state_id(state)
        shape = placed(self.world, state_id, position.x, position.z, self.world.registry.collision(state_id))
        boxes = [shifted(box, *position) for box in shape]
        solid = (entity for entity in self.entities.values() if entity.obstructs)
        return next((entity for entity in solid if any(overlaps(entity.bounds, box) for box in boxes)), None)

    def tick(self) -> None:
        for task in self._due.pop(self.game.ticks, ()):
            self._scheduled.discard(task)
            task[1](self, task[0])
        for entity in list(self._ticking):
            # An earlier one may have blown it up or merged with it.
            if entity in self._ticking:
                entity.tick()
        if self.world.hoppers:
            hoppers.tick(self)
        for position, furnace in self.world.furnaces.items():
            if furnace.fuel_left or furnace.slots[0] is not None:
                smelt(self, position, furnace)
        if self.game.rules.random_tick_speed and self.game.ticks % 20 == 0:
            self._tick_at_random()

    def _tick_at_random(self) -> None:
        """A second's worth. Only blocks that were placed grow, so that an idle lawn costs nothing."""
        chance, random = self.game.rules.random_tick_speed * 20 / 4096, self.game.random.random
        for position in [cell for cell in self._growing if random() < chance]:
            ticks.grow(self, position)
        states = ageing.ageing_states(self.world.registry)
        for position in self.world.cells_with(states):
            if random() < chance and states[self.world.id_at(*position)]:
                ageing.age(self, position)

    def _attached(self, position: BlockPos, state: BlockState) -> list[BlockPos]:
        kind, towards = kind_of(state.name), other_half(state)
        if towards is not None:
            other = self.world.block_at(position.step(towards))
            whole = other.name == state.name and other_half(other) is towards.opposite
            return [position.step(towards)] if whole else []
        if kind is Kind.PISTON_HEAD and is_set(
            self.world.block_at(base := position.step(facing(state).opposite)), "extended"
        ):
            return [base]
        return []

    def _run_updates(self) -> None:
        if self._updating:
            return
        self._updating = True
        try:
            for _ in range(_MOST_CHAINED_UPDATES):
                if not self._updates:
                    break
                self._update(*self._updates.popleft())
        finally:
            self._updates.clear()
            self._updating = False

    def _update(self, position: BlockPos, towards: Face | None) -> None:
        world = self.world
        state_id = world.id_at(*position)
        state, traits = world.registry.state(state_id), world.traits[state_id]
        kind = kind_of(state.name)
        if traits & _FLUID:
            if state.name == "lava" and (rock := fluids.quenched(world, position)):
                self.set(position, rock)
                return
            self.schedule(position, fluids.delay(world, position), fluids.flow)
        if kind in DELAYED:
            self.schedule(position, 1)
        elif traits & _GRAVITY:
            self.schedule(position, 2)
        elif kind in ticks.CORALS and ticks.is_drying(world, position, state):
            self.schedule(position, 60 + self.game.random.randrange(40))
        elif state.name == "fire" and self.game.rules.random_tick_speed:
            fire.keep_burning(self, position)
        elif state.name == "sponge":
            sponges.soak(self, position)
        elif state.name == "wet_sponge" and world.dimension.evaporates_water:
            self.set(position, world.default("sponge"))
        if kind is Kind.PLAIN or kind in DELAYED:
            return
        if towards is not None:
            shaped = after_change(world, position, state, towards)
            if shaped is None:
                self.pop(position, "unsupported")
                return
            if shaped is not state and shaped != state:
                self.set(position, state := shaped)
        if kind in redstone.SENSITIVE:
            redstone.sense(self, position, state, towards)
