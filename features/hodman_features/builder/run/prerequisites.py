"""Steps out of turn: what a stuck cell needs first, and the taking down of temporary blocks afterwards."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from hodman.body import Order
from hodman.placement import Hindrance, Match, Plan
from hodman_features.builder.model.report import Reason, Why
from hodman_features.builder.model.survey import Status
from hodman_features.builder.model.turns import Turn, turn_of
from hodman_features.builder.plan.breakers import Need
from hodman_features.builder.plan.safe_way import First, Plug
from hodman_features.builder.plan.supports import Prop, SupportFinder
from hodman_features.builder.run.clicks import Answer, Clicks
from hodman_features.builder.run.precautions import NO_PLUG, Precautions
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Face
from hodman_protocol.registry import Trait

# A hanging block waits for its ceiling sooner than have more temporary blocks than this.
_PATIENT_PROPS = 2
# The bot would shuttle between chains that are further apart.
_TOGETHER = 6
_LIVE = (Turn.MOVER, Turn.WATCHER)
_MOST_CHAINS, _LARGEST_CLUSTER, _RECHECK_TICKS = 3, 64, 20
# Reasons that a change nearby, or a later pass, may end.
PASSING = frozenset({
    Reason.UNSUPPORTED, Reason.UNREACHABLE, Reason.BLOCKED, Reason.IN_THE_WAY, Reason.NO_RULE,
    Reason.NOT_LOADED, Reason.NOT_BUILT, Reason.NO_MATERIAL, Reason.UNSAFE, Reason.TOO_SOON,
})  # fmt: skip


class Kind(Enum):
    # Whatever the build order wants at the cell.
    SITE = auto()
    PROP = auto()
    SUPPORT = auto()
    # A block in place of a fluid, which clearing digs again if the schematic has another there.
    PLUG = auto()
    REMOVE = auto()
    # One of the job's own blocks comes out for a while.
    LIFT = auto()
    # One side of a sign that stands without its text.
    WRITE = auto()


class Step(NamedTuple):
    kind: Kind
    position: BlockPos
    block: BlockState | None = None


@dataclass(eq=False)
class Chain:
    steps: deque[Step]
    # The cell that all this is for.
    target: BlockPos | None = None
    tried: set[tuple[BlockPos, object]] = field(default_factory=set)
    # The cells that are cleared or plugged only to make a dig safe, and those of them that could not be.
    precautions: set[BlockPos] = field(default_factory=set)
    failed: dict[BlockPos, Why] = field(default_factory=dict)


class Prerequisites:
    def __init__(self, place: Workplace, clicks: Clicks, precautions: Precautions) -> None:
        self._precautions = precautions
        self.active: list[Chain] = []
        self.patient = True
        self._place = place
        self._state = place.state
        self._book = place.state.blueprint.book
        self._world = place.bot.world
        self._clicks = clicks
        self._hopeful: set[BlockPos] = set()
        self._recheck_at = 0

    def start(self, position: BlockPos) -> None:
        step = Step(Kind.SITE, position)
        # Such as the water for a plant's upper half. A chain that ends at once would be started for ever.
        if self._is_done(step):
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
        return {step.position for chain in self.active for step in chain.steps}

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
                    continue
                order = self._order(step)
                answer = self._clicks.plan(order, chain.failed)
                if isinstance(answer, Plan):
                    heads.append((order, answer))
                if isinstance(answer, Plan) or answer is Need.TIME:
                    break
                if why := await self._overcome(chain, order, answer):
                    self._fail(chain, why)
            if not chain.steps:
                self.active.remove(chain)
        return heads

    def give_up(self, position: BlockPos, why: Why) -> None:
        prerequisites = [
            chain for chain in self.active if chain.steps and chain.steps[0].position == position
        ]
        for chain in prerequisites:
            self._fail(chain, why)
        if not prerequisites:
            self._park(position, why)

    def stamp(self, order: Order) -> bool:
        """Let the creative item set the state, if that is possible and has not been tried."""
        state, position = self._state, order.position
        if order.wanted is None or position in state.stamped or not self._place.bot.me.is_creative:
            return False
        if position in state.ledger.scaffold or not state.blueprint.wants_block(position):
            return False
        state.stamped.add(position)
        self._clicks.forget(position)
        return True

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

    def _order(self, step: Step) -> Order:
        if step.kind in (Kind.SITE, Kind.WRITE):
            return self._clicks.order(step.position)
        if step.block is None:
            return Order(step.position, None)
        if step.kind is Kind.PROP and step.position not in self._state.ledger.scaffold:
            self._state.ledger.add_scaffold(step.position, step.block)
        return Order(step.position, self._world.registry.state_id(step.block))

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
            return
        if step.kind is Kind.SITE and step.position != chain.target and why.reason not in PASSING:
            self._park(step.position, why)
        if chain.target is not None:
            is_own_fault = step.position == chain.target or why.reason is not Reason.BLOCKED
            self._park(chain.target, why if is_own_fault else Why(Reason.UNSUPPORTED))
        chain.steps = deque(step for step in chain.steps if step.kind is Kind.REMOVE)

    def _park(self, position: BlockPos, why: Why) -> None:
        self._state.order.park(self._world, position, why, sleep=why.reason in PASSING)

    async def _overcome(self, chain: Chain, order: Order, answer: Answer) -> Why | None:
        """Put what the first step needs in front of it, or else say why it cannot be done."""
        if isinstance(answer, Why | Plan):
            return answer if isinstance(answer, Why) else None
        is_new = (order.position, answer) not in chain.tried
        chain.tried.add((order.position, answer))
        if isinstance(answer, First | Plug):
            return self._add_precaution(chain, answer, is_new)
        if answer is Need.BREAKERS:
            await self._add_breakers(chain)
            return None
        if not isinstance(answer, Hindrance):
            if not is_new:
                return Why(Reason.UNSTABLE, "it keeps changing")
            why, missing = await self._precautions.take(order, answer, chain.failed)
            chain.steps.extendleft(Step(Kind.PLUG, *plug) for plug in missing)
            return why
        if answer is Hindrance.UNLOADED:
            return Why(Reason.NOT_LOADED)
        if order.wanted is None:
            return Why(Reason.PROTECTED if answer is Hindrance.UNBREAKABLE else Reason.UNREACHABLE)
        match answer:
            case Hindrance.UNSUPPORTED:
                found = is_new and self._add_supports(chain, order.position, order.wanted)
                return None if found else Why(Reason.UNSUPPORTED)
            case Hindrance.OCCUPIED | Hindrance.NO_ROOM:
                cells = self._book.cells(order.position, order.wanted)
                if is_new and self._add_removals(chain, cells):
                    return None
                taken = (cell for cell in cells if not self._book.free[self._world.state_id(*cell)])
                block = self._world.block_at(next(taken, order.position))
                return Why(Reason.IN_THE_WAY, block.name if block else "")
            # In a live circuit a temporary block could carry power.
            case Hindrance.NO_FACE if turn_of(self._book, order.wanted) in _LIVE and self.stamp(order):
                chain.tried.discard((order.position, answer))
                return None
            case Hindrance.NO_FACE if is_new:
                return await self._add_props(chain, order, order.wanted)
            case Hindrance.NO_FACE | Hindrance.NEIGHBOURS | Hindrance.NO_CLICK if self.stamp(order):
                chain.tried.discard((order.position, Hindrance.NO_FACE))
                return None
        return Why(Reason.UNREACHABLE if answer is Hindrance.NO_FACE else Reason.NO_RULE, answer.value)

    def _add_precaution(self, chain: Chain, first: First | Plug, is_new: bool) -> Why | None:
        cell = first.cell
        if cell in chain.failed:
            return chain.failed[cell]
        block = self._precautions.block_for(first) if isinstance(first, Plug) else None
        if not is_new or (isinstance(first, First) and any(step.position == cell for step in chain.steps)):
            chain.failed[cell] = Why(Reason.UNSTABLE, "it keeps coming back")
        elif isinstance(first, Plug) and block is None:
            chain.failed[cell] = NO_PLUG
        else:
            chain.precautions.add(cell)
            chain.steps.appendleft(Step(Kind.SITE if block is None else Kind.PLUG, cell, block))
        return None

    async def _add_breakers(self, chain: Chain) -> None:
        cells = await self._clicks.caution.find_breakers(chain.steps[0].position, chain.failed)
        step = chain.steps.popleft()
        self._state.lifts.update(cells)
        lifts, returns = ([Step(kind, cell) for cell in cells] for kind in (Kind.LIFT, Kind.SITE))
        chain.steps.extendleft(reversed([*lifts, step, *returns]))
        self._clicks.forget(step.position)

    def _add_removals(self, chain: Chain, cells: Iterable[BlockPos]) -> bool:
        state = self._state
        removals = [
            Step(Kind.REMOVE, cell)
            for cell in cells
            if state.guard.is_scaffold(self._world, cell)
            and cell not in state.props
            and self._place.claims.may_remove(cell)
        ]
        chain.steps.extendleft(removals)
        return bool(removals)

    def _add_supports(self, chain: Chain, position: BlockPos, wanted: int) -> bool:
        state, supports = self._state, self._book.supports(position, wanted)
        awaited = [cell for cell in supports if state.order.is_awaited(cell) and cell not in self.cells()]
        if self.patient and awaited == [position.step(Face.UP)] and not self._flies_indoors(position):
            # A ceiling out of turn costs a climb or temporary blocks of its own.
            return False
        chain.steps.extendleft(Step(Kind.SITE, cell) for cell in awaited)
        # With nothing to take its place, scaffolding in the only support may as well stay.
        is_futile = (
            len(supports) == 1
            and state.options.support is None
            and not state.blueprint.is_to_place(*supports)
        )
        if (not is_futile and self._add_removals(chain, supports)) or awaited:
            return True
        below, block = position.step(Face.DOWN), state.options.support
        if block is None or below not in supports or not state.guard.takes_support(self._world, position):
            return False
        chain.steps.appendleft(Step(Kind.SUPPORT, below, block))
        return True

    async def _add_props(self, chain: Chain, order: Order, wanted: int) -> Why | None:
        state, position = self._state, order.position
        barred = self.cells() | state.props | state.clicked | self._book.cells(position, wanted).keys()
        finder = SupportFinder(
            self._world,
            state.blueprint,
            state.order.is_awaited,
            barred,
            drops=not self._place.bot.me.is_creative,
        )
        anchors = self._book.anchors(position, wanted)
        row = await self._place.bot.runtime.work(finder.row(anchors))
        temporary = [prop.position for prop in row or () if prop.temporary]
        most = 0 if self._place.bot.me.may_fly and not self._flies_indoors(position) else _PATIENT_PROPS
        if len(temporary) > most and self._can_wait(position, wanted, anchors):
            return Why(Reason.UNSUPPORTED)
        block = self._place.supply.scaffold(self._place) if temporary else None
        if row is None or (temporary and block is None):
            if self.stamp(order):
                chain.tried.discard((position, Hindrance.NO_FACE))
                return None
            if row is None:
                return Why(Reason.UNREACHABLE, "nothing to place it against")
            return Why(Reason.NO_MATERIAL, "it needs a temporary block to be placed against")
        step = chain.steps.popleft()
        removals = [Step(Kind.REMOVE, cell) for cell in reversed(temporary)]
        chain.steps.extendleft(reversed([*(_step_for(prop, block) for prop in row), step, *removals]))
        state.props.update(temporary)
        return None

    def _flies_indoors(self, position: BlockPos) -> bool:
        """There the ceiling that a cell waits for could be the block that closes the room."""
        return (
            self._place.bot.me.may_fly
            and position in self._state.site.box
            and not self._state.blueprint.is_outdoors(position)
        )

    def _can_wait(self, position: BlockPos, wanted: int, anchors: Iterable[BlockPos]) -> bool:
        above = position.step(Face.UP)
        is_cube = self._world.registry.traits.item(wanted) & int(Trait.FULL_CUBE)
        if not self.patient or is_cube or above not in anchors or not self._state.order.is_awaited(above):
            return False
        # What rests on this cell will never come first.
        return position not in self._book.supports(above, self._state.blueprint.wanted(above) or 0)


def _step_for(prop: Prop, block: BlockState | None) -> Step:
    return Step(Kind.PROP, prop.position, block) if prop.temporary else Step(Kind.SITE, prop.position)
