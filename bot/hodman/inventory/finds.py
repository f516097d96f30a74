"""Other people's items, which the bot picked up in passing and carries until it can hand them back."""

from __future__ import annotations

import zlib
from collections.abc import Iterable
from typing import NamedTuple

from hodman_protocol.items import ItemStack


class Find(NamedTuple):
    """It is stored as a list."""

    name: str
    number: int
    # Tells a worn, named or enchanted item from others of its name.
    mark: int
    dimension: str
    position: tuple[float, float, float]
    # The bot has put it back before, and then could not get round it.
    was_in_the_way: bool = False

    def is_like(self, stack: ItemStack | None) -> bool:
        return stack is not None and stack.name == self.name and mark_of(stack) == self.mark


def mark_of(stack: ItemStack) -> int:
    unshown = "".join(map(repr, filter(None, (stack.potion, stack.pages, stack.picture, stack.patterns))))
    return (
        0 if stack.is_plain else zlib.crc32(f"{stack.with_count(1)!r}{unshown}".encode() + stack.other_data)
    )


def without(slots: Iterable[ItemStack | None], finds: Iterable[Find]) -> list[ItemStack | None]:
    """The slots as they would be with the finds handed back."""
    left = list(slots)
    for find in finds:
        number = find.number
        for index, stack in enumerate(left):
            if number and stack and find.is_like(stack):
                taken = min(number, stack.count)
                left[index] = stack.with_count(stack.count - taken) if taken < stack.count else None
                number -= taken
    return left
