"""The way down from a tall build, with the drops of dug scaffolding fetched level by level.

One that is passed by costs a climb of its own later, and its five minutes may run out first.
"""

from __future__ import annotations

import math
from collections import Counter

from hodman.body import cells_touching, has_room_for, is_within_pick_up, next_heap
from hodman.world import Entity
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.route import Route
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import Vec3

# The bot comes down so far between two looks round. Within so much of the ground it is not aloft.
STOREY = 4
# What is further off sideways belongs to another part of the build.
SAME_CLIMB = 24.0
_LANDED_SECONDS, _PICK_UP_SECONDS, _OLD_SECONDS = 0.8, 0.5, 120.0
_SAME_PLACE = 4.0
_MOST_ROUNDS = 200


class Descent:
    def __init__(self, surroundings: Surroundings, navigator: Navigator) -> None:
        self._surroundings, self._navigator = surroundings, navigator
        self._place, self._bot, self._me = surroundings.place, surroundings.place.bot, surroundings.me
        # By entity id.
        self._sought: set[int] = set()
        self._climbed_for: set[int] = set()
        # On a steep roof each block that is put up for one drop may leave the next.
        self._built_for: list[Vec3] = []

    async def come_down(self) -> None:
        """Along the way out, until the ground is near."""
        navigator, me = self._navigator, self._me
        for _ in range(_MOST_ROUNDS):
            await self._place.body.legs.land()
            await navigator.make_way_out()
            way_out, y = navigator.way_out, me.position.y
            if way_out is None or way_out.end.y >= y - STOREY:
                return
            if await self.clear_this_level():
                continue
            last = next(number for number, step in enumerate(way_out.steps) if step.point.y <= y - STOREY)
            if not await navigator.follow(Route(way_out.steps[: last + 1])):
                return

    async def clear_this_level(self) -> bool:
        """False if no drop lay there."""
        y, count = self._me.position.y, len(self._sought)
        for _ in range(_MOST_ROUNDS):
            if not (drops := [drop for drop in self.drops_aloft() if abs(drop.position.y - y) <= STOREY]):
                break
            await self.fetch(drops)
        return len(self._sought) > count

    def drops_aloft(self) -> list[Entity]:
        """Those that have come to rest well above the end of the way out, and have not been gone for."""
        way_out, here = self._navigator.way_out, self._me.position
        return [
            drop
            for drop in self._lying_for(_LANDED_SECONDS)
            if way_out and drop.id not in self._sought and drop.position.y > way_out.end.y + STOREY
            if math.dist(drop.position[::2], here[::2]) <= SAME_CLIMB
        ]

    async def climb_for_an_old_drop(self) -> bool:
        """The highest that may not outlast the taking down of the rest. False if there is none."""
        old = [drop for drop in self._lying_for(_OLD_SECONDS) if drop.id not in self._climbed_for]
        if not old:
            return False
        drop = max(old, key=lambda each: each.position.y)
        self._climbed_for.add(drop.id)
        if await self._navigator.climb_to(cells_touching(drop.position), thrifty=True):
            await self._bot.runtime.until(lambda: drop.id not in self._bot.world.entities, _PICK_UP_SECONDS)
            # Those round it are near again.
            self._sought.difference_update(each.id for each in old)
        return True

    def _lying_for(self, seconds: float) -> list[Entity]:
        context, names = self._bot.context, self._surroundings.state.scaffold_drops
        return [
            drop
            for drop in context.drops.own()
            if drop.item and drop.item.name in names
            if context.drops.fell_at(drop) <= self._bot.runtime.now - seconds
            if has_room_for(context, drop) and self._place.claims.gleans(drop.position.block)
        ]

    async def fetch(self, drops: list[Entity]) -> None:
        """One of these, or all that lie round the nearest if none of them can be got to."""
        heap, entities = next_heap(drops, Counter(), self._me.position), self._bot.world.entities
        places = {cell: drop for drop in heap for cell in cells_touching(drop.position)}
        scaffold, at = self._surroundings.scaffold, heap[0].position
        may_build = all(at.distance_to(each) > _SAME_PLACE for each in self._built_for)
        with self._navigator.side_trips_only():
            is_there = await self._navigator.climb_to(places.keys(), thrifty=True, may_build=may_build)
        if not self._surroundings.scaffold <= scaffold:
            self._built_for.append(at)
        if is_there:
            feet = self._me.position
            heap = [drop for drop in heap if is_within_pick_up(feet, drop.position)]
            heap = heap or [places.get(feet.block, drops[0])]
            await self._bot.runtime.until(
                lambda: not any(drop.id in entities for drop in heap), _PICK_UP_SECONDS
            )
        self._sought.update(drop.id for drop in heap)
