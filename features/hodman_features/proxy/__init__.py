"""Lets an owner's own game play as the bot, watch it, or play as itself and see the bot's holograms."""

from hodman_features.proxy.feature import Proxy

__all__ = ["Proxy"]
