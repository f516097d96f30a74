"""Typed settings, and the TOML file that holds them."""

from hodman.config.file import ConfigFile, default_text
from hodman.config.keys import KEYS, Key
from hodman.config.passwords import name_of, without_passwords
from hodman.config.settings import (
    AccountSettings,
    BuildSettings,
    ChatSettings,
    MultiblockSettings,
    Obstacles,
    Pace,
    SchematicSettings,
    Settings,
)

__all__ = [
    "KEYS",
    "AccountSettings",
    "BuildSettings",
    "ChatSettings",
    "ConfigFile",
    "Key",
    "MultiblockSettings",
    "Obstacles",
    "Pace",
    "SchematicSettings",
    "Settings",
    "default_text",
    "name_of",
    "without_passwords",
]
