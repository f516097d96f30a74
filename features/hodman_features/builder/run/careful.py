"""A dig beside a fluid or over a hazard, made from a chosen spot, with its plugs straight after it."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Awaitable, Callable, Generator, Sequence
from contextlib import suppress

from hodman import HodmanError, LeaseLost, Priority
from hodman.body import Order, Outcome
from hodman.foresight import Foresight, Loss, Peril, can_catch
from hodman.paths import AnyOf, NoPath, hover_point
from hodman.physics import bounds_at, is_free
from hodman.placement import Plan, Viewpoint
from hodman.runtime import Interrupted
from hodman.world import Overlay
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.plan.harm import why_unsafe
from hodman_features.builder.run.click_log import ClickLog
from hodman_features.builder.run.supply import restock
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos, Vec3

_TRIES = 4
_AROUND = tuple(itertools.product(range(-2, 3), repeat=3))
# The legs stop near the middle of a cell, not on it.
_REACH_MARGIN = 0.3
_AT_REST = 0.02
_IDLE_TICKS = 12
_ANSWER_SECONDS = 0.5
_CATCH_RANGE, _CATCH_SECONDS = 2.0, 0.6


class CarefulDig:
    def __init__(self, place: Workplace, click_log: ClickLog, rest: Callable[[], Awaitable[None]]) -> None:
        self._place, self._click_log, self._rest = place, click_log, rest
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._hands = place.body.hands

    async def dig(
        self, cell: BlockPos, plugs: Sequence[Order], losses: Sequence[Loss], is_valid: Callable[[], bool]
    ) -> Why | None:
        """Why it could not. `is_valid` is asked on arrival, as the world may have changed on the way."""
        await self._rest()
        await self._runtime.until(lambda: not self._hands.is_spending, _ANSWER_SECONDS)
        tried: set[BlockPos] = set()
        for _ in range(_TRIES):
            if why := await self._fetch(cell, plugs):
                return why
            stances = await self._runtime.work(self._stances(cell, plugs, losses, tried))
            if not stances or not await self._go_to(stances):
                break
            tried.add(self._me.position.standing_block)
            if not is_valid():
                return None
            if self._lacking(plugs) or self._place.supply.needs_trip(self._place):
                tried.clear()
            elif self._will_do(cell, plugs, losses)(self._hands.viewpoint):
                why = await self._click_all([Order(cell, None), *plugs])
                if losses and why is None:
                    await self._catch(cell)
                return why
        if losses and cell in self._place.options.allowed:
            return await self.dig(cell, plugs, (), is_valid)
        if losses:
            return why_unsafe(cell, losses[0])
        return Why(Reason.UNREACHABLE, "there is nowhere from which to dig it and plug the gap")

    async def _catch(self, cell: BlockPos) -> None:
        """Stay in reach until the drop can be picked up."""
        book = self._place.bot.context.drops

        def is_caught() -> bool:
            return all(drop.position.distance_to(cell.centre) > _CATCH_RANGE for drop in book.own())

        await self._runtime.ticks(2)
        await self._runtime.until(is_caught, _CATCH_SECONDS)

    async def _fetch(self, cell: BlockPos, plugs: Sequence[Order]) -> Why | None:
        place = self._place
        if self._lacking(plugs) or place.supply.needs_trip(place):
            await restock(place, place.access.band, self._lacking(plugs), cell)
        return Why(Reason.NO_MATERIAL, item) if (item := self._lacking(plugs)) else None

    def _lacking(self, plugs: Sequence[Order]) -> str | None:
        book, count = self._place.state.blueprint.book, self._place.bot.inventory.count
        needed = Counter(book.item(plug.wanted or 0) or "" for plug in plugs if not self._me.is_creative)
        return next((item for item, number in needed.items() if count(item) < number), None)

    def _stances(
        self, cell: BlockPos, plugs: Sequence[Order], losses: Sequence[Loss], tried: set[BlockPos]
    ) -> Generator[None, None, list[BlockPos]]:
        me, will_do, found = self._me, self._will_do(cell, plugs, losses), []
        for count, offset in enumerate(_AROUND, 1):
            stance = cell.offset(*offset)
            feet = hover_point(stance) if me.may_fly else stance.floor_centre
            is_open = stance not in tried and is_free(self._world, bounds_at(feet))
            if is_open and will_do(Viewpoint(feet, me.reach - _REACH_MARGIN, me.may_fly)):
                found.append(stance)
            if count % 16 == 0:
                yield
        return found

    def _will_do(
        self, cell: BlockPos, plugs: Sequence[Order], losses: Sequence[Loss]
    ) -> Callable[[Viewpoint], bool]:
        world, sight = self._world, Foresight(self._world)
        dug = sight.dig(cell, by_hand=not self._me.is_creative)
        changes = dict(dug.act)
        clicks = [(self._hands.plan_for(Order(cell, None)), Overlay(world, {}))]
        for plug in plugs:
            view = Overlay(world, dict(changes))
            clicks.append((self._hands.solver.plan(view, plug.position, plug.wanted or 0), view))
            changes[plug.position] = plug.wanted or 0
        outcome = sight.place(changes)
        would_sink = any(loss.peril is Peril.POWDER_SNOW and loss.aside == (0, 0) for loss in losses)

        def will_do(viewpoint: Viewpoint) -> bool:
            feet = viewpoint.feet
            is_on_it = not viewpoint.flying and _stands_on(feet, cell)
            if is_on_it and (plugs or would_sink or feet.offset(0, -0.5, 0).block != cell):
                return False
            # Standing on the block, the bot drops into the hole with whatever comes of it.
            catches = can_catch(cell.floor_centre if is_on_it else feet, cell, losses)
            return (
                (not losses or catches)
                and all(isinstance(plan, Plan) and plan.aim(view, viewpoint) for plan, view in clicks)
                and not outcome.danger_to(feet)
            )

        return will_do

    async def _go_to(self, stances: list[BlockPos]) -> bool:
        place, me = self._place, self._me
        if not me.may_fly:
            arrived = await place.access.climb_to(stances)
        else:
            await place.access.step_out()
            try:
                await place.body.legs.go(AnyOf(stances), "where I can dig safely")
            except NoPath:
                return False
            arrived = True
        await self._runtime.until(lambda: math.hypot(me.velocity.x, me.velocity.z) < _AT_REST, 1.0)
        return arrived

    async def _click_all(self, orders: Sequence[Order]) -> Why | None:
        """Only the dig's failure is told. The caller looks for any plug that is missing."""
        self._hands.keep_clear = ()
        bot, (dig, *plugs) = self._place.bot, orders
        before = self._world.state_id(*dig.position)
        try:
            why = await self._click(dig)
            for plug in plugs if why is None else ():
                await self._click(plug)
        except Interrupted:
            if plugs and self._me.in_world and not bot.scope.closed:
                bot.spawn(self._plug_all_the_same(dig.position, before, plugs))
            raise
        self._place.access.look_again()
        return why

    async def _plug_all_the_same(self, dug: BlockPos, before: int, plugs: Sequence[Order]) -> None:
        """A stop, a cancel or another command that comes between the dig and its plugs waits for them."""
        world, bot = self._world, self._place.bot
        with suppress(HodmanError, LeaseLost):
            async with bot.control(Priority.REFLEX) as body:
                if await self._runtime.until(lambda: world.state_id(*dug) != before, _ANSWER_SECONDS):
                    for plug in plugs:
                        if isinstance(plan := body.hands.plan_for(plug), Plan):
                            self._click_log.before_click(plug, plan)
                            await body.hands.carry_out(plug)

    async def _click(self, order: Order) -> Why | None:
        hands, began = self._hands, self._runtime.tick
        hands.offer([order])
        while hands.in_flight or min(hands.idle_ticks, self._runtime.tick - began) < _IDLE_TICKS:
            await self._runtime.ticks()
            for result in hands.take_results():
                why = self._click_log.settle(result)
                if result.outcome is not Outcome.PROGRESSED:
                    return None if result.outcome is Outcome.RIGHT else why or Why(Reason.NOT_BUILT)
        hands.offer([])
        return Why(Reason.UNREACHABLE)


def _stands_on(feet: Vec3, cell: BlockPos) -> bool:
    return (
        abs(feet.y - cell.y - 1) < 0.5 and max(abs(feet.x - cell.x - 0.5), abs(feet.z - cell.z - 0.5)) < 0.8
    )
