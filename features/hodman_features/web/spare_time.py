"""The page's own work, held to a share of the processor. It takes nothing from the tick's budget."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from twisted.internet.defer import DeferredLock

from hodman.runtime import TICK_SECONDS, Phase, Runtime, Scope

_Result = TypeVar("_Result")

# The most that is saved up, and so about the longest that a tick is held.
_MOST_SECONDS = 0.01


class SpareTime:
    """One piece of work at a time. `share` gives the part of the processor's time that it may have now."""

    def __init__(self, runtime: Runtime, scope: Scope, share: Callable[[], float]) -> None:
        self._runtime, self._scope, self._share = runtime, scope, share
        self._seconds = _MOST_SECONDS
        self._turn = DeferredLock()
        scope.on_close(runtime.every_tick(Phase.WORK, self._earn))

    async def run(self, steps: Generator[Any, None, _Result]) -> _Result:
        await self._turn.acquire()
        try:
            while True:
                await self._runtime.until(lambda: self._seconds > 0, math.inf)
                began = time.thread_time()
                try:
                    next(steps)
                except StopIteration as stop:
                    result: _Result = stop.value
                    return result
                finally:
                    self._seconds -= time.thread_time() - began
        finally:
            self._turn.release()

    async def call(self, function: Callable[[], _Result]) -> _Result:
        def at_once() -> Generator[None, None, _Result]:
            yield
            return function()

        return await self.run(at_once())

    async def in_thread(self, function: Callable[[], _Result]) -> _Result:
        await self._turn.acquire()
        # A thread cannot be called off, so its turn lasts even if whoever asked has gone.
        return await self._scope.spawn(self._in_turn(function), on_error=lambda _: None)

    async def _in_turn(self, function: Callable[[], _Result]) -> _Result:
        spent = [0.0]

        def timed() -> _Result:
            began = time.thread_time()
            try:
                return function()
            finally:
                spent[0] = time.thread_time() - began

        try:
            await self._runtime.until(lambda: self._seconds > 0, math.inf)
            return await self._runtime.in_thread(timed)
        finally:
            self._seconds -= spent[0]
            self._turn.release()

    def _earn(self) -> None:
        self._seconds = min(self._seconds + self._share() * TICK_SECONDS, _MOST_SECONDS)
