"""What to put into an open container and what to take out of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from hodman.inventory import Draft, Find, is_ordinary, is_usable, usable, without
from hodman.tasks import move_across, smallest_first
from hodman_features.supplies.stock import OUTPUT, Container
from hodman_protocol.registry import Registry


@dataclass(frozen=True)
class Packing:
    """To carry at least `wanted`, whose order counts, and beyond that nothing ordinary but `kept`."""

    registry: Registry
    wanted: Counter[str]
    kept: Counter[str]

    def lacking(self, carried: Counter[str]) -> Counter[str]:
        return self.wanted - carried

    def surplus(self, carried: Counter[str]) -> Counter[str]:
        return carried - (self.wanted | self.kept)

    def plan(self, draft: Draft, container: Container, finds: Sequence[Find], spare_slots: int = 0) -> Draft:
        """Add the next batch of clicks, if any. `finds` stay with the bot, and do not count as carried."""

        def carried() -> Counter[str]:
            return usable(self.registry, without(draft.slots[draft.carried.start :], finds))

        if container.is_furnace:
            for slot in range(OUTPUT if container.is_lit else 0, OUTPUT + 1):
                stack, free = draft.slots[slot], [each for each in draft.carried if not draft.slots[each]]
                # Nothing can be put back into the output, so a stack is taken whole.
                if stack and stack.is_plain and free and self.lacking(carried())[stack.name]:
                    draft.transfer(slot, free[:1])
            return draft
        surplus = self.surplus(carried())
        for slot, stack in smallest_first(draft, draft.carried, finds):
            if not (is_ordinary(stack) and container.takes(stack)):
                continue
            if is_usable(self.registry, stack):
                surplus[stack.name] -= move_across(draft, slot, surplus[stack.name])
            else:
                move_across(draft, slot, stack.count)
        for item, count in self.lacking(carried()).items():
            for slot, stack in smallest_first(draft, range(draft.carried.start)):
                if stack.name == item and is_usable(self.registry, stack):
                    count -= move_across(draft, slot, count, spare_slots)
        return draft
