"""The class that plugins extend."""

from __future__ import annotations

import logging
import re
from collections.abc import Awaitable, Callable, Coroutine, Mapping, MutableMapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from hodman.events import Event
from hodman.runtime import Fiber
from hodman.storage import Store

if TYPE_CHECKING:
    from hodman.client.bot import Bot

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Result = TypeVar("_Result")

EVENT_MARK = "_hodman_events"


def on(*kinds: type[Event]) -> Callable[[_Function], _Function]:
    """Have a feature's method, plain or `async`, called with each event of these classes."""
    if not kinds or not all(isinstance(kind, type) and issubclass(kind, Event) for kind in kinds):
        raise TypeError("@on takes event classes, as in @on(ChatReceived)")

    def mark(function: _Function) -> _Function:
        setattr(function, EVENT_MARK, (*getattr(function, EVENT_MARK, ()), *kinds))
        return function

    return mark


class Feature:
    """A bundle of commands and event handlers. Its tasks and listeners end when it is stopped."""

    # Names its stored values and its table of settings. By default, the class's name in snake case.
    name: ClassVar[str] = "feature"

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    def __init__(self, bot: Bot) -> None:
        self.bot = bot
        self.scope = bot.scope.child()
        self.log = logging.getLogger(f"hodman.features.{self.name}")

    @cached_property
    def store(self) -> MutableMapping[str, Any]:
        """JSON values that outlast a restart, kept apart for each server."""
        return Store(self.bot.database, self.name, self.bot.server_key)

    @property
    def settings(self) -> Mapping[str, Any]:
        """The `[plugins.<name>]` table of hodman.toml."""
        return self.bot.settings.plugins.get(self.name, {})

    def start(self) -> Awaitable[None] | None:
        """Called once every feature has been made, before the bot joins. It may be `async`."""
        return None

    def stop(self) -> None:
        """Called when the bot stops, before its connection and its database are closed."""

    def spawn(self, coroutine: Coroutine[Any, Any, _Result]) -> Fiber[_Result]:
        """Run it in the background. If it fails, the log names this feature."""
        faults = self.bot.runtime.faults
        return self.scope.spawn(
            coroutine, on_error=lambda error: faults.report(f"The feature {self.name}", error)
        )
