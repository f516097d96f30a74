"""Long computations, a few slices a tick."""

from collections import deque
from collections.abc import Generator
from typing import Any, TypeVar

from twisted.internet.defer import Deferred

# Counted in slices, not timed, so that a simulated run repeats exactly.
SLICES_A_TICK = 24

_Result = TypeVar("_Result")


class WorkBudget:
    def __init__(self) -> None:
        self._slices_left = SLICES_A_TICK
        self._queue: deque[tuple[Generator[Any, None, Any], Deferred[Any]]] = deque()

    async def run(self, steps: Generator[Any, None, _Result]) -> _Result:
        # Short work then costs no tick.
        while self._slices_left > 0 and not self._queue:
            self._slices_left -= 1
            try:
                next(steps)
            except StopIteration as stop:
                result: _Result = stop.value
                return result
        waiter: Deferred[_Result] = Deferred()
        self._queue.append((steps, waiter))
        return await waiter

    def spend(self) -> None:
        """Share what is left of this tick among those who wait, in turn."""
        while self._slices_left > 0 and self._queue:
            steps, waiter = self._queue.popleft()
            if waiter.called:
                continue
            self._slices_left -= 1
            try:
                next(steps)
            except StopIteration as stop:
                waiter.callback(stop.value)
            except Exception as error:
                waiter.errback(error)
            else:
                self._queue.append((steps, waiter))
        self._slices_left = SLICES_A_TICK
