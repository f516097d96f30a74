"""The blocks that the bot has to climb on, and the trips for more or to store some."""

from __future__ import annotations

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from hodman import ItemStack
from hodman.body import room_for
from hodman.inventory import stack_size
from hodman.placement import Plan
from hodman_features.builder.run.walk.route import Move, Route
from hodman_features.builder.run.walk.tour.tour import Tour
from hodman_features.builder.run.workplace import Workplace
from hodman_features.supplies import SCAFFOLDS
from hodman_protocol.blocks import BlockState

_SPARE_BLOCKS = 24
# What is dug overhead takes a moment to get back into the hand.
_TO_GO_THROUGH = 3


class ScaffoldStock:
    """`owed` gives the number of blocks that the way out still needs."""

    def __init__(
        self, place: Workplace, owed: Callable[[], int], step_out: Callable[[], Awaitable[object]]
    ) -> None:
        self._place, self._owed, self._step_out = place, owed, step_out
        self._may_fetch = self._may_store = True
        # While it goes for more, nothing may be started that needs some.
        self.is_fetching = False

    @property
    def block(self) -> BlockState | None:
        block = self._place.supply.scaffold(self._place)
        # There is no going for a better block out of a pit.
        if self._owed() and not (block and self._carried(block)):
            at_hand = max(map(BlockState, SCAFFOLDS), key=self._carried)
            block = at_hand if self._carried(at_hand) else block
        return block if block is not None and (self._may_fetch or self._carried(block)) else None

    async def is_enough_for(self, *routes: Route | None) -> bool:
        """False if the bot had to go for more, so that its plans are out of date."""
        counts = (len(each.built) + _TO_GO_THROUGH * each.has(Move.THROUGH) for each in routes if each)
        return await self.is_enough_to_climb(sum(counts))

    async def is_enough_to_climb(self, count: int) -> bool:
        block = self.block
        if block is None or count <= self._carried(block) or self.is_fetching or not self._may_fetch:
            return True
        await self._fetch(block, count)
        return False

    def can_climb(self, height: int) -> bool:
        return (block := self.block) is not None and self._carried(block) >= height + _TO_GO_THROUGH

    def would_be_stranded(self, route: Route, way_out: Route) -> bool:
        """If it went there with what it carries now."""
        carried = self._carried(block) if (block := self.block) else 0
        return len(way_out.built) > max(self._owed(), carried - len(route.built))

    async def is_enough_to_break_off(self, tour: Tour) -> bool:
        """A tour that runs out of the block to climb on ends where it is, short of the way out at its end."""
        owed, registry = self._owed(), self._place.bot.world.registry
        block = self.block if owed and self._may_fetch else None
        spent = sum(registry.state(each) == block for each in tour.changes().values()) if block else 0
        if not (block and spent) or self._carried(block) >= spent + owed:
            return True
        await self._fetch(block, spent + owed)
        return False

    def would_spend_way_out(self, plan: Plan) -> bool:
        """Whether the click takes one of the last blocks that the bot has to climb out on."""
        owed = self._owed() if plan.spends and self._may_fetch else 0
        block = self.block if owed else None
        if block is None or all(item.name != block.name for item in plan.items):
            return False
        return self._carried(block) <= owed + len(self._place.body.hands.in_flight)

    async def keep_for_way_out(self, plan: Plan) -> None:
        if self.would_spend_way_out(plan) and (block := self.block):
            await self._fetch(block, self._carried(block) + 1)

    async def make_room(self, count: int) -> bool:
        """For so many blocks that are about to be dug. True if the bot had to go to the chests."""
        place, bot, block = self._place, self._place.bot, self.block
        if block is None or self.is_fetching or not self._may_store or self._has_room(block, count):
            return False
        stack = ItemStack(block.name, stack_size(bot.world.registry, block.name))
        async with self._at_the_chests():
            surplus = self._carried(block) - place.site.box.size[1] - _SPARE_BLOCKS
            await place.supply.put_away(place, [stack] * (surplus // stack.count))
            if not self._has_room(block, count):
                await place.supply.make_room_for(place, [stack] * (1 + count // stack.count))
        self._may_store = self._has_room(block, count)
        return True

    def _has_room(self, block: BlockState, count: int) -> bool:
        bot = self._place.bot
        return bot.me.is_creative or room_for(bot.context, ItemStack(block.name)) >= count

    def _carried(self, block: BlockState) -> int:
        bot = self._place.bot
        item = bot.world.registry.blocks[block.name].item
        return 1 << 20 if bot.me.is_creative else bot.inventory.count(item or block.name)

    async def _fetch(self, block: BlockState, count: int) -> None:
        carried = self._carried(block)
        async with self._at_the_chests():
            await self._place.fetch([(block.name, count + _SPARE_BLOCKS)])
        self._may_fetch = self._carried(self.block or block) > carried

    @asynccontextmanager
    async def _at_the_chests(self) -> AsyncIterator[None]:
        await self._step_out()
        self.is_fetching = True
        try:
            yield
        finally:
            self.is_fetching = False
