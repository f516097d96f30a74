"""What to put into an open container and what to take out of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from hodman.inventory import Draft, Find, is_ordinary, is_usable, usable, without
from hodman.tasks import CLICKS_A_BATCH
from hodman_features.supplies.stock import OUTPUT, Container
from hodman_protocol.registry import Registry


@dataclass(frozen=True)
class Packing:
    """To carry at least `wanted`, whose order counts, and beyond that nothing ordinary but `kept`."""

    registry: Registry
    wanted: Counter[str]
    kept: Counter[str]
    # These stay with the bot, and do not count as carried.
    finds: Sequence[Find] = ()

    def lacking(self, carried: Counter[str]) -> Counter[str]:
        return self.wanted - carried

    def surplus(self, carried: Counter[str]) -> Counter[str]:
        return carried - (self.wanted | self.kept)

    def plan(self, draft: Draft, container: Container, *, spare_slots: int = 0) -> Draft:
        """Add the next batch of clicks. There are none when nothing is left to do here."""
        if container.is_furnace:
            moves = self._empty_furnace(draft, range(OUTPUT if container.is_lit else 0, OUTPUT + 1))
        else:
            moves = self._swap_goods(draft, container, spare_slots)
        for _ in moves:
            if len(draft.clicks) >= CLICKS_A_BATCH:
                break
        return draft

    def _carried(self, draft: Draft) -> Counter[str]:
        return usable(self.registry, without(draft.slots[draft.carried.start :], self.finds))

    def _swap_goods(self, draft: Draft, container: Container, spare_slots: int) -> Iterator[object]:
        shelves = range(draft.carried.start)
        surplus = self.surplus(self._carried(draft))
        own = dict(zip(draft.carried, without(draft.slots[draft.carried.start :], self.finds), strict=True))
        for slot in _smallest_first(draft, draft.carried):
            stack = own[slot]
            if stack is None or not is_ordinary(stack) or not container.takes(stack):
                continue
            if not is_usable(self.registry, stack):
                yield draft.transfer(slot, shelves)
            elif surplus[stack.name] > 0:
                surplus[stack.name] -= draft.transfer(slot, shelves, surplus[stack.name])
                yield None
        for item, count in self.lacking(self._carried(draft)).items():
            for slot in _smallest_first(draft, shelves):
                stack = draft.slots[slot]
                if count and stack and stack.name == item and is_usable(self.registry, stack):
                    count -= draft.transfer(slot, _pockets(draft, spare_slots), count)
                    yield None

    def _empty_furnace(self, draft: Draft, slots: range) -> Iterator[object]:
        for slot in slots:
            stack = draft.slots[slot]
            free = [each for each in draft.carried if draft.slots[each] is None]
            # Nothing can be put back into the output, so a stack is taken whole.
            if stack and stack.is_plain and free and self.lacking(self._carried(draft))[stack.name]:
                yield draft.transfer(slot, free[:1])


def _smallest_first(draft: Draft, slots: range) -> list[int]:
    """So that stacks are used up, and the most worn tool goes first."""
    found = [(stack.count, -stack.damage, slot) for slot in slots if (stack := draft.slots[slot])]
    return [slot for *_, slot in sorted(found)]


def _pockets(draft: Draft, spare_slots: int) -> list[int]:
    """The carried slots, hotbar first, less so many empty ones."""
    spared = [slot for slot in draft.carried if draft.slots[slot] is None][:spare_slots]
    return [slot for slot in reversed(draft.carried) if slot not in spared]
