"""Chests and their like: what they hold, and moving items in and out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from hodman.body.drops import IN_VIEW
from hodman.body.parts import Parts
from hodman.body.windows import CannotOpen
from hodman.inventory import without
from hodman.inventory.goods import counted_by_name, item_named
from hodman.runtime import LeaseLost
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import UNREADABLE_ITEM

# A batch goes out in one tick, and ends with the move that passes this.
CLICKS_A_BATCH = 24
_OTHER_CONTAINERS = ("ender_chest", "hopper", "dispenser", "dropper")


def is_storage(name: str) -> bool:
    return name in ("chest", "trapped_chest", "barrel") or name.endswith(("shulker_box", "copper_chest"))


class Chest:
    """Valid inside `async with body.open(position) as chest`. Plain items move before special ones."""

    def __init__(self, parts: Callable[[], Parts], position: BlockPos, name: str) -> None:
        self._parts, self._position, self._name = parts, position, name
        self._inventory, self._registry = parts().context.inventory, parts().context.world.registry
        self._window = self._inventory.window

    @property
    def contents(self) -> Counter[str]:
        """How many of each item it holds."""
        counts = counted_by_name(self._window.slots if self._window else ())
        del counts[UNREADABLE_ITEM]
        return counts

    def count(self, item: str) -> int:
        return self.contents[item_named(self._registry, item)]

    async def take(self, item: str, count: int | None = None) -> int:
        """Up to `count`, or all. Gives how many were there and fitted."""
        return await self._move(item, count, is_taking=True)

    async def put(self, item: str, count: int | None = None) -> int:
        """Up to `count`, or all. Gives how many were carried and fitted."""
        if item.endswith("shulker_box") and self._name.endswith("shulker_box"):
            raise HodmanError("One shulker box does not go into another.")
        return await self._move(item, count, is_taking=False)

    async def _move(self, item: str, count: int | None, *, is_taking: bool) -> int:
        item, moved = item_named(self._registry, item, count or 0), 0
        while left := math.inf if count is None else max(0, count - moved):
            windows = self._parts().windows
            # Anything else that the body did meanwhile has closed it.
            self._window = await windows.open(self._position)
            draft, before = windows.draft(), self._inventory.count(item)
            shelves, pockets = range(draft.carried.start), draft.carried
            stacks = [
                *draft.slots[: pockets.start],
                *without(draft.slots[pockets.start :], self._inventory.finds),
            ]
            sources = [
                (not stack.is_plain, stack.count, slot)
                for slot in (shelves if is_taking else pockets)
                if (stack := stacks[slot]) and stack.name == item
            ]
            for _, size, slot in sorted(sources):
                if len(draft.clicks) < CLICKS_A_BATCH:
                    left -= draft.transfer(
                        slot, pockets[::-1] if is_taking else shelves, int(min(left, size))
                    )
            if not draft.clicks:
                break
            await windows.carry_out(draft)
            change = (self._inventory.count(item) - before) * (1 if is_taking else -1)
            if change <= 0:
                raise HodmanError(f"The {self._name} at {self._position} won't let me move {item}.")
            moved += change
        return moved


@asynccontextmanager
async def open_chest(parts: Callable[[], Parts], position: BlockPos) -> AsyncIterator[Chest]:
    """`parts` raises LeaseLost once the body is another's."""
    world = parts().context.world
    if not world.is_loaded(position):
        await parts().legs.walk_to(position, within=IN_VIEW / 2)
    state = world.block_at(position)
    # A click on anything else might throw a lever, or blow up a bed.
    if state is None or not (is_storage(state.name) or state.name in _OTHER_CONTAINERS):
        raise CannotOpen(f"There is no chest at {position}" + (f", but {state.name}." if state else "."))
    await parts().windows.open(position)
    try:
        yield Chest(parts, position, state.name)
    finally:
        # Losing the body has closed it already.
        with suppress(LeaseLost):
            parts().windows.close()
