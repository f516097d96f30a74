"""When scaffolding comes down, and when its drops are fetched."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection

from hodman.tasks import Action, Purpose
from hodman_features.builder.run.walk.digging import ScaffoldDigger
from hodman_features.builder.run.walk.drops import DugScaffolding, Lying
from hodman_features.builder.run.walk.headway import Headway
from hodman_features.builder.run.walk.navigator import Navigator
from hodman_features.builder.run.walk.pieces import connected_parts
from hodman_features.builder.run.walk.rounds import Aim, Round, everything
from hodman_features.builder.run.walk.surroundings import SAME_CLIMB, Surroundings
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import BlockPos

_IN_THE_WAY, UNDER_A_PERIL = 8, 2
# From so far above the ground, the bot is aloft.
_A_CLIMB = 5
# In ticks: how far it goes out of its way for a block, and for a drop, that would later take a climb.
_FOR_A_BLOCK, _FOR_A_DROP = 70.0, 120.0
# What has had to go up again so often is the way to the work, and stays until that is done.
_MOST_TAKE_DOWNS = 2


class ScaffoldRemover:
    def __init__(
        self, surroundings: Surroundings, navigator: Navigator, digger: ScaffoldDigger, drops: DugScaffolding
    ) -> None:
        self._surroundings, self._navigator, self._drops = surroundings, navigator, drops
        self._digger = digger
        self._place, self._me = surroundings.place, surroundings.me
        # Packing up takes several rounds, with none of this bot's work between them.
        self._tidying = Headway()
        self._taken_down_indoors: Counter[BlockPos] = Counter()

    def note_work(self) -> None:
        self._tidying = Headway()

    async def take_down_all(self, but_over: Collection[BlockPos] = ()) -> None:
        self._digger.try_all_again()
        columns = {cell[::2] for cell in but_over}

        def is_wanted(drop: Lying) -> bool:
            return drop.point.block[::2] not in columns or drop.point.y >= self._surroundings.ground_y - 1

        await self._go_round(Aim(everything, is_wanted, but_over=columns), self._tidying)

    async def fetch_drops(self) -> None:
        await self._go_round(Aim(drops=everything))

    async def fetch_drops_aloft(self) -> None:
        """On the way down. Later each of these would take a climb of its own."""
        lowest = self._surroundings.ground_y + _A_CLIMB
        if self._me.position.y >= lowest:
            await self._go_round(Aim(drops=lambda drop: lowest <= drop.point.y))

    async def take_down_indoors(self) -> None:
        """Only what would be shut in. The rest costs less at the end, in one round."""
        if before := self._surroundings.scaffold:
            await self._place.bot.runtime.work(self._surroundings.finished.explore())
        await self._take_down(self._is_due_indoors)
        self._taken_down_indoors.update(before - self._surroundings.scaffold)

    async def tidy_aloft(self) -> None:
        """What is near the bot and high up, before it leaves. Later each piece would take a climb."""
        x, y, z = self._me.position
        lowest = max(self._surroundings.site.low.y + _A_CLIMB, y - 3)

        def is_near(cell: BlockPos) -> bool:
            return lowest <= cell.y <= y + 3 and math.hypot(cell.x - x, cell.z - z) <= _IN_THE_WAY

        # A long pillar would take the bot down with it.
        due = self._pieces_all(is_near)
        await self._go_round(Aim(due.__contains__, lambda drop: is_near(drop.point.block), _FOR_A_BLOCK))

    async def tidy_before_coming_down(self, to: BlockPos) -> None:
        """What is finished round here is not climbed again, so all scaffolding up there goes now."""
        surroundings, here = self._surroundings, self._me.position
        lowest = max(
            surroundings.ground_y + _A_CLIMB, to.y + _A_CLIMB // 2, surroundings.top_of_work(here.block) + 1
        )

        def is_above(cell: BlockPos) -> bool:
            return cell.y >= lowest and math.dist(cell[::2], here[::2]) <= SAME_CLIMB

        if here.y >= lowest and not surroundings.state.order.downwards:
            due = self._pieces_all(is_above)
            await self._go_round(Aim(due.__contains__, lambda drop: is_above(drop.point.block)))
        level = max(surroundings.ground_y + _A_CLIMB, self._me.position.y - _A_CLIMB)
        if self._me.position.y >= level:
            await self._go_round(Aim(drops=lambda drop: drop.point.y >= level, most_ticks=_FOR_A_DROP))

    async def take_down_round(self, cell: BlockPos) -> bool:
        """What may be in the way of work there. False if none came down."""
        before = self._surroundings.scaffold
        await self._take_down(lambda each: each in before and math.dist(each, cell) <= _IN_THE_WAY)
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
        return any(
            map(self._is_due_indoors, self._digger.standing().difference(way_out.floors if way_out else ()))
        )

    def forget_what_never_stood(self) -> None:
        """A dropped click, or a killed run, leaves a cell in the ledger with nothing in it."""
        state, claims = self._place.state, self._place.claims
        for cell in state.ledger.scaffold.keys() - state.props - state.clicked:
            if claims.may_remove(cell):
                self._navigator.follower.strike_off(cell)

    def _pieces_all(self, is_so: Callable[[BlockPos], bool]) -> set[BlockPos]:
        """The cells of the pieces that are so throughout."""
        pieces = connected_parts(self._digger.standing(), is_so)
        return set[BlockPos]().union(*(piece for piece in pieces if all(map(is_so, piece))))

    def _is_due_indoors(self, cell: BlockPos) -> bool:
        """A hole far below is no reason to climb down, as it stays open."""
        if self._taken_down_indoors[cell] >= _MOST_TAKE_DOWNS:
            return False
        is_far_below = cell.y < self._me.position.y - _IN_THE_WAY
        can_wait = is_far_below and self._surroundings.finished.is_open_to_outside(cell)
        return not can_wait and self._surroundings.will_be_shut_in(cell)

    async def _take_down(self, is_due: Callable[[BlockPos], bool]) -> None:
        await self._go_round(Aim(is_due))

    def _keep_what_is_wanted(self) -> None:
        """Dirt in a cell that is to hold dirt is part of the build."""
        state, world, now = self._place.state, self._surroundings.world, self._place.bot.runtime.now
        for cell in () if state.order.clearing or state.is_cancelled else self._surroundings.scaffold:
            if state.blueprint.wanted(cell) == world.state_id(*cell):
                block = state.ledger.scaffold[cell]
                state.ledger.record(Action(now, state.purpose or Purpose.BUILD, cell, AIR, block))
                state.ledger.remove_scaffold(cell)
                state.count_placement(cell, now)

    async def _go_round(self, aim: Aim, headway: Headway | None = None) -> None:
        self._keep_what_is_wanted()
        await Round(
            self._surroundings, self._navigator, self._digger, self._drops, aim, headway or Headway()
        ).make()
