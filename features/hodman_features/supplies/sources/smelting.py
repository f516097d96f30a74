"""Linked furnaces, which are loaded and then left to work while the bot builds."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable

from hodman import ItemStack
from hodman.inventory import stack_size
from hodman.tasks import FUELS, Step, smelts
from hodman_features.supplies.availability import SECONDS_AN_ITEM, Availability
from hodman_features.supplies.sources.chests import Storeroom
from hodman_features.supplies.stock import FUEL, INPUT, Container, Stock
from hodman_protocol.registry import Registry

_LIGHTING_SECONDS = 3.0
_BATCH = 16


def furnaces_of(stock: Stock) -> list[Container]:
    return [each for each in stock.containers if each.is_furnace]


def smelting(registry: Registry, furnaces: Iterable[Container]) -> Counter[str]:
    """What the lit ones are yet to make."""
    coming: Counter[str] = Counter()
    for furnace in furnaces:
        if furnace.is_lit and furnace.slots and not furnace.trouble and (raw := furnace.slots[INPUT]):
            coming.update(dict.fromkeys(_smelted(registry, raw.name), raw.count))
    return coming


def capacity(registry: Registry, furnace: Container, step: Step) -> int:
    """How many more of the step's input it would take. One that holds anything else is left alone."""
    if not furnace.slots or furnace.trouble:
        return 0
    raw, fuel, done = furnace.slots
    for stack, names in ((raw, step.cells), (fuel, FUELS), (done, [step.recipe.result])):
        if stack and not (stack.is_plain and stack.name in names):
            return 0
    return stack_size(registry, step.recipe.result) - sum(stack.count for stack in (raw, done) if stack)


async def load_furnace(room: Storeroom, furnace: Container, step: Step, times: int) -> int:
    """From what is carried. How many went in."""
    bot, windows, raw = room.bot, room.body.windows, step.cells[0]
    room.announce(f"smelting {step.recipe.result}")
    if raw is None or step.fuel is None or not await room.visit(furnace):
        return 0
    draft = windows.draft()
    times = min(
        times, capacity(bot.world.registry, furnace, step), int(room.carried[step.fuel] * smelts(step.fuel))
    )
    loaded = draft.gather(ItemStack(raw, times), draft.carried, [INPUT]) if times > 0 else 0
    waiting, fuel = draft.slots[INPUT], draft.slots[FUEL]
    unfuelled = (waiting.count if waiting else 0) - (fuel.count * smelts(fuel.name) if fuel else 0)
    if loaded and unfuelled > 0:
        lumps = math.ceil((min(unfuelled, loaded) if furnace.is_lit else unfuelled) / smelts(step.fuel))
        draft.gather(ItemStack(step.fuel, lumps), draft.carried, [FUEL])
    await windows.carry_out(draft)

    def is_lit() -> bool:
        state = bot.world.block_at(furnace.position)
        return state is not None and state.get("lit") == "true"

    if loaded and not await bot.runtime.until(is_lit, _LIGHTING_SECONDS):
        furnace.trouble = f"The furnace at {furnace.position} won't light."
    room.remember(furnace)
    return loaded


async def wait_for_furnaces(room: Storeroom, availability: Availability) -> bool:
    """For a batch of the first thing that is awaited. False if none of it came."""
    bot, furnaces = room.bot, furnaces_of(room.stock)
    item, count = next(iter(availability.awaited.items()))
    seconds = SECONDS_AN_ITEM * -(-min(count, _BATCH) // max(1, sum(each.is_lit for each in furnaces)))
    await room.set_off()
    room.body.windows.close()
    room.announce(f"waiting for the furnace to smelt {count} {item}")
    await bot.sleep(seconds * 20 / max(bot.me.server_tick_rate, 5) + 1)
    await room.look_again(0, lambda each: each.is_lit)
    return smelting(bot.world.registry, furnaces_of(room.stock))[item] < availability.smelting[item]


def _smelted(registry: Registry, raw: str) -> list[str]:
    return [
        recipe.result
        for recipes in registry.recipes.values()
        for recipe in recipes
        if recipe.station == "smelting" and raw in (recipe.ingredients[0] or ())
    ][:1]
