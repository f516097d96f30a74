"""Picks up all that lies in a box, whoever dropped it."""

from __future__ import annotations

from collections import Counter

from hodman.body.drops import IN_VIEW
from hodman.body.parts import Parts
from hodman.body.picking_up import has_room_for, pick_up_drops
from hodman.inventory import OFF_HAND
from hodman.inventory.goods import counted_by_name
from hodman.paths import Inside, NoPath
from hodman.world import Entity
from hodman_protocol.errors import HodmanError
from hodman_protocol.geometry import BlockPos, Box

# For what has just been dug to show and to land, and for what was picked up to show in a slot.
_SETTLING_TICKS = 5


async def collect(parts: Parts, box: Box) -> Counter[str]:
    """Raises if something lies there and none of it can be had."""
    context, runtime = parts.context, parts.context.runtime

    def is_wanted(drop: Entity) -> bool:
        return drop.position.block in box

    parts.windows.close()
    before, left = _own(parts), list[Entity]()
    with context.drops.taking_all_in(box) as names:
        for patch in _patches(box):
            if context.me.position.block not in (in_view := patch.grown(IN_VIEW // 2)):
                await parts.legs.go(Inside(in_view), f"{patch}")
            await runtime.ticks(_SETTLING_TICKS)
            left += await pick_up_drops(context, parts.legs, is_wanted, reversible=True)
        await runtime.ticks(_SETTLING_TICKS)
    picked_up = Counter({name: count for name, count in (_own(parts) - before).items() if name in names})
    if left and not picked_up:
        what = f"the {left[0].item.name if left[0].item else 'item'} at {left[0].position.block}"
        if has_room_for(context, left[0]):
            raise NoPath(f"I can't get to {what} and back.")
        raise HodmanError(f"I have no room for {what}.")
    return picked_up


def _patches(box: Box) -> list[Box]:
    """A server shows only the drops that are near, so a wide box is visited part by part."""
    low, high = box.low, box.high
    return [
        Box(
            BlockPos(x, low.y, z),
            BlockPos(min(x + IN_VIEW - 1, high.x), high.y, min(z + IN_VIEW - 1, high.z)),
        )
        for x in range(low.x, high.x + 1, IN_VIEW)
        for z in range(low.z, high.z + 1, IN_VIEW)
    ]


def _own(parts: Parts) -> Counter[str]:
    inventory = parts.context.inventory
    return counted_by_name([*inventory.own, inventory.slots[OFF_HAND]])
