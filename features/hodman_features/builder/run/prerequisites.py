"""Runs the chains: what a stuck cell needs first, and the taking down of temporary blocks afterwards."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable

from hodman.body import Order
from hodman.placement import Hindrance, Match, Plan
from hodman.world import has_trait
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.plan.breakers import Need
from hodman_features.builder.run.chains import Chain, Kind, Step, cells_of
from hodman_features.builder.run.clicks import Clicks
from hodman_features.builder.run.precautions import Precautions
from hodman_features.builder.run.remedies import Remedies
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos
from hodman_protocol.registry import Trait

# The bot would shuttle between chains that are further apart.
_TOGETHER = 6
_MOST_CHAINS, _LARGEST_CLUSTER, _RECHECK_TICKS = 3, 64, 20
# Reasons that a change nearby, or a later pass, may end.
PASSING = frozenset({
    Reason.UNSUPPORTED, Reason.UNREACHABLE, Reason.BLOCKED, Reason.IN_THE_WAY, Reason.NO_RULE,
    Reason.NOT_LOADED, Reason.NOT_BUILT, Reason.NO_MATERIAL, Reason.UNSAFE, Reason.TOO_SOON,
})  # fmt: skip
_OUT_OF_REACH = Why(Reason.UNREACHABLE)


class Prerequisites:
    def __init__(self, place: Workplace, clicks: Clicks, precautions: Precautions) -> None:
        self.active: list[Chain] = []
        self.patient = True
        self._place = place
        self._state = place.state
        self._book = place.state.blueprint.book
        self._world = place.bot.world
        self._clicks = clicks
        self._remedies = Remedies(place, clicks, precautions, self.active)
        self._hopeful: set[BlockPos] = set()
        self._recheck_at = 0

    def start(self, position: BlockPos) -> None:
        # A chain that ends at once would be started for ever.
        if self._is_done(step := Step(Kind.SITE, position)):
            self._park(position, Why(Reason.UNSUPPORTED))
        else:
            self.active.append(Chain(deque([step]), position))

    def anticipate(self, stuck: Iterable[Order]) -> None:
        """Start on cells that no work in its ordinary turn will free, while the bot is still beside them."""
        tick = self._place.bot.runtime.tick
        if tick >= self._recheck_at:
            self._hopeful.clear()
            self._recheck_at = tick + _RECHECK_TICKS
        for order in self.set_aside(stuck):
            if (
                len(self.active) < _MOST_CHAINS
                and order.position not in self._hopeful
                and all(
                    math.dist(each.target or order.position, order.position) <= _TOGETHER
                    for each in self.active
                )
                and (self._clicks.at(order.position)[1] is Need.BREAKERS or self._is_hopeless(order))
            ):
                self.start(order.position)

    def set_aside(self, stuck: Iterable[Order]) -> list[Order]:
        """Park the cells that no chain could help. Gives the others."""
        state, others, busy = self._state, [], self.cells()
        for order in stuck:
            position, wanted = order.position, order.wanted
            answer = self._clicks.at(position)[1]
            if isinstance(answer, Why) and position not in busy:
                self._park(position, answer)
            elif self._clicks.awaits_water(order) or (
                wanted is not None
                and state.options.support is None
                and answer is Hindrance.UNSUPPORTED
                and not any(
                    state.order.is_awaited(cell) or cell in state.ledger.scaffold or cell in busy
                    for cell in self._book.supports(position, wanted)
                )
            ):
                self._park(position, Why(Reason.UNSUPPORTED))
            else:
                others.append(order)
        return others

    def write(self, signs: Iterable[BlockPos]) -> None:
        self.active.append(
            Chain(deque(Step(Kind.WRITE, position) for position in signs for _side in range(2)))
        )

    def clicked(self, position: BlockPos) -> None:
        """A side of a sign gets one try, whether or not the server takes the text."""
        for chain in self.active:
            if chain.steps and chain.steps[0][:2] == (Kind.WRITE, position):
                chain.steps.popleft()

    def put_up(self, scaffold: Iterable[BlockPos], block: BlockState) -> None:
        self.active.append(Chain(deque(Step(Kind.PROP, position, block) for position in scaffold)))

    def lift(self, own: Iterable[BlockPos]) -> None:
        self.active.append(Chain(deque(Step(Kind.LIFT, position) for position in own)))

    def take_down(self, scaffold: Iterable[BlockPos]) -> None:
        self.active.append(Chain(deque(Step(Kind.REMOVE, position) for position in scaffold)))

    def cells(self) -> set[BlockPos]:
        return cells_of(self.active)

    def abandon(self) -> None:
        self._state.props -= self.cells()
        self.active.clear()

    async def advance(self) -> list[tuple[Order, Plan]]:
        """The next click of each chain that is not waiting for the server."""
        heads = []
        for chain in list(self.active):
            while chain.steps and chain.steps[0].position not in self._state.clicked:
                step = chain.steps[0]
                if self._is_done(step):
                    self._drop(chain.steps.popleft())
                    if step.kind is Kind.LIFT:
                        await self._remedies.pick_up(step.position)
                    continue
                if chain.is_out_of_reach:
                    chain.is_out_of_reach = False
                    if not await self._remedies.add_opening(chain, patient=self.patient):
                        self._clicks.note_out_of_reach(step.position)
                        self._fail(chain, _OUT_OF_REACH)
                    continue
                order = self._order(step)
                if step.kind is Kind.REMOVE:
                    self._remedies.see_to_the_drop(step.position)
                elif step.kind is Kind.SITE and (why := await self._remedies.add_water(chain, order)):
                    self._fail(chain, why)
                    continue
                answer = self._clicks.plan(order, chain.failed)
                if isinstance(answer, Plan):
                    heads.append((order, answer))
                if isinstance(answer, Plan) or answer is Need.TIME:
                    break
                if why := await self._remedies.add(chain, order, answer, patient=self.patient):
                    self._fail(chain, why)
            if not chain.steps:
                self.active.remove(chain)
        return heads

    def give_up(self, position: BlockPos, why: Why) -> None:
        prerequisites = [
            chain for chain in self.active if chain.steps and chain.steps[0].position == position
        ]
        may_open = why == _OUT_OF_REACH and self._remedies.may_open(position)
        if may_open and not prerequisites:
            self.start(position)
            prerequisites = self.active[-1:]
        for chain in prerequisites:
            if not (may_open and chain.steps[0].kind is Kind.SITE):
                self._fail(chain, why)
            elif any(each.is_out_of_reach for each in prerequisites if each is not chain):
                chain.steps.popleft()
            else:
                chain.is_out_of_reach = True
        if not prerequisites:
            self._park(position, why)

    def _is_hopeless(self, order: Order) -> bool:
        build_order, busy = self._state.order, self.cells() | self._state.clicked
        cluster = {order.position}
        waiting = [order]
        while waiting and len(cluster) < _LARGEST_CLUSTER:
            position, wanted = (each := waiting.pop()).position, each.wanted
            answer = None if self._clicks.must_wait(position) else self._clicks.at(position)[1]
            if wanted is None or position in busy or answer not in (Hindrance.NO_FACE, Hindrance.UNSUPPORTED):
                waiting.append(each)
                break
            ask = self._book.anchors if answer is Hindrance.NO_FACE else self._book.supports
            for cell in ask(position, wanted):
                if cell not in cluster and (
                    cell in busy or (cell.y <= position.y and build_order.has_task(cell))
                ):
                    cluster.add(cell)
                    waiting.append(self._clicks.order(cell))
        self._hopeful |= cluster
        return not waiting

    def _is_done(self, step: Step) -> bool:
        state, position = self._state, step.position
        if step.kind is Kind.WRITE:
            return not isinstance(self._clicks.plan(self._order(step)), Plan)
        if step.kind is Kind.REMOVE:
            return self._world.is_loaded(position) and not state.guard.is_scaffold(self._world, position)
        if step.kind is Kind.WET:
            return has_trait(self._world, position, Trait.WATER)
        if step.kind is not Kind.SITE:
            return bool(self._book.free[self._world.state_id(*position)]) == (step.kind is Kind.LIFT)
        goal, actual = state.order.goal(self._world, position), self._world.state_id(*position)
        if goal is None or actual >= self._world.registry.state_count:
            return not state.order.has_task(position)
        if state.survey.status_at(position) == Status.ADJUSTABLE and not state.order.has_task(position):
            return True
        return self._book.compare(goal, actual) in (Match.RIGHT, Match.UNSETTLED)

    def _drop(self, step: Step) -> None:
        if step.kind is Kind.REMOVE:
            self._state.props.discard(step.position)
            if self._is_done(step):
                self._state.ledger.remove_scaffold(step.position)
                self._clicks.forget(step.position)

    def order_for(self, step: Step) -> Order:
        if step.kind in (Kind.SITE, Kind.WET, Kind.WRITE):
            return self._clicks.order(step.position)
        return Order(step.position, None if step.block is None else self._world.registry.state_id(step.block))

    def _order(self, step: Step) -> Order:
        if step.kind is Kind.PROP and step.block and step.position not in self._state.ledger.scaffold:
            self._state.ledger.add_scaffold(step.position, step.block)
        return self.order_for(step)

    def _fail(self, chain: Chain, why: Why) -> None:
        step = chain.steps.popleft()
        self._drop(step)
        if step.kind is Kind.LIFT:
            chain.failed[step.position] = why
        if step.kind in (Kind.REMOVE, Kind.WRITE, Kind.LIFT):
            return
        if chain.steps and step.position in chain.precautions:
            chain.precautions.remove(step.position)
            chain.failed[step.position] = why
            # Each cell of its shaft would try it again.
            if why.reason is Reason.UNREACHABLE and self._clicks.shafts.cells(step.position):
                self._park(step.position, why)
            return
        if step.kind is Kind.SITE and step.position != chain.target and why.reason not in PASSING:
            self._park(step.position, why)
        if chain.target is not None:
            is_own_fault = step.position == chain.target or why.reason is not Reason.BLOCKED
            self._park(chain.target, why if is_own_fault else Why(Reason.UNSUPPORTED))
        chain.steps = deque(step for step in chain.steps if step.kind is Kind.REMOVE)

    def _park(self, position: BlockPos, why: Why) -> None:
        self._state.order.park(self._world, position, why, sleep=why.reason in PASSING)
