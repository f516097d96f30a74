"""Carries out what a dig needs besides a click: a look inside, a wait, a chosen spot and a plug."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping

from hodman.body import Order
from hodman_features.builder.model.problems import Reason, Why
from hodman_features.builder.plan.safe_way import Careful, Ebbing, Plug
from hodman_features.builder.run.careful import CarefulDig
from hodman_features.builder.run.caution import Doubt
from hodman_features.builder.run.click_log import ClickLog
from hodman_features.builder.run.clicks import Clicks
from hodman_features.builder.run.emptying import empty_containers
from hodman_features.builder.run.workplace import Workplace
from hodman_protocol.blocks import BlockState
from hodman_protocol.geometry import BlockPos

NO_PLUG = Why(Reason.NO_MATERIAL, "it needs a block such as dirt to plug a fluid with")
# Lava takes a second and a half for each step back.
_EBB_SECONDS = 20.0
_LOOK_TICKS = 10


class Precautions:
    def __init__(
        self, place: Workplace, clicks: Clicks, click_log: ClickLog, rest: Callable[[], Awaitable[None]]
    ) -> None:
        self._place, self._clicks, self._rest = place, clicks, rest
        self._world, self._runtime = place.bot.world, place.bot.runtime
        self._careful = CarefulDig(place, click_log, rest)

    def block_for(self, plug: Plug) -> BlockState | None:
        if plug.block is not None:
            return self._world.registry.state(plug.block)
        return self._place.supply.scaffold(self._place)

    async def take(
        self, order: Order, way: Careful | Ebbing | Doubt, failed: Mapping[BlockPos, Why]
    ) -> tuple[Why | None, list[tuple[BlockPos, BlockState]]]:
        """Why the cell is given up, if it is, and the plugs that must still be seen to stand."""
        cell = order.position
        await self._rest()
        if isinstance(way, Ebbing):
            return await self._wait_for_ebb(order, way, failed), []
        if isinstance(way, Doubt):
            why = (await empty_containers(self._place, [cell])).get(cell)
            if why is None:
                self._clicks.caution.seen_empty[cell] = self._runtime.now
            self._clicks.forget(cell)
            return why, []
        plugs = [(plug.cell, block) for plug in way.plugs if (block := self.block_for(plug))]
        if len(plugs) < len(way.plugs):
            return NO_PLUG, []
        orders = [Order(at, self._world.registry.state_id(block)) for at, block in plugs]
        before = self._world.state_id(*cell)
        why = await self._careful.dig(
            cell, orders, way.losses, lambda: self._clicks.plan(order, failed) == way
        )
        return why, plugs if self._world.state_id(*cell) != before else []

    async def _wait_for_ebb(self, order: Order, way: Ebbing, failed: Mapping[BlockPos, Why]) -> Why | None:
        deadline = self._runtime.now + _EBB_SECONDS
        with self._place.body.step("waiting for a flow to run dry"):
            while (
                is_wet := isinstance(self._clicks.plan(order, failed), Ebbing)
            ) and self._runtime.now < deadline:
                await self._runtime.ticks(_LOOK_TICKS)
        return way.why if is_wet else None
