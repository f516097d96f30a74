"""Shears the sheep in a marked box."""

from __future__ import annotations

from hodman import Body, Box, Entity, HodmanError
from hodman.world import World
from hodman_features.supplies.drops import owning_what_falls

# A fleece gives one to three.
WOOL_A_SHEEP = 2
_ANSWER_SECONDS = 2.0


def flock_in(world: World, box: Box) -> dict[str, list[Entity]]:
    """The grown sheep that have a fleece, by its wool."""
    flock: dict[str, list[Entity]] = {}
    for sheep in world.entities.values():
        is_grown = sheep.kind == "sheep" and sheep.height >= world.registry.entities["sheep"].height - 0.01
        if is_grown and not sheep.is_sheared and sheep.position.block in box:
            flock.setdefault(f"{sheep.colour}_wool", []).append(sheep)
    return flock


async def shear(body: Body, sheep: Entity) -> None:
    """The wool that falls is the bot's, and is left lying."""
    bot = body.bot
    async with owning_what_falls(bot, f"{sheep.colour}_wool", lambda: sheep.position):
        await body.use_entity(sheep, holding="shears")
        if not await bot.runtime.until(lambda: sheep.is_sheared, _ANSWER_SECONDS):
            raise HodmanError("The server would not let me shear a sheep.")
