"""Gets to the job's drops. The rounds fetch dug scaffolding, and this sees to whatever they leave."""

from __future__ import annotations

import math

from hodman import Vec3
from hodman.body import cells_touching
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import Drops, Storeroom, is_scaffolding

_WITHIN_REACH, _LEVEL = 3.0, 4.0
# How far out of a pit its drops fall where it breaks into a cave.
_CAVE_MOUTH = 6


class Gleaner:
    def __init__(self, place: Workplace, room: Storeroom, drops: Drops) -> None:
        # Whether a round has ended on the level of the chests.
        self.has_come_down = False
        self._place, self._room, self._drops, self._me = place, room, drops, place.bot.me

    async def begin(self) -> None:
        """Without setting off, which out of a pit would take a pillar and a climb back."""
        drops = self._drops
        if drops.lying() or drops.left_behind:
            await self._go_round()
        if not self._room.has_set_off and self.has_room_for_some():
            # To climb nowhere is to come to a halt.
            await self._place.access.climb_to(())
            self._room.announce("picking up drops")
            await drops.collect(self._place.body, is_last_try=False)

    def has_room_for_some(self) -> bool:
        return len(self._drops.without_room()) < len(self._drops.waiting())

    async def walk(self) -> None:
        drops = self._drops
        if drops.left_behind and self._place.bot.inventory.free_slots:
            await self._go_back()
        if self.has_room_for_some():
            places = (self._me.position, *(drop.position for drop in drops.waiting()))
            if not all(map(self._is_down_a_pit, places)):
                await self._room.set_off()
            self._room.announce("picking up drops")
            await drops.collect(self._place.body)

    async def climb(self) -> None:
        place, drops = self._place, self._drops
        while heap := drops.next_to_climb_for():
            place.body.windows.close()
            self._room.announce("climbing up for dropped items")
            # One in a nook, between leaves or on a beam, can be had only from the edge of the next cell.
            is_again = drops.was_climbed_for(heap[0])
            places = {
                cell: drop for drop in heap for cell in cells_touching(drop.position, at_a_stretch=is_again)
            }
            if await place.access.climb_to(places.keys(), thrifty=all(map(is_scaffolding, heap))):
                drops.note_climb([places.get(self._me.position.block, heap[0])])
                await drops.collect(place.body, within=_WITHIN_REACH)
            elif not (is_again and await place.access.dig_down_beside(heap[0].position)):
                drops.note_climb(heap)
            self._room.has_set_off = False

    async def _go_round(self) -> None:
        place, start = self._place, self._me.position
        place.body.windows.close()
        self._room.announce("picking up drops")
        self._drops.give_up(await place.access.fetch_drops())
        if (end := self._me.position) != start:
            self._room.has_set_off = False
            self.has_come_down = any(abs(end.y - at.y) < _LEVEL for at in place.options.protected)

    async def _go_back(self) -> None:
        """A plain walk into a pit may have no way back."""
        place, room, drops = self._place, self._room, self._drops
        room.announce("going back for drops")
        places = [Vec3(*own.position) for own in drops.left_behind.values()]
        if not all(map(self._is_down_a_pit, places)):
            await room.set_off()
            await drops.go_back(place.body)
            return
        place.body.windows.close()
        nearest = min(places, key=self._me.position.distance_to)
        await place.access.climb_to(cells_touching(nearest))
        room.has_set_off = False
        await drops.look_round(nearest)

    def _is_down_a_pit(self, point: Vec3) -> bool:
        place = self._place
        level = min((chest.y for chest in place.options.protected), default=-math.inf)
        is_in_the_site = point.block in place.site.box.grown(_CAVE_MOUTH)
        return place.options.obstacles.clears and is_in_the_site and point.y < level - 2
