"""The drops of dug scaffolding. Each counts as lost until it is picked up."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from hodman import Bot
from hodman.body import cells_touching, has_room_for, pick_up_drops
from hodman.world import Entity
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import ItemCollected

_NEAR, _NEAR_NODES = 7.0, 150
_ALOFT, _ALOFT_BELOW, _ALOFT_NODES = 20.0, 4.5, 1200
# A drop can be picked up after the first, and has vanished after the last.
_LANDED_SECONDS, _OLD_SECONDS, _GONE_SECONDS = 0.5, 180.0, 310.0
_SIDES = (-0.125, 0.125)


class DugScaffolding:
    """Lasts until the lease ends. What it leaves lying, the supply fetches."""

    def __init__(self, surroundings: Surroundings) -> None:
        self._surroundings, self._place = surroundings, (place := surroundings.place)
        self._bot, self._state = place.bot, place.state
        self._drops = place.bot.context.drops
        # By entity id.
        self.rescues: Counter[int] = Counter()
        self._tried_in_vain: set[int] = set()
        self._sought: set[int] = set()
        self._outwaited: set[int] = set()
        # With the tick in which they were found, as every click asks.
        self._by_cell: tuple[int, dict[BlockPos, list[Entity]]] = -1, {}
        place.body.scope.on_close(place.bot.world.watch(self._block_changed))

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

    async def pick_up_aloft(self) -> None:
        """Before the bot goes down its scaffolding. Later each of these would take a climb of its own."""
        await self._walk_for(lambda _: True)

    async def gather(self) -> None:
        """Those near that the build would shut in."""
        if self._state.scaffold_drops:
            await self._bot.runtime.work(self._surroundings.finished.explore())
            for drop in await self._walk_for(self._will_be_shut_in):
                if has_room_for(self._bot.context, drop):
                    await self._climb_for(drop, thrifty=True)

    async def _walk_for(self, is_wanted: Callable[[Entity], bool]) -> list[Entity]:
        """For those that are near and have not been gone for. Gives what it did not get."""
        bot, here, legs = self._bot, self._bot.me.position, self._place.body.legs

        def is_sought(drop: Entity) -> bool:
            return (
                self._is_scaffolding(drop)
                and self._drops.is_own(drop)
                and drop.id not in self._sought
                and drop.position.y > here.y - _ALOFT_BELOW
                and drop.position.distance_to(here) < _ALOFT
                and self._place.claims.gleans(drop.position.block)
                and is_wanted(drop)
            )

        if not (sought := list(filter(is_sought, self._drops.own()))):
            return []
        await bot.sleep(max(0.0, max(map(self._drops.fell_at, sought)) + _LANDED_SECONDS - bot.runtime.now))
        left = await pick_up_drops(bot.context, legs, is_sought, reversible=True, max_nodes=_ALOFT_NODES)
        self._sought.update(drop.id for drop in left)
        return left

    def is_in_the_build(self, drop: Entity) -> bool:
        """Spoil is swept up before the building begins, and is no matter until then."""
        return drop.position.block in self._place.site.box and not self._state.order.clearing

    def _will_be_shut_in(self, drop: Entity) -> bool:
        return self.is_in_the_build(drop) and self._surroundings.will_be_shut_in(
            drop.position.offset(0, 0.01, 0).block
        )

    def by_cell(self) -> dict[BlockPos, list[Entity]]:
        """The bot's own drops, by each cell that they reach into."""
        if self._by_cell[0] != (tick := self._bot.runtime.tick):
            self._by_cell = tick, (found := dict[BlockPos, list[Entity]]())
            for drop in self._drops.own():
                for cell in {drop.position.offset(dx, 0.01, dz).block for dx in _SIDES for dz in _SIDES}:
                    found.setdefault(cell, []).append(drop)
        return self._by_cell[1]

    async def rescue(self, drop: Entity, *, thrifty: bool = True) -> None:
        self.rescues[drop.id] += 1
        await self._bot.sleep(_LANDED_SECONDS)
        await self._climb_for(drop, thrifty=thrifty)

    async def _climb_for(self, drop: Entity, *, thrifty: bool) -> None:
        bot = self._bot
        for at_a_stretch in (False, True):
            places = cells_touching(drop.position, at_a_stretch=at_a_stretch)
            if drop.id in bot.world.entities and await self._place.access.climb_to(places, thrifty=thrifty):
                await bot.runtime.until(lambda: drop.id not in bot.world.entities, _LANDED_SECONDS)
                await self.pick_up()
                return

    async def outwait(self, drop: Entity) -> None:
        """Until it has vanished. The others are fetched first, as they would go with it."""
        bot, place = self._bot, self._place
        self._outwaited.add(drop.id)
        await pick_up_drops(bot.context, place.body.legs, self._drops.is_own, reversible=True)
        doing = f"waiting for a drop at {drop.position.block} to vanish, to keep it out of the build"
        with place.body.step(doing):
            seconds = self._drops.fell_at(drop) + _GONE_SECONDS - bot.runtime.now
            await bot.runtime.until(lambda: drop.id not in bot.world.entities, max(seconds, 0))

    def was_outwaited(self, drop: Entity) -> bool:
        return drop.id in self._outwaited

    def _is_scaffolding(self, drop: Entity) -> bool:
        return drop.item is not None and drop.item.name in self._state.scaffold_drops

    def _block_changed(self, position: BlockPos, before: int, after: int) -> None:
        free = self._state.blueprint.book.free
        is_dug = free[after] and not free[before] and position in self._state.ledger.scaffold
        if is_dug and position in self._place.body.hands.in_flight and not self._bot.me.is_creative:
            self._state.scaffold_lost += 1
            self._state.scaffold_drops.update(self._bot.world.registry.block_of(before).drops)


def count_pick_up(bot: Bot, state: BuildState, item: ItemCollected) -> None:
    """For as long as the job lasts, since the bot also walks over them while a reflex has the body."""
    drop = bot.world.entities.get(item.entity_id)
    is_scaffolding = drop and drop.item and drop.item.name in state.scaffold_drops
    if drop and is_scaffolding and item.collector_id == bot.me.entity_id and bot.context.drops.is_own(drop):
        # Some servers leave the count out.
        state.scaffold_lost = max(0, state.scaffold_lost - max(1, item.count))
