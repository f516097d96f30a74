"""The bot's own drops round a site, or where it died. They vanish after five minutes."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Iterable
from contextlib import asynccontextmanager, suppress
from uuid import UUID

from hodman import BlockPos, Body, Bot, Box, NoPath, Vec3
from hodman.body import IN_VIEW, Own, has_room_for, next_heap, pick_up_drops
from hodman.world import Entity
from hodman_features.supplies.kit import SCAFFOLDS
from hodman_features.survival import Survival, is_flung_from

# A stream carries them off, and scaffolding stands outside the site.
_MARGIN = 48
_LIFE_SECONDS = 300.0
# The time to allow for fetching them: for a start, for each drop and each block, and at most if near.
_SLACK, _A_DROP, _A_BLOCK, _MOST_SLACK = 45.0, 2.0, 0.7, 150.0
_CLIMBS = 2
_FLUNG, _SHOWING_TICKS = 3.0, 4


def is_scaffolding(drop: Entity) -> bool:
    return drop.item is None or drop.item.name in SCAFFOLDS


async def pick_up_own(body: Body, is_near: Callable[[Entity], bool]) -> None:
    """And wait for what was picked up to show in a slot."""
    context = body.bot.context
    await pick_up_drops(
        context, body.legs, lambda drop: context.drops.is_own(drop) and is_near(drop), reversible=True
    )
    await context.runtime.ticks(2)


@asynccontextmanager
async def owning_what_falls(bot: Bot, item: str, place: Callable[[], Vec3]) -> AsyncIterator[None]:
    """For a click that makes an item drop and breaks no block."""

    def is_it(drop: Entity, seen_at: float) -> bool:
        is_near = drop.position.distance_to(place()) <= _FLUNG
        return seen_at >= began and is_near and drop.item is not None and drop.item.name == item

    book, began = bot.context.drops, bot.runtime.now
    with book.claiming(is_it):
        yield
        await bot.runtime.ticks(_SHOWING_TICKS)
        # To ask is to adopt them.
        book.own()


class Drops:
    def __init__(self, bot: Bot, site: Box, is_mine: Callable[[BlockPos], bool]) -> None:
        self._bot, self._book, self._is_mine = bot, bot.context.drops, is_mine
        self._area = site.grown(_MARGIN)
        self._graves: list[Vec3] = []
        # By entity id.
        self._out_of_reach: set[int] = set()
        self._given_up: set[int] = set()
        self._climbs: Counter[int] = Counter()
        # Dug scaffolding is climbed for in rounds, as each one takes the bot off its work.
        self._round: set[int] = set()

    @property
    def left_behind(self) -> dict[UUID, Own]:
        """Those that the bot has walked too far from to see."""
        here = self._bot.me.position
        return {
            uuid: own
            for uuid, own in self._book.own_out_of_view().items()
            if (at := Vec3(*own.position)).distance_to(here) > IN_VIEW and self._is_to_fetch(at)
        }

    def lying(self) -> list[Entity]:
        own, survival = self._book.own(), self._bot.feature(Survival)
        self._graves = survival.unfinished_graves() if survival and own else []
        drops = [drop for drop in own if self._is_to_fetch(drop.position)]
        ids = {drop.id for drop in drops}
        self._out_of_reach &= ids
        self._given_up &= ids
        self._climbs = Counter({each: count for each, count in self._climbs.items() if each in ids})
        return drops

    def waiting(self) -> list[Entity]:
        return [drop for drop in self.lying() if drop.id not in self._out_of_reach]

    def without_room(self) -> list[Entity]:
        return [drop for drop in self.waiting() if not has_room_for(self._bot.context, drop)]

    def is_overdue(self) -> bool:
        """Whether it is time to break off for them. The later that is, the fewer the trips."""
        fallen = [(drop.position, self._book.fell_at(drop)) for drop in self.waiting()]
        fallen += [(Vec3(*own.position), own.fell_at) for own in self.left_behind.values()]
        if not fallen:
            return False
        furthest = max(position.distance_to(self._bot.me.position) for position, _ in fallen)
        way = _SLACK + _A_BLOCK * furthest
        slack = min(max(_MOST_SLACK, way), way + _A_DROP * len(fallen), _LIFE_SECONDS - _SLACK)
        oldest = min(since for _, since in fallen)
        return oldest < max(self._book.due_before, self._bot.runtime.now - _LIFE_SECONDS + slack)

    def worth_a_climb(self) -> list[Entity]:
        """What a death has left, and what lies out of reach. Dug scaffolding waits as long as it can."""

        def is_worth_it(drop: Entity) -> bool:
            # Each climb to a grave may drop another single block of scaffolding there.
            is_dug = drop.item is not None and drop.item.name in SCAFFOLDS and drop.item.count == 1
            if self._is_from_a_death(drop.position) and not is_dug:
                return True
            if drop.id not in self._out_of_reach:
                return False
            return not is_scaffolding(drop) or drop.id in self._round

        untried = [drop for drop in self.lying() if self._climbs[drop.id] < _CLIMBS]
        oldest = min(
            (self._book.fell_at(drop) for drop in untried if drop.id not in self._round), default=math.inf
        )
        if self._bot.runtime.now - oldest > _LIFE_SECONDS - _MOST_SLACK:
            self._round = {drop.id for drop in untried}
        return list(filter(is_worth_it, untried))

    def next_to_climb_for(self) -> list[Entity]:
        """Some that lie together. Each climb must be noted, so that there is an end to them."""
        drops = [drop for drop in self.worth_a_climb() if has_room_for(self._bot.context, drop)]
        return next_heap(drops, self._climbs, self._bot.me.position)

    def was_climbed_for(self, drop: Entity) -> bool:
        return self._climbs[drop.id] > 0

    def note_climb(self, drops: Iterable[Entity]) -> None:
        self._climbs.update(drop.id for drop in drops)

    def give_up(self, uuids: Collection[UUID]) -> None:
        """Until the last round."""
        for drop in self.lying():
            if drop.uuid in uuids and drop.id not in self._given_up:
                self._given_up.add(drop.id)
                self._out_of_reach.add(drop.id)
                self._climbs[drop.id] = _CLIMBS

    def begin_round(self) -> None:
        """The bot is off its work anyway. What should be in view and is not has merged or vanished."""
        self._round = {drop.id for drop in self.lying()}
        for uuid, own in self._book.own_out_of_view().items():
            if Vec3(*own.position).distance_to(self._bot.me.position) <= IN_VIEW:
                self._book.give_up(uuid)

    def begin_last_round(self) -> None:
        """What these climbs drop waits for another round."""
        self._round = {drop.id for drop in self.lying()}
        self._out_of_reach.clear()
        self._climbs.clear()

    def count(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for drop in self.lying():
            counts[drop.item.name if drop.item else "items"] += drop.item.count if drop.item else 1
        return counts

    async def collect(self, body: Body, *, within: float | None = None, is_last_try: bool = True) -> None:
        """With `within`, only those so near, even if they were out of reach before."""
        context, here = self._bot.context, self._bot.me.position

        def is_wanted(drop: Entity) -> bool:
            if not (self._book.is_own(drop) and self._is_to_fetch(drop.position)):
                return False
            return (
                drop.id not in self._out_of_reach
                if within is None
                else drop.position.distance_to(here) <= within
            )

        body.windows.close()
        left = await pick_up_drops(context, body.legs, is_wanted, reversible=True)
        await self._bot.runtime.ticks(2)
        if is_last_try:
            self._out_of_reach |= {drop.id for drop in left if has_room_for(context, drop)}

    async def go_back(self, body: Body) -> None:
        """To within sight of the nearest of those that were left behind."""
        places = [Vec3(*own.position) for own in self.left_behind.values()]
        nearest = min(places, key=self._bot.me.position.distance_to, default=None)
        if nearest is None:
            return
        body.windows.close()
        with suppress(NoPath):
            await body.walk_to(nearest, within=IN_VIEW / 2)
        await self.look_round(nearest)

    async def look_round(self, place: Vec3) -> None:
        """The bot has come as near as it can. What it does not see round there is gone."""
        await self._bot.sleep(1)
        for uuid, own in self._book.own_out_of_view().items():
            if Vec3(*own.position).distance_to(place) <= IN_VIEW / 2:
                self._book.give_up(uuid)

    def _is_from_a_death(self, position: Vec3) -> bool:
        return any(is_flung_from(grave, position) for grave in self._graves)

    def _is_to_fetch(self, position: Vec3) -> bool:
        is_near = position.block in self._area or self._is_from_a_death(position)
        return is_near and self._is_mine(position.block)
