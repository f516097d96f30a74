"""Who said what, who may ask for what, and how the bot answers."""

from hodman.chat.caller import TERMINAL
from hodman.chat.formats import PLAYER_NAME

__all__ = ["PLAYER_NAME", "TERMINAL"]
