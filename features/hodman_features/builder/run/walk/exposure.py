"""What a cactus, a hopper or a pour of the build would do to the walker, its scaffolding and its drops."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain

from hodman.foresight import CARRY_OFF, DRIFT, Peril, fluid_of, peril_of
from hodman.placement import Plan
from hodman.world import Entity
from hodman_features.builder.plan.dormancy import primed_by
from hodman_features.builder.run.walk.drops import DugScaffolding
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.removal import UNDER_A_PERIL, ScaffoldRemover
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import FACES, BlockPos

# One try is made while the drop is fresh, and one before the click that would take it.
_RESCUES = 2
_MOST_CLEARINGS = 4
_NEAR = 8.0


class Exposure:
    def __init__(
        self,
        surroundings: Surroundings,
        navigator: Navigator,
        remover: ScaffoldRemover,
        drops: DugScaffolding,
    ) -> None:
        self._surroundings, self._navigator = surroundings, navigator
        self._remover, self._drops = remover, drops
        self._perils, self._registry = surroundings.perils, surroundings.world.registry
        # By cell: how often all scaffolding that can come down for its sake has.
        self._clearings: Counter[BlockPos] = Counter()

    def holds_back(self, plan: Plan, in_use: Collection[BlockPos]) -> bool:
        """Whether `forestall` must come before the click. `in_use` is the scaffolding that has to stay."""
        if self._drop_to_rescue(plan) or self._drop_for_a_machine(plan):
            return True
        tries = self._clearings[plan.position]
        if tries < _MOST_CLEARINGS and self._doomed_by(plan):
            return True
        return not tries and bool(self._scaffolding_at_risk(plan).difference(in_use))

    async def forestall(self, plan: Plan) -> None:
        await self._take_down_for(plan)
        # It is the way out, so the bot has to take that first.
        if self._doomed_by(plan) and await self._navigator.step_out():
            await self._remover.take_down(self._doomed_by(plan))
        self._clearings[plan.position] += 1
        if plan.position not in self._surroundings.state.props:
            await self._drops.pick_up()
        while drop := self._drop_to_rescue(plan) or self._drop_in_a_channel():
            # In a machine it could jam a sorter, which is worse than the loss of a block.
            await self._drops.rescue(drop, thrifty=not self._would_feed_a_machine(plan))
            await self._take_down_for(plan)
        if drop := self._drop_for_a_machine(plan):
            await self._drops.outwait(drop)

    async def _take_down_for(self, plan: Plan) -> None:
        if peril_of(self._registry, plan.expected):
            await self._remover.take_down_over(plan.position)
        elif at_risk := self._scaffolding_at_risk(plan):
            await self._remover.take_down(at_risk)

    def _doomed_by(self, plan: Plan) -> set[BlockPos]:
        too_near = self._perils.too_near(plan)
        return too_near and too_near & self._surroundings.scaffold

    def _would_feed_a_machine(self, plan: Plan) -> bool:
        return peril_of(self._registry, plan.expected) is Peril.HOPPER or bool(self._perils.flood(plan))

    def _is_a_threat(self, plan: Plan) -> bool:
        return bool(peril_of(self._registry, plan.expected) or self._perils.flood(plan))

    def _scaffolding_at_risk(self, plan: Plan) -> set[BlockPos]:
        state = self._surroundings.state
        # A piston that is to have power and not know it would notice a block being dug beside it.
        if state.ledger.scaffold and (pistons := primed_by(state, plan.cells)):
            return self._surroundings.scaffold & {piston.step(face) for piston in pistons for face in FACES}
        if not (state.ledger.scaffold and self._is_a_threat(plan)):
            return set()
        changes = {**self._perils.flood(plan), **plan.cells}
        later = self._perils.sight.after(changes)

        def is_over(cell: BlockPos) -> bool:
            return any(max(abs(cell.x - x), abs(cell.z - z)) <= DRIFT for x, _, z in changes)

        # Nobody gets past a cactus to what is beside it, or just below.
        is_a_cactus = peril_of(self._registry, plan.expected) is Peril.CACTUS
        return {
            cell
            for cell in filter(is_over, self._surroundings.scaffold)
            if (is_a_cactus and abs(cell.y - plan.position.y) <= UNDER_A_PERIL)
            or any(loss.at in changes for loss in later.losses(cell))
        }

    def _drops_at_risk(self, plan: Plan) -> list[tuple[BlockPos, Entity]]:
        """A plain block pushes a drop out of its cell, to wherever a dug one could fall."""
        if not (lying := self._drops.by_cell()):
            return []
        cells = [cell for cell in (*plan.cells, *self._perils.flood(plan)) if cell in lying]
        if not self._is_a_threat(plan):
            cells = [cell for cell in cells if plan.room and self._perils.sight.losses(cell)]
        return [(cell, drop) for cell in cells for drop in lying[cell]]

    def _drops_walled_in(self, plan: Plan) -> Iterator[Entity]:
        for cell, drops in self._drops.by_cell().items() if plan.room else ():
            if any(_is_round(cell, each) for each in plan.cells):
                yield from filter(self._drops.is_in_the_build, drops)

    def _drop_to_rescue(self, plan: Plan) -> Entity | None:
        rescues = self._drops.rescues
        at_risk = (drop for _, drop in self._drops_at_risk(plan) if rescues[drop.id] < _RESCUES)
        return next(
            chain(at_risk, (drop for drop in self._drops_walled_in(plan) if not rescues[drop.id])), None
        )

    def _drop_for_a_machine(self, plan: Plan) -> Entity | None:
        """One that would end up in the build, where it could jam a sorter."""
        for cell, drop in self._drops_at_risk(plan):
            later = self._perils.sight.after({**self._perils.flood(plan), **plan.cells})
            is_taken = peril_of(self._registry, plan.expected) is Peril.HOPPER or (
                self._perils.flood(plan) and any(loss.peril in CARRY_OFF for loss in later.losses(cell))
            )
            if is_taken and not self._drops.was_outwaited(drop):
                return drop
        return None

    def _drop_in_a_channel(self) -> Entity | None:
        """By the time that the water comes, the build may have covered it."""
        surroundings, registry = self._surroundings, self._registry
        for cell, (drop, *_) in self._drops.by_cell().items():
            if self._drops.rescues[drop.id] or cell.centre.distance_to(surroundings.me.position) > _NEAR:
                continue
            block, is_dry = surroundings.place.site.block_at(cell), not surroundings.world.state_id(*cell)
            if block and is_dry and fluid_of(registry, registry.state_id(block)):
                return drop
        return None


def _is_round(drop: BlockPos, cell: BlockPos) -> bool:
    """Whether a body in the cell could pick up what lies there."""
    return abs(cell.x - drop.x) <= 1 and abs(cell.z - drop.z) <= 1 and 0 <= cell.y - drop.y <= 1
