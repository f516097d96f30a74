"""Items that are made by setting a block down, using a tool on it or wetting it, and digging it up."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

from hodman import BlockPos, Body, CannotPlace
from hodman.body import Order
from hodman.placement import Plan
from hodman.world import state_in
from hodman_protocol.registry import Registry

_ANSWER_SECONDS = 2.0


class Handiwork(NamedTuple):
    block: str
    # The last word of its name.
    tool: str
    # It is set down in water, and the tool only digs it.
    is_soaked: bool = False


def handiwork_for(registry: Registry, item: str) -> Handiwork | None:
    if item.startswith("stripped_") and (block := item.removeprefix("stripped_")) in registry.items:
        return Handiwork(block, "axe")
    if item.endswith("_concrete"):
        return Handiwork(f"{item}_powder", "pickaxe", is_soaked=True)
    return Handiwork("pumpkin", "shears") if item == "carved_pumpkin" else None


async def work_on(body: Body, cell: BlockPos, item: str, work: Handiwork) -> None:
    """The block stands there already."""
    bot, use = body.bot, Order(cell, None, use=True)
    await body.windows.approach(use)
    plan = body.hands.plan_for(use)
    tools = tuple(
        stack for stack in bot.inventory.own if stack and stack.name.rpartition("_")[2] == work.tool
    )
    if not (isinstance(plan, Plan) and tools):
        raise CannotPlace(f"I can't make {item} at {cell}.")
    await body.hands.carry_out(use._replace(plan=replace(plan, items=tools)))
    if not await bot.runtime.until(lambda: state_in(bot.world, cell).name == item, _ANSWER_SECONDS):
        raise CannotPlace(f"The server would not let me make {item}.")
