"""A flyer clicks as it goes, so it picks its next stop while the hands are still busy."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Generator

from hodman.body import Order
from hodman.paths import hover_point
from hodman.placement import Plan, Viewpoint
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.fly.candidates import Candidate, Candidates
from hodman_features.builder.run.fly.flight import Flight
from hodman_features.builder.run.fly.lanes import Lanes
from hodman_features.builder.run.fly.pilot import Pilot
from hodman_features.builder.run.fly.sightlines import cell_box, zone_against
from hodman_features.builder.run.lookout import LEEWAY, Lookout
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.steering import Focus, Rest, Steering
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box

# How long a course is kept, and how long at least while the hands are busy.
_COURSE_TICKS, _BUSY_TICKS = 6, 3
_NEAR, _MOST_FALSE_STARTS = 7, 3
_AROUND, _MOST_ESCAPES = 8, 32


class FlyingSteering(Steering):
    foreseen_clicks, idle_ticks_to_make_way = 24, 8

    def __init__(
        self, place: Workplace, flight: Flight, clicks: Clicks, prerequisites: Prerequisites, rest: Rest
    ) -> None:
        super().__init__(place, clicks, prerequisites, rest)
        self._flight, self._pilot = flight, Pilot(place)
        self._candidates = Candidates(place, clicks, prerequisites)
        # When the pilot was last asked. A click must go before it is asked again, or it could dither.
        self._asked_at = self._unstuck_at = 0
        # Whether the focus was out of the pilot's range when it was chosen.
        self._is_far = False
        # Whether the course has no focus, as its clicks are made on the way or have yet to get their faces.
        self._is_in_passing = False
        self._lanes = Lanes(place.site.box, clicks)
        self._is_sweeping = self._may_be_shut_in = False
        self._escapes = 0
        self._counted_on: Counter[BlockPos] = Counter()
        self._lookout = Lookout(place, clicks, prerequisites, self._cells_for_the_head, self._may_turn_to)

    @property
    def lookout(self) -> Lookout | None:
        return self._lookout if self._me.is_creative else None

    def start_afresh(self) -> None:
        super().start_afresh()
        self._lanes.leave()
        self._lookout.look_afresh()

    def cells_in_reach(self, leeway: float = 0) -> list[BlockPos]:
        is_in_lane = self._is_sweeping and self._lanes.is_kept and not self._prerequisites.active
        if is_in_lane:
            ready = self._lanes.abreast(self._me.position, self._place.body.hands.clicks_a_tick)
        else:
            ready = self._ready_nearby(leeway)
        return self._by_urgency(ready, self._pilot.ranks)

    def clicked(self, position: BlockPos) -> None:
        self._counted_on.clear()
        super().clicked(position)

    def may_click(self, order: Order, plan: Plan) -> bool:
        return not (plan.room and self._walls_in(order.position))

    def scaffolding_to_dig(self) -> list[BlockPos]:
        standing = filter(self._place.claims.may_remove, self._state.ledger.scaffold)
        return sorted(standing, key=lambda cell: (-cell.y, cell))

    async def start_to_leave(self) -> None:
        await self._flight.leave()

    async def steer(
        self,
        heads: list[Click],
        clicks: list[Click],
        under_way: Collection[BlockPos],
        *,
        chains_only: bool,
        has_enough: bool,
    ) -> bool:
        if self._may_be_shut_in and await self._dig_out():
            return False
        is_piloted = self._me.is_creative and not chains_only
        if is_piloted and (answer := await self._follow_pilot(heads, clicks)) is not None:
            return answer
        focus = self.focus
        answer = await super().steer(heads, clicks, under_way, chains_only=chains_only, has_enough=has_enough)
        if self.focus is not focus:
            self._is_far = self.focus is not None and self._gap(self.focus.stance) > 1.5 * _NEAR
        return answer

    def _cells_for_the_head(self) -> list[BlockPos]:
        cells, focus = self.cells_in_reach(LEEWAY), self.focus
        # It was ready when it was chosen, and a cell that has woken under it since must not waste the trip.
        if focus and focus.order.position not in cells and self._build_order.has_task(focus.order.position):
            cells.insert(0, focus.order.position)
        return cells

    def _set_focus(self, focus: Focus) -> None:
        super()._set_focus(focus)
        plan = self._place.body.hands.plan_for(focus.order)
        there = Viewpoint(hover_point(focus.stance), self._me.reach)
        aim = plan.aim(self._world, there) if isinstance(plan, Plan) and plan.needs_turn else None
        self._lookout.look_afresh(aim and aim.look)

    def _get_to_know(self, wanted: int) -> None:
        for way in self._state.blueprint.book.ways(wanted):
            zone_against(way, self._me.reach)

    def _may_turn_to(self, order: Order, plan: Plan) -> bool:
        return not self.has_failed(order.position, self._me.position) and self.may_click(order, plan)

    def _out_of_reach(self, order: Order) -> None:
        self._may_be_shut_in = self._me.is_creative and self._escapes < _MOST_ESCAPES
        super()._out_of_reach(order)

    async def _dig_out(self) -> bool:
        self._may_be_shut_in = False
        if cells := await self._flight.find_tunnel():
            self._escapes += 1
            self._prerequisites.abandon()
            self._prerequisites.lift(cells)
        return bool(cells)

    def _may_move_on(self, clicks: list[Click], under_way: Collection[BlockPos]) -> bool:
        return True

    def _choose(
        self, in_hand: set[BlockPos], *, is_busy: bool
    ) -> Generator[None, None, Click | BlockPos | None]:
        """Turning round costs more than a longer way on, so the work where the bot is heading goes first."""
        here = self._heading_for()
        click, _ = self._nearest(Box(here.block, here.block).grown(_AROUND), here, in_hand)
        return click or (yield from super()._choose(in_hand, is_busy=is_busy))

    async def _follow_pilot(self, heads: list[Click], clicks: list[Click]) -> bool | None:
        """None unless the pilot has seen to the next move, and otherwise as `steer`."""
        tick, focus, here = self._runtime.tick, self.focus, self._me.position.block
        in_hand = {order.position for order, _ in clicks}
        if self._lanes.is_kept and not heads and (focus is not None or await self._keep_to_lane(in_hand)):
            return True
        coming, since = self._coming(clicks), tick - self._asked_at
        if focus is not None and focus.order.position not in coming:
            is_due = self._has_clicked and since >= _COURSE_TICKS
            has_come_near = self._is_far and math.dist(here, focus.stance) < _NEAR
            if not (is_due if focus.is_piloted else has_come_near):
                return None
        elif (in_hand or self._is_in_passing) and since < _BUSY_TICKS and self._pilot.ranks:
            return True
        self._asked_at, self._pilot.ranks = tick, {}
        self._has_clicked = self._is_far = self._is_in_passing = False
        if any(order.position not in cell_box(here) for order, _ in heads):
            return None
        # What is ready close by may count as waiting in a wider area, which takes in a lower layer.
        for area in (cell_box(here), Box(here, here).grown(_NEAR)):
            band = self._clicks.band(area)
            if not (heads or self._build_order.clearing):
                self._lanes.enter(band.ready, here, self._place.body.hands.clicks_a_tick)
                if self._lanes.is_kept and await self._keep_to_lane(in_hand):
                    return True
            but, stuck = self._prerequisites.cells() | self._state.beside_props(self._me.eye), list[Order]()
            candidates = self._candidates.gather(band, heads, but, self._state.clicked.union(coming), stuck)
            if self._unstuck_at != tick and self._see_to(stuck):
                self.focus, self._unstuck_at = None, tick
                return False
            if candidates and self._set_course(candidates, coming):
                return True
        return None

    def _set_course(self, candidates: list[Candidate], coming: dict[BlockPos, int]) -> bool:
        for route, there in self._pilot.courses(candidates, coming, self._failed):
            if not there and coming and self._flight.fly(route, None, coming):
                self.focus, self._is_in_passing = None, True
                self._keep_the_way_clear()
                return True
            for order, plan in there[:2]:
                if self._flight.fly(route, plan, coming):
                    self._take(self._build_order.tile_of(order.position))
                    self._set_focus(Focus(order, route[-1], self._runtime.tick, is_piloted=True))
                    return True
        return False

    def _coming(self, clicks: list[Click]) -> dict[BlockPos, int]:
        """The cells of the clicks in flight and of this tick's, unless that has to wait for the head."""
        hands = self._place.body.hands
        is_due = clicks and clicks[0][0] == hands.aimed and not hands.is_turning
        # To fly on as if it were made can be just what keeps the hands from making it.
        if is_due:
            self._counted_on[clicks[0][0].position] += 1
            is_due = self._counted_on[clicks[0][0].position] <= _MOST_FALSE_STARTS
        return {**hands.in_flight, **(clicks[0][1].cells if is_due else {})}

    def _see_to(self, stuck: list[Order]) -> bool:
        """Whether that has started a chain."""
        chains, near = len(self._prerequisites.active), self._prerequisites.set_aside(stuck)
        self._prerequisites.anticipate(order for order in near if self._gap(order.position) < _NEAR)
        return len(self._prerequisites.active) > chains

    async def _keep_to_lane(self, in_hand: set[BlockPos]) -> bool:
        """Stay just ahead of the hindmost cell, so that the flight goes on as fast as the hands do."""
        feet, hands = self._me.position, self._place.body.hands
        cells = self._lanes.stretch(feet.block.x)
        click, _ = self._first(cells, self._prerequisites.cells())
        if click is None:
            self._lanes.leave()
            return False
        order, plan = click
        stance, self._pilot.ranks = self._lanes.stance_for(order.position), {}
        # From the ground, the blocks that it has just clicked may be in the way.
        rise = feet.block._replace(y=stance.y)
        if (in_hand or hands.in_flight) and (dash := self._lanes.dash(cells, feet, hands.clicks_a_tick)):
            self._is_sweeping = self._flight.fly([rise, dash[0]], None, hands.in_flight, speed=dash[1])
            if self._is_sweeping:
                self._keep_the_way_clear()
                return True
        self._is_sweeping = not self.has_failed(order.position, stance.centre) and self._flight.fly(
            [rise, stance], plan, hands.in_flight
        )
        if self._is_sweeping:
            self._set_focus(Focus(order, stance, self._runtime.tick))
        elif order.position not in in_hand:
            await self._head_for(click, in_hand)
        return True

    def _walls_in(self, position: BlockPos) -> bool:
        """Whether this is the last way in to a cell that was covered out of turn."""
        free, state_id, clicked = self._state.blueprint.book.free, self._world.state_id, self._state.clicked

        def is_open(cell: BlockPos) -> bool:
            return cell != position and bool(free[state_id(*cell)]) and cell not in clicked

        return any(
            near not in clicked
            and self._build_order.has_task(near)
            and not any(is_open(near.step(face)) for face in FACES)
            for near in map(position.step, HORIZONTAL_FACES)
        )
