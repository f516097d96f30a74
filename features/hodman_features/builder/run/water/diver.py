"""Goes from stop to stop until a set of tasks is done, and comes up for air in between."""

from __future__ import annotations

import math
from collections.abc import Awaitable, Callable, Generator, Iterator
from itertools import islice

from hodman.body import Order, Outcome
from hodman.paths import SPARE_AIR, Dry, Inside, Near, NoPath, Path, air_for
from hodman.placement import Hindrance, Plan
from hodman.world import FULL_AIR
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.run.click_log import ClickLog
from hodman_features.builder.run.water.stops import Stop, StopFinder, surface_over
from hodman_features.builder.run.water.tasks import UNREACHABLE, Goal, Tasks
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Box

# From further off than this, the bot first goes to the place like anyone else.
_FAR, _NEAR = 14, 7
_OFFERS, _IDLE_TICKS, _THINKING_TICKS = 3, 8, 30
# After so many in a row, the rest is taken to be as far out of reach.
_MOST_VAIN_SEARCHES = 8
_NO_WAY = Why(Reason.UNREACHABLE, "I can't find a way to the water there")
_PUTTING_TICKS = 30
_LANDING_SECONDS, _BREATH_SECONDS = 10.0, 10.0
_PLANS_A_SLICE, _MOST_PLANS = 16, 160

# Fetches what the order needs, or with None sees to any errand. False if the item cannot be had.
Provide = Callable[[Tasks, BlockPos | None], Awaitable[bool]]


class Diver:
    def __init__(self, place: Workplace, click_log: ClickLog) -> None:
        self._place, self._click_log = place, click_log
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._legs, self._hands = place.body.legs, place.body.hands
        self._to_air: Path | None = None
        self._vain_searches = 0

    async def carry_out(self, tasks: Tasks, provide: Provide) -> None:
        """What cannot be done ends up in `tasks.failed`. The bot may be left under water."""
        tasks.prune()
        self._vain_searches = 0
        while tasks.goals and not self._place.state.stopped:
            await provide(tasks, None)
            ready, lacking, stuck = await self._runtime.work(self._sort_out(tasks))
            if ready:
                await self._make_a_stop(tasks, ready)
            elif lacking:
                await self.catch_breath()
                if not await provide(tasks, lacking[0]):
                    tasks.give_up(lacking, Why(Reason.NO_MATERIAL))
            else:
                tasks.give_up(stuck, Why(Reason.UNSUPPORTED))
            tasks.prune()

    async def catch_breath(self) -> None:
        me, legs, path = self._me, self._legs, self._to_air
        if me.may_fly:
            return
        self._to_air = None
        if me.is_under_water and path is not None and math.dist(path.points[0], me.position) < 1:
            await legs.finish(legs.follow(path))
        if me.is_under_water and (path := await legs.find_path(Dry(self._world, 1), dives=True)):
            await legs.finish(legs.follow(path))
        await self._runtime.until(lambda: me.air >= FULL_AIR, _BREATH_SECONDS)

    async def swim_to(self, cell: BlockPos) -> bool:
        """By a way that is known to be short, and stay there."""
        legs = self._legs
        path = await legs.find_path(Near(cell), dives=not self._me.may_fly)
        if path is not None and air_for(self._world, path.points) + 2 * SPARE_AIR > self._me.air:
            await self.catch_breath()
            path = await legs.find_path(Near(cell), dives=not self._me.may_fly)
        if path is None:
            return False
        await legs.finish(journey := legs.follow(path))
        return journey.failure is None

    async def put(self, cell: BlockPos, goal: Goal) -> bool:
        """From where the bot is, though that shuts its way to air."""
        tasks, hands = Tasks(self._place, {cell: goal}, 0), self._hands
        for _ in range(_PUTTING_TICKS):
            hands.offer(self._clicks(tasks, list(tasks.goals), frozenset()))
            await self._runtime.ticks()
            self._settle(tasks)
            if not tasks.goals:
                break
        hands.offer([])
        return not (tasks.goals or tasks.failed)

    async def _make_a_stop(self, tasks: Tasks, ready: dict[BlockPos, Plan]) -> None:
        me = self._me
        nearest = min(ready, key=lambda cell: math.dist(cell, me.position))
        if self._vain_searches >= _MOST_VAIN_SEARCHES or not await self._come_near(nearest):
            tasks.give_up(tasks.goals, UNREACHABLE if self._vain_searches else _NO_WAY)
            return
        await self._legs.land()
        can_breathe = me.may_fly or not me.is_under_water
        stop = await self._runtime.work(StopFinder(self._place, tasks).best(ready, is_thorough=can_breathe))
        if isinstance(stop, list):
            await self.catch_breath()
            if can_breathe or me.is_under_water:
                self._vain_searches += 1
                tasks.give_up(stop, UNREACHABLE)
        elif stop.air_needed > me.air:
            await self.catch_breath()
            if me.air < FULL_AIR:
                tasks.miss(stop.cell, stop.there.end)
        elif await self._work_at(stop, tasks):
            self._vain_searches = 0
        else:
            tasks.miss(stop.cell, stop.there.end)

    def _sort_out(
        self, tasks: Tasks
    ) -> Generator[None, None, tuple[dict[BlockPos, Plan], list[BlockPos], list[BlockPos]]]:
        """Of the cells whose turn it is: those with a click, those without its item, and the rest."""
        ready, lacking, stuck, here = {}, [], [], self._me.position
        cells = sorted(filter(tasks.is_ready, tasks.goals), key=lambda cell: math.dist(cell, here))
        for count, cell in enumerate(cells, 1):
            order = tasks.order(cell)
            plan = tasks.plan(order) if order else None
            if isinstance(plan, Why):
                tasks.give_up([cell], plan)
            elif isinstance(plan, Hindrance):
                stuck.append(cell)
            elif plan is None or not self._has_item(plan):
                lacking.append(cell)
            else:
                ready[cell] = plan
            if len(ready) == _MOST_PLANS:
                break
            if count % _PLANS_A_SLICE == 0:
                yield
        # What was given up just now may have held back the very cells that these wait for.
        return ready, lacking, stuck if len(stuck) == len(cells) else []

    def _has_item(self, plan: Plan) -> bool:
        return not plan.items or any(map(self._place.body.items.can_hold, plan.items))

    async def _come_near(self, cell: BlockPos) -> bool:
        """To the water over the cell, down a cliff by scaffolding if need be."""
        me, access, top = self._me, self._place.access, surface_over(self._world, cell)
        there = Box(cell, top).grown(_NEAR)
        if me.position.block in there.grown(_FAR - _NEAR) and me.position.y < top.y + _NEAR:
            return True
        await self.catch_breath()
        await access.step_out()
        goal = Box(top.offset(-_NEAR, 0, -_NEAR), top.offset(_NEAR, 2, _NEAR))
        try:
            await self._legs.go(Inside(goal), "the water")
        except NoPath:
            return await access.climb_to(list(goal))
        return True

    async def _work_at(self, stop: Stop, tasks: Tasks) -> bool:
        """Whether anything came of it."""
        me, hands, legs = self._me, self._hands, self._legs
        journey = legs.follow(stop.there)
        await self._runtime.until(lambda: journey.done or me.air < SPARE_AIR / 2, math.inf)
        if not journey.done or journey.failure:
            legs.stop()
            await self.catch_breath()
            return False
        await legs.finish(journey)
        self._to_air, hands.keep_clear = stop.to_air, stop.room
        eye, idle, has_clicked = me.eye, 0, False
        near = [cell for cell in tasks.goals if math.dist(cell.centre, eye) < me.reach + 1]
        # The furthest first, which the nearer ones would hide.
        near.sort(key=lambda cell: (tasks.direction * cell.y, -tasks.direction * math.dist(cell.centre, eye)))
        while idle < _IDLE_TICKS and not self._must_leave(stop) and not self._place.state.stopped:
            near = [cell for cell in near if cell in tasks.goals]
            hands.offer(orders := list(islice(self._clicks(tasks, near, stop.room), _OFFERS)))
            if not (orders or hands.in_flight) and (has_clicked or not near):
                idle += _IDLE_TICKS // 2
            await self._runtime.ticks()
            idle = idle + 1 if hands.idle_ticks > 1 and not hands.in_flight else idle * (not orders)
            has_clicked |= self._settle(tasks)
            if hands.unharvested:
                break
        hands.offer([])
        await self._runtime.until(lambda: not hands.in_flight or self._must_leave(stop, -5), _LANDING_SECONDS)
        has_clicked |= self._settle(tasks)
        hands.keep_clear = ()
        if self._must_leave(stop, _THINKING_TICKS):
            await self.catch_breath()
        return has_clicked

    def _must_leave(self, stop: Stop, within: int = 0) -> bool:
        return self._me.is_under_water and self._me.air <= stop.air_to_leave + within

    def _clicks(self, tasks: Tasks, cells: list[BlockPos], room: frozenset[BlockPos]) -> Iterator[Order]:
        hands, viewpoint = self._hands, self._hands.viewpoint
        for cell in cells:
            if cell in hands.in_flight or not tasks.is_ready(cell) or (order := tasks.order(cell)) is None:
                continue
            plan = hands.plan_for(order)
            if (
                isinstance(plan, Plan)
                and not (plan.room and cell in room)
                and self._has_item(plan)
                and plan.aim(self._world, viewpoint, hands.in_flight)
                and isinstance(tasks.plan(order), Plan)
            ):
                if tasks.goals[cell] is Goal.PROPPED and cell not in self._place.ledger.scaffold:
                    self._place.ledger.add_scaffold(cell, self._world.registry.state(order.wanted or 0))
                yield order

    def _settle(self, tasks: Tasks) -> bool:
        results = self._hands.take_results()
        for result in results:
            if why := self._click_log.settle(result):
                tasks.give_up([result.order.position], why)
            tasks.note_change(result.order.position)
        return any(result.outcome is not Outcome.NO_ITEM for result in results)
