"""Clicks in flight. Each is judged by the block, as an ack is not success and some servers send none."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from hodman.body.context import Context
from hodman.body.orders import Order
from hodman.body.pace import Pace
from hodman.body.silence import SilentDigs
from hodman.placement import Gesture, Lesson, Plan, rulebook_for
from hodman.runtime import TICK_SECONDS
from hodman_protocol.geometry import BlockPos
from hodman_protocol.messages import (
    BlockAck,
    BlockUpdates,
    EntitySpawned,
    SignEditorOpened,
    WindowOpened,
)

# Some servers ack before they send the block, and a door's other half follows in the tick's batch.
_GRACE_TICKS = 3
_PATIENCE_TICKS = 30
_LONGEST_TICKS = 400
# The slot's new count comes a server tick after the block.
_SLOT_LAG_TICKS = 2


class Fate(Enum):
    ANSWERED = auto()
    # The server put the block beside the one that it should have replaced or joined.
    STRAYED = auto()
    REFUSED = auto()
    DROPPED = auto()
    TIMED_OUT = auto()


@dataclass(slots=True, eq=False, kw_only=True)
class SentClick:
    order: Order
    plan: Plan
    before: int
    lesson: Lesson
    sequence: int
    tick: int
    time: float
    # Whoever offered the order is still there to be told the result.
    is_offered: bool
    # The player was looking at what it clicked.
    is_aimed: bool = True
    # The item of which it uses one up.
    spends: str | None = None
    # The item that it was made with, if the server did not let the hand's slot change.
    displaced: str | None = None
    # The free cell beyond the face, when the click is on the cell's own block.
    beyond: BlockPos | None = None
    # A dig that was finished too early is acked, and then breaks by itself.
    extra_ticks: int = 0
    # The server showed that it read the click: it acked this very number, or sent the cell again.
    heard: bool = False
    is_updated: bool = False
    # A window or a sign's editor opened.
    opened: bool = False
    # When an item appeared in the cell.
    dropped_tick: int | None = None
    acked_tick: int | None = None
    changed_tick: int | None = None
    waited: int = 0


class Confirmations:
    def __init__(self, context: Context, pace: Pace) -> None:
        self.clicks: dict[BlockPos, SentClick] = {}
        # Each cell that is about to change, with the state id that it should get.
        self.cells: dict[BlockPos, int] = {}
        # Items that are used up, though the inventory may not show it yet.
        self.spent: Counter[str] = Counter()
        self._context = context
        self._pace = pace
        self._silent_digs = SilentDigs(context.world)
        self._releases: deque[tuple[int, str]] = deque()
        context.on_message(BlockAck, self._acked)
        context.on_message(BlockUpdates, self._updated)
        context.on_message(EntitySpawned, self._spawned)
        context.on_message(WindowOpened, self._opened)
        context.on_message(SignEditorOpened, self._opened)

    def add(self, click: SentClick) -> None:
        self.clicks[click.plan.position] = click
        self.cells.update(click.plan.cells)
        if click.spends:
            self.spent[click.spends] += 1

    def disown(self) -> None:
        """The body has changed hands. The cells stay reserved, but the results are nobody's."""
        for click in self.clicks.values():
            click.is_offered = False

    def clear(self) -> None:
        for each in (self.clicks, self.cells, self.spent, self._releases):
            each.clear()
        self._silent_digs.reset()

    def take_settled(self) -> Iterator[tuple[SentClick, Fate]]:
        tick = self._context.runtime.tick
        while self._releases and self._releases[0][0] <= tick:
            self.spent[self._releases.popleft()[1]] -= 1
        # A silent connection is not refusing: its clicks may yet arrive, and a second slab would merge.
        is_live = not self._context.pulse.is_stalled
        for click in list(self.clicks.values()):
            click.waited += is_live
            self._allow_for_silence(click, tick)
            if fate := self._fate(click, tick):
                self._remove(click, tick)
                if fate is Fate.ANSWERED:
                    self._silent_digs.answered(tick)
                elif fate is Fate.TIMED_OUT and click.plan.gesture is Gesture.DIG:
                    self._silent_digs.timed_out(click.plan.position)
                yield click, self._tell_pace(click, fate, tick)

    def _allow_for_silence(self, click: SentClick, tick: int) -> None:
        if click.plan.gesture is not Gesture.DIG or click.is_updated:
            return
        if click.dropped_tick is not None and tick - click.dropped_tick >= _GRACE_TICKS:
            # Some servers ack a dig and tell only the other players. The drop shows that the block broke.
            self._context.world.set_state_id(click.plan.position, click.plan.expected)
            return
        is_overdue = (
            click.waited > _GRACE_TICKS + click.extra_ticks + 2 * self._pace.round_trip / TICK_SECONDS
        )
        if is_overdue and not click.heard and self._silent_digs.is_likely(click.plan.position, tick):
            self._silent_digs.assume(click.plan.position, click.plan.expected)

    def _tell_pace(self, click: SentClick, fate: Fate, tick: int) -> Fate:
        if fate is Fate.DROPPED:
            self._pace.dropped(click.tick, tick)
        elif not click.is_aimed and fate is Fate.REFUSED:
            # It may have been for the lack of aim, so it says nothing about the cell.
            self._pace.refused_unaimed()
            return Fate.DROPPED
        elif not click.is_aimed and fate is Fate.ANSWERED:
            self._pace.accepted_unaimed()
        return fate

    def _fate(self, click: SentClick, tick: int) -> Fate | None:
        if self._has_changed(click) or (click.opened and click.plan.expected == click.before):
            click.changed_tick = click.changed_tick or tick
            is_whole = self._is_whole(click.plan) or tick - click.changed_tick >= _GRACE_TICKS
            return Fate.ANSWERED if is_whole else None
        if click.beyond is not None and self._holds_its_block(click.beyond, click.plan):
            return Fate.STRAYED
        if click.acked_tick is not None and tick - click.acked_tick >= _GRACE_TICKS + click.extra_ticks:
            return Fate.REFUSED if click.heard or click.plan.gesture is Gesture.DIG else Fate.DROPPED
        patience = _PATIENCE_TICKS + click.extra_ticks + 2 * self._pace.round_trip / TICK_SECONDS
        if click.waited > patience or tick - click.tick > _LONGEST_TICKS + click.extra_ticks:
            return Fate.REFUSED if click.heard else Fate.TIMED_OUT
        return None

    def _has_changed(self, click: SentClick) -> bool:
        """Power, growth and flowing water change a cell too, and are no answer."""
        world = self._context.world
        actual = world.state_id(*click.plan.position)
        if actual == click.before or actual >= world.registry.state_count:
            return False
        book = rulebook_for(world.registry)
        key = book.keys.item(actual)
        if click.order.use or key == book.keys.item(click.plan.expected):
            return True
        return key != book.keys.item(click.before) and (
            click.plan.gesture is Gesture.DIG
            or not book.free[actual]
            or self._holds_its_block(click.plan.position, click.plan)
        )

    def _holds_its_block(self, position: BlockPos, plan: Plan) -> bool:
        world = self._context.world
        found = world.block_at(position)
        return found is not None and found.name == world.registry.state(plan.expected).name

    def _is_whole(self, plan: Plan) -> bool:
        return all(self._holds_its_block(cell, plan) for cell in plan.cells if cell != plan.position)

    def _remove(self, click: SentClick, tick: int) -> None:
        del self.clicks[click.plan.position]
        for cell in click.plan.cells:
            self.cells.pop(cell, None)
        if click.spends:
            self._releases.append((tick + _SLOT_LAG_TICKS, click.spends))

    def _acked(self, ack: BlockAck) -> None:
        self._silent_digs.acked()
        for click in self.clicks.values():
            if click.acked_tick is None and click.sequence <= ack.sequence:
                click.acked_tick = self._context.runtime.tick
                click.heard |= click.sequence == ack.sequence

    def _updated(self, updates: BlockUpdates) -> None:
        for position, state_id in updates.changes:
            self._silent_digs.updated(position)
            if click := self.clicks.get(position):
                if state_id != click.before and not click.extra_ticks and not click.heard:
                    self._pace.confirmed(self._context.runtime.now - click.time)
                click.heard = click.is_updated = True

    def _spawned(self, entity: EntitySpawned) -> None:
        if entity.kind == "item" and (click := self.clicks.get(entity.position.block)):
            click.dropped_tick = click.dropped_tick or self._context.runtime.tick

    def _opened(self, _: object) -> None:
        for click in self.clicks.values():
            click.opened = True
