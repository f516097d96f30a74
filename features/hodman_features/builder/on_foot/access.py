"""Access on foot."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Collection, Sequence

from hodman.paths import Inside, NoPath, body_cells
from hodman.runtime import Task
from hodman_features.builder.access import Errand
from hodman_features.builder.on_foot.dismantler import Dismantler
from hodman_features.builder.on_foot.drops import Drops
from hodman_features.builder.on_foot.grounds import Grounds
from hodman_features.builder.on_foot.rigger import Rigger
from hodman_features.builder.on_foot.route import Route, Step
from hodman_features.builder.on_foot.stances import Stance
from hodman_features.builder.workplace import Workplace
from hodman_protocol.geometry import BlockPos

BAND = 3
# From further than this outside the site, the bot first walks to it like anyone else.
_FAR = 24


class OnFoot:
    band = BAND
    works_on_the_move = False

    def __init__(self, place: Workplace) -> None:
        self._place, self._me = place, place.bot.me
        self._grounds = Grounds(place)
        self._rigger = Rigger(self._grounds)
        self._dismantler = Dismantler(self._grounds, self._rigger)
        self._drops = Drops(place)
        self._walk: Task[None] | None = None
        self._ahead: Route | None = None
        # The cell that the way out starts in, the room that it needs and its floors.
        self._start: BlockPos | None = None
        self._room: frozenset[BlockPos] = frozenset()
        self._floors: frozenset[BlockPos] = frozenset()

    @property
    def travelling(self) -> bool:
        return self._walk is not None and not self._walk.done

    @property
    def keep_clear(self) -> Collection[BlockPos]:
        self._keep_way_out()
        journey = self._place.body.legs.journey
        return self._room.union(body_cells(self._me.position), journey.cells_ahead if journey else ())

    @property
    def footing(self) -> Collection[BlockPos]:
        ahead = self._ahead.floors if self._ahead and self.travelling else ()
        return self._floors.union(ahead, self._grounds.underfoot)

    async def approach(self, errand: Errand) -> BlockPos | None:
        await self._halt()
        await self._come_to_site(errand.plan.position)
        await self._dismantler.take_down_indoors()
        found = await self._rigger.get_near(errand.plan, errand.upcoming, errand.failed)
        if found is None:
            return None
        stance, rest = found
        self._ahead = Route(tuple(rest))
        self._note_way_out(stance.feet.block, body_cells(stance.feet))
        self._walk = self._place.body.scope.spawn(self._take_up(stance, rest))
        return stance.route.end.block

    async def step_out(self) -> None:
        await self._halt()
        await self._dismantler.take_down_indoors()
        await self._rigger.step_out()

    async def leave(self) -> bool:
        await self._halt()
        if self._grounds.scaffold:
            self._place.doing = "taking the scaffolding down"
            await self._come_to_site(min(self._grounds.scaffold))
            await self._dismantler.take_down_all()
        if await self._rigger.step_out():
            await self._drops.collect()
        self._place.doing = ""
        return await self._rigger.step_out()

    async def _halt(self) -> None:
        hands = self._place.body.hands
        hands.offer([])
        await self._place.bot.runtime.until(lambda: not (hands.in_flight or self.travelling), 30.0)
        self._start = None

    async def _come_to_site(self, target: BlockPos) -> None:
        here = self._me.position.block
        if here not in self._grounds.site.grown(_FAR) and math.dist(here[::2], target[::2]) > _FAR:
            with contextlib.suppress(NoPath):
                await self._place.body.legs.go(Inside(self._grounds.site.grown(_FAR // 2)), "the site")

    async def _take_up(self, stance: Stance, walk: Sequence[Step]) -> None:
        climber = self._rigger.climber
        if len(walk) > 1 and not await climber.walk(walk):
            self._start = None
        elif len(walk) == 1 or stance.feet != stance.route.end:
            await climber.shuffle(stance.feet)

    def _keep_way_out(self) -> None:
        """Look again if the bot is not where it meant to be."""
        here = self._me.position.offset(0, 1e-3, 0).block
        if not self.travelling and here != self._start and (self._me.on_ground or self._start is None):
            for _ in self._rigger.look_for_way_out():
                pass
            self._note_way_out(here, ())

    def _note_way_out(self, start: BlockPos, stance: Collection[BlockPos]) -> None:
        way_out = self._rigger.way_out
        self._start = start
        self._room = frozenset(self._grounds.needs_clear(way_out) if way_out else ()).union(stance)
        self._floors = way_out.floors if way_out else frozenset()
