"""Log lines on standard error, with tracebacks only when asked for."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

_OURS = ("hodman", "hodman_features", "hodman_protocol")


class _Handler(logging.Handler):
    verbose = False

    def emit(self, record: logging.LogRecord) -> None:
        if self.verbose:
            text = logging.Formatter("%(name)s: %(message)s").format(record)
        else:
            text = record.getMessage()
        label = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        # Looked up each time, as a progress bar replaces the stream. A closed pipe must not stop the bot.
        with suppress(OSError, ValueError):
            print(
                f"{logging.Formatter().formatTime(record, '%H:%M:%S')} {label}{text}",
                file=sys.stderr,
                flush=True,
            )


_handler = _Handler()


@contextmanager
def to_standard_error() -> Iterator[None]:
    _handler.verbose = False
    _set_level(logging.INFO)
    logging.getLogger().addHandler(_handler)
    try:
        yield
    finally:
        logging.getLogger().removeHandler(_handler)
        _set_level(logging.NOTSET)


def be_verbose() -> None:
    _handler.verbose = True
    _set_level(logging.DEBUG)


def is_verbose() -> bool:
    return _handler.verbose


def be_quiet() -> None:
    """Warnings and errors only, for a command that shows its own progress."""
    if not _handler.verbose:
        _set_level(logging.WARNING)


@cache
def include_twisted() -> None:
    """Twisted would otherwise print its own errors, tracebacks and all."""
    from twisted.logger import LogLevel, formatEvent, globalLogBeginner

    def observe(event: dict[str, Any]) -> None:
        if event.get("log_level") in (LogLevel.error, LogLevel.critical):
            failure = event.get("log_failure")
            cause = f"{failure.type.__name__}: {failure.getErrorMessage()}" if failure else ""
            logging.getLogger("hodman.twisted").error(
                "%s %s", formatEvent(event), cause, exc_info=failure.value if failure else None
            )

    globalLogBeginner.beginLoggingTo([observe], redirectStandardIO=False)  # type: ignore[list-item]


def _set_level(level: int) -> None:
    for name in _OURS:
        logging.getLogger(name).setLevel(level)
