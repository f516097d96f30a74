"""What blocks hold besides their state: items and sign text."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from hodman_features.practice.state.kinds import Kind, kind_of
from hodman_protocol.items import ItemStack
from hodman_protocol.messages import SignText

Slots = list[ItemStack | None]

FURNACES = ("furnace", "smoker", "blast_furnace")
_SIZES = {
    "barrel": 27,
    "hopper": 5,
    "dispenser": 9,
    "dropper": 9,
    "crafter": 9,
    "brewing_stand": 5,
    "lectern": 1,
}


@dataclass(eq=False)
class Container:
    slots: Slots
    custom_name: str | None = None
    # A furnace's ticks.
    fuel_left: int = 0
    fuel_total: int = 0
    cooked: int = 0
    # A hopper moves nothing until it cools, and is not looked at while it is idle.
    cools_at: int = 0
    idle_until: int = 0
    # A crafter's slots.
    disabled: set[int] = field(default_factory=set)
    # A lectern's.
    page: int = 0


@dataclass(eq=False)
class Sign:
    text: SignText = field(default_factory=SignText)
    waxed: bool = False
    editor: str | None = None
    # Of the front and the back.
    colours: list[str] = field(default_factory=lambda: ["black", "black"])
    glowing: list[bool] = field(default_factory=lambda: [False, False])

    def data(self, *, as_json: bool) -> dict[str, Any]:
        def side(lines: tuple[str, ...], index: int) -> dict[str, Any]:
            messages = [json.dumps(line) if as_json else line for line in lines]
            return {
                "messages": messages,
                "color": self.colours[index],
                "has_glowing_text": self.glowing[index],
            }

        return {
            "front_text": side(self.text.front, 0),
            "back_text": side(self.text.back, 1),
            "is_waxed": self.waxed,
        }


def container_size(name: str) -> int:
    """How many slots this block has; 0 if it is no container."""
    if kind_of(name) in (Kind.CHEST, Kind.SHULKER_BOX):
        return 27
    return 3 if name in FURNACES else _SIZES.get(name, 0)


def count_items(stacks: Iterable[ItemStack | None]) -> Counter[str]:
    """Items by name, with those inside shulker boxes."""
    total: Counter[str] = Counter()
    for stack in stacks:
        if stack is not None:
            total[stack.name] += stack.count
            total += count_items(stack.contents)
    return total


def shrunk(stack: ItemStack, by: int = 1) -> ItemStack | None:
    return stack.with_count(stack.count - by) if stack.count > by else None


def insert(slots: Slots, order: Iterable[int], stack: ItemStack, limit: int) -> ItemStack | None:
    """Top up like stacks, then fill empty slots, in this order. Returns what did not fit."""
    indices = list(order)
    left = stack.count
    for index in indices:
        held = slots[index]
        if left and held is not None and held.count < limit and held.stacks_with(stack):
            moved = min(left, limit - held.count)
            slots[index] = held.with_count(held.count + moved)
            left -= moved
    for index in indices:
        if left and slots[index] is None:
            moved = min(left, limit)
            slots[index] = stack.with_count(moved)
            left -= moved
    return stack.with_count(left) if left else None
