"""Carries a crafting plan out, in the bot's own grid, at a table or at a stonecutter."""

from __future__ import annotations

from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence

from hodman import BlockPos, ItemStack, NoPath
from hodman.body.windows import CannotOpen
from hodman.inventory import Draft
from hodman_features.supplies.goods import slots_for, stack_size
from hodman_features.supplies.recipes import CraftingPlan, Station, Step
from hodman_features.supplies.storeroom import Storeroom

# The grid is filled and emptied within one tick, so that nothing lies in it if the connection drops.
_CLICKS_A_BATCH = 64
_CUTTER_INPUT, _CUTTER_RESULT = 0, 1
_ANSWER_SECONDS = 5.0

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
        if not await self._go_to(step.station) or not (batch := self._batch(step, times)):
            return 0
        before = self._room.carried[result]
        if step.station is Station.STONECUTTER:
            await self._cut(step, batch)
        else:
            batch.take_result(0, filter(None, _grid_slots(step)))
            await self._windows.carry_out(batch)
        if not await self._bot.runtime.until(lambda: self._room.carried[result] > before, 1.0):
            self.refused.append(step)
        return -(-(self._room.carried[result] - before) // step.recipe.count)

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

    def _batch(self, step: Step, times: int) -> Draft | None:
        """The clicks that lay out the most of it that there is room for afterwards."""
        carried = self._room.carried
        most = min(
            times,
            *(
                min(carried[item] // each, stack_size(self._registry, item))
                for item, each in step.inputs(1).items()
            ),
        )
        for count in sorted({most, *(size for size in (32, 16, 8, 4, 2, 1) if size < most)}, reverse=True):
            draft = self._windows.draft()
            is_laid = all(
                draft.slots[slot] is None
                and draft.gather(ItemStack(item, count), draft.carried, [slot]) == count
                for item, slot in zip(step.cells, _grid_slots(step), strict=True)
                if item and slot is not None
            )
            fits = draft.room(ItemStack(step.recipe.result), draft.carried) >= count * step.recipe.count
            if is_laid and fits and len(draft.clicks) <= _CLICKS_A_BATCH:
                return draft
        return None

    async def _cut(self, step: Step, batch: Draft) -> None:
        windows, stone = self._windows, step.cells[0]
        await windows.carry_out(batch, tidy=False)
        # The buttons' order is the server's own, so each is pressed until the right thing shows.
        results = sorted(
            recipe.result
            for recipes in self._registry.recipes.values()
            for recipe in recipes
            if recipe.station == "stonecutting" and stone in (recipe.ingredients[0] or ())
        )
        for button in sorted(range(len(results)), key=lambda index: results[index] != step.recipe.result):
            if (shown := await self._press(button)) is None:
                break
            if shown.name == step.recipe.result:
                draft = windows.draft()
                draft.take_result(_CUTTER_RESULT, [_CUTTER_INPUT])
                await windows.carry_out(draft)
                return
        windows.close()
        await windows.settle()

    async def _press(self, button: int) -> ItemStack | None:
        if (window := self._bot.inventory.window) is None:
            return None
        before = window.slots[_CUTTER_RESULT]
        self._windows.press(button)
        is_answered = await self._bot.runtime.until(
            lambda: window.slots[_CUTTER_RESULT] != before, _ANSWER_SECONDS
        )
        return window.slots[_CUTTER_RESULT] if is_answered and window is self._bot.inventory.window else None


def _grid_slots(step: Step) -> list[int | None]:
    if step.station is Station.STONECUTTER:
        return [_CUTTER_INPUT]
    across = 2 if step.station is Station.OWN_GRID else 3
    width = step.recipe.width or across
    return [
        1 + index // width * across + index % width if item else None for index, item in enumerate(step.cells)
    ]
