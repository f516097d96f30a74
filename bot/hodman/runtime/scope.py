"""A lifetime that fibers, listeners and effects end with."""

from __future__ import annotations

import logging
from collections.abc import Callable, Coroutine
from contextlib import AbstractContextManager
from typing import Any, TypeVar

from hodman.runtime.bus import Undo
from hodman.runtime.fibers import Fiber

log = logging.getLogger(__name__)

_Result = TypeVar("_Result")


class Scope:
    def __init__(self) -> None:
        self.closed = False
        self._cleanups: dict[object, Callable[[], object]] = {}

    def spawn(
        self, coroutine: Coroutine[Any, Any, _Result], *, on_error: Callable[[Exception], None] | None = None
    ) -> Fiber[_Result]:
        """Start it now. An error goes to `on_error`, else to whoever awaits the fiber, else to the log."""
        fiber = Fiber(coroutine, on_error=on_error)
        fiber.when_done(self.on_close(fiber.cancel))
        fiber.start()
        return fiber

    def on_close(self, cleanup: Callable[[], object]) -> Undo:
        """Run it when the scope closes, or now if it has. The result forgets it without running it."""
        key = object()
        if self.closed:
            cleanup()
        else:
            self._cleanups[key] = cleanup

        def forget() -> None:
            self._cleanups.pop(key, None)

        return forget

    def enter(self, manager: AbstractContextManager[object]) -> None:
        """Until the scope closes."""
        manager.__enter__()
        self.on_close(lambda: manager.__exit__(None, None, None))

    def child(self) -> Scope:
        child = Scope()
        child.on_close(self.on_close(child.close))
        return child

    def close(self) -> None:
        self.closed = True
        while self._cleanups:
            _, cleanup = self._cleanups.popitem()
            try:
                cleanup()
            except Exception:
                log.exception("A clean-up failed")
