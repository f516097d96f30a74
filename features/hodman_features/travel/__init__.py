"""Sending the bot somewhere."""

from hodman_features.travel.feature import Travel

__all__ = ["Travel"]
