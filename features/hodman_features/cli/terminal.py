"""Commands typed in the terminal."""

from __future__ import annotations

import errno
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from hodman import Bot

# How often a background job looks whether it has been brought to the foreground.
_BACKGROUND_SECONDS = 0.5


def attach_terminal(bot: Bot) -> None:
    """The end of the input does not stop the bot, so that it can run as a service."""
    bot.chat.to_terminal = _show
    reactor: Any = bot.environment.clock
    # A thread, because Twisted cannot read a Windows console.
    typed = partial(reactor.callFromThread, bot.chat.type_in)
    threading.Thread(target=_read_lines, args=(typed,), daemon=True).start()


def _show(line: str) -> None:
    with suppress(OSError):
        click.echo(line)


def _read_lines(typed: Callable[[str], object]) -> None:
    if sys.platform != "win32":
        # A background job that reads its terminal would be suspended. This makes the read fail instead.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTIN})
    while True:
        try:
            for line in _lines():
                typed(line.strip("\ufeff\r\n"))
        except (OSError, ValueError, AttributeError) as error:
            if isinstance(error, OSError) and error.errno == errno.EIO:
                time.sleep(_BACKGROUND_SECONDS)
                continue
        return


def _lines() -> Iterator[str]:
    # Unbuffered: a thread that is blocked in a buffered read makes Python abort at exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
        for line in raw:
            yield line.decode(sys.stdin.encoding, "replace")
