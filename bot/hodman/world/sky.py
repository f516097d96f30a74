"""The time of day and the weather."""

import math
from dataclasses import dataclass

DAY_TICKS = 24_000
# From this much on, beds work and the undead do not burn.
_DARK, _DUSK = 4, 12_542


@dataclass(slots=True)
class Sky:
    """As the server last said, which it does every second."""

    # 0 is sunrise, 6000 noon and 18000 midnight.
    time_of_day: int = 6000
    is_sun_moving: bool = False
    # Each from 0 to 1.
    rain: float = 0.0
    thunder: float = 0.0

    @property
    def darkening(self) -> int:
        """The levels that the hour and the weather take from sky light, up to 11."""
        past_noon = (self.time_of_day / DAY_TICKS - 0.25) % 1
        sun = math.cos(math.tau * (2 * past_noon + (1 - math.cos(math.pi * past_noon)) / 2) / 3)
        clearness = (1 - self.rain * 5 / 16) * (1 - self.rain * self.thunder * 5 / 16)
        return int(11 * (1 - clearness * (0.5 + 2 * min(max(sun, -0.25), 0.25))))

    @property
    def is_night(self) -> bool:
        """A thunderstorm counts, as it does for beds."""
        return self.darkening >= _DARK

    @property
    def seconds_to_dusk(self) -> float:
        """Zero at night, and infinite where the sun stands still by day."""
        if self.is_night:
            return 0.0
        return (_DUSK - self.time_of_day) % DAY_TICKS / 20 if self.is_sun_moving else math.inf
