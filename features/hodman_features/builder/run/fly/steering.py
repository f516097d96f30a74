"""A flyer clicks as it goes, so it picks its next stop while the hands are still busy."""

from __future__ import annotations

from collections.abc import Collection, Generator

from hodman.body import Order
from hodman.placement import Plan
from hodman_features.builder.run.clicks import Click, Clicks
from hodman_features.builder.run.fly.flight import Flight
from hodman_features.builder.run.fly.lanes import Lanes
from hodman_features.builder.run.fly.pilot import Pilot
from hodman_features.builder.run.fly.sightlines import cell_box
from hodman_features.builder.run.prerequisites import Prerequisites
from hodman_features.builder.run.steering import Focus, Rest, Steering
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import FACES, HORIZONTAL_FACES, BlockPos, Box

# How long a course is kept, and how many times longer while the hands have enough to do.
_COURSE_TICKS, _UNHURRIED = 4, 1.5
_AROUND, _MOST_ESCAPES = 8, 32


class FlyingSteering(Steering):
    foreseen_clicks, idle_ticks_to_make_way = 24, 8

    def __init__(
        self, place: Workplace, flight: Flight, clicks: Clicks, prerequisites: Prerequisites, rest: Rest
    ) -> None:
        super().__init__(place, clicks, prerequisites, rest)
        self._flight, self._pilot = flight, Pilot(place, clicks, prerequisites)
        # When the pilot was last asked. A click must go before it is asked again, or it could dither.
        self._asked_at = 0
        self._lanes = Lanes(place.site.box, clicks)
        self._is_sweeping = self._may_be_shut_in = False
        self._escapes = 0

    def start_afresh(self) -> None:
        super().start_afresh()
        self._lanes.leave()

    def cells_in_reach(self) -> list[BlockPos]:
        is_in_lane = self._is_sweeping and self._lanes.is_kept and not self._prerequisites.active
        ready = self._lanes.abreast(self._me.position.block.x) if is_in_lane else self._ready_nearby()
        return self._by_urgency(ready, self._pilot.ranks)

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
        in_hand = {order.position for order, _ in clicks}
        if self._may_be_shut_in and await self._dig_out():
            return False
        if not chains_only and await self._follow_pilot(heads, in_hand, has_enough):
            return True
        return await super().steer(heads, clicks, under_way, chains_only=chains_only, has_enough=has_enough)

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

    async def _follow_pilot(self, heads: list[Click], in_hand: set[BlockPos], has_enough: bool) -> bool:
        """Whether the pilot has seen to the next move."""
        tick, focus = self._runtime.tick, self.focus
        if not self._me.is_creative:
            return False
        if self._lanes.is_kept and not heads and (focus is not None or await self._keep_to_lane(in_hand)):
            return True
        since = tick - self._asked_at
        if focus is not None and not (focus.is_piloted and self._has_clicked and since >= _COURSE_TICKS):
            return False
        if in_hand and since < _COURSE_TICKS * (_UNHURRIED if has_enough else 0.5):
            return bool(self._pilot.ranks)
        self._asked_at, self._has_clicked = tick, False
        band = self._clicks.band(cell_box(self._me.position.block))
        if not (heads or self._build_order.clearing):
            self._lanes.enter(band.ready, self._me.position.block)
            if self._lanes.is_kept and await self._keep_to_lane(in_hand):
                return True
        courses, detour = self._pilot.advise(
            band, heads, self._prerequisites.cells() | self._state.beside_props(self._me.eye)
        )
        if detour is not None and detour[0].position not in in_hand:
            self.focus = None
            return await self._head_for(detour, in_hand)
        for stance, clicks in courses:
            for order, plan in clicks[:2]:
                if stance not in self._failed.get(order.position, ()) and self._flight.fly_straight(
                    stance, plan
                ):
                    self._take(self._build_order.tile_of(order.position))
                    self._set_focus(Focus(order, stance, tick, is_piloted=True))
                    return True
        return False

    async def _keep_to_lane(self, in_hand: set[BlockPos]) -> bool:
        """Stay just ahead of the hindmost cell, so that the flight goes on as fast as the hands do."""
        click, _ = self._first(self._lanes.stretch(self._me.position.block.x), self._prerequisites.cells())
        if click is None:
            self._lanes.leave()
            return False
        order, plan = click
        stance = self._lanes.stance_for(order.position)
        self._is_sweeping = not self.has_failed(order.position, stance.centre) and self._flight.fly_straight(
            stance, plan
        )
        if self._is_sweeping:
            self._set_focus(Focus(order, stance, self._runtime.tick))
        elif order.position not in in_hand:
            await self._head_for(click, in_hand)
        self._pilot.ranks = {}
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
