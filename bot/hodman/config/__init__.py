"""Typed settings, and the TOML file that holds them."""

from hodman.config.file import ConfigFile, default_text
from hodman.config.keys import KEYS, Key
from hodman.config.settings import MultiblockSettings, Obstacles, Pace, SchematicSettings, Settings

__all__ = [
    "KEYS",
    "ConfigFile",
    "Key",
    "MultiblockSettings",
    "Obstacles",
    "Pace",
    "SchematicSettings",
    "Settings",
    "default_text",
]
