"""Logs a fault that repeats every tick without drowning the log."""

import logging
from collections.abc import Callable

log = logging.getLogger(__name__)

QUIET_SECONDS = 10.0


class FaultLog:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._logged_at: dict[str, float] = {}

    def report(self, culprit: str, error: BaseException) -> None:
        now = self._now()
        if now - self._logged_at.get(culprit, -QUIET_SECONDS) >= QUIET_SECONDS:
            self._logged_at[culprit] = now
            log.error("%s failed: %s: %s", culprit, type(error).__name__, error, exc_info=error)

    def guard(self, function: Callable[..., object], *arguments: object) -> None:
        """Call it, and contain what it raises."""
        try:
            function(*arguments)
        except Exception as error:
            self.report(getattr(function, "__qualname__", None) or repr(function), error)
