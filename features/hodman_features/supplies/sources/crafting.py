"""Carries a crafting plan out, in the bot's own grid, at a table or at a stonecutter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence

from hodman import BlockPos, NoPath
from hodman.body import CannotOpen
from hodman.inventory import slots_for
from hodman.tasks import CraftingPlan, Station, Step, make_batch
from hodman_features.supplies.sources.chests import Storeroom

# Carry these, and besides keep no more than those.
Fetch = Callable[[Counter[str], Counter[str]], Awaitable[None]]


class Workshop:
    def __init__(self, room: Storeroom, stations: Mapping[Station, Sequence[BlockPos]], fetch: Fetch) -> None:
        # The steps that the server did not carry out, and the workstations that could not be used.
        self.refused: list[Step] = []
        self.unusable: list[BlockPos] = []
        self._room, self._stations, self._fetch = room, stations, fetch
        self._bot, self._windows, self._registry = room.bot, room.body.windows, room.bot.world.registry

    async def make(self, plan: CraftingPlan, load: Counter[str], slots: int) -> None:
        """`slots` are to spare for it. What is in `load` stays in them while there is room."""
        if plan.steps and slots_for(self._registry, plan.raw) <= slots // 2:
            await self._fetch(plan.raw, load)
        for step in plan.steps:
            left = step.times
            while left > 0 and (done := await self._make_some(step, self._portion(step, left, slots))):
                left -= done

    def _portion(self, step: Step, times: int, slots: int) -> int:
        def size(times: int) -> int:
            return slots_for(
                self._registry, step.inputs(times) + Counter({step.recipe.result: times * step.recipe.count})
            )

        while times > 1 and size(times) > slots:
            times //= 2
        return times

    async def _make_some(self, step: Step, times: int) -> int:
        inputs, result = step.inputs(times), step.recipe.result
        if step.inputs(1) - self._room.carried or not self._bot.inventory.free_slots:
            await self._fetch(inputs, self._room.carried)
        if step.inputs(1) - self._room.carried or not self._bot.inventory.free_slots:
            await self._fetch(inputs, Counter())
        if step.inputs(1) - self._room.carried:
            return 0
        self._room.announce(f"crafting {result}")
        done = await make_batch(self._room.body.parts, step, times) if await self._go_to(step.station) else 0
        if done is None:
            self.refused.append(step)
        return done or 0

    async def _go_to(self, station: Station) -> bool:
        if station is Station.OWN_GRID:
            self._windows.close()
            await self._windows.settle()
            return True
        await self._room.set_off()
        menu = "crafting" if station is Station.TABLE else "stonecutter"
        here = self._bot.me.position
        for position in sorted(
            self._stations.get(station, ()), key=lambda cell: cell.centre.distance_to(here)
        ):
            try:
                if position not in self.unusable and (await self._windows.open(position)).menu == menu:
                    return True
            except (NoPath, CannotOpen):
                pass
            self.unusable.append(position)
        return False
