"""What a dig, a placement, a pour or a use will cause, worked out before it is done. No I/O."""

from hodman.foresight.drops import CARRY_OFF, DRIFT, Loss, Peril, can_catch, peril_of
from hodman.foresight.effects import Effect, Fate
from hodman.foresight.fire import FLAMES, RANGE as FLAME_RANGE
from hodman.foresight.fluids import fluid_in, fluid_of, is_water_plant, lets_fluid_in, sources_of
from hodman.foresight.forecast import Forecast
from hodman.foresight.hangings import HANGING, cells_to_spare
from hodman.foresight.holding import other_half
from hodman.foresight.light import brightness, is_ice
from hodman.foresight.memory import Memory
from hodman.foresight.model import OPEN_WATER, Foresight, is_lively

__all__ = [
    "CARRY_OFF",
    "DRIFT",
    "FLAMES",
    "FLAME_RANGE",
    "HANGING",
    "OPEN_WATER",
    "Effect",
    "Fate",
    "Forecast",
    "Foresight",
    "Loss",
    "Memory",
    "Peril",
    "brightness",
    "can_catch",
    "cells_to_spare",
    "fluid_in",
    "fluid_of",
    "is_ice",
    "is_lively",
    "is_water_plant",
    "lets_fluid_in",
    "other_half",
    "peril_of",
    "sources_of",
]
