"""Typed settings, and the TOML file that holds them."""

from hodman.config.file import ConfigFile, default_text
from hodman.config.keys import KEYS, Key
from hodman.config.settings import Obstacles, Pace, Settings

__all__ = ["KEYS", "ConfigFile", "Key", "Obstacles", "Pace", "Settings", "default_text"]
