"""Whether a fight is getting anywhere."""

from __future__ import annotations

import math

from hodman import Entity
from hodman.runtime import Runtime
from hodman_features.survival.foes import Lookout

STANDOFF_TICKS = 80
_IDLE_TICKS = 25


class Standoff:
    def __init__(self, runtime: Runtime, lookout: Lookout) -> None:
        self._runtime, self._lookout = runtime, lookout
        self._foe: Entity | None = None
        self._nearest, self._gained_at = math.inf, 0

    def note_gain(self, foe: Entity) -> None:
        self._foe, self._nearest, self._gained_at = foe, self._lookout.distance_to(foe), self._runtime.tick

    def forget(self) -> None:
        self._foe = None

    def is_hanging_back(self, foe: Entity) -> bool:
        return foe is self._foe and self._runtime.tick - self._gained_at > _IDLE_TICKS

    def calls_off(self, foe: Entity) -> bool:
        """A foe that comes no nearer and cannot be hit is left alone."""
        if foe is not self._foe or self._lookout.distance_to(foe) < self._nearest - 0.2:
            self.note_gain(foe)
        elif self._runtime.tick - self._gained_at > STANDOFF_TICKS:
            self._lookout.ignore(foe)
            return True
        return False
