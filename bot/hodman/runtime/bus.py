"""Events, subscribed by class and delivered in the tick."""

from collections import deque
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from hodman.runtime.faults import FaultLog

Undo: TypeAlias = Callable[[], None]

_Event = TypeVar("_Event")


class EventBus:
    def __init__(self, faults: FaultLog) -> None:
        self._faults = faults
        self._handlers: dict[type, dict[object, Callable[[Any], object]]] = {}
        self._queue: deque[object] = deque()

    def subscribe(self, kind: type[_Event], handler: Callable[[_Event], object]) -> Undo:
        key = object()
        handlers = self._handlers.setdefault(kind, {})
        handlers[key] = handler

        def unsubscribe() -> None:
            handlers.pop(key, None)

        return unsubscribe

    def is_wanted(self, kind: type) -> bool:
        return any(self._handlers.get(base) for base in kind.__mro__)

    def publish(self, event: object) -> None:
        self._queue.append(event)

    def emit(self, event: object) -> None:
        """Deliver it at once."""
        for kind in type(event).__mro__:
            if handlers := self._handlers.get(kind):
                for key, handler in list(handlers.items()):
                    if key in handlers:
                        self._faults.guard(handler, event)

    def deliver(self) -> None:
        # What handlers publish waits for the next tick, so that they cannot keep this one going.
        for _ in range(len(self._queue)):
            if self._queue:
                self.emit(self._queue.popleft())
