"""Blocks that are put up for a while and taken back: a shelter's walls, and torches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

from hodman import BlockPos, BlockState, Body, Bot, HodmanError, Ledger
from hodman.body import pick_up_drops
from hodman.foresight import Fate, Foresight
from hodman.inventory import gets_drop
from hodman.paths import can_stand_at
from hodman.world import World, has_trait
from hodman_protocol.geometry import HORIZONTAL_FACES, Face
from hodman_protocol.registry import Trait

_FALLING_TICKS, _CENTRING_SECONDS, _WITHIN_REACH = 12, 0.6, 8


def ledger_for(bot: Bot, what: str) -> Ledger:
    """It lists them as its scaffolding, so that they are still known after a restart."""
    return Ledger(bot.database, f"{what} of {bot.me.name} on {bot.server_key} in {bot.world.dimension.name}")


async def take_back(body: Body, ledger: Ledger) -> list[BlockPos]:
    """Dig them, top first, and pick up what they drop. Gives those that it could not get at."""
    bot, left = body.bot, []
    while standing := [cell for cell in ledger.scaffold if cell not in left]:
        nearest = min(standing, key=lambda cell: cell.centre.distance_to(bot.me.position))
        heap = [cell for cell in standing if cell.centre.distance_to(nearest.centre) < 3]
        for cell in sorted(heap, key=lambda cell: -cell.y):
            try:
                if not bot.world.is_loaded(cell):
                    await body.walk_to(cell, within=_WITHIN_REACH)
                if (block := bot.world.block_at(cell)) and ledger.is_scaffold(cell, block.name):
                    await body.dig(cell)
                ledger.remove_scaffold(cell)
            except HodmanError:
                left.append(cell)
        await bot.runtime.ticks(_FALLING_TICKS)
        await pick_up_drops(
            bot.context,
            body.legs,
            lambda drop: bot.context.drops.is_own(drop) and drop.position.distance_to(nearest.centre) < 5,  # noqa: B023
            reversible=True,
        )
    return left


def walls_for(bot: Bot) -> dict[BlockPos, str] | None:
    """What would shut the bot in where it stands, the lower layer first. None if it cannot be done."""
    world, registry, feet = bot.world, bot.world.registry, bot.me.position.offset(0, 0.2, 0).block
    sides = [feet.step(side).offset(0, up, 0) for up in (0, 1) for side in HORIZONTAL_FACES]
    gaps = [cell for cell in sides if not has_trait(world, cell, Trait.FULL_CUBE)]
    for cell in gaps:
        has_footing = cell.y > feet.y or has_trait(world, cell.step(Face.DOWN), Trait.FULL_CUBE)
        if not (has_footing and has_trait(world, cell, Trait.AIR | Trait.REPLACEABLE)):
            return None

    def will_do(name: str) -> bool:
        block = registry.blocks.get(name)
        traits = registry.traits.item(registry.state_id(block.default)) if block else 0
        is_plain = traits & Trait.CONDUCTS_REDSTONE and not traits & (Trait.GRAVITY | Trait.BLOCK_ENTITY)
        return bool(
            block and is_plain and name in block.drops and gets_drop(registry, block, bot.inventory.own)
        )

    carried = bot.inventory.plain_counts()
    softest_first = sorted(filter(will_do, carried), key=lambda name: registry.blocks[name].hardness)
    blocks = [name for name in softest_first for _ in range(min(carried[name], len(gaps)))]
    is_possible = len(blocks) >= len(gaps) and can_stand_at(world, feet.floor_centre)
    if not is_possible:
        return None
    walls = dict(zip(gaps, blocks, strict=False))
    plain = {cell: registry.state_id(registry.blocks[name].default) for cell, name in walls.items()}
    is_harmless = all(
        effect.fate is Fate.DRIED
        or (effect.fate is Fate.POPPED and has_trait(world, effect.at, Trait.REPLACEABLE))
        for effect in Foresight(world).place(plain)
    )
    return walls if is_harmless else None


def trampled_by(world: World, walls: Iterable[BlockPos]) -> Counter[str]:
    """The plants, snow and water in their place. None of those can be put back."""
    return Counter(block.name for cell in walls if (block := world.block_at(cell)) and not block.is_air)


async def wall_in(body: Body, ledger: Ledger, walls: dict[BlockPos, str]) -> bool:
    """Walls two high stop blows, arrows and a creeper's sight. False if a gap is left."""
    bot = body.bot
    middle = bot.me.position.offset(0, 0.2, 0).block.floor_centre
    body.legs.shuffle_to(middle)
    await bot.runtime.until(lambda: bot.me.position.distance_to(middle) < 0.15, _CENTRING_SECONDS)
    for cell, name in walls.items():
        ledger.add_scaffold(cell, BlockState(name))
        with suppress(HodmanError):
            await body.hands.place(cell, name)
    return all(has_trait(bot.world, cell, Trait.FULL_CUBE) for cell in walls)
