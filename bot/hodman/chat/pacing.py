"""The server's spam counter, as the bot reckons it."""

# A server adds 20 for each line or command, takes 1 off each of its own ticks, and kicks at 200.
COST = 20
# The gap up to 200 is for ticks that were credited here but had passed before a line arrived.
LIMIT = 120
URGENT_LIMIT = LIMIT + COST

_TICKS_A_SECOND = 20
# Ticks a second to assume of a server that never tells the time, and of one that has stopped telling it.
_UNKNOWN_RATE = 8.0
_FROZEN_RATE = 1.0
_FROZEN_AFTER_SECONDS = 10.0


class SpamMeter:
    """Counts the server's ticks by its time packets, so lag slows the bot as it slows the counter."""

    def __init__(self, now: float) -> None:
        self._level = 0.0
        self._settled_at = now
        self._last_time: tuple[float, int] | None = None

    def hear_time(self, now: float, age: int) -> None:
        if self._last_time is not None:
            heard_at, last_age = self._last_time
            elapsed = now - heard_at
            ticks = age - last_age if age > last_age else min(_TICKS_A_SECOND, elapsed * _UNKNOWN_RATE)
            self._level = max(0.0, self._level - min(ticks, (elapsed + 1) * _TICKS_A_SECOND))
        self._last_time = (now, age)

    def has_room(self, now: float, *, urgent: bool = False) -> bool:
        if self._last_time is None:
            rate = _UNKNOWN_RATE
        else:
            rate = _FROZEN_RATE if now - self._last_time[0] > _FROZEN_AFTER_SECONDS else 0.0
        self._level = max(0.0, self._level - rate * (now - self._settled_at))
        self._settled_at = now
        return self._level + COST <= (URGENT_LIMIT if urgent else LIMIT)

    def charge(self) -> None:
        self._level += COST
