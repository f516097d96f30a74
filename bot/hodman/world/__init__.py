"""What the server has told the bot: blocks, entities and the bot's own condition."""

from hodman.world.blockmap import BlockMap
from hodman.world.entities import STANDING_EYE_HEIGHT, Entity
from hodman.world.light import (
    Light,
    block_light,
    dark_floors,
    has_sky,
    lit_from,
    safe_level,
    sky_light,
    spawn_floors,
)
from hodman.world.masks import cells_where
from hodman.world.me import FULL_AIR, Me
from hodman.world.mirror import World
from hodman.world.views import UNKNOWN, BlockView, Overlay, has_trait, state_in

__all__ = [
    "FULL_AIR",
    "STANDING_EYE_HEIGHT",
    "UNKNOWN",
    "BlockMap",
    "BlockView",
    "Entity",
    "Light",
    "Me",
    "Overlay",
    "World",
    "block_light",
    "cells_where",
    "dark_floors",
    "has_sky",
    "has_trait",
    "lit_from",
    "safe_level",
    "sky_light",
    "spawn_floors",
    "state_in",
]
