"""Stores the very stacks that it is given, special ones too: what came out of a container that has to go."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from hodman import ItemStack
from hodman.inventory import Draft
from hodman_features.supplies.stock import Container
from hodman_features.supplies.storeroom import Storeroom
from hodman_protocol.registry import Registry


def has_room(registry: Registry, containers: Iterable[Container], stacks: Sequence[ItemStack]) -> bool:
    """For all of them, as far as is remembered."""
    left: list[ItemStack | None] = list(stacks)
    for container in containers:
        size = len(container.on_offer)
        draft = Draft(registry, [*container.on_offer, *left], range(size, size + len(left)))
        for slot, stack in zip(draft.carried, left, strict=True):
            if stack and container.takes(stack):
                draft.transfer(slot, range(size))
        left = draft.slots[size:]
    return not any(left)


async def shelve(room: Storeroom, stacks: Sequence[ItemStack]) -> None:
    """Nearest container first. What does not fit stays with the bot."""
    registry, windows, left = room.bot.world.registry, room.body.windows, list(stacks)
    for container in sorted(room.stock.containers, key=room.distance_to):
        fitting = [each for each in left if has_room(registry, [container], [each.with_count(1)])]
        if not fitting:
            continue
        room.announce(f"storing {fitting[0].name}")
        if not await room.visit(container):
            continue
        for stack in fitting:
            if room.bot.inventory.window is None:
                break
            draft = windows.draft()
            moved = draft.gather(stack, draft.carried, range(draft.carried.start))
            await windows.carry_out(draft)
            left.remove(stack)
            left += [stack.with_count(stack.count - moved)] if moved < stack.count else []
        room.remember(container)
