"""A set of cells to dig or fill from the water, and whose turn it is."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from enum import Enum, auto

from hodman.body import Order
from hodman.foresight import Effect, Fate, Foresight, is_water_plant
from hodman.placement import Hindrance, Match, Plan
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.plan.harm import Harm, why_unsafe
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import FACES, BlockPos

_AROUND = tuple(itertools.product((0, -1, 1), repeat=2))
_MOST_MISSES, _HIGHEST_ROOM = 5, 6
UNREACHABLE = Why(Reason.UNREACHABLE, "I can't get to it and back on one breath")


class Goal(Enum):
    EMPTY = auto()
    # Any plain block.
    FILLED = auto()
    # A plain block that is on record as scaffolding.
    PROPPED = auto()
    # The schematic's block, in place of whatever is there.
    BUILT = auto()


class Tasks:
    """A cell waits for the nine under it, or with a `direction` of -1 over it. So nothing is built in.

    Under a roof, the work closes in on the column of its `hatch` instead.
    """

    def __init__(
        self, place: Workplace, goals: Mapping[BlockPos, Goal], direction: int, hatch: BlockPos | None = None
    ) -> None:
        self.goals, self.direction, self._hatch = dict(goals), direction, hatch
        self.failed: dict[BlockPos, Why] = {}
        self.tried: defaultdict[BlockPos, list[BlockPos]] = defaultdict(list)
        self._place, self._state, self._world = place, place.state, place.bot.world
        self._book, self._wet = place.state.blueprint.book, frozenset(goals)
        self._harmless: set[Order] = set()

    def prune(self) -> None:
        self.goals = {cell: goal for cell, goal in self.goals.items() if not self._is_done(cell, goal)}

    def give_up(self, cells: Iterable[BlockPos], why: Why) -> None:
        self.failed |= {cell: why for cell in list(cells) if self.goals.pop(cell, None)}

    def miss(self, cell: BlockPos, place: BlockPos) -> None:
        """Nothing came of going there for the cell."""
        self.tried[cell].append(place)
        if len(self.tried[cell]) >= _MOST_MISSES:
            self.give_up([cell], UNREACHABLE)

    def is_ready(self, cell: BlockPos) -> bool:
        return cell in self.goals and self.goals.keys().isdisjoint(self._before(cell))

    def _before(self, cell: BlockPos) -> list[tuple[int, int, int]]:
        (x, y, z), hatch = cell, self._hatch
        if hatch is None:
            return [(x + dx, y - self.direction, z + dz) for dx, dz in _AROUND] if self.direction else []
        gap = abs(x - hatch.x) + abs(z - hatch.z)
        further = [
            (x + dx, y + dy, z + dz)
            for dx, dz in _AROUND
            if abs(x + dx - hatch.x) + abs(z + dz - hatch.z) > gap
            for dy in range(-1, _HIGHEST_ROOM)
        ]
        return [(x, y - 1, z), *further]

    def note_change(self, changed: BlockPos) -> None:
        # The upper half of a door comes with the lower one, and a plant goes with its stem.
        for cell in (changed, *map(changed.step, FACES[:2])):
            if (goal := self.goals.get(cell)) and self._is_done(cell, goal):
                del self.goals[cell]

    def order(self, cell: BlockPos) -> Order | None:
        """None for want of a plain block."""
        goal, place = self.goals[cell], self._place
        actual = self._world.state_id(*cell)
        if goal is Goal.BUILT and (wanted := self._state.blueprint.wanted(cell)):
            is_in_the_way = self._book.compare(wanted, actual) is Match.WRONG
            return Order(cell, None if is_in_the_way else wanted, self._state.site.sign_at(cell))
        if goal is Goal.EMPTY:
            return Order(cell, None)
        block = place.supply.scaffold(place)
        return None if block is None else Order(cell, self._world.registry.state_id(block))

    def plan(self, order: Order) -> Plan | Hindrance | Why:
        state, cell = self._state, order.position
        if why := state.why_worn_out(self._world, cell, digging=order.wanted is None):
            return why
        plan = self._place.body.hands.plan_for(order)
        if not isinstance(plan, Plan) or order in self._harmless:
            return plan
        if why := self._why_not(order, plan):
            return why
        self._harmless.add(order)
        return plan

    def _why_not(self, order: Order, plan: Plan) -> Why | None:
        cell, sight, digging = order.position, Foresight(self._world), order.wanted is None
        if digging and (why := self._state.guard.why_not_cleared(self._world, cell)):
            return why
        by_hand = not self._place.bot.me.is_creative
        forecast = sight.dig(cell, by_hand=by_hand) if digging else sight.place(plan.cells)
        effect = _WetHarm(self._place, sight, self._wet).of(forecast, digging=digging)
        loss = next(iter(sight.losses(cell)), None) if digging and by_hand else None
        harm = effect or (loss if loss and loss.is_at_once(cell) else None)
        return harm and why_unsafe(cell, harm, digging=digging)

    def _is_done(self, cell: BlockPos, goal: Goal) -> bool:
        actual = self._world.state_id(*cell)
        if actual >= self._world.registry.state_count:
            return False
        if goal is Goal.BUILT:
            wanted = self._state.blueprint.wanted(cell) or 0
            return self._book.compare(wanted, actual) not in (Match.MISSING, Match.WRONG)
        return bool(self._book.free[actual]) == (goal is Goal.EMPTY)


class _WetHarm(Harm):
    """Water may run into the cells that are being worked on, and what grows in it may go."""

    def __init__(self, place: Workplace, sight: Foresight, wet: frozenset[BlockPos]) -> None:
        super().__init__(place.state, sight, is_clearing=True)
        self._wet = wet

    def _is_harmless(self, effect: Effect, arrived: set[BlockPos], *, digging: bool, pours: bool) -> bool:
        if effect.fate is Fate.FLOODED:
            return effect.name == "water" and (
                effect.at in self._wet or self._belongs("water", effect.at) or self._is_in_a_vault(effect.at)
            )
        if effect.fate is Fate.POPPED and is_water_plant(effect.name):
            return True
        return super()._is_harmless(effect, arrived, digging=digging, pours=pours)

    def _is_in_a_vault(self, cell: BlockPos) -> bool:
        """What comes in by its hatch dries up when that is shut."""
        return any(vault.hatch in self._wet and cell in vault.cells for vault in self.state.waters.vaults)
