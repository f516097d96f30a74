"""How fast to click: the user's setting, less whatever the server turns out not to take."""

from __future__ import annotations

import math
from collections import deque

from hodman.runtime import TICK_SECONDS

# Clicks a tick. Eight keeps well under Paper's limit of 500 packets a second.
_RATES = {"careful": 0.25, "normal": 1.0, "max": 8.0}
# Paper takes nine clicks in 300 ms, which is 1.5 a tick. The second rung allows for jitter.
_RUNGS = (1.4, 1.25, 1.0, 0.5, 0.25, 0.1)
_DROPS_THAT_COUNT, _DROP_WINDOW_TICKS = 3, 60
_RECOVERY_TICKS = 400
_SLOW_SERVER = 18.0
_UNAIMED_REFUSALS = 4
_ASSUMED_ROUND_TRIP = 0.2
_SPARE_TICKS = 6
# The server copies the yaw to the head in its next tick. The third is for packets that arrive together.
_LEAST_TURN_TICKS, MOST_TURN_TICKS = 3, 12


class Pace:
    def __init__(self) -> None:
        self._ceiling = math.inf
        self._rate = 1.0
        self._allowance = 1.0
        self._round_trips: deque[float] = deque(maxlen=24)
        self._drops: deque[int] = deque(maxlen=_DROPS_THAT_COUNT)
        self._changed_at = self._unaimed_refusals = 0
        self._must_aim = False

    @property
    def round_trip(self) -> float:
        """Seconds from a click to its confirmation, lately and at worst."""
        return max(self._round_trips, default=_ASSUMED_ROUND_TRIP)

    def turn_ticks(self, server_tick_rate: float) -> int:
        """How long a look must be held before the server's head yaw is sure to have followed it."""
        spread = self.round_trip - min(self._round_trips, default=_ASSUMED_ROUND_TRIP - 2 * TICK_SECONDS)
        server_tick = 1 / max(server_tick_rate, 1.0)
        ticks = math.ceil((spread + server_tick) / TICK_SECONDS - 0.1) + 1
        return max(_LEAST_TURN_TICKS, min(ticks, MOST_TURN_TICKS))

    def begin_tick(self, tick: int, setting: str, server_tick_rate: float) -> None:
        if self._ceiling < _RUNGS[0] and tick - max([self._changed_at, *self._drops]) > _RECOVERY_TICKS:
            self._ceiling, self._changed_at = _RUNGS[_RUNGS.index(self._ceiling) - 1], tick
        self._rate = min(_RATES[setting], self._ceiling)
        if server_tick_rate < _SLOW_SERVER:
            self._rate *= max(server_tick_rate, 2.0) / 20
        # Only a fraction carries over, so that a pause earns no burst.
        carried = self._allowance % 1 if self._rate > 1 else self._allowance
        self._allowance = min(carried + self._rate, self._rate + 1 if self._rate > 1 else 1.0)

    def allows(self, in_flight: int) -> bool:
        """Clicks stop when more are unanswered than the usual round trip explains."""
        usual = min(self._round_trips, default=_ASSUMED_ROUND_TRIP) / TICK_SECONDS
        return self._allowance >= 1 - 1e-9 and in_flight < 2 + self._rate * (usual + _SPARE_TICKS)

    @property
    def clicks_a_tick(self) -> float:
        return self._rate if self.allows_unaimed() else min(self._rate, 1.0)

    def allows_unaimed(self) -> bool:
        """Whether several clicks may go in a tick. An anti-cheat wants each one looked at."""
        return self._rate > 1 and not self._must_aim

    def refused_unaimed(self) -> None:
        self._unaimed_refusals += 1
        if self._unaimed_refusals >= _UNAIMED_REFUSALS:
            # For good, as an anti-cheat counts each further try against the player.
            self._must_aim = True

    def accepted_unaimed(self) -> None:
        self._unaimed_refusals = 0

    def clicked(self) -> None:
        self._allowance = max(self._allowance - 1, 0.0)

    def confirmed(self, seconds: float) -> None:
        self._round_trips.append(seconds)

    def dropped(self, sent_tick: int, tick: int) -> None:
        if sent_tick <= self._changed_at:
            return
        self._drops.append(tick)
        if len(self._drops) == _DROPS_THAT_COUNT and tick - self._drops[0] <= _DROP_WINDOW_TICKS:
            self._ceiling = next((rung for rung in _RUNGS if rung < self._rate - 1e-9), _RUNGS[-1])
            self._changed_at = tick
            self._drops.clear()
