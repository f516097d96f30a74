"""The marked boxes, as a source."""

from __future__ import annotations

from functools import partial

from hodman import Body, HodmanError, ItemStack
from hodman.inventory import best_tool, tool_lacking, tool_like, usable
from hodman_features.supplies.availability import BUCKET
from hodman_features.supplies.gathering.gatherer import SLOTS_FOR_SPOIL, Gatherer, go_to
from hodman_features.supplies.gathering.land import Land, Plot
from hodman_features.supplies.gathering.survey import LAVA, block_giving
from hodman_features.supplies.sources.offers import Offer

# For each item, with the walking and the picking up.
_SECONDS = {"_log": 7.0, "_wool": 4.0, LAVA: 9.0, "": 2.5}
_HANDY, _WORTH_A_TOOL = (ItemStack("wooden_axe"), ItemStack("wooden_shovel")), 24


class Gathering:
    def __init__(self, land: Land) -> None:
        self._land = land

    def offer(self, item: str, count: int) -> Offer | None:
        land = self._land
        if not (count := min(count, sum(land.yields_of(plot)[item] for plot in land.plots))):
            return None
        registry = land.bot.world.registry
        block = registry.blocks.get(block_giving(registry, item))
        tool = "shears" if item.endswith("_wool") else block and tool_lacking(registry, block, ())
        cost = next(seconds for ending, seconds in _SECONDS.items() if item.endswith(ending))
        handy = block and count >= _WORTH_A_TOOL and best_tool(registry, block, _HANDY)
        inputs = {BUCKET: count} if item == LAVA else {}
        tools = [tool] if tool else []
        if item == "cobblestone" and land.is_snowed_over():
            tools.append("wooden_shovel")
        return Offer(item, count, cost, inputs, tools, [handy.name] if handy else [])

    async def take(self, body: Body, offer: Offer) -> None:
        land, bot, item = self._land, body.bot, offer.item
        before = bot.inventory.count(item)
        plots = sorted(land.plots, key=lambda plot: plot.box.middle.centre.distance_to(bot.me.position))

        def has(tool: str) -> bool:
            return bool(tool_like(bot.world.registry, tool, usable(bot.world.registry, bot.inventory.own)))

        tools = [*offer.tools, *filter(has, offer.quicker_with)]

        def lacking(plot: Plot) -> int:
            step.done = min(bot.inventory.count(item) - before, offer.count)
            can_go_on = all(map(has, tools)) and bot.inventory.free_slots > SLOTS_FOR_SPOIL
            return offer.count - step.done if can_go_on and plot in land.plots else 0

        with body.step(f"gathering {item}", total=offer.count) as step:
            if bot.inventory.free_slots <= SLOTS_FOR_SPOIL:
                raise HodmanError("I have no room for it. Link a chest with room.")
            for plot in plots:
                if lacking(plot) and land.yields_of(plot)[item]:
                    await go_to(body, land, plot)
                    gatherer = Gatherer(body, land, plot)
                    await gatherer.woodcutter.finish()
                    await gatherer.gather(item, partial(lacking, plot))
