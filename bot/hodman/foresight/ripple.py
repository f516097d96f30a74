"""A change spreading through a world, block update by block update, without touching that world."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from hodman.foresight.effects import Effect, Fate
from hodman.foresight.gauges import AtRest, Readings
from hodman.foresight.premises import Premises
from hodman.placement.signals import Metered
from hodman.world.views import has_trait, state_in
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

AIR_ID = 0
# A flood down a mountain or a flying machine never ends.
_MOST_UPDATES = 10_000
_SIDES = tuple((face.opposite, *face.vector) for face in Face)


class Rule(NamedTuple):
    """How a block answers a change in or beside its cell, so many ticks later."""

    update: Callable[[Ripple, BlockPos], None]
    delay: int = 0
    # If given, only a change on that side counts.
    watches: Face | None = None


Laws: TypeAlias = Callable[[int], Sequence[Rule]]


class Ripple(Metered):
    """A view of the world as it is by `tick`. Iterating gives the effects as they are worked out."""

    def __init__(self, before: Premises, laws: Laws, *, is_hot: bool, min_y: int) -> None:
        self.before, self.registry = before, before.registry
        # In the Nether lava runs as water does, and ice leaves nothing.
        self.is_hot, self.min_y = is_hot, min_y
        self.tick = self.last_flow = 0
        self.changes: dict[BlockPos, int] = {}
        # Whether any block had a rule to follow.
        self.is_stirred = False
        # For rules to keep what holds until the next change that could bear on it.
        self.notes: dict[object, Any] = {}
        self.switches: Counter[BlockPos] = Counter()
        # The tick at which a piston began to push, or a repeater heard a pulse that it has yet to pass on.
        self.began: dict[BlockPos, int] = {}
        # Whether each door, lamp, dropper and the like had power to begin with.
        self.was_powered: dict[BlockPos, bool] = {}
        # Pistons that power from further off is not to wake.
        self.primed = frozenset[object]()
        # The changes, and all that has been read.
        self._known: dict[tuple[int, int, int], int] = {}
        # What comparators read from now on, and the strengths that have changed.
        self.readings: Readings = before.reading
        self.strengths: dict[BlockPos, int] = {}
        # Those worked out so far.
        self.effects: list[Effect] = []
        self._laws = laws
        self._queue: list[tuple[int, int, BlockPos, Rule]] = []
        self._queued: set[tuple[BlockPos, Rule]] = set()
        self._scheduled = self.updates = 0

    def __iter__(self) -> Iterator[Effect]:
        told = 0
        while told < len(self.effects) or self.update():
            while told < len(self.effects):
                yield self.effects[told]
                told += 1

    def state_id(self, x: int, y: int, z: int) -> int:
        known = self._known.get((x, y, z))
        if known is None:
            known = self._known[x, y, z] = self.before.state_id(x, y, z)
        return known

    @cached_property
    def at_rest(self) -> AtRest:
        return AtRest(self.before, self.before.reading)

    def strength_of(self, comparator: BlockPos) -> int:
        changed = self.strengths.get(comparator)
        return self.at_rest.strength_of(comparator) if changed is None else changed

    def at(self, cell: BlockPos) -> BlockState:
        return state_in(self, cell)

    def has(self, cell: BlockPos, trait: Trait) -> bool:
        return has_trait(self, cell, trait)

    def tell(self, fate: Fate, cell: BlockPos, name: str, by: BlockPos | None = None) -> None:
        self.effects.append(Effect(fate, cell, name, by or cell, self.tick))

    def put(self, cell: BlockPos, state_id: int, *, keeps_notes: bool = False) -> None:
        if state_id == self.state_id(*cell):
            return
        self.changes[cell] = self._known[cell] = state_id
        if not keeps_notes:
            self.notes.clear()
        self.wake(cell)
        x, y, z = cell
        for back, dx, dy, dz in _SIDES:
            for rule in self._laws(self.state_id(x + dx, y + dy, z + dz)):
                if rule.watches is None or rule.watches is back:
                    self.schedule(BlockPos(x + dx, y + dy, z + dz), rule)

    def change(self, cell: BlockPos, **properties: str) -> None:
        self.put(cell, self.registry.state_id(self.at(cell).with_properties(**properties)))

    def remove(self, cell: BlockPos) -> None:
        """A waterlogged block leaves its water."""
        is_wet = self.has(cell, Trait.WATER) and self.at(cell).name != "water"
        self.put(cell, self.id_of("water") if is_wet else AIR_ID)

    def id_of(self, name: str) -> int:
        return self.registry.state_id(self.registry.blocks[name].default)

    def wake(self, cell: tuple[int, int, int]) -> None:
        for rule in self._laws(self.state_id(*cell)):
            if rule.watches is None:
                self.schedule(BlockPos(*cell), rule)

    def show_a_change(self, cell: BlockPos) -> None:
        """To whatever watches a block that changes in a way that is not worked out."""
        for face in Face:
            for rule in self._laws(self.state_id(*cell.step(face))):
                if rule.watches is face.opposite:
                    self.schedule(cell.step(face), rule)

    def schedule(self, cell: BlockPos, rule: Rule) -> None:
        self.is_stirred = True
        if (cell, rule) not in self._queued:
            self._queued.add((cell, rule))
            self._scheduled += 1
            heapq.heappush(self._queue, (self.tick + rule.delay, self._scheduled, cell, rule))

    def update(self) -> bool:
        """Work out one more block update. False if there is none."""
        if not self._queue:
            return False
        self.updates += 1
        self.tick, _, cell, rule = heapq.heappop(self._queue)
        self._queued.discard((cell, rule))
        if self.updates > _MOST_UPDATES:
            self._queue.clear()
            self.tell(Fate.UNFORESEEN, cell, self.at(cell).name)
        elif rule in self._laws(self.state_id(*cell)):
            rule.update(self, cell)
        return True
