"""Changes of item that the server may undo, as a plugin that bans an item does.

A click follows a change at once, so after a veto it places whatever the slot held before.
"""

from __future__ import annotations

from typing import NamedTuple

from hodman.body.context import Context
from hodman.inventory import HOTBAR
from hodman_protocol.items import ItemStack

# Long enough for the inventory to have given up on a change that never came.
_DOUBTFUL_TICKS = 100
_MOST_VETOES, _REMEMBERED_TICKS = 3, 1200


class _Change(NamedTuple):
    coming: str | None
    displaced: str | None
    # The slot that it was swapped from. None if creative mode made it.
    source: int | None
    tick: int


class Vetoes:
    def __init__(self, context: Context) -> None:
        # After one veto, no click is made until the slot is sure.
        self.is_wary = False
        self._inventory, self._runtime = context.inventory, context.runtime
        self._changes: dict[int, _Change] = {}
        self._vetoed_at: dict[str | None, list[int]] = {}

    @property
    def displaced(self) -> str | None:
        """What the hand holds if the last change of its slot did not happen."""
        change = self._changes.get(HOTBAR[self._inventory.selected])
        return change.displaced if change else None

    @property
    def must_wait(self) -> bool:
        return self.is_wary and HOTBAR[self._inventory.selected] in self._changes

    def is_banned(self, stack: ItemStack) -> bool:
        since = self._runtime.tick - _REMEMBERED_TICKS
        return sum(tick > since for tick in self._vetoed_at.get(stack.name, ())) >= _MOST_VETOES

    def expect(self, slot: int, coming: ItemStack | None, source: int | None = None) -> None:
        """Call it before the inventory is told of the change."""
        name, displaced = coming.name if coming else None, self._name_in(slot)
        if name != displaced:
            self._changes[slot] = _Change(name, displaced, source, self._runtime.tick)

    def tick(self) -> None:
        for slot, (coming, displaced, source, tick) in list(self._changes.items()):
            if self._name_in(slot) == displaced and (source is None or self._name_in(source) == coming):
                self.is_wary = True
                self._vetoed_at[coming] = [
                    *self._vetoed_at.get(coming, [])[-_MOST_VETOES:],
                    self._runtime.tick,
                ]
            elif not self._inventory.is_settled and self._runtime.tick - tick < _DOUBTFUL_TICKS:
                continue
            del self._changes[slot]

    def _name_in(self, slot: int) -> str | None:
        stack = self._inventory.slots[slot]
        return stack.name if stack else None
