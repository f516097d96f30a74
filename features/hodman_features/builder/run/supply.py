"""Where materials come from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence

from hodman import Bot
from hodman.inventory import tool_lacking
from hodman_features.builder.plan.materials import bill_in, needs, remaining_bill
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos, Box
from hodman_protocol.items import ItemStack

CREATIVE_SCAFFOLD = BlockState("cobblestone")


def unharvested_blocks(place: Workplace) -> set[str]:
    """What the hands would not dig for want of a tool, and still stands."""
    return {block.name for block in map(place.bot.world.block_at, place.body.hands.unharvested) if block}


def tool_wanted(place: Workplace) -> tuple[str, str] | None:
    """The cheapest tool that would do, and the block that the work stands still at without it."""
    registry, own = place.bot.world.registry, place.bot.inventory.own
    for name in sorted(unharvested_blocks(place)):
        if tool := tool_lacking(registry, registry.blocks[name], own):
            return tool, name
    place.body.hands.unharvested.clear()
    return None


def ask_for_tool(tool: str, block: str) -> str:
    return f"I need 1 {tool} or better, as {block} drops nothing without it"


def can_afford_redo(place: Workplace, position: BlockPos) -> bool:
    """Glass, a campfire and the like do not drop themselves, so a second try takes a spare."""
    block = place.bot.world.block_at(position)
    kind = place.bot.world.registry.blocks[block.name] if block else None
    if kind is None or kind.item is None or kind.item in kind.drops or place.bot.me.is_creative:
        return True
    return not place.shortfall({kind.item: remaining_bill(place.state)[kind.item] + 1})


async def restock(place: Workplace, band: int, first: str | None, start: BlockPos | None) -> None:
    """Make a trip, and take the cells whose materials cannot be had off the build order."""
    state, bot = place.state, place.bot
    part = place.claims.plot or state.order.lane
    listed = await bot.runtime.work(needs(state, band, start or bot.me.position.block, part))
    await _fetch(place, [(first, 1), *listed] if first else listed)


async def load_up(place: Workplace, band: int, part: Box) -> None:
    """Make a trip now, unless the bot has all that a part of the site takes."""
    state, bot = place.state, place.bot
    bill, carried = bill_in(state, part), bot.inventory.plain_counts()
    if short := bill - carried:
        listed = await bot.runtime.work(needs(state, band, part.low, part))
        # The first need decides whether the walk is made.
        first = min(place.supply.obtainable(bot, bill) - carried or short)
        await _fetch(place, [(first, bill[first]), *(need for need in listed if need[0] != first)])


async def _fetch(place: Workplace, listed: Sequence[tuple[str, int]]) -> None:
    state, bot = place.state, place.bot
    lacking = await place.fetch(listed)
    indices = {index for index, items in enumerate(state.blueprint.costs) if _is_held_up(items, lacking)}
    if indices != state.order.lacking:
        state.order.lacking = indices
        await bot.runtime.work(state.order.relist(bot.world))


def _is_held_up(items: Mapping[str, int], lacking: frozenset[str]) -> bool:
    # A waterlogged block can be built dry for now.
    return not lacking.isdisjoint(items.keys() - {"water_bucket"} or items)


class Carried:
    """What the bot has on it and no more, which in creative mode is everything."""

    def scaffold(self, place: Workplace) -> BlockState | None:
        if place.options.scaffold is not None:
            return place.options.scaffold
        if place.bot.me.is_creative:
            return CREATIVE_SCAFFOLD
        cheap = ("dirt", "cobblestone", "netherrack", "cobbled_deepslate")
        return next((BlockState(name) for name in cheap if place.bot.inventory.count(name)), None)

    def needs_trip(self, place: Workplace) -> bool:
        return tool_wanted(place) is not None

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        if wanted := tool_wanted(place):
            place.state.stopped = f"{ask_for_tool(*wanted)}."
        return frozenset(self.shortfall(place, {item: 1 for item, _ in needs}))

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        if place.bot.me.is_creative:
            return {}
        lacking = {item: count - place.bot.inventory.count(item) for item, count in bill.items()}
        return {item: count for item, count in lacking.items() if count > 0}

    def obtainable(self, bot: Bot, bill: Counter[str]) -> Counter[str]:
        return bot.inventory.plain_counts() & bill

    def remarks(self, place: Workplace) -> Sequence[str]:
        return ()

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        return False

    async def put_away(self, place: Workplace, stacks: Sequence[ItemStack]) -> None:
        return

    async def finish(self, place: Workplace) -> None:
        return
