"""Takes scaffolding down, one piece at a time and from its top, so that the bot comes down with the last."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection

from hodman.body import Order
from hodman.foresight import Loss, Peril, can_catch
from hodman.placement import Plan
from hodman_features.builder.run.walk.descent import SAME_CLIMB, STOREY, Descent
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
# Pieces whose tops are this near in height are taken in any order, and a pillar so many blocks at a time.
_SAME_LEVEL, _A_STRETCH = 2, 3


class ScaffoldRemover:
    def __init__(self, surroundings: Surroundings, navigator: Navigator, drops: DugScaffolding) -> None:
        self._surroundings, self._navigator, self._drops = surroundings, navigator, drops
        self.descent = Descent(surroundings, navigator)
        self._place, self._me = surroundings.place, surroundings.me
        # Never given back in full, so that it ends.
        self._tries: defaultdict[BlockPos, float] = defaultdict(float)

    async def take_down_all(self, but_over: Collection[BlockPos] = ()) -> None:
        """Level by level from the top, with the drops of each. What is off the way gets its own climb."""
        columns, navigator, descent = {cell[::2] for cell in but_over}, self._navigator, self.descent
        is_down, in_use, put_off = False, frozenset[BlockPos](), set[BlockPos]()
        self._tries.clear()
        while standing := {cell for cell in self._standing() if cell[::2] not in columns}:
            if is_down:
                await self._drops.pick_up(far_too=in_use.isdisjoint(standing) and not navigator.owes_blocks)
            in_use = await self._in_use()
            way_out, here = navigator.way_out, self._me.position
            near = {cell for cell in standing if math.dist(cell[::2], here[::2]) <= SAME_CLIMB}
            near = near - put_off | standing & in_use
            is_down = way_out is None or here.y <= way_out.end.y + STOREY
            if is_down and not self._surroundings.refuge and await descent.climb_for_an_old_drop():
                is_down = False
                continue
            if is_a_new_climb := is_down or not near:
                near = standing
                put_off.clear()
            level = _top(near) - (STOREY if is_a_new_climb else _SAME_LEVEL)
            drops = [each for each in descent.drops_aloft() if is_a_new_climb or each.position.y > level]
            pieces = self._pieces_from(level, near - in_use, standing)
            if drops and not is_down:
                await descent.fetch(drops)
            elif pieces and is_a_new_climb:
                await self._remove_top(min(pieces, key=self._urgency))
            elif pieces:
                put_off |= await self._remove_in_passing(min(pieces, key=self._urgency))
            elif way_out is not None and not way_out.floors.isdisjoint(standing):
                await self._come_down(way_out, standing)
            else:
                return

    async def take_down_indoors(self) -> None:
        """Only what would be shut in. The rest costs less at the end, in one round."""
        if self._surroundings.scaffold:
            await self._place.bot.runtime.work(self._surroundings.finished.explore())
        await self._take_down(self._is_due_indoors)

    async def take_down_aloft(self) -> None:
        """What is near the bot and high up, before it leaves. Later each piece would take a climb."""
        x, y, z = self._me.position
        lowest = max(self._surroundings.site.low.y + _FROM_THE_GROUND, y - 3)

        def is_near(cell: BlockPos) -> bool:
            return lowest <= cell.y <= y + 3 and math.hypot(cell.x - x, cell.z - z) <= _IN_THE_WAY

        # A long pillar would take the bot down with it.
        due = set[BlockPos]().union(
            *(each for each in connected_parts(self._standing()) if all(map(is_near, each)))
        )
        while due := due & self._standing():
            if not (pieces := connected_parts(due - await self._in_use())):
                return
            due -= await self._remove_in_passing(min(pieces, key=self._urgency))

    async def pick_up_before_coming_down(self) -> None:
        await self._in_use()
        way_out = self._navigator.way_out
        if way_out is not None and way_out.end.y < self._me.position.y - _A_CLIMB:
            await self._drops.pick_up_aloft()
            await self.descent.clear_this_level()

    async def take_down_round(self, cell: BlockPos) -> bool:
        """What may be in the way of work there. False if none came down."""
        before = self._surroundings.scaffold
        await self._take_down(lambda each: math.dist(each, cell) <= _IN_THE_WAY)
        return not before <= self._surroundings.scaffold

    async def take_down_over(self, peril: BlockPos) -> None:
        """Before something is placed there that would take its drops, or bar the way to it."""
        lowest = peril.y - UNDER_A_PERIL
        await self._take_down(
            lambda cell: cell.y >= lowest and math.dist(cell[::2], peril[::2]) <= _IN_THE_WAY,
        )

    async def take_down(self, cells: Collection[BlockPos]) -> None:
        await self._take_down(cells.__contains__)

    def has_left_some_indoors(self) -> bool:
        way_out = self._navigator.way_out
        loose = self._surroundings.scaffold.difference(way_out.floors if way_out else ())
        return any(self._is_due_indoors(cell) and self._tries[cell] < _MOST_TRIES for cell in loose)

    def forget_what_never_stood(self) -> None:
        """A dropped click, or a killed run, leaves a cell in the ledger with nothing in it."""
        state, claims = self._place.state, self._place.claims
        for cell in state.ledger.scaffold.keys() - state.props - state.clicked:
            if claims.may_remove(cell):
                self._navigator.follower.strike_off(cell)

    def _standing(self) -> set[BlockPos]:
        return {cell for cell in self._surroundings.scaffold if self._tries[cell] < _MOST_TRIES}

    def _is_due_indoors(self, cell: BlockPos) -> bool:
        """A hole far below is no reason to climb down, as it stays open."""
        is_far_below = cell.y < self._me.position.y - _IN_THE_WAY
        can_wait = is_far_below and self._surroundings.finished.is_open_to_outside(cell)
        return not can_wait and self._surroundings.will_be_shut_in(cell)

    async def _take_down(self, is_due: Callable[[BlockPos], bool]) -> None:
        piece: set[BlockPos] = set()
        while standing := self._standing():
            piece &= standing
            if not (piece or any(map(is_due, standing))):
                return
            if not piece:
                await self._drops.pick_up()
            in_use = await self._in_use()
            if not piece:
                due = (part for part in connected_parts(standing - in_use) if any(map(is_due, part)))
                piece = min(due, key=self._urgency, default=set())
            if loose_cells := piece - in_use:
                await self._remove(max(loose_cells, key=self._order), loose_cells)
            elif piece and (way_out := self._navigator.way_out) and not way_out.floors.isdisjoint(standing):
                await self._come_down(way_out, standing)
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

    def _pieces_from(
        self, level: float, loose: set[BlockPos], standing: set[BlockPos]
    ) -> list[set[BlockPos]]:
        """Those that reach so high. The bot does not leave its pillar for what can be dug from the ground."""
        way_out = self._navigator.way_out
        is_on_a_pillar = (
            way_out and way_out.steps[0].floor in standing and way_out.end.y < self._me.position.y
        )
        if way_out and is_on_a_pillar and _top(loose) < way_out.end.y + STOREY:
            return []
        return [piece for piece in connected_parts(loose) if _top(piece) >= level]

    async def _remove_top(self, piece: set[BlockPos]) -> None:
        if not await self._ride_down(piece):
            await self._remove(max(piece, key=self._order), piece)

    async def _remove_in_passing(self, piece: set[BlockPos]) -> set[BlockPos]:
        """Gives what has to be put off. That costs it none of its tries."""
        tries = {cell: self._tries[cell] for cell in piece}
        with self._navigator.side_trips_only():
            await self._remove_top(piece)
        if not piece <= self._surroundings.scaffold:
            return set()
        self._tries.update(tries)
        return piece

    async def _ride_down(self, piece: set[BlockPos]) -> bool:
        """Dig the top of a pillar from on it, if no more scaffolding is needed. That catches the drop."""
        top, way_out = max(piece, key=self._order), self._navigator.way_out
        is_low = way_out is not None and top.y < way_out.end.y + _FROM_THE_GROUND
        if is_low or self._tries[top] or not self._surroundings.world.state_id(*top.step(Face.DOWN)):
            return False
        self._tries[top] += 1 - _A_SUCCESS
        with self._navigator.side_trips_only():
            return await self._navigator.climb_to([top], may_build=False)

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
        last, end = min(first + 1, len(steps) - 1), min(first + _A_STRETCH, len(steps) - 1)
        while last < end and Move.DIG_DOWN is steps[last].move is steps[last + 1].move:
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


def _top(piece: set[BlockPos]) -> float:
    return max((cell.y for cell in piece), default=-math.inf)
