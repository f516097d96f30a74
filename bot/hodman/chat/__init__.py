"""Who said what, who may ask for what, and how the bot answers."""

from hodman.chat.arguments import WORLD_EDGE
from hodman.chat.caller import CONSOLES, PAGE, TERMINAL
from hodman.chat.dispatch import Dispatcher
from hodman.chat.formats import PLAYER_NAME
from hodman.chat.notices import is_lasting

__all__ = [
    "CONSOLES",
    "PAGE",
    "PLAYER_NAME",
    "TERMINAL",
    "WORLD_EDGE",
    "Dispatcher",
    "is_lasting",
]
