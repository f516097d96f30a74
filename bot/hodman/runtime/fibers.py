"""Coroutines that can be interrupted.

Twisted's `CancelledError` is an `Exception`, so a retry loop swallows it. A fiber steps its coroutine itself
in order to raise a `BaseException` at whichever Deferred it awaits.
"""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Coroutine, Generator
from typing import Any, Generic, TypeVar, cast

from twisted.internet.defer import Deferred
from twisted.python.failure import Failure

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")

# A stack, because one fiber may wake another.
_running: list[Fiber[Any]] = []


class Interrupted(BaseException):
    """Ends a fiber from outside. `except Exception` does not catch it."""

    def __init__(self, reason: str = "cancelled") -> None:
        super().__init__(reason)
        self.reason = reason


class Cancelled(Interrupted):
    """The fiber, or the scope that it belongs to, was ended."""


class LeaseLost(Interrupted):
    """Something more urgent took the body, or the bot died or left the world."""

    def __init__(self, reason: str = "cancelled", *, for_good: bool = False) -> None:
        super().__init__(reason)
        # It was told to stop, or given another command, and so is not to start again.
        self.for_good = for_good


def current_fiber() -> Fiber[Any]:
    if not _running:
        raise RuntimeError("This must run inside a fiber. Start the coroutine with spawn().")
    return _running[-1]


class Fiber(Generic[_Result]):
    """A coroutine that runs by itself once started. Await it for its result."""

    def __init__(
        self, coroutine: Coroutine[Any, Any, _Result], *, on_error: Callable[[Exception], None] | None = None
    ) -> None:
        self.done = False
        self.error: BaseException | None = None
        self._value: _Result | None = None
        self._coroutine = coroutine
        self._on_error = on_error
        self._awaited: Deferred[Any] | None = None
        self._interruption: Interrupted | None = None
        self._waiters: list[Deferred[None]] = []
        self._when_done: list[Callable[[], object]] = []

    @property
    def result(self) -> _Result:
        """What it returned. Raises what it raised."""
        if not self.done:
            raise RuntimeError("The fiber has not finished.")
        if self.error is not None:
            raise self.error
        return cast(_Result, self._value)

    def start(self) -> None:
        self._run(None)

    def cancel(self, reason: str = "cancelled") -> None:
        self.interrupt(Cancelled(reason))

    def interrupt(self, interruption: Interrupted, *, first: Callable[[], object] = lambda: None) -> None:
        """Raise it in the fiber now, or at its next wait if it is running.

        `first` is called before that, and cannot wake the fiber by ending what it was waiting for.
        """
        if not self.done and not isinstance(self._interruption, Cancelled):
            self._interruption = interruption
        was_waiting = self._awaited is not None
        self._abandon_wait()
        try:
            first()
        finally:
            # The garbage collector may have closed it, along with whoever cancels it.
            if was_waiting and inspect.getcoroutinestate(self._coroutine) != inspect.CORO_CLOSED:
                self._run(None)

    def withdraw(self, interruption: Interrupted) -> None:
        """Take back an interruption that has not been raised yet."""
        if self._interruption is interruption:
            self._interruption = None

    def when_done(self, callback: Callable[[], object]) -> None:
        if self.done:
            callback()
        else:
            self._when_done.append(callback)

    def __await__(self) -> Generator[Any, None, _Result]:
        if not self.done:
            waiter: Deferred[None] = Deferred(self._waiters.remove)
            self._waiters.append(waiter)
            yield from waiter.__await__()
        return self.result

    def _run(self, outcome: object) -> None:
        _running.append(self)
        try:
            awaited = self._step(outcome)
            while self._interruption is not None:
                awaited.addErrback(lambda _: None).cancel()
                awaited = self._step(None)
        except StopIteration as stop:
            self._value = stop.value
        except (Exception, Interrupted) as error:
            self.error = error
        else:
            self._awaited = awaited
        finally:
            _running.pop()
        if self._awaited is None:
            self._finish()
        else:
            self._awaited.addBoth(self._resume, self._awaited)

    def _step(self, outcome: object) -> Deferred[Any]:
        interruption, self._interruption = self._interruption, None
        if interruption is not None:
            awaited = self._coroutine.throw(interruption)
        elif isinstance(outcome, Failure):
            awaited = self._coroutine.throw(cast(BaseException, outcome.value))
        else:
            awaited = self._coroutine.send(outcome)
        if not isinstance(awaited, Deferred):
            self._coroutine.close()
            raise TypeError("hodman runs on Twisted, so asyncio cannot be awaited. Use bot.sleep().")
        return awaited

    def _resume(self, outcome: object, awaited: Deferred[Any]) -> None:
        if awaited is self._awaited:
            self._awaited = None
            self._run(outcome)

    def _abandon_wait(self) -> None:
        awaited, self._awaited = self._awaited, None
        if awaited is not None:
            awaited.cancel()

    def _finish(self) -> None:
        self.done = True
        if isinstance(self.error, Exception):
            if self._on_error is not None:
                self._on_error(self.error)
            elif not self._waiters:
                name = getattr(self._coroutine, "__qualname__", "A fiber")
                log.error("%s failed: %s", name, self.error, exc_info=self.error)
        for callback in self._when_done:
            callback()
        while self._waiters:
            self._waiters.pop(0).callback(None)
