"""Gets drops out of holes that a cancelled job dug and nobody fits into, by filling those in again."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

import numpy as np

from hodman import BlockPos, BlockState, CannotPlace, NoPath, OutOfReach, PlacementRefused
from hodman.body import Order
from hodman.placement import Plan
from hodman.tasks import Action, Purpose
from hodman_features.builder.plan.refilling import plan_refill
from hodman_features.builder.run.access import StopRequest
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import Drops
from hodman_protocol.blocks import AIR
from hodman_protocol.geometry import Face
from hodman_protocol.registry import Trait

_MOST_FILLS, _WALK_SECONDS = 24, 30.0
# The game pushes an item out of a block, which takes about this long.
_SQUEEZING_TICKS = 20


async def lift_drops(place: Workplace, drops: Drops) -> None:
    """To dig a way to them would be to go on breaking after the owner said stop."""

    def is_empty(cell: BlockPos) -> bool:
        return (block := place.bot.world.block_at(cell)) is not None and block.is_air

    dug = {cell: first for cell, (first, left) in place.ledger.changes().items() if left.is_air}
    for _ in range(_MOST_FILLS):
        holes = {drop.position.standing_block for drop in drops.lying()} & dug.keys()
        if not holes:
            return
        hole = min(holes, key=lambda cell: (cell.y, cell))
        # From the bottom, or it would shut a hollow in.
        while (below := hole.step(Face.DOWN)) in dug and is_empty(below):
            hole = below
        block = _filling(place, hole, dug.pop(hole))
        if block and is_empty(hole) and not is_empty(below) and await _fill(place, hole, block):
            await place.bot.runtime.ticks(_SQUEEZING_TICKS)
            drops.begin_last_round()
            await drops.collect(place.body)


def _filling(place: Workplace, hole: BlockPos, first: BlockState) -> BlockState | None:
    """What an undo would put there, if that is a whole block and the bot carries it."""
    registry, carried = place.bot.world.registry, place.bot.inventory.plain_counts()

    def obtainable(bill: Counter[str]) -> Counter[str]:
        return bill & carried

    block = plan_refill(registry, {hole: first}, obtainable).blocks[hole]
    is_whole = registry.traits.item(registry.state_id(block)) & Trait.FULL_CUBE
    return block if is_whole and carried[block.name] else None


async def _fill(place: Workplace, hole: BlockPos, block: BlockState) -> bool:
    place.body.windows.close()
    entry = place.ledger.record(Action(place.bot.runtime.now, Purpose.UNDO, hole, AIR, block))
    step = place.body.step("filling a hole in, to get a drop out of it")
    with step, suppress(CannotPlace, OutOfReach, NoPath, PlacementRefused):
        await _get_in_sight(place, hole, block)
        await place.body.place(hole, block)
        return True
    place.ledger.amend(entry, None)
    return False


async def _get_in_sight(place: Workplace, hole: BlockPos, block: BlockState) -> None:
    """What was dug at full stretch down a crawlway may be seen only from the edge of a cell, or a pillar."""
    access = place.access
    plan = place.body.hands.plan_for(Order(hole, place.bot.world.registry.state_id(block)))
    if isinstance(plan, Plan) and await access.approach(StopRequest(plan, [], np.array([hole]), (), True)):
        await place.bot.runtime.until(lambda: not access.travelling, _WALK_SECONDS)
