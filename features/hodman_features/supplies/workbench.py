"""The source of what is made in the world: stripped logs, concrete, mud, scraped copper, carved pumpkins."""

from __future__ import annotations

from dataclasses import replace

from hodman import BlockPos, Body, CannotPlace, ItemStack
from hodman.body import Order
from hodman.inventory import tool_kind, tool_like, usable
from hodman.placement import Plan
from hodman.world import state_in
from hodman_features.supplies.drops import owning_what_falls
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.sources.handiwork import BOTTLE, Handiwork, Method, handiwork_for
from hodman_features.supplies.sources.offers import Offer
from hodman_features.supplies.sources.water import scoop
from hodman_features.supplies.stores import Stores

_SECONDS = 3.0
_ANSWER_SECONDS = 2.0


class Workbench:
    def __init__(self, stores: Stores) -> None:
        self._stores, self._bot = stores, stores.bot

    def offer(self, item: str, count: int) -> Offer | None:
        work = handiwork_for(self._bot.world.registry, item)
        if work is None or not (work.method is Method.TOOL or self._stores.has_well):
            return None
        block, tools = work.blocks[0], work.tools
        if work.is_undoing:
            have = self._stores.have()
            block = max(work.blocks, key=have.__getitem__)
            count = min(count, have[block])
        if work.method is Method.WATER_BOTTLE and self._water_bottles():
            tools = ()
        return Offer(item, count, _SECONDS, {block: count}, tools) if count else None

    async def take(self, body: Body, offer: Offer) -> None:
        stores, registry, (block,) = self._stores, self._bot.world.registry, offer.inputs
        work, room = handiwork_for(registry, offer.item), Storeroom(self._bot, body, stores.stock)
        wells = stores.wells() if work and work.method is not Method.TOOL else []
        with body.step(f"making {offer.item}", total=offer.count) as step:
            while work and step.done < offer.count and room.carried[block]:
                if not all(tool_like(registry, tool, room.carried) for tool in offer.tools):
                    return
                await self._make(room, offer.item, block, work, wells)
                step.done += 1

    async def _make(
        self, room: Storeroom, item: str, block: str, work: Handiwork, wells: list[BlockPos]
    ) -> None:
        workshop = self._stores.workshop
        if work.method is not Method.TOOL and not wells:
            raise CannotPlace("I see no open water.")
        is_dry = work.method is Method.WATER_BOTTLE and not self._water_bottles()
        if is_dry and not await scoop(room.body, wells, BOTTLE):
            raise CannotPlace("I could not fill a bottle.")
        near = wells[0] if wells else self._stores.place_for(block)
        cell = await workshop.set_down(room, block, near, wells if work.method is Method.SOAKING else ())
        try:
            # Waxed, oxidized copper takes a stroke for the wax and for each age.
            for _ in work.blocks:
                if work.method is not Method.SOAKING and state_in(self._bot.world, cell).name != item:
                    await self._work_on(room.body, cell, item, work)
        except CannotPlace:
            await workshop.take_up(room, cell)
            raise
        await workshop.take_up(room, cell)

    async def _work_on(self, body: Body, cell: BlockPos, item: str, work: Handiwork) -> None:
        world, use = self._bot.world, Order(cell, None, use=True)
        await body.windows.approach(use)
        plan, before = body.hands.plan_for(use), state_in(world, cell).name
        tools = self._water_bottles() if work.method is Method.WATER_BOTTLE else self._carried(work.tools[0])
        if not (isinstance(plan, Plan) and tools):
            raise CannotPlace(f"I can't make {item} at {cell}.")
        async with owning_what_falls(self._bot, "pumpkin_seeds", lambda: cell.centre):
            await body.hands.carry_out(use._replace(plan=replace(plan, items=tools)))
        if not await self._bot.runtime.until(lambda: state_in(world, cell).name != before, _ANSWER_SECONDS):
            raise CannotPlace(f"The server would not let me make {item}.")

    def _carried(self, tool: str) -> tuple[ItemStack, ...]:
        """By name alone, as each stroke wears it."""
        carried = usable(self._bot.world.registry, self._bot.inventory.own)
        return tuple(ItemStack(name) for name in carried if tool_kind(name) == tool_kind(tool))

    def _water_bottles(self) -> tuple[ItemStack, ...]:
        stacks = filter(None, self._bot.inventory.own)
        return tuple(each for each in stacks if (each.name, each.potion) == ("potion", "water"))
