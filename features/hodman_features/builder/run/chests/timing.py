"""When the building is broken off: for drops, for a tool or food, or for another look in the chests."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable

from hodman.inventory import usable
from hodman_features.builder.run.chests.loadout import Loadout
from hodman_features.builder.run.chests.restocking import is_to_hand_back_now
from hodman_features.builder.run.supply import tool_wanted
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import SCAFFOLDS, Availability, Drops, Stores, is_scaffolding, troubles

CHECK_TICKS = 20
# After a trip that did not cure what it was made for.
_EXCUSED_SECONDS = 60.0
# How old the memory of a chest may be while something is short: when just told to build, when there is
# nothing else to do (rising the longer that lasts), and when there is.
_FRESH, IDLE_SECONDS, _LONG_IDLE, _BUSY = 2.0, 15.0, 120.0, 300.0
# In a large store, looking would else take a fifth of the working time.
_FOR_EACH_CHEST = 15.0
STUCK_SECONDS = 9.0
_FIRST_SPOIL = 8


class Timing:
    def __init__(
        self, stores: Stores, loadout: Loadout, drops: Drops, has_a_box_out: Callable[[Workplace], bool]
    ) -> None:
        # What was left to build when that was last worked out.
        self.bill: Counter[str] = Counter()
        self._stores, self._bot, self._loadout, self._drops = stores, stores.bot, loadout, drops
        self._has_a_box_out = has_a_box_out
        self._checked_tick = self._excused_until = -math.inf
        # Whether it was clearing when it last saw to what is to be gathered.
        self._gathered_for_clearing: bool | None = None
        # Whether what has been cleared since the last sweep may still lie where blocks are to go.
        self._has_spoil = True
        # The count of blocks and furnishings seen to at the last trip, and since when it has been that.
        self._progress: tuple[int, float] | None = None
        # The counts of blocks placed and broken when it last swept up for a wait.
        self._swept_at: tuple[int, int] | None = None

    def is_due(self, place: Workplace) -> bool:
        runtime = self._bot.runtime
        if (place.body.hands.unharvested and tool_wanted(place)) or self._would_bury_drops(place):
            return True
        if runtime.tick - self._checked_tick < CHECK_TICKS:
            return False
        self._checked_tick = runtime.tick
        # To dig on with no room would lose the drops.
        is_jammed = place.state.order.clearing and bool(self._drops.without_room())
        return is_jammed or (runtime.now >= self._excused_until and self._has_errand(place))

    def takes_spoil(self, place: Workplace) -> bool:
        """True once after each clearing whose drops lie where blocks are to go."""
        if is_due := self._would_bury_drops(place):
            self._has_spoil = False
        return is_due

    def note_gathering(self, place: Workplace) -> None:
        self._gathered_for_clearing = place.state.order.clearing

    def note_errand(self, place: Workplace) -> None:
        if self._has_errand(place):
            self._excused_until = self._bot.runtime.now + _EXCUSED_SECONDS

    def begins_to_wait(self, place: Workplace, availability: Availability) -> bool:
        """True once for each wait for materials. The drops would not outlast it."""
        order = place.state.order
        if self.is_waiting(place) or order.remaining or not order.lacking:
            return False
        is_idle = self._progress is not None and self._bot.runtime.now - self._progress[1] >= STUCK_SECONDS
        if is_idle or not availability.obtainable:
            self._swept_at = _work_done(place)
        return self.is_waiting(place)

    def is_waiting(self, place: Workplace) -> bool:
        return self._swept_at == _work_done(place)

    def has_business_at_the_chests(self, place: Workplace) -> bool:
        loadout, containers = self._loadout, self._stores.stock.containers
        if any(each.is_unknown for each in containers):
            return True
        if not containers:
            return False
        carried = usable(self._bot.world.registry, self._bot.inventory.own)
        necessities = loadout.necessities(place, self._stores.have() - self.bill, carried)
        is_short = not all(map(carried.get, necessities)) or bool(loadout.spare_tool(place))
        return is_short or self._has_a_box_out(place)

    def oldest_memory(self, place: Workplace, availability: Availability) -> float:
        """In seconds: a chest that was last seen longer ago is looked in again."""
        furnished = sum(piece.is_right for piece in place.state.furnishing.pieces)
        now, done, before = self._bot.runtime.now, sum(_work_done(place)) + furnished, self._progress
        self._progress = before if before and before[0] == done else (done, now)
        short = availability.bill - availability.obtainable
        if not (short or troubles(self._stores.stock.containers)):
            return math.inf
        if before is None:
            return _FRESH
        # The digging goes on whatever the build will lack.
        if short and place.state.order.clearing and self._progress is not before:
            return math.inf
        if self._progress is before or not availability.obtainable:
            return min(_LONG_IDLE, max(IDLE_SECONDS, (now - self._progress[1]) / 4))
        return max(_BUSY, _FOR_EACH_CHEST * len(self._stores.stock.containers))

    def _would_bury_drops(self, place: Workplace) -> bool:
        if place.state.order.clearing:
            self._has_spoil = True
            return False
        if self._has_spoil:
            self._has_spoil = any(drop.position.block in place.site.box for drop in self._drops.lying())
        return self._has_spoil

    def _has_errand(self, place: Workplace) -> bool:
        drops = self._drops
        # Tools and scaffolding are gathered before the clearing that needs them, and materials after it.
        if self._stores.land.plots and self._gathered_for_clearing is not place.state.order.clearing:
            return True
        if any(is_to_hand_back_now(place, find) for find in self._bot.inventory.finds):
            return True
        # With nothing to climb on, the first spoil has to be had before the hole is too deep to get out of.
        if place.state.order.clearing and any(map(is_scaffolding, drops.waiting())):
            have = self._stores.have()
            if max(have[name] for name in SCAFFOLDS) < _FIRST_SPOIL:
                return True
        has_drops = drops.is_overdue() or bool(drops.worth_a_climb())
        return has_drops or self.has_business_at_the_chests(place)


def _work_done(place: Workplace) -> tuple[int, int]:
    return place.state.placed, place.state.broken
