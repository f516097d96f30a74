"""Where materials come from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from hodman.inventory import tool_lacking
from hodman_protocol.blocks import BlockState
from hodman_protocol.items import ItemStack

if TYPE_CHECKING:
    from hodman import Bot
    from hodman_features.builder.run.workplace import Workplace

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


class Supply(Protocol):
    """Outlives the lease, so each call is given the workplace. The hands are idle during each of them."""

    def scaffold(self, place: Workplace) -> BlockState | None:
        """What to make temporary blocks of: a plain cube that the bot carries or can fetch."""

    def needs_trip(self, place: Workplace) -> bool:
        """Asked every tick: whether to break off for `restock`, as for a full inventory, food or a tool."""

    async def restock(self, place: Workplace, needs: Sequence[tuple[str, int]]) -> frozenset[str]:
        """Fetch or craft as much of `needs` as fits. The first is needed at once, the rest in that order.

        `needs` is all that is left to build, as items and counts, whatever the bot already carries.
        An item may come up more than once. The answer is the items in it of which none can be had now: the
        builder does without those, and asks again when it has nothing else to do.
        """

    def shortfall(self, place: Workplace, bill: Mapping[str, int]) -> Mapping[str, int]:
        """How much of `bill` can be neither found nor made, from memory."""

    def obtainable(self, bot: Bot, bill: Counter[str]) -> Counter[str]:
        """How much of `bill` can be found or made in survival, from memory. It needs no job."""

    def remarks(self, place: Workplace) -> Sequence[str]:
        """Sentences on why something cannot be had, such as "I can't get to the chest at 3 64 1."."""

    async def make_room_for(self, place: Workplace, stacks: Sequence[ItemStack]) -> bool:
        """Whether storage would take all of these. If so, the bot now has a slot free to carry some in."""

    async def put_away(self, place: Workplace, stacks: Sequence[ItemStack]) -> None:
        """Store these, which the bot carries, however special they are."""

    async def finish(self, place: Workplace) -> None:
        """The job is over: store what is left."""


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
