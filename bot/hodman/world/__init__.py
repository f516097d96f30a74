"""What the server has told the bot: blocks, entities and the bot's own condition."""

from hodman.world.entities import Entity
from hodman.world.masks import cells_where
from hodman.world.me import Me
from hodman.world.mirror import World
from hodman.world.views import UNKNOWN, BlockView, Overlay

__all__ = ["UNKNOWN", "BlockView", "Entity", "Me", "Overlay", "World", "cells_where"]
