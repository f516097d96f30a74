"""Logs each click before it goes, and decides what follows from how it came out."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from hodman.body import Order, Outcome, Result
from hodman.placement import Plan
from hodman.tasks import Action, Purpose
from hodman.world import state_in
from hodman_features.builder.model.furnishing.keepsakes import Keepsakes
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.model.state import MOST_TRIES
from hodman_features.builder.run.supply import can_afford_redo
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.geometry import BlockPos
from hodman_protocol.wording import with_article

MOST_REFUSALS_IN_A_ROW = 256
# The server never saw a dropped click, so several of them make one try.
_REFUSAL, _DROP = 4, 1
# Enough for the 24 steps of a note block, twice over.
_MOST_CLICKS = 60


class ClickLog:
    def __init__(
        self, place: Workplace, side_effects: Callable[[Order, Plan], Mapping[BlockPos, int]]
    ) -> None:
        self._place, self._side_effects = place, side_effects
        self._state = place.state
        self._world = place.bot.world
        self._runtime = place.bot.runtime
        self._entries: dict[BlockPos, tuple[int, Plan]] = {}
        self._clicks: dict[BlockPos, int] = {}

    def before_click(self, order: Order, plan: Plan) -> None:
        position, registry = order.position, self._world.registry
        before = registry.state(self._world.state_id(*position))
        action = Action(
            self._runtime.now, self._purpose(order), position, before, registry.state(plan.expected)
        )
        if action.purpose is Purpose.CLEAR and before.name.endswith("_sign"):
            Keepsakes(self._state.ledger).note_sign(action.time, self._world, position)
        self._entries[position] = self._state.ledger.record(action), plan
        if others := self._side_effects(order, plan):
            self._state.ledger.record_all(
                action._replace(at=at, before=state_in(self._world, at), after=registry.state(after))
                for at, after in others.items()
            )
        self._state.furnishing.note_placing(self._runtime.now, position, plan.items)
        self._place.claims.clicking(plan.cells)

    def abandon(self) -> None:
        """The body is gone. What was logged stays, as those clicks may yet land."""
        self._state.clicked.difference_update(self._entries)
        self._entries.clear()

    def settle(self, result: Result) -> Why | None:
        """Why the cell is given up, if it is."""
        state, position = self._state, result.order.position
        changed = result.state != result.before and result.state < self._world.registry.state_count
        entry, plan = self._entries.pop(position, (0, None))
        if (
            plan is not None
            and result.state != plan.expected
            and (changed or result.outcome is not Outcome.TIMED_OUT)
        ):
            state.ledger.amend(entry, self._world.registry.state(result.state) if changed else None)
        if plan is not None and changed:
            state.refusals_in_a_row = 0
            self._count(result, plan)
        match result.outcome:
            case Outcome.RIGHT:
                self._clicks.pop(position, None)
            case Outcome.PROGRESSED:
                self._clicks[position] = self._clicks.get(position, 0) + 1
                return Why(Reason.UNSTABLE) if self._clicks[position] > _MOST_CLICKS else None
            case Outcome.WRONG:
                return self._misplaced(result)
            case Outcome.OBSTRUCTED:
                return Why(Reason.BLOCKED, f"by {with_article(result.detail)}")
            case Outcome.NO_ITEM:
                return None
            case _:
                return self._refused(result)
        return None

    def _purpose(self, order: Order) -> Purpose:
        state = self._state
        if order.position in state.ledger.scaffold:
            return Purpose.SCAFFOLD
        if state.purpose is not None:
            return state.purpose
        if state.order.clearing or self._is_plug(order):
            return Purpose.CLEAR
        return Purpose.BUILD if state.blueprint.wants_block(order.position) else Purpose.SUPPORT

    def _count(self, result: Result, plan: Plan) -> None:
        state, order = self._state, result.order
        position, book = order.position, state.blueprint.book
        purpose = self._purpose(order)
        if order.wanted is None:
            state.digs[position] += 1
            state.broken += purpose is not Purpose.SCAFFOLD
            state.ledger.remove_scaffold(position)
        elif purpose is Purpose.SUPPORT:
            state.supports += 1
        elif purpose is not Purpose.SCAFFOLD and book.free[result.before] and not self._is_plug(order):
            if state.order.clearing:
                state.plugged.add(position)
            is_first = state.blueprint.is_empty(result.before) or not self._is_same_block(result)
            for cell in plan.cells if is_first else ():
                state.count_placement(cell, self._runtime.now)

    def _is_plug(self, order: Order) -> bool:
        state = self._state
        is_filling = state.order.clearing or (order.wanted is not None and order.position in state.fillings)
        return is_filling and order.wanted != state.blueprint.wanted(order.position)

    def _is_same_block(self, result: Result) -> bool:
        block_of = self._world.registry.block_of
        return block_of(result.before) is block_of(result.state)

    def _misplaced(self, result: Result) -> Why | None:
        state, position = self._state, result.order.position
        if result.order.wanted is None or position in state.ledger.scaffold:
            return self._refused(result)
        state.misplaced += 1
        has_tries = state.blueprint.wants_block(position) and state.placements(position) < MOST_TRIES
        if result.retry and has_tries and can_afford_redo(self._place, position):
            state.order.redo.add(position)
            state.order.list_cell(self._world, position)
            return None
        return Why(Reason.MISPLACED, f"it came out as {self._world.block_at(position)}")

    def _refused(self, result: Result) -> Why | None:
        state, position = self._state, result.order.position
        dropped = result.outcome is Outcome.DROPPED
        state.refusals[position] += _DROP if dropped else _REFUSAL
        state.refusals_in_a_row += 1
        if state.refusals_in_a_row >= MOST_REFUSALS_IN_A_ROW:
            state.stopped = f"the server refused {MOST_REFUSALS_IN_A_ROW} clicks in a row. May I build here?"
        if state.refusals[position] <= (MOST_TRIES - 1) * _REFUSAL:
            return None
        return Why(Reason.REFUSED, "" if result.outcome is Outcome.REFUSED else "the server did not answer")
