"""Slots as they will be once the server has caught up.

A slot update says nothing of which click it answers. Taken at its word, a late one would put back an item
that has since been swapped out of the hand, and the wrong block would be placed. So each slot keeps the
values that it is expected to go through, and shows the last of them until the server has said them all or
has clearly had the time to.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

from hodman_protocol.items import ItemStack

# A slot update may follow its click's acknowledgement.
_GRACE_TICKS = 3
# The server tells the time once a second, unless it or the network has stalled.
_BEATS = 3
_TICKS_BETWEEN_BEATS = 10
_TICKS_WITHOUT_BEATS = 60
_LONGEST_TICKS = 600


@dataclass(frozen=True, slots=True)
class Moment:
    tick: int
    beat: int
    # The block click whose acknowledgement shows that the server has got this far.
    sequence: int


class Patience:
    """Judges whether the server has answered all that was sent before some moment."""

    def __init__(self) -> None:
        self._tick = self._beat = self._beat_tick = 0
        self._settled_sequence = -1
        self._acknowledged: list[tuple[int, int]] = []

    def now(self, sequence: int) -> Moment:
        return Moment(self._tick, self._beat, sequence)

    def tick(self) -> None:
        self._tick += 1
        while self._acknowledged and self._acknowledged[0][0] + _GRACE_TICKS <= self._tick:
            self._settled_sequence = self._acknowledged.pop(0)[1]

    def beat(self) -> None:
        # Those that a stall held back arrive together, ahead of any answer.
        if self._tick - self._beat_tick >= _TICKS_BETWEEN_BEATS:
            self._beat, self._beat_tick = self._beat + 1, self._tick

    def acknowledge(self, sequence: int) -> None:
        self._acknowledged.append((self._tick, sequence))

    def has_passed(self, moment: Moment) -> bool:
        longest = _LONGEST_TICKS if self._beat >= 2 else _TICKS_WITHOUT_BEATS
        return (
            moment.sequence <= self._settled_sequence
            or self._beat - moment.beat >= _BEATS
            or self._tick - moment.tick >= longest
        )


class Proof(Enum):
    """What shows that an expected change has happened, short of an update with that very stack."""

    # The item arrives in the slot. Its count may differ, by placements that were under way.
    SAME_ITEM = auto()
    # The slot's item leaves. What comes in its place may have been used up by then.
    ANY_OTHER_ITEM = auto()
    # The server need not echo a creative item.
    SILENCE = auto()


@dataclass(slots=True)
class _Expected:
    stack: ItemStack | None
    since: Moment
    proof: Proof


class Forecast:
    def __init__(self, size: int) -> None:
        self.slots: list[ItemStack | None] = [None] * size
        self._told = self.slots.copy()
        self._expected: dict[int, list[_Expected]] = {}

    @property
    def is_settled(self) -> bool:
        return not self._expected

    def expect(self, slot: int, stack: ItemStack | None, since: Moment, proof: Proof) -> None:
        if stack != self.slots[slot]:
            self.slots[slot] = stack
            self._expected.setdefault(slot, []).append(_Expected(stack, since, proof))

    def tell(self, slot: int, stack: ItemStack | None) -> None:
        if not 0 <= slot < len(self.slots):
            return
        before, self._told[slot] = self._told[slot], stack
        if queue := self._expected.get(slot):
            if met := _how_many_met(queue, before, stack):
                del queue[:met]
            else:
                # This may be a refusal, so silence no longer counts as consent.
                for each in queue:
                    each.proof = Proof.SAME_ITEM if each.proof is Proof.SILENCE else each.proof
        self._show(slot)

    def give_up(self, has_passed: Callable[[Moment], bool]) -> None:
        for slot, queue in list(self._expected.items()):
            while queue and has_passed(queue[0].since):
                if (oldest := queue.pop(0)).proof is Proof.SILENCE:
                    self._told[slot] = oldest.stack
            self._show(slot)

    def _show(self, slot: int) -> None:
        if not self._expected.get(slot):
            self._expected.pop(slot, None)
            self.slots[slot] = self._told[slot]


def _how_many_met(queue: list[_Expected], before: ItemStack | None, after: ItemStack | None) -> int:
    if after == before:
        return 0
    first = queue[0]
    if not _is_same_item(before, after) and (
        _is_same_item(first.stack, after) or (first.proof is Proof.ANY_OTHER_ITEM and before is not None)
    ):
        return 1
    for index, each in enumerate(queue):
        if each.stack == after:
            return index + 1
        # The server reports every click that changes the item, so only silent changes can be passed over.
        if each.proof is not Proof.SILENCE and not _is_same_item(each.stack, before):
            break
    return 0


def _is_same_item(first: ItemStack | None, second: ItemStack | None) -> bool:
    return (first and first.name) == (second and second.name)
