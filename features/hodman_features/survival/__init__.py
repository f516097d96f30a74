"""Keeps the bot alive: it eats, gets away from harm, and collects its items after a death."""

from hodman_features.survival.feature import Survival

__all__ = ["Survival"]
