"""Chests and their like: what they hold, and moving items in and out."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from hodman.body.drops import IN_VIEW
from hodman.body.parts import Parts
from hodman.body.windows import CannotOpen, Windows
from hodman.inventory import Draft, Find, Inventory, without
from hodman.inventory.goods import counted_by_name, item_named
from hodman.runtime import LeaseLost
from hodman.world import World
from hodman_protocol.blocks import chest_partner
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos
from hodman_protocol.items import UNREADABLE_ITEM, ItemStack

# A batch goes out in one tick, and ends with the move that passes this.
_CLICKS_A_BATCH = 24
_MOST_BATCHES = 100
_OTHER_CONTAINERS = ("ender_chest", "hopper", "dispenser", "dropper")


def is_storage(name: str) -> bool:
    return name in ("chest", "trapped_chest", "barrel") or name.endswith(("shulker_box", "copper_chest"))


def halves(world: World, position: BlockPos) -> list[BlockPos]:
    """A container's cells, in the order of their slots in its window."""
    state = world.block_at(position)
    if state is None or (side := chest_partner(state)) is None:
        return [position]
    other = position.step(side)
    partner = world.block_at(other)
    if partner is None or chest_partner(partner) is not side.opposite:
        return [position]
    return [position, other] if state["type"] == "right" else [other, position]


def smallest_first(draft: Draft, slots: range, finds: Sequence[Find] = ()) -> list[tuple[int, ItemStack]]:
    """So that stacks are used up, and the most worn tool goes first. `finds` are left out."""
    own = [*draft.slots[: draft.carried.start], *without(draft.slots[draft.carried.start :], finds)]
    order = sorted((stack.count, -stack.damage, slot) for slot in slots if (stack := draft.slots[slot]))
    return [(slot, stack) for *_, slot in order if (stack := own[slot])]


def move_across(draft: Draft, slot: int, count: int, spare_slots: int = 0) -> int:
    """Into the container, or out of it and into the hotbar first. How many fitted, in this batch."""
    if count <= 0 or len(draft.clicks) >= _CLICKS_A_BATCH:
        return 0
    if slot in draft.carried:
        return draft.transfer(slot, range(draft.carried.start), count)
    spared = [each for each in draft.carried if draft.slots[each] is None][:spare_slots]
    return draft.transfer(slot, [each for each in reversed(draft.carried) if each not in spared], count)


async def move_in_batches(windows: Windows, inventory: Inventory, plan: Callable[[Draft], object]) -> bool:
    """In the open window, until `plan` adds no click. False if the server undid the first batch."""
    for batch in range(_MOST_BATCHES):
        before = inventory.carried
        if inventory.window is None:
            break
        plan(draft := windows.draft())
        if not draft.clicks:
            break
        await windows.carry_out(draft)
        if inventory.carried == before:
            return batch > 0
    return True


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
        item, inventory = item_named(self._registry, item, count or 0), self._inventory

        def moved() -> int:
            return max(0, (inventory.count(item) - before) * (1 if is_taking else -1))

        def plan(draft: Draft) -> None:
            left = math.inf if count is None else count - moved()
            side = range(draft.carried.start) if is_taking else draft.carried
            stacks = smallest_first(draft, side, inventory.finds)
            for slot, stack in sorted(stacks, key=lambda each: not each[1].is_plain):
                if stack.name == item:
                    left -= move_across(draft, slot, int(min(left, stack.count)))

        windows = self._parts().windows
        # Anything else that the body did meanwhile has closed it.
        self._window = await windows.open(self._position)
        before = inventory.count(item)
        if not await move_in_batches(windows, inventory, plan):
            raise HodmanError(f"The {self._name} at {self._position} won't let me move {item}.")
        return moved()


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
