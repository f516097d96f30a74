"""Spaces the logins of a crew, which all come from one address."""

from __future__ import annotations

import math
from collections import deque

from hodman.runtime import Runtime

# Paper refuses a second login from one address within four seconds, and Velocity within three.
GAP_SECONDS = 4.5
_LONGEST_GAP_SECONDS = 60.0


class LoginThrottle:
    def __init__(self, runtime: Runtime) -> None:
        self.gap = GAP_SECONDS
        self._runtime = runtime
        self._queue: deque[object] = deque()
        self._last = -math.inf

    async def take_turn(self, *, first: bool = False) -> None:
        ticket, runtime = object(), self._runtime
        (self._queue.appendleft if first else self._queue.append)(ticket)
        try:
            await runtime.until(
                lambda: self._queue[0] is ticket and runtime.now - self._last >= self.gap, math.inf
            )
            self._last = runtime.now
        finally:
            self._queue.remove(ticket)

    def slow_down(self) -> None:
        """The server has refused a login for coming too soon."""
        self.gap = min(2 * self.gap, _LONGEST_GAP_SECONDS)
