"""The drops of dug scaffolding. Each counts as lost until it is picked up."""

from __future__ import annotations

from hodman.body import cells_touching, pick_up_drops
from hodman.foresight import peril_of
from hodman.world import Entity
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import ItemCollected

_NEAR, _NEAR_NODES = 7.0, 150
# A drop has landed, and can be picked up, after the first. It vanishes after 300.
_LANDED_SECONDS, _OLD_SECONDS = 0.5, 180.0
_SIDES = (-0.125, 0.125)


class DugScaffolding:
    """Lasts until the lease ends. What it leaves lying, the supply fetches."""

    def __init__(self, place: Workplace) -> None:
        self._place, self._bot, self._state = place, place.bot, place.state
        self._drops = place.bot.context.drops
        self._tried_in_vain: set[int] = set()
        # With the tick in which they were found, as every click asks.
        self._in_harms_way: tuple[int, dict[BlockPos, Entity]] = -1, {}
        place.body.scope.on_close(place.bot.world.watch(self._block_changed))
        place.body.scope.on_close(place.bot.context.on_message(ItemCollected, self._collected))

    async def pick_up(self, *, far_too: bool = False) -> None:
        """Those a few steps away, which saves a trip later. With `far_too`, all once some are getting old."""
        bot, legs = self._bot, self._place.body.legs
        now, here = bot.runtime.now, bot.me.position
        ages = {
            drop.id: now - self._drops.fell_at(drop)
            for drop in self._drops.own()
            if self._is_scaffolding(drop) and drop.id not in self._tried_in_vain
        }

        def is_due(drop: Entity) -> bool:
            return ages.get(drop.id, 0) >= _LANDED_SECONDS and self._place.claims.gleans(drop.position.block)

        def is_near(drop: Entity) -> bool:
            return (
                abs(drop.position.y - here.y) < 2 and drop.position.distance_to(here) < _NEAR and is_due(drop)
            )

        if far_too and max(ages.values(), default=0) > _OLD_SECONDS:
            left = await pick_up_drops(bot.context, legs, is_due, reversible=True)
            self._tried_in_vain.update(drop.id for drop in left)
        elif ages:
            await pick_up_drops(bot.context, legs, is_near, reversible=True, max_nodes=_NEAR_NODES)

    def in_harms_way(self) -> dict[BlockPos, Entity]:
        """Those that lie where the build wants a cactus, a hopper or the like, by that cell."""
        blueprint, tick = self._state.blueprint, self._bot.runtime.tick
        if self._in_harms_way[0] == tick:
            return self._in_harms_way[1]
        self._in_harms_way = tick, (found := dict[BlockPos, Entity]())
        for drop in self._drops.own():
            for cell in {drop.position.offset(dx, 0.01, dz).block for dx in _SIDES for dz in _SIDES}:
                is_due = drop.id not in self._tried_in_vain and self._state.order.has_task(cell)
                if is_due and peril_of(blueprint.registry, blueprint.wanted(cell) or 0):
                    found[cell] = drop
        return found

    async def rescue(self, drop: Entity) -> None:
        await self._place.bot.sleep(_LANDED_SECONDS)
        if await self._place.access.climb_to(cells_touching(drop.position)):
            await self._place.bot.sleep(_LANDED_SECONDS)
            await self.pick_up()
        self._tried_in_vain.add(drop.id)
        self._in_harms_way = -1, {}

    def _is_scaffolding(self, drop: Entity) -> bool:
        return drop.item is not None and drop.item.name in self._state.scaffold_drops

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        free = self._state.blueprint.book.free
        is_dug = free[after] and not free[before] and position in self._state.ledger.scaffold
        if is_dug and position in self._place.body.hands.in_flight and not self._bot.me.is_creative:
            self._state.scaffold_lost += 1
            self._state.scaffold_drops.update(self._bot.world.registry.block_of(before).drops)

    def _collected(self, item: ItemCollected) -> None:
        state, drop = self._state, self._bot.world.entities.get(item.entity_id)
        is_picked_up = drop is not None and item.collector_id == self._bot.me.entity_id
        if drop and is_picked_up and self._is_scaffolding(drop) and self._drops.is_own(drop):
            # Some servers leave the count out.
            state.scaffold_lost = max(0, state.scaffold_lost - max(1, item.count))
