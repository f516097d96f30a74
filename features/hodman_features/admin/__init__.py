"""Help, settings and trust, and the bot's greeting."""

from hodman_features.admin.feature import Admin

__all__ = ["Admin"]
