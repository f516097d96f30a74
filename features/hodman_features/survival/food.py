"""What is fit to eat, and eating it."""

from __future__ import annotations

from collections.abc import Iterable

from hodman import Body, Bot, ItemStack
from hodman_protocol.messages import Action, PlayerAction, UseItem
from hodman_protocol.registry import Registry

# At the last it can no longer sprint.
FULL, HUNGRY, STARVING = 20, 14, 6
HEALS_FROM = 18
_HARMFUL = frozenset(
    {
        "rotten_flesh",
        "spider_eye",
        "poisonous_potato",
        "pufferfish",
        "chicken",
        "chorus_fruit",
        "suspicious_stew",
    }
)
_PRECIOUS = frozenset({"golden_apple", "enchanted_golden_apple"})
# A meal takes 1.6 s of the server's time.
_MEAL_SECONDS = 8.0


def best_food(registry: Registry, items: Iterable[str]) -> str | None:
    """The most filling of these that does no harm and is no treasure."""
    worth = {
        name: sum(food)
        for name in items
        if name in registry.items and (food := registry.items[name].food)
        if name not in _HARMFUL and name not in _PRECIOUS and not name.endswith("_bucket")
    }
    return max(sorted(worth), key=worth.__getitem__, default=None)


def can_heal(bot: Bot) -> bool:
    return (
        bot.me.food >= HEALS_FROM or best_food(bot.world.registry, bot.inventory.plain_counts()) is not None
    )


async def eat_up_to(body: Body, fill: int, *, most: int = FULL) -> bool:
    """In at `most` so many meals. False if the server did not let it."""
    bot = body.bot
    for _ in range(most):
        food = best_food(bot.world.registry, bot.inventory.plain_counts()) if bot.me.food < fill else None
        if food is None:
            break
        if not await _eat(bot, body, food):
            return False
    return True


async def _eat(bot: Bot, body: Body, food: str) -> bool:
    context, before = bot.context, bot.me.food
    if not body.items.hold_carried(ItemStack(food)):
        return False
    await body.windows.settle()
    bot.me.is_using_item = True
    context.send(UseItem(context.next_sequence(), bot.me.look))
    try:
        has_eaten = await bot.runtime.until(lambda: bot.me.food > before, _MEAL_SECONDS)
    finally:
        bot.me.is_using_item = False
        if bot.me.food <= before and bot.me.in_world:
            context.send(PlayerAction(Action.RELEASE_ITEM))
    await bot.runtime.ticks(2)
    return has_eaten
