"""Crafts in the bot's own grid, at a table or at a stonecutter."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress

from hodman.body.parts import Parts
from hodman.body.windows import CannotOpen
from hodman.inventory import Draft
from hodman.inventory.goods import item_named, stack_size, usable
from hodman.paths import NoPath
from hodman.tasks.recipes import Station, Step, plan_crafting
from hodman_protocol.errors import HodmanError
from hodman_protocol.items import ItemStack

# The grid is filled and emptied within one tick, so that nothing lies in it if the connection drops.
_CLICKS_A_BATCH = 64
_CUTTER_INPUT, _CUTTER_RESULT = 0, 1
_ANSWER_SECONDS = 5.0
_TABLE_RADIUS, _TABLES_TRIED = 32, 3


class CannotCraft(HodmanError):
    """An ingredient, a table or room is lacking, or the server has other recipes."""


async def craft(parts: Parts, item: str, count: int) -> int:
    """Nothing is used up unless the ingredients are there for all of it."""
    registry = parts.context.world.registry
    item = item_named(registry, item, count)
    parts.windows.close()
    await parts.windows.settle()
    spare = _carried(parts)
    before = spare.pop(item, 0)
    plan = plan_crafting(registry, {item: count}, spare, [Station.TABLE])
    if plan.made[item] < count:
        if not any(recipe.station == "crafting" for recipe in registry.recipes.get(item, ())):
            raise CannotCraft(f"I know no crafting recipe for {item}.")
        lack = plan.lacks[item].removeprefix("more ")
        need = f"more {lack}" if lack in registry.items else "more ingredients"
        raise CannotCraft(f"I can't craft {count:,} {item}: I need {need}.")
    try:
        if any(step.station is Station.TABLE for step in plan.steps):
            await _open_a_table(parts, item)
        for step in plan.steps:
            await _make_all(parts, step)
    finally:
        parts.windows.close()
    return _carried(parts)[item] - before


async def make_batch(parts: Parts, step: Step, times: int) -> int | None:
    """Up to so many times, in the open window. Gives how many, or None if the server made nothing of it."""
    context, result = parts.context, step.recipe.result
    window = context.inventory.window
    slots = _grid_slots(step, across=3 if window else 2)
    if not (batch := _lay_out(parts, step, slots, times)):
        return 0
    before = _carried(parts)[result]
    if step.station is Station.STONECUTTER:
        await _cut(parts, step, batch)
    else:
        batch.take_result(0, filter(None, slots))
        await parts.windows.carry_out(batch)
    if not await context.runtime.until(lambda: _carried(parts)[result] > before, 1.0):
        return None
    return -(-(_carried(parts)[result] - before) // step.recipe.count)


async def _open_a_table(parts: Parts, item: str) -> None:
    for table in parts.context.world.find(Station.TABLE, _TABLE_RADIUS)[:_TABLES_TRIED]:
        with suppress(NoPath, CannotOpen):
            if (await parts.windows.open(table)).menu == "crafting":
                return
    raise CannotCraft(
        f"To craft {item} I need a crafting table that I can use within {_TABLE_RADIUS} blocks."
    )


async def _make_all(parts: Parts, step: Step) -> None:
    left, result = step.times, step.recipe.result
    while left > 0:
        if step.station is Station.TABLE and parts.context.inventory.window is None:
            await _open_a_table(parts, result)
        done = await make_batch(parts, step, left)
        if done is None:
            raise CannotCraft(f"The server would not craft {result}. Its recipe may differ here.")
        if not done:
            raise CannotCraft(f"I have no room for the {result}. Free a slot of my inventory.")
        left -= done


def _carried(parts: Parts) -> Counter[str]:
    return usable(parts.context.world.registry, parts.context.inventory.own)


def _lay_out(parts: Parts, step: Step, slots: list[int | None], times: int) -> Draft | None:
    """The clicks that lay out the most of it that there is room for afterwards."""
    carried, registry = _carried(parts), parts.context.world.registry
    most = min(
        times,
        *(min(carried[item] // each, stack_size(registry, item)) for item, each in step.inputs(1).items()),
    )
    for count in sorted({most, *(size for size in (32, 16, 8, 4, 2, 1) if size < most)} - {0}, reverse=True):
        draft = parts.windows.draft()
        is_laid = all(
            draft.slots[slot] is None and draft.gather(ItemStack(item, count), draft.carried, [slot]) == count
            for item, slot in zip(step.cells, slots, strict=True)
            if item and slot is not None
        )
        fits = draft.room(ItemStack(step.recipe.result), draft.carried) >= count * step.recipe.count
        if is_laid and fits and len(draft.clicks) <= _CLICKS_A_BATCH:
            return draft
    return None


async def _cut(parts: Parts, step: Step, batch: Draft) -> None:
    windows, stone = parts.windows, step.cells[0]
    await windows.carry_out(batch, tidy=False)
    # The buttons' order is the server's own, so each is pressed until the right thing shows.
    results = sorted(
        recipe.result
        for recipes in parts.context.world.registry.recipes.values()
        for recipe in recipes
        if recipe.station == "stonecutting" and stone in (recipe.ingredients[0] or ())
    )
    for button in sorted(range(len(results)), key=lambda index: results[index] != step.recipe.result):
        if (shown := await _press(parts, button)) is None:
            break
        if shown.name == step.recipe.result:
            draft = windows.draft()
            draft.take_result(_CUTTER_RESULT, [_CUTTER_INPUT])
            await windows.carry_out(draft)
            return
    windows.close()
    await windows.settle()


async def _press(parts: Parts, button: int) -> ItemStack | None:
    inventory = parts.context.inventory
    if (window := inventory.window) is None:
        return None
    before = window.slots[_CUTTER_RESULT]
    parts.windows.press(button)
    is_answered = await parts.context.runtime.until(
        lambda: window.slots[_CUTTER_RESULT] != before, _ANSWER_SECONDS
    )
    return window.slots[_CUTTER_RESULT] if is_answered and window is inventory.window else None


def _grid_slots(step: Step, across: int) -> list[int | None]:
    if step.station is Station.STONECUTTER:
        return [_CUTTER_INPUT]
    width = step.recipe.width or across
    return [
        1 + index // width * across + index % width if item else None for index, item in enumerate(step.cells)
    ]
