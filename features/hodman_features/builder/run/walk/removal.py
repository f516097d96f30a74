"""Takes scaffolding down, one piece at a time and from its top, so that the bot comes down with the last."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection

from hodman.body import Order
from hodman.foresight import Loss, Peril, can_catch
from hodman.placement import Plan
from hodman_features.builder.run.walk.drops import DugScaffolding
from hodman_features.builder.run.walk.navigator import Navigator, connected_parts
from hodman_features.builder.run.walk.route import Move, Route
from hodman_features.builder.run.walk.stances import Work
from hodman_features.builder.run.walk.surroundings import Surroundings
from hodman_protocol.geometry import BlockPos, Box, Face

# A dig that works uses up little of a cell's tries, as scaffolding may go there again and again.
_MOST_TRIES, _A_SUCCESS = 3, 0.8
_IN_THE_WAY, UNDER_A_PERIL = 8, 2
CARRY_OFF = (Peril.HOPPER, Peril.STREAM)
_FROM_THE_GROUND = 5
# From so far above its way out, the bot is aloft.
_A_CLIMB = 4
# In choosing the next piece, each block of height counts as this many blocks nearer.
_HEIGHT_FIRST = 2.0


class ScaffoldRemover:
    def __init__(self, surroundings: Surroundings, navigator: Navigator, drops: DugScaffolding) -> None:
        self._surroundings, self._navigator, self._drops = surroundings, navigator, drops
        self._place, self._me = surroundings.place, surroundings.me
        # Never given back in full, so that it ends.
        self._tries: defaultdict[BlockPos, float] = defaultdict(float)

    async def take_down_all(self, but_over: Collection[BlockPos] = ()) -> None:
        columns = {cell[::2] for cell in but_over}
        self._tries.clear()
        await self._take_down(lambda cell: cell[::2] not in columns, and_way_out=True)

    async def take_down_indoors(self) -> None:
        """Only what would be shut in. The rest costs less at the end, in one round."""
        if self._surroundings.scaffold:
            await self._place.bot.runtime.work(self._surroundings.finished.explore())
        await self._take_down(self._surroundings.will_be_shut_in, and_way_out=False)

    async def take_down_aloft(self) -> None:
        """What is near the bot and high up, before it leaves. Later each piece would take a climb."""
        x, y, z = self._me.position
        lowest = max(self._surroundings.site.low.y + _FROM_THE_GROUND, y - 3)

        def is_near(cell: BlockPos) -> bool:
            return lowest <= cell.y <= y + 3 and math.hypot(cell.x - x, cell.z - z) <= _IN_THE_WAY

        await self._take_down(is_near, and_way_out=False)

    async def pick_up_before_coming_down(self) -> None:
        await self._in_use()
        way_out = self._navigator.way_out
        if way_out is not None and way_out.end.y < self._me.position.y - _A_CLIMB:
            await self._drops.pick_up_aloft()

    async def take_down_round(self, cell: BlockPos) -> bool:
        """What may be in the way of work there. False if none came down."""
        before = self._surroundings.scaffold
        await self._take_down(lambda each: math.dist(each, cell) <= _IN_THE_WAY, and_way_out=False)
        return not before <= self._surroundings.scaffold

    async def take_down_over(self, peril: BlockPos) -> None:
        """Before something is placed there that would take its drops, or bar the way to it."""
        lowest = peril.y - UNDER_A_PERIL
        await self._take_down(
            lambda cell: cell.y >= lowest and math.dist(cell[::2], peril[::2]) <= _IN_THE_WAY,
            and_way_out=False,
        )

    async def take_down(self, cells: Collection[BlockPos]) -> None:
        await self._take_down(cells.__contains__, and_way_out=False)

    def has_left_some_indoors(self) -> bool:
        way_out = self._navigator.way_out
        loose = self._surroundings.scaffold.difference(way_out.floors if way_out else ())
        return any(
            self._surroundings.will_be_shut_in(cell) and self._tries[cell] < _MOST_TRIES for cell in loose
        )

    def forget_what_never_stood(self) -> None:
        """A dropped click, or a killed run, leaves a cell in the ledger with nothing in it."""
        state, claims = self._place.state, self._place.claims
        for cell in state.ledger.scaffold.keys() - state.props - state.clicked:
            if claims.may_remove(cell):
                self._navigator.follower.strike_off(cell)

    async def _take_down(self, is_due: Callable[[BlockPos], bool], *, and_way_out: bool) -> None:
        piece: set[BlockPos] = set()
        while standing := {cell for cell in self._surroundings.scaffold if self._tries[cell] < _MOST_TRIES}:
            piece &= standing
            if not (piece or any(map(is_due, standing))):
                return
            if not piece:
                way_out = self._navigator.way_out
                is_down = way_out is not None and way_out.floors.isdisjoint(standing) and not way_out.built
                await self._drops.pick_up(far_too=and_way_out and is_down)
                if and_way_out and not is_down:
                    await self.pick_up_before_coming_down()
            in_use = await self._in_use()
            if not piece:
                loose = connected_parts(standing - in_use)
                piece = next(
                    iter(sorted((part for part in loose if any(map(is_due, part))), key=self._urgency)), set()
                )
            if loose_cells := piece - in_use:
                await self._remove(max(loose_cells, key=self._order), loose_cells)
            elif (
                (piece or (and_way_out and any(map(is_due, in_use & standing))))
                and self._navigator.way_out is not None
                and in_use & standing
            ):
                await self._come_down(self._navigator.way_out, standing)
            else:
                return

    async def _in_use(self) -> frozenset[BlockPos]:
        navigator = self._navigator
        await self._place.body.legs.land()
        await navigator.make_way_out()
        floors = navigator.way_out.floors if navigator.way_out else frozenset()
        scaffold = self._surroundings.scaffold
        # A pillar under a floor comes down from its top, as what that covers may not be in sight.
        cells = [cell for cell in floors & scaffold if self._tries[cell] < _MOST_TRIES]
        for cell in cells:
            if (below := cell.step(Face.DOWN)) in scaffold and below not in floors:
                cells.append(below)
        return floors.union(cells)

    async def _remove(self, cell: BlockPos, piece: set[BlockPos]) -> None:
        navigator, follower = self._navigator, self._navigator.follower
        self._tries[cell] += 1
        plan = self._place.body.hands.plan_for(Order(cell, None))
        if not isinstance(plan, Plan):
            return
        losses = self._surroundings.losses(cell)
        if losses and await self._catch(cell, losses):
            self._tries[cell] -= _A_SUCCESS
            return
        losses = [each for each in losses if each.peril is not Peril.HOLE]
        # One block is a smaller harm gone than left standing, unless it would end up in somebody's machine.
        if losses and (self._tries[cell] < _MOST_TRIES or any(each.peril in CARRY_OFF for each in losses)):
            return
        if cell in self._surroundings.underfoot or not follower.can_dig(cell):
            found = await navigator.get_near(Work(plan, insists=True, later=sorted(piece)), ())
            if found is None:
                for each in piece:
                    self._tries[each] += 1
                return
            stance, rest = found
            if not await follower.walk(rest, stance.feet):
                return
        if await follower.dig(cell):
            self._tries[cell] -= _A_SUCCESS
        await navigator.sweep(navigator.way_out.floors if navigator.way_out else self._surroundings.scaffold)

    async def _catch(self, cell: BlockPos, losses: list[Loss]) -> bool:
        """Dig it from on top, or from so near that the drop is picked up as it falls."""
        follower = self._navigator.follower
        if follower.would_lose_drop(cell) or not follower.can_dig(cell):
            around = Box(cell.offset(-1, -2, -1), cell.offset(1, 0, 1))
            places = [each for each in around if can_catch(each.floor_centre, cell, losses)]
            if not await self._navigator.climb_to([cell, *places], thrifty=losses[0].peril is Peril.HOLE):
                return False
        if cell in self._surroundings.scaffold and not follower.would_lose_drop(cell):
            await follower.dig(cell)
        return cell not in self._surroundings.scaffold

    async def _come_down(self, way_out: Route, standing: set[BlockPos]) -> None:
        """Go along the way out until some of its scaffolding is behind, while that is still in reach."""
        steps = way_out.steps
        first = next(number for number, step in enumerate(steps) if step.floor in standing)
        last = min(first + 1, len(steps) - 1)
        while last + 1 < len(steps) and Move.DIG_DOWN is steps[last].move is steps[last + 1].move:
            last += 1
        self._tries[steps[first].floor] += 1
        if await self._navigator.follow(Route(steps[: last + 1])):
            await self._navigator.sweep(Route(steps[last:]).floors)

    def _urgency(self, piece: set[BlockPos]) -> float:
        """The nearest first, but the higher ones sooner, as the lower ones may be the way to them."""
        top = max(piece, key=self._order)
        return self._me.position.distance_to(top.centre) - _HEIGHT_FIRST * top.y

    def _order(self, cell: BlockPos) -> tuple[int, float, BlockPos]:
        return cell.y, self._me.position.distance_to(cell.centre), cell
