"""Keeps the bot alive: it eats, gets away from harm, and collects its items after a death."""

from hodman_features.survival.feature import Survival
from hodman_features.survival.food import (
    FULL as FULL,
    HUNGRY as HUNGRY,
    STARVING as STARVING,
    best_food as best_food,
)
from hodman_features.survival.graves import is_flung_from as is_flung_from

# The other names above are for the built-in features, and may change.
__all__ = ["Survival"]
