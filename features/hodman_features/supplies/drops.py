"""The items that fall round a site, which vanish after five minutes."""

from __future__ import annotations

from collections import Counter

from hodman import Body, Bot, Box
from hodman.body.gleaning import glean, has_room_for
from hodman.world import Entity

_MARGIN = 4
_OVERDUE_SECONDS = 150.0


class Drops:
    def __init__(self, bot: Bot, site: Box) -> None:
        self._bot = bot
        self._area = site.grown(_MARGIN)
        self._seen_at: dict[int, float] = {}
        self._out_of_reach: set[int] = set()

    def lying(self) -> list[Entity]:
        now = self._bot.runtime.now
        drops = [
            each for each in self._bot.world.entities.values() if each.kind == "item" and self._is_ours(each)
        ]
        self._seen_at = {drop.id: self._seen_at.get(drop.id, now) for drop in drops}
        self._out_of_reach &= self._seen_at.keys()
        return drops

    def waiting(self) -> list[Entity]:
        return [drop for drop in self.lying() if drop.id not in self._out_of_reach]

    def without_room(self) -> list[Entity]:
        return [drop for drop in self.waiting() if not has_room_for(self._bot.context, drop)]

    def is_overdue(self) -> bool:
        return any(
            self._bot.runtime.now - self._seen_at[drop.id] > _OVERDUE_SECONDS for drop in self.waiting()
        )

    def try_again(self) -> None:
        self._out_of_reach.clear()

    def count(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for drop in self.lying():
            counts[drop.item.name if drop.item else "items"] += drop.item.count if drop.item else 1
        return counts

    async def collect(self, body: Body) -> None:
        body.windows.close()
        context = self._bot.context
        left = await glean(
            context, body.legs, lambda drop: self._is_ours(drop) and drop.id not in self._out_of_reach
        )
        await self._bot.runtime.ticks(2)
        self._out_of_reach |= {drop.id for drop in left if has_room_for(context, drop)}

    def _is_ours(self, drop: Entity) -> bool:
        return drop.position.block in self._area
