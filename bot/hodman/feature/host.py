"""Starts and stops a bot's features, and keeps one that fails from harming the rest."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from hodman.chat.commands import commands_of, marked_methods
from hodman.feature.base import EVENT_MARK, Feature
from hodman.feature.packets import PACKET_MARK
from hodman.feature.reflexes import Reflexes
from hodman.runtime import LeaseLost
from hodman.storage import StorageError

if TYPE_CHECKING:
    from hodman.client.bot import Bot

log = logging.getLogger(__name__)

_Feature = TypeVar("_Feature", bound=Feature)


class FeatureHost:
    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._reflexes = Reflexes(bot.runtime)
        self._features: list[Feature] = []
        self._started: list[Feature] = []
        # Those that are made and whose turn to start has not come, once all are made.
        self._due: list[Feature] = []

    def find(self, kind: type[_Feature]) -> _Feature | None:
        """One that is due is started first, so that nobody comes to depend on a feature that then fails."""
        while due := next((feature for feature in self._due if isinstance(feature, kind)), None):
            self._try_to_start(due)
        return next((feature for feature in self._features if isinstance(feature, kind)), None)

    def load(self, kinds: Iterable[type[Feature]]) -> None:
        """A feature that fails is left out. StorageError ends the loading, and is raised."""
        self._due = [feature for kind in kinds if (feature := self._make(kind))]
        while self._due:
            self._try_to_start(self._due[0])

    def stop(self) -> None:
        """A feature that was made but never started has nothing to stop."""
        self._due.clear()
        for feature in reversed(self._features):
            if feature in self._started:
                self._contain(feature, feature.stop)
            feature.scope.close()
        self._features.clear()
        self._started.clear()

    def _make(self, kind: type[Feature]) -> Feature | None:
        try:
            if any(feature.name == kind.name for feature in self._features):
                raise ValueError("another feature has that name")
            self._features.append(kind(self._bot))
        except StorageError:
            raise
        except Exception as error:
            _report_unloaded(kind.name, error)
            return None
        return self._features[-1]

    def _try_to_start(self, feature: Feature) -> None:
        self._due.remove(feature)
        try:
            self._start(feature)
        except StorageError:
            raise
        except Exception as error:
            _report_unloaded(feature.name, error)
            self._features.remove(feature)
            feature.scope.close()
        else:
            self._started.append(feature)

    def _start(self, feature: Feature) -> None:
        for command in commands_of(feature, feature.name):
            self._bot.chat.dispatcher.add(command, feature.scope)
        for handler in marked_methods(feature, EVENT_MARK):
            for kind in getattr(handler, EVENT_MARK):
                undo = self._bot.runtime.events.subscribe(kind, partial(self._contain, feature, handler))
                feature.scope.on_close(undo)
        for handler in marked_methods(feature, PACKET_MARK):
            for wanted in getattr(handler, PACKET_MARK):
                feature.scope.on_close(self._bot.session.wires.add(wanted, handler))
        self._reflexes.add(feature)
        if inspect.isawaitable(started := feature.start()):
            feature.spawn(finish(started))

    def _contain(self, feature: Feature, function: Callable[..., Any], *arguments: object) -> None:
        try:
            if inspect.isawaitable(result := function(*arguments)):
                feature.spawn(finish(result))
        except Exception as error:
            self._bot.runtime.faults.report(f"The feature {feature.name}", error)


async def finish(awaitable: Awaitable[object]) -> None:
    """Wait for what a handler returned. Losing the body ends it, and is no fault."""
    try:
        await awaitable
    except LeaseLost as lost:
        log.debug("A handler lost the body: %s", lost.reason)


def _report_unloaded(name: str, error: Exception) -> None:
    log.error("The feature %s was not loaded: %s: %s", name, type(error).__name__, error, exc_info=error)
