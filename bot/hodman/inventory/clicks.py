"""Plans the clicks that move items within a window.

Only plain left and right clicks are used, which every server treats alike. Each move begins and ends with
an empty cursor and has its place to go worked out first, so nothing is dropped unless that is asked for.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from hodman_protocol.items import UNREADABLE_ITEM, ItemStack
from hodman_protocol.messages import ClickMode
from hodman_protocol.registry import Registry

_LEFT, _RIGHT = 0, 1


@dataclass(frozen=True, slots=True)
class Click:
    slot: int
    button: int
    mode: ClickMode
    # What it should leave in the slots that it changes, and on the cursor.
    changes: tuple[tuple[int, ItemStack | None], ...]
    cursor: ItemStack | None


class Draft:
    """A copy of a window, and the clicks that have been tried out on it. `carried` are the player's slots."""

    def __init__(
        self,
        registry: Registry,
        slots: Sequence[ItemStack | None],
        carried: range,
        cursor: ItemStack | None = None,
    ) -> None:
        self.slots = list(slots)
        self.carried = carried
        self.cursor = cursor
        self.clicks: list[Click] = []
        self._registry = registry

    def room(self, stack: ItemStack, slots: Iterable[int]) -> int:
        return sum(self._room_at(stack, slot) for slot in slots)

    def transfer(self, source: int, targets: Sequence[int], count: int | None = None) -> int:
        """Move up to `count` from a slot, topping up stacks before starting any. How many fitted."""
        stack = self.slots[source]
        if stack is None or stack.name == UNREADABLE_ITEM:
            return 0
        left = wanted = stack.count if count is None else min(count, stack.count)
        for target in self._fullest_first(targets):
            if left and target != source and (fits := min(left, self._room_at(stack, target))):
                self._move(source, target, fits)
                left -= fits
        return wanted - left

    def gather(self, stack: ItemStack, sources: Iterable[int], targets: Sequence[int]) -> int:
        """Move `stack.count` of its kind, from the smallest stacks first. How many were found and fitted."""
        found = [
            (there.count, slot)
            for slot in sources
            if (there := self.slots[slot]) and there.stacks_with(stack)
        ]
        moved = 0
        for _, source in sorted(found):
            moved += self.transfer(source, targets, stack.count - moved)
        return moved

    def put_down(self, targets: Sequence[int]) -> None:
        """Empty the cursor, as far as there is room."""
        for target in self._fullest_first(targets):
            if self.cursor is not None and self._room_at(self.cursor, target):
                self._click(target, _LEFT)

    def throw(self, slot: int, count: int) -> int:
        """Up to `count`, as one stack if a slot is free to part it in, or else one item. How many went."""
        stack = self.slots[slot]
        assert stack is not None
        free = next((each for each in self.carried if self.slots[each] is None), None)
        if count < stack.count and free is not None:
            self.transfer(slot, [free], count)
            return self.throw(free, count)
        thrown = stack.count if count >= stack.count else 1
        self.slots[slot] = left = _less(stack, thrown)
        self.clicks.append(Click(slot, int(left is None), ClickMode.THROW, ((slot, left),), None))
        return thrown

    def take_result(self, result: int, inputs: Iterable[int]) -> None:
        """Make all that the inputs allow. Servers differ on where it goes, so that is not foreseen."""
        changes = tuple((slot, None) for slot in inputs)
        for slot, _ in changes:
            self.slots[slot] = None
        self.clicks.append(Click(result, _LEFT, ClickMode.SHIFT, changes, None))

    def _fullest_first(self, slots: Sequence[int]) -> list[int]:
        return sorted(slots, key=lambda slot: self.slots[slot] is None)

    def _room_at(self, stack: ItemStack, slot: int) -> int:
        kind, there = self._registry.items.get(stack.name), self.slots[slot]
        # Data that was not understood may set a stack size of its own.
        size = stack.count if kind is None or stack.other_data else kind.stack_size
        if there is None:
            return size
        return max(0, size - there.count) if kind and not stack.other_data and there.stacks_with(stack) else 0

    def _move(self, source: int, target: int, count: int) -> None:
        stack = self.slots[source]
        assert stack is not None
        half = (stack.count + 1) // 2
        if count == self._room_at(stack, target):
            self._click(source, _LEFT)
            self._click(target, _LEFT)
        elif half < count and count - half + 2 < stack.count - count:
            self._move(source, target, half)
            self._move(source, target, count - half)
        else:
            lifted = half if count <= half < stack.count else stack.count
            self._click(source, _LEFT if lifted == stack.count else _RIGHT)
            is_quicker_to_give_back = lifted - count <= count
            for _ in range(lifted - count if is_quicker_to_give_back else count):
                self._click(source if is_quicker_to_give_back else target, _RIGHT)
            if is_quicker_to_give_back:
                self._click(target, _LEFT)
        if self.cursor is not None:
            self._click(source, _LEFT)

    def _click(self, slot: int, button: int) -> None:
        there, cursor = self.slots[slot], self.cursor
        if cursor is not None:
            # Of a stack whose size is not known, only its own parts are ever put together, and they fit.
            room = cursor.count if cursor.other_data else self._room_at(cursor, slot)
            put = min(cursor.count if button == _LEFT else 1, room)
            self.slots[slot] = cursor.with_count(put + (there.count if there else 0))
            self.cursor = _less(cursor, put)
        elif there is not None:
            lifted = there.count if button == _LEFT else (there.count + 1) // 2
            self.slots[slot], self.cursor = _less(there, lifted), there.with_count(lifted)
        self.clicks.append(Click(slot, button, ClickMode.PICK_UP, ((slot, self.slots[slot]),), self.cursor))


def _less(stack: ItemStack, count: int) -> ItemStack | None:
    return stack.with_count(stack.count - count) if stack.count > count else None
