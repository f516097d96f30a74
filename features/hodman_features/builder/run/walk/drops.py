"""The drops of dug scaffolding. Each counts as lost until it is picked up."""

from __future__ import annotations

from collections import Counter
from operator import attrgetter
from typing import NamedTuple
from uuid import UUID

from hodman import Bot
from hodman.body import cells_touching, has_room_for, is_sunk, pick_up_drops
from hodman.world import Entity
from hodman_features.builder.model.state import BuildState
from hodman_features.builder.run.travel import bring_into_view
from hodman_features.builder.run.walk.doorways import Doorways
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos, Vec3
from hodman_protocol.messages import ItemCollected

_NEAR, _NEAR_NODES = 7.0, 150
_ALOFT, _ALOFT_BELOW, _ALOFT_NODES = 20.0, 4.5, 1200
# A drop can be picked up after the first, and has vanished after the last.
_LANDED_SECONDS, _GONE_SECONDS = 0.5, 310.0
_HOP_SECONDS, _LONGEST_FALL = 0.7, 5.0
# The seconds to allow for getting to the first of some drops, and for each of the first so many.
_TO_GET_THERE, _FOR_EACH, _MOST_COUNTED = 70.0, 6.0, 15
# The seconds that a block of height takes, and how long before a drop's end it has its second try.
_FOR_A_LEVEL, _FOR_A_SECOND_TRY = 0.8, 100.0
_ROUND_THE_SITE = 12
_SIDES = (-0.125, 0.125)


class Lying(NamedTuple):
    uuid: UUID
    point: Vec3
    fell_at: float
    has_landed: bool


class DugScaffolding:
    """Lasts until the lease ends. What it leaves lying, the supply fetches."""

    def __init__(self, surroundings: Surroundings, doorways: Doorways) -> None:
        self._doorways = doorways
        self._surroundings, self._place = surroundings, (place := surroundings.place)
        self._bot, self._state = place.bot, place.state
        self._drops = place.bot.context.drops
        # With the time at which each was.
        self.given_up: dict[UUID, float] = {}
        # By entity id.
        self.rescues: Counter[int] = Counter()
        self._sought: set[int] = set()
        # As each last looked, for when it is out of view.
        self._seen: dict[UUID, Entity] = {}
        self._outwaited: set[int] = set()
        # With the tick in which they were found, as every click asks.
        self._by_cell: tuple[int, dict[BlockPos, list[Entity]]] = -1, {}
        self._state.scaffold_drops.update(block.name for block in place.ledger.scaffold.values())
        place.body.scope.on_close(place.bot.world.watch(self._block_changed))

    def lying(self) -> list[Lying]:
        """Those that there is room for and that it has not given up on, the oldest first."""
        bot, book = self._bot, self._drops
        if not self._state.scaffold_drops or self._state.order.clearing:
            return []
        in_view, unseen = list(filter(self._is_scaffolding, book.own())), book.own_out_of_view()
        self._seen = {uuid: self._seen[uuid] for uuid in self._seen.keys() & unseen}
        self._seen |= {drop.uuid: drop for drop in in_view}
        lying = [
            Lying(drop.uuid, drop.position, book.fell_at(drop), self._has_landed(drop))
            for drop in in_view
            if has_room_for(bot.context, drop)
        ]
        lying += [
            Lying(uuid, Vec3(*own.position), own.fell_at, has_landed=True)
            for uuid, own in unseen.items()
            if bot.inventory.free_slots
            or (uuid in self._seen and has_room_for(bot.context, self._seen[uuid]))
        ]
        near, gleans = self._place.site.box.grown(_ROUND_THE_SITE), self._place.claims.gleans
        return sorted(
            (
                drop
                for drop in lying
                if drop.point.block in near and gleans(drop.point.block) and self._is_to_try(drop)
            ),
            key=attrgetter("fell_at"),
        )

    def _is_to_try(self, drop: Lying) -> bool:
        """One that it could not get to has a second try near its end, when the bot is somewhere else."""
        now, late = self._bot.runtime.now, drop.fell_at + _GONE_SECONDS - _FOR_A_SECOND_TRY
        given_up = self.given_up.get(drop.uuid)
        return now - drop.fell_at < _GONE_SECONDS and (given_up is None or given_up < late <= now)

    def running_out(self) -> list[Lying]:
        """The oldest, as far as there is no time to spare for them."""
        lying = self.lying()
        if last_call := [drop for drop in lying if self._seconds_to_spare(drop) < 0]:
            return last_call
        return lying[: self._count_pressing(lying, least_for_each=_FOR_EACH)]

    def are_piling_up(self) -> bool:
        """Whether the work has to wait, as at the recent pace there is only just time to fetch them all."""
        return self._count_pressing(self.lying(), least_for_each=0) > 0

    def _count_pressing(self, lying: list[Lying], least_for_each: float) -> int:
        """Up to the last one that would be too late if those before it were fetched first."""
        pace, count = self._state.fetching.seconds_a_drop, 0
        for number, drop in enumerate(lying, 1):
            needed = max(least_for_each * min(number, _MOST_COUNTED), pace * number)
            count = number if self._seconds_to_spare(drop) < needed else count
        return count

    def _seconds_to_spare(self, drop: Lying) -> float:
        way = max(_TO_GET_THERE, _FOR_A_LEVEL * abs(drop.point.y - self._bot.me.position.y))
        return drop.fell_at + _GONE_SECONDS - self._bot.runtime.now - way

    async def wait_for(self, uuid: UUID) -> None:
        """The bot stands where it should get it."""
        if not await self._bot.runtime.until(lambda: uuid not in self._drops.tally.lying, _LANDED_SECONDS):
            if uuid in self._drops.own_out_of_view():
                self._drops.give_up(uuid)
            await self.pick_up()

    async def last_try(self, lying: Lying) -> None:
        self.given_up[lying.uuid] = self._bot.runtime.now
        if not self._bot.world.is_loaded(lying.point.block):
            await bring_into_view(self._place, lying.point.block)
        if lying.uuid in self._drops.own_out_of_view():
            await self._place.access.climb_to(cells_touching(lying.point), thrifty=True)
        if drop := next((each for each in self._drops.own() if each.uuid == lying.uuid), None):
            await self._climb_for(drop, thrifty=True)

    async def pick_up(self) -> None:
        """Those a few steps away, which saves a trip later."""
        bot, here = self._bot, self._bot.me.position

        def is_near(drop: Entity) -> bool:
            return (
                abs(drop.position.y - here.y) < 2
                and drop.position.distance_to(here) < _NEAR
                and self._is_scaffolding(drop)
                and self._drops.is_own(drop)
                and bot.runtime.now - self._drops.fell_at(drop) >= _LANDED_SECONDS
                and not is_sunk(bot.world, drop.position)
                and self._place.claims.gleans(drop.position.block)
            )

        if self._state.scaffold_drops:
            legs = self._place.body.legs
            await pick_up_drops(bot.context, legs, is_near, reversible=True, max_nodes=_NEAR_NODES)

    def _has_landed(self, drop: Entity) -> bool:
        if is_sunk(self._bot.world, drop.position):
            return False
        age = self._bot.runtime.now - self._drops.fell_at(drop)
        under = (drop.position.offset(dx, -0.01, dz).block for dx in _SIDES for dz in _SIDES)
        is_borne = any(self._bot.world.state_id(*cell) for cell in under)
        return age >= _LONGEST_FALL or (age >= _HOP_SECONDS and is_borne)

    async def gather(self) -> None:
        """Those near that the build would shut in."""
        if self._state.scaffold_drops:
            await self._bot.runtime.work(self._surroundings.finished.explore())
            for drop in await self._walk_for_those_shut_in():
                if has_room_for(self._bot.context, drop):
                    await self._climb_for(drop, thrifty=True)

    async def _walk_for_those_shut_in(self) -> list[Entity]:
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
                and self._will_be_shut_in(drop)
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
        if drop.id in bot.world.entities and await self._doorways.open_to(drop.position):
            await self._climb_for(drop, thrifty=thrifty)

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
        is_dug = bool(free[after] and not free[before])
        if position in self._state.ledger.scaffold and not self._bot.me.is_creative:
            self._state.scaffold_lost += is_dug and position in self._place.body.hands.in_flight
            block = self._bot.world.registry.block_of(before if is_dug else after)
            self._state.scaffold_drops.update(block.drops)


def count_pick_up(bot: Bot, state: BuildState, item: ItemCollected) -> None:
    """For as long as the job lasts, since the bot also walks over them while a reflex has the body."""
    drop = bot.world.entities.get(item.entity_id)
    # Some servers do not say what a drop is.
    is_scaffolding = drop and (drop.item is None or drop.item.name in state.scaffold_drops)
    if drop and is_scaffolding and item.collector_id == bot.me.entity_id and bot.context.drops.is_own(drop):
        # Some servers leave the count out.
        state.scaffold_lost = max(0, state.scaffold_lost - max(1, item.count))
