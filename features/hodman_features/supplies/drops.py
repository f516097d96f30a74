"""The items that fall round a site, or where the bot died. They vanish after five minutes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress

from hodman import BlockPos, Body, Bot, Box, NoPath, Vec3
from hodman.body.picking_up import has_room_for, next_heap, pick_up_drops
from hodman.world import Entity
from hodman_features.supplies.kit import SCAFFOLDS
from hodman_features.survival import Survival
from hodman_features.survival.graves import is_flung_from

_MARGIN = 4
# What lies further out than this and behind a fence is more likely the owner's: an egg in a pen.
_CLIMBING_MARGIN = 1
_LIFE_SECONDS = 300.0
# The time to allow for fetching them: for a start, for each drop and each block of the way, and at most.
_SLACK, _A_DROP, _A_BLOCK, _MOST_SLACK = 45.0, 2.0, 0.7, 150.0
_CLIMBS = 2
# Every server shows dropped items from this near.
_IN_VIEW = 16


class Drops:
    def __init__(self, bot: Bot, site: Box, is_mine: Callable[[BlockPos], bool]) -> None:
        self._bot, self._is_mine = bot, is_mine
        self._site, self._climbable = site.grown(_MARGIN), site.grown(_CLIMBING_MARGIN)
        self._graves: list[Vec3] = []
        # By entity id.
        self._seen_at: dict[int, float] = {}
        self._out_of_reach: set[int] = set()
        self._climbs: Counter[int] = Counter()
        self._last_round: set[int] = set()
        self._in_view: list[Entity] = []
        # Where drops were last seen before the bot walked too far to see them, with when they fell.
        self.left_behind: dict[BlockPos, float] = {}

    def lying(self) -> list[Entity]:
        now, survival = self._bot.runtime.now, self._bot.feature(Survival)
        items = [each for each in self._bot.world.entities.values() if each.kind == "item"]
        self._graves = survival.unfinished_graves() if survival and items else []
        drops = list(filter(self._is_ours, items))
        self._note_those_out_of_view(drops)
        self._seen_at = {drop.id: self._seen_at.get(drop.id, now) for drop in drops}
        self._out_of_reach &= self._seen_at.keys()
        self._climbs = Counter({each: count for each, count in self._climbs.items() if each in self._seen_at})
        return drops

    def waiting(self) -> list[Entity]:
        return [drop for drop in self.lying() if drop.id not in self._out_of_reach]

    def without_room(self) -> list[Entity]:
        return [drop for drop in self.waiting() if not has_room_for(self._bot.context, drop)]

    def is_overdue(self) -> bool:
        """Whether it is time to break off for them. The later that is, the fewer the trips."""
        fallen = [(drop.position.block, self._seen_at[drop.id]) for drop in self.waiting()]
        fallen += self.left_behind.items()
        if not fallen:
            return False
        furthest = max(cell.centre.distance_to(self._bot.me.position) for cell, _ in fallen)
        slack = min(_MOST_SLACK, _SLACK + _A_DROP * len(fallen) + _A_BLOCK * furthest)
        return self._bot.runtime.now - min(since for _, since in fallen) > _LIFE_SECONDS - slack

    def worth_a_climb(self) -> list[Entity]:
        """What a death has left, and what lies out of reach. Dug scaffolding waits for the last round."""

        def is_worth_it(drop: Entity) -> bool:
            # Each climb to a grave may drop another single block of scaffolding there.
            is_dug = drop.item is not None and drop.item.name in SCAFFOLDS and drop.item.count == 1
            if self._is_from_a_death(drop) and not is_dug:
                return True
            if drop.id not in self._out_of_reach:
                return False
            if drop.item is None or drop.item.name in SCAFFOLDS:
                return drop.id in self._last_round
            return drop.position.block in self._climbable

        return [drop for drop in self.lying() if self._climbs[drop.id] < _CLIMBS and is_worth_it(drop)]

    def next_to_climb_for(self) -> list[Entity]:
        """Some that lie together. Each climb must be noted, so that there is an end to them."""
        drops = [drop for drop in self.worth_a_climb() if has_room_for(self._bot.context, drop)]
        return next_heap(drops, self._climbs, self._bot.me.position)

    def note_climb(self, drops: Iterable[Entity]) -> None:
        self._climbs.update(drop.id for drop in drops)

    def begin_last_round(self) -> None:
        """What these climbs drop is not climbed for, or there would be no end to it."""
        self._last_round = {drop.id for drop in self.lying()}
        self._out_of_reach.clear()
        self._climbs.clear()

    def count(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for drop in self.lying():
            counts[drop.item.name if drop.item else "items"] += drop.item.count if drop.item else 1
        return counts

    async def collect(self, body: Body, *, within: float | None = None) -> None:
        """With `within`, only those so near, even if they were out of reach before."""
        context, here = self._bot.context, self._bot.me.position

        def is_wanted(drop: Entity) -> bool:
            if within is not None:
                return self._is_ours(drop) and drop.position.distance_to(here) <= within
            return self._is_ours(drop) and drop.id not in self._out_of_reach

        body.windows.close()
        left = await pick_up_drops(context, body.legs, is_wanted, reversible=True)
        await self._bot.runtime.ticks(2)
        self.lying()
        self._out_of_reach |= {drop.id for drop in left if has_room_for(context, drop)}

    async def go_back(self, body: Body) -> None:
        """To within sight of the nearest of those that were left behind."""
        me = self._bot.me
        nearest = min(self.left_behind, key=lambda cell: cell.centre.distance_to(me.position), default=None)
        if nearest is None:
            return
        body.windows.close()
        with suppress(NoPath):
            await body.walk_to(nearest, within=_IN_VIEW / 2)
        await self._bot.sleep(1)
        self.lying()
        self.left_behind.pop(nearest, None)

    def _note_those_out_of_view(self, drops: list[Entity]) -> None:
        here, entities = self._bot.me.position, self._bot.world.entities
        for drop in self._in_view:
            if drop.id not in entities and drop.id not in self._out_of_reach:
                self.left_behind[drop.position.block] = self._seen_at[drop.id]
        self._in_view = drops
        self.left_behind = {
            cell: since
            for cell, since in self.left_behind.items()
            if cell.centre.distance_to(here) > _IN_VIEW
        }

    def _is_from_a_death(self, drop: Entity) -> bool:
        return any(is_flung_from(grave, drop.position) for grave in self._graves)

    def _is_ours(self, drop: Entity) -> bool:
        cell = drop.position.block
        return (cell in self._site or self._is_from_a_death(drop)) and self._is_mine(cell)
