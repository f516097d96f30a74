"""One round of the site for scaffolding and its drops: the cheapest next, and the high before the low.

A drop vanishes after five minutes, so every round also fetches those whose time is running out.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from operator import itemgetter
from typing import NamedTuple
from uuid import UUID

from hodman.body import cells_touching
from hodman.paths import WALK
from hodman_features.builder.run.walk.digging import ScaffoldDigger
from hodman_features.builder.run.walk.drops import DugScaffolding, Lying
from hodman_features.builder.run.walk.errands import (
    ON_FOOT_ONLY,
    PILLARS_ONLY,
    Choice,
    Dig,
    Errand,
    ErrandFinder,
    Fetch,
    score_of,
)
from hodman_features.builder.run.walk.headway import Headway
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.pieces import connected_parts, ends_of
from hodman_features.builder.run.walk.route import Route
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos

# An errand is put off once so many places for it have failed.
_MOST_PLACES = 3
# A way of more ticks than this is not set out on while a drop that may land here is still falling.
_LEAVING, _LANDING_SECONDS, _SAME_LEVEL = 40.0, 1.5, 4
_IN_PASSING, _CLOSE_BY = 3.0, 12.0
# In ticks: coming back for an errand, besides the climb.
_COMING_BACK = 150.0
_MOST_ENDS, _MOST_WAITS = 3, 6
# Room for these, and for those that lie about, is made besides that for the way down.
_A_FEW_BLOCKS = 24
# In ticks, for a jump down, once a way that had one has led to a dead end.
_NO_WAY_BACK = 400.0

# A drop by its id, or a cell to dig.
Key = UUID | BlockPos


def everything(_: object) -> bool:
    return True


def _nothing(_: object) -> bool:
    return False


class Aim(NamedTuple):
    # A piece with any such cell comes down whole.
    scaffolding: Callable[[BlockPos], bool] = _nothing
    drops: Callable[[Lying], bool] = _nothing
    # If this is set, it goes only where that takes no longer, and puts off the rest.
    most_ticks: float = math.inf
    # Columns to leave standing.
    but_over: Collection[tuple[int, ...]] = ()


class Round:
    def __init__(
        self,
        surroundings: Surroundings,
        navigator: Navigator,
        digger: ScaffoldDigger,
        drops: DugScaffolding,
        aim: Aim,
        headway: Headway,
    ) -> None:
        self._surroundings, self._navigator, self._aim = surroundings, navigator, aim
        self._digger, self._drops = digger, drops
        self._place, self._me = surroundings.place, surroundings.me
        self._runtime = surroundings.place.bot.runtime
        self._was_turned_back, self._waits = False, 0
        self._tried_close_by: set[Key] = set()
        # The pieces that it has started on.
        self._begun: set[BlockPos] = set()
        self._headway = headway
        # The feet cells that were of no use.
        self._ruled_out: dict[Key, set[BlockPos]] = {}

    async def make(self) -> None:
        navigator, is_fresh = self._navigator, False
        while (standing := self._standing()) is not None:
            await self._place.body.legs.land()
            if await self._makes_room(standing):
                is_fresh = False
                continue
            start = navigator.way_out.steps[0].cell if is_fresh and navigator.way_out else None
            if start != self._me.position.block:
                await navigator.make_way_out()
            is_fresh = True
            drops, are_urgent = self._drops_to_fetch()
            pieces = [] if are_urgent else self._pieces(standing)
            errands = self._errands(pieces, drops)
            way_down = None if are_urgent else self._way_down(standing)
            choice = await self._choose(errands, self._score_of(way_down))
            if await self._waits_for_a_landing(choice.route if choice else None):
                continue
            is_timed = bool(drops) and not pieces
            began, lying = self._runtime.now, is_timed and len(self._drops.lying())
            if await self._tries_one_close_by(errands, pieces, drops, choice.route if choice else way_down):
                is_fresh = False
            elif choice:
                await self._run(choice, errands[choice.errand], pieces)
            elif way_down and navigator.way_out:
                is_fresh = False
                await self._digger.come_down(way_down, navigator.way_out)
            elif (drops or pieces) and not self._is_in_passing:
                is_fresh = False
                await self._do_the_hard_way(drops, pieces)
            else:
                return
            if is_timed:
                self._place.state.fetching.note(self._runtime.now - began, lying - len(self._drops.lying()))

    @property
    def _is_in_passing(self) -> bool:
        return self._aim.most_ticks < math.inf

    async def _makes_room(self, standing: set[BlockPos]) -> bool:
        """While there is still enough for the pillar that the bot comes down by."""
        descent = max(0, self._me.position.block.y - self._surroundings.ground_y)
        count = min(len(standing), descent + _A_FEW_BLOCKS)
        return self._aim.scaffolding is everything and await self._navigator.stock.make_room(count)

    def _standing(self) -> set[BlockPos] | None:
        """None if the round is over."""
        aim = self._aim
        standing = {cell for cell in self._digger.standing() if cell[::2] not in aim.but_over}
        self._begun &= standing
        lying = self._drops.lying()
        self._headway.note(standing | self._surroundings.scaffold_out_of_view, len(lying))
        if self._headway.is_going_in_circles:
            return None
        has_drops = any(map(aim.drops, lying))
        return standing if has_drops or self._begun or any(map(aim.scaffolding, standing)) else None

    def _pieces(self, standing: set[BlockPos]) -> list[set[BlockPos]]:
        """Those that are due, and no part of the way out."""
        loose = standing - self._digger.in_use()
        return connected_parts(loose, lambda cell: cell in self._begun or self._aim.scaffolding(cell))

    def _drops_to_fetch(self) -> tuple[list[Lying], bool]:
        """And whether their time is running out."""
        if not self._is_in_passing and (urgent := self._drops.running_out()):
            here = self._me.position
            near = [drop for drop in self._drops.lying() if drop.point.distance_to(here) < _IN_PASSING]
            return [*urgent, *(drop for drop in near if drop.has_landed and drop not in urgent)], True
        return [drop for drop in self._drops.lying() if drop.has_landed and self._aim.drops(drop)], False

    def _errands(self, pieces: list[set[BlockPos]], drops: list[Lying]) -> dict[Errand, Key]:
        errands: dict[Errand, Key] = {Fetch(drop.point): drop.uuid for drop in drops}
        for piece in pieces:
            errands |= {Dig(self._surroundings, end, piece): end for end in ends_of(piece)[:_MOST_ENDS]}
        for errand, key in errands.items():
            errand.ruled_out = self._ruled_out.setdefault(key, set())
        return errands

    async def _choose(self, errands: Collection[Errand], to_beat: float) -> Choice | None:
        prices = PILLARS_ONLY if self._navigator.stock.block and not self._is_in_passing else ON_FOOT_ONLY
        prices = prices._replace(drop=_NO_WAY_BACK) if self._was_turned_back else prices
        hopeful = [errand for errand in errands if len(errand.ruled_out) < _MOST_PLACES]
        finder = ErrandFinder(self._surroundings, prices, self._aim.most_ticks)
        choice = await self._runtime.work(finder.best(hopeful, to_beat))
        if choice and not self._headway.has_stood.isdisjoint(choice.route.built):
            # Two pillars could each be put up again to get at the other. Any walk is better than that.
            prices = prices._replace(pillar=None)
            finder = ErrandFinder(self._surroundings, prices, self._aim.most_ticks)
            choice = await self._runtime.work(finder.best(hopeful, to_beat)) or choice
        return choice

    def _way_down(self, standing: set[BlockPos]) -> Route | None:
        """The next stretch of the way out, if scaffolding that is due lies on that."""
        way_out, aim = self._navigator.way_out, self._aim
        if way_out is None or self._is_in_passing:
            return None
        in_use = self._digger.in_use() & standing
        is_due = not self._begun.isdisjoint(in_use) or (aim.scaffolding is everything and in_use)
        return self._digger.next_stretch(way_out, standing) if is_due else None

    def _score_of(self, way_down: Route | None) -> float:
        return score_of(WALK * len(way_down.steps), way_down.end.y) if way_down else math.inf

    async def _tries_one_close_by(
        self, errands: dict[Errand, Key], pieces: list[set[BlockPos]], drops: list[Lying], route: Route | None
    ) -> bool:
        """Before the bot goes down past it. A lean or a short bridge may save the climb back."""
        if route is None or self._is_in_passing:
            return False
        here, lowest = self._me.position, min(step.point.y for step in route.steps) + _SAME_LEVEL
        close = [
            (errand.at.centre.distance_to(here), key)
            for errand, key in errands.items()
            if min(errand.level, here.y) > lowest and key not in self._tried_close_by
        ]
        distance, key = min(close, key=itemgetter(0), default=(math.inf, None))
        if key is None or distance > _CLOSE_BY:
            return False
        self._tried_close_by.add(key)
        most_ticks = score_of(_COMING_BACK, lowest - here.y)
        if isinstance(key, UUID):
            point = next(drop.point for drop in drops if drop.uuid == key)
            if await self._navigator.climb_to(cells_touching(point), thrifty=True, most_ticks=most_ticks):
                await self._drops.wait_for(key)
        else:
            self._begun |= (piece := next(piece for piece in pieces if key in piece))
            await self._digger.remove(piece, most_ticks=most_ticks)
        return True

    async def _waits_for_a_landing(self, route: Route | None) -> bool:
        y = self._me.position.y
        if route is not None and route.cost < _LEAVING and route.end.y > y - 2:
            return False

        def are_down() -> bool:
            falling = (drop for drop in self._drops.lying() if not drop.has_landed and self._aim.drops(drop))
            return not any(route is None or drop.point.y > y - _SAME_LEVEL for drop in falling)

        if self._waits >= _MOST_WAITS or are_down():
            return False
        await self._runtime.until(are_down, _LANDING_SECONDS)
        self._waits += 1
        return True

    async def _run(self, choice: Choice, key: Key, pieces: list[set[BlockPos]]) -> None:
        errand, navigator = choice.errand, self._navigator
        errand.ruled_out.add(choice.place)
        self._waits = 0
        digs = key if isinstance(key, BlockPos) else None
        self._was_turned_back = not await navigator.go_on_errand(choice.route, digs)
        if self._was_turned_back:
            return
        if isinstance(key, UUID):
            await self._drops.wait_for(key)
            return
        self._begun |= (piece := next(piece for piece in pieces if key in piece))
        await self._digger.dig_from_here(key, piece)
        if key not in self._surroundings.scaffold:
            del self._ruled_out[key]

    async def _do_the_hard_way(self, drops: list[Lying], pieces: list[set[BlockPos]]) -> None:
        """What no search has got to: with bridges, or leaning over an edge."""
        left: dict[BlockPos, Lying | set[BlockPos]] = {drop.point.block: drop for drop in drops}
        left |= {self._digger.first_of(piece): piece for piece in pieces}
        here = self._me.position
        first = left[min(left, key=lambda at: score_of(WALK * here.distance_to(at.centre), at.y))]
        if isinstance(first, Lying):
            await self._drops.last_try(first)
        else:
            self._begun |= first
            await self._digger.remove(first)
