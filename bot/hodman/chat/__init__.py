"""Who said what, who may ask for what, and how the bot answers."""

from hodman.chat.arguments import WORLD_EDGE, read_block
from hodman.chat.caller import TERMINAL
from hodman.chat.dispatch import Dispatcher
from hodman.chat.formats import PLAYER_NAME

__all__ = ["PLAYER_NAME", "TERMINAL", "WORLD_EDGE", "Dispatcher", "read_block"]
