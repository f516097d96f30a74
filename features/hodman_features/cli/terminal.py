"""Commands typed in the terminal."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from hodman import Bot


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
    with suppress(OSError, ValueError, AttributeError):
        for line in _lines():
            typed(line.strip("\ufeff\r\n"))


def _lines() -> Iterator[str]:
    if os.name == "nt":
        yield from sys.stdin
        return
    # Unbuffered: a thread that is blocked in a buffered read makes Python abort at exit.
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as raw:
        for line in raw:
            yield line.decode(sys.stdin.encoding, "replace")
