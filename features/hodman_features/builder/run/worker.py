"""One bot's tick: offer the hands what can be done from here, and meanwhile head for what cannot."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from hodman.body import Order
from hodman.placement import Plan, Viewpoint
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.run.click_log import ClickLog
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.furnish.furnisher import Furnisher
from hodman_features.builder.run.loiterers import Cornered
from hodman_features.builder.run.lookout import Lookout
from hodman_features.builder.run.precautions import Precautions
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.steering import Rest, Steering
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos

# With this many clicks in hand there is time enough to move later.
ENOUGH = {"careful": 2, "normal": 4, "max": 32}
_IDLE_TICKS, _THOROUGH_TICKS = 12, 6
_STANDSTILL_TICKS = 600
# To and fro within so many blocks is no journey, and going further earns back so many ticks.
_ON_THE_SPOT, _A_STRETCH_TICKS = 2.0, 30
_LANDING_SECONDS = 30.0
# Clicks that are offered beyond those of one tick, where the next is picked just in time.
_SPARE = 4


class Teamwork:
    """Keeps a crew in step. A bot that works alone has nothing to do here."""

    async def tend(self, worker: Worker) -> bool:
        """Called between turns of work, when it may move the bot out of the way. False ends the work."""
        return True

    # The rest is for the bot that takes the job through its passes.

    def call_in(self) -> None:
        """There will be work for the others."""

    def go_on(self) -> None:
        """The build order is open."""

    async def halt(self) -> None:
        """Wait until the others have finished what they began, so that the build order can be changed."""

    async def dismiss(self, worker: Worker) -> bool:
        """Wait until the others have packed up and left the site. False if there are none."""
        return False


class Worker:
    def __init__(
        self, place: Workplace, team: Teamwork, steering: Callable[[Clicks, Prerequisites, Rest], Steering]
    ) -> None:
        self.place, self.body, self.access, self.team = place, place.body, place.access, team
        self.clicks = Clicks(place, place.access.band)
        self.click_log = ClickLog(place, self.clicks.caution.side_effects)
        self.prerequisites = Prerequisites(
            place, self.clicks, Precautions(place, self.clicks, self.click_log, self.rest)
        )
        self.furnisher = Furnisher(place, self.rest, self._fence, self.lift)
        self._cornered = Cornered(place, self.rest)
        self.next_order: Order | None = None
        self.steering = steering(self.clicks, self.prerequisites, self.rest)
        self._state, self._build_order = place.state, place.state.order
        self._world, self._me, self._runtime = place.bot.world, place.bot.me, place.bot.runtime
        self._hands = place.body.hands
        self._under_way: set[BlockPos] = set()
        self._offered: list[Order] = []
        self._settled: set[BlockPos] = set()
        self._idle = self._fruitless = 0
        self._stood_at = self._me.position

    def close(self) -> None:
        self._state.clicked -= self._under_way
        self._state.begun -= self._under_way
        self.click_log.abandon()
        self.prerequisites.abandon()
        self.place.claims.take(None)

    async def work(self, *, chains_only: bool = False) -> None:
        """Until no work is left. Every turn makes a click, spends a cell's try or parks a cell."""
        steering, claims = self.steering, self.place.claims
        self.clicks.forget_all()
        await self._runtime.work(steering.warm_up())
        steering.start_afresh()
        while not self._state.stopped:
            self._settle()
            if ticks := self.clicks.caution.ticks_to_settle(self._under_way | self._settled):
                await self.rest()
                await self._runtime.ticks(ticks + 2)
            if not await self.team.tend(self):
                break
            if not chains_only and (await self._cornered.let_out() or await self.furnisher.tend()):
                continue
            heads = await self.prerequisites.advance()
            heads = [(order, plan) for order, plan in heads if claims.allows(order.position, plan)]
            has_cells = self._build_order.remaining and not chains_only
            if not (self.prerequisites.active or self._under_way or has_cells):
                break
            if self.body.is_asked_for:
                await self.rest()
                await self.access.step_out()
                await self.body.make_way()
                continue
            if self.place.supply.needs_trip(self.place):
                await steering.restock(None)
                continue
            steering.look_ahead()
            enough = ENOUGH[self.place.bot.settings.build.pace]
            if lookout := steering.lookout:
                clicks, enough = self._offer_the_aimed(lookout, heads, chains_only), 1
            else:
                clicks = self._offer(chain(heads, () if chains_only else self._in_reach()), enough)
            steering.watch(clicks, self._under_way)
            self._watch_for_a_standstill()
            if await steering.steer(
                heads, clicks, self._under_way, chains_only=chains_only, has_enough=len(clicks) >= enough
            ):
                await self._runtime.ticks()
        await self.rest()
        self.place.claims.take(None)

    async def rest(self) -> None:
        """Let the clicks under way land."""
        self.steering.focus = self.next_order = None
        self._offered = []
        self._hands.offer([])
        await self._runtime.until(lambda: not self._hands.in_flight, _LANDING_SECONDS)
        self._settle()

    async def store_leftovers(self) -> None:
        await self.place.supply.finish(self.place)

    async def lift(self, own: list[BlockPos]) -> None:
        self.prerequisites.lift(own)
        await self.work(chains_only=True)

    async def _fence(self, cells: list[BlockPos], is_to_stand: bool) -> None:
        if cells and (block := self.place.supply.scaffold(self.place)):
            if is_to_stand:
                self.prerequisites.put_up(cells, block)
            else:
                self.prerequisites.take_down(cells)
            await self.work(chains_only=True)

    def _settle(self) -> None:
        self._settled.clear()
        for result in self._hands.take_results():
            position = result.order.position
            self._settled.add(position)
            self.clicks.forget(position)
            self.steering.clicked(position)
            self._idle = self._fruitless = 0
            if why := self.click_log.settle(result):
                self.prerequisites.give_up(position, why)
                self._cornered.note(position, why)
            else:
                self.prerequisites.clicked(position)
        state, in_flight = self._state, self._hands.in_flight
        state.clicked -= self._under_way
        state.begun -= self._under_way
        self._under_way = set(in_flight)
        state.clicked |= self._under_way
        state.begun.update(cell for cell, block in in_flight.items() if state.is_half_made(cell, block))

    def _offer_the_aimed(self, lookout: Lookout, heads: list[Click], chains_only: bool) -> list[Click]:
        """Also those of chains, the one that the bot has come for, and at full pace all in reach."""
        focus, aimed = self.steering.focus, self._hands.aimed
        self.prerequisites.anticipate(() if chains_only else lookout.take_stuck())
        lookout.prepare(heads, None if chains_only else self._not_now())
        cells = [aimed.position] if aimed else []
        if focus and not self.access.travelling and focus.order.position not in cells:
            cells.append(focus.order.position)
        cells += (order.position for order, _ in heads if order.position not in cells)
        firsts = [click for cell in cells for click in lookout.click_at(cell)]
        is_quick = self._hands.clicks_a_tick > 1 and not chains_only
        others = (click for click in self._in_reach() if click[0].position not in cells) if is_quick else ()
        clicks = self._offer(chain(firsts, others), math.ceil(self._hands.clicks_a_tick) + _SPARE, lookout)
        lookout.note_offer(self._offered)
        return clicks

    def _offer(self, candidates: Iterable[Click], enough: int, lookout: Lookout | None = None) -> list[Click]:
        """Give the hands the clicks that can be made from where the bot is about to be."""
        me, hands, focus = self._me, self._hands, self.steering.focus
        hands.keep_clear = self.place.claims.keep_clear(self.access.keep_clear)
        hands.screens = self.place.claims.others_filling()
        feet = me.position.offset(*me.velocity) if me.flying and not lookout else me.position
        viewpoint = Viewpoint(feet, me.reach, me.flying, me.sneaking)
        clicks = []
        for order, plan in candidates:
            if self._can_make(order, plan, viewpoint):
                clicks.append((order, plan))
                if len(clicks) >= enough:
                    break
        orders = [order for order, _ in clicks]
        self.place.claims.claim(cell for _, plan in clicks for cell in plan.cells)
        # The hands may have turned to one of the last offer, and click it later in this tick.
        earlier = [] if lookout else [order for order in self._offered if self._still_stands(order, orders)]
        hands.offer([*orders, *earlier], lookout)
        self._offered = orders
        self.next_order = orders[0] if orders else focus.order if focus else None
        self._idle = self._idle + 1 if clicks and not self._under_way and hands.idle_ticks > 1 else 0
        if self._idle > _IDLE_TICKS:
            self._idle = 0
            self.steering.miss(orders[0], feet.block)
        return clicks

    def _watch_for_a_standstill(self) -> None:
        """The last guard against a run without end: a cell that nothing ever comes of is given up."""
        order = self.next_order
        is_slow_dig = order is not None and order.wanted is None and not self._me.is_creative
        if self.access.travelling and self._me.position.distance_to(self._stood_at) > _ON_THE_SPOT:
            self._stood_at, self._fruitless = self._me.position, max(0, self._fruitless - _A_STRETCH_TICKS)
        elif order is not None and not (is_slow_dig or self._under_way):
            self._fruitless += 1
            if self._fruitless > _STANDSTILL_TICKS:
                self._fruitless = 0
                self.prerequisites.give_up(
                    order.position, Why(Reason.UNSTABLE, "no click there came to anything")
                )

    def _still_stands(self, order: Order, newer: list[Order]) -> bool:
        position = order.position
        if position in self._state.clicked or position in self._settled or position in self.access.footing:
            return False
        if self.clicks.caution.is_touchy(position) and (self._me.is_creative or order.wanted is not None):
            return False
        is_wanted = position in self.prerequisites.cells() or self._build_order.has_task(position)
        return is_wanted and all(other.position != position for other in newer)

    def _in_reach(self) -> Iterator[Click]:
        focus = self.steering.focus
        cells = self.steering.cells_in_reach()
        # It was ready when it was chosen, and a cell that has woken under it since must not waste the trip.
        if focus and self._build_order.has_task(focus.order.position) and focus.order.position not in cells:
            cells.insert(0, focus.order.position)
        stuck: list[Order] = []
        clicks = self.clicks.one_by_one(cells, self._not_now(), stuck)
        # Most ticks stop at the first few clicks, and would never come to the cells that are stuck.
        is_thorough = self._runtime.tick % _THOROUGH_TICKS == 0
        late = list(clicks) if is_thorough else []
        yield from clicks
        self.prerequisites.anticipate(stuck + self.steering.stuck_in_reach() if is_thorough else stuck)
        yield from late

    def _not_now(self) -> set[BlockPos]:
        focus, beside_props = self.steering.focus, self._state.beside_props(self._me.eye)
        return self.prerequisites.cells() | beside_props - ({focus.order.position} if focus else set())

    def _can_make(self, order: Order, plan: Plan, viewpoint: Viewpoint) -> bool:
        keep_clear, footing = self._hands.keep_clear, self.access.footing
        # On foot, a dig that takes time is lost with its aim, so it waits for the end of the walk.
        if order.wanted is None and not self._me.is_creative and self.access.travelling:
            return False
        # On a ladder the sneak key stays down.
        clings = viewpoint.sneaking and not (viewpoint.flying or self._me.on_ground)
        return (
            not any(cell in footing or (plan.room and cell in keep_clear) for cell in plan.cells)
            and not self.steering.has_failed(order.position, viewpoint.feet)
            and (aim := plan.aim(self._world, viewpoint)) is not None
            and not (aim.sneak is False and clings)
            and self.clicks.has_items(plan)
            and self.steering.may_click(order, plan)
            and self.clicks.is_safe_now(order, plan, viewpoint.feet)
            and (order.wanted is None or not self.access.holds_back(plan))
        )
