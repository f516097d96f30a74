"""Keeps the bot alive: it eats, sleeps, fights or gets away, and collects its items after a death."""

from hodman_features.survival.damage import Damaged, Littered
from hodman_features.survival.feature import Survival
from hodman_features.survival.food import (
    FULL as FULL,
    HUNGRY as HUNGRY,
    STARVING as STARVING,
    best_food as best_food,
)
from hodman_features.survival.graves import is_flung_from as is_flung_from
from hodman_features.survival.makeshift import ledger_for as ledger_for, take_back as take_back

# The other names above are for the built-in features, and may change.
__all__ = ["Damaged", "Littered", "Survival"]
