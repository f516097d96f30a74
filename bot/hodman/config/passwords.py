"""Which server commands carry a password, and how it is kept out of all that the bot writes."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any
from weakref import WeakSet

HIDDEN = "***"

# The commands of the common login plugins, with or without the plugin's name in front.
_TAKES_A_PASSWORD = re.compile(
    r"/?(?:[\w-]+:)?(?:l|log|reg|unreg|cp|pin|2fa|totp|logar|\w*(?:login|regist|pass|auth(?!or))\w*)",
    re.IGNORECASE,
)
# An order is logged before it is understood, and may be mistyped, so these go by their shape alone.
_ORDER = re.compile(r"(\bcmd\s+(?!/?server\b)/?[\w:-]+\s+)(?!\*\*\*)\S.*", re.IGNORECASE)
_SLIP = re.compile(r"((?<!hodman )\b(?:login\s+|(?:register|changepassword)\s+))(?!\*\*\*)\S+(?:\s+\S+)?")


def takes_a_password(command: str) -> bool:
    name, *arguments = command.split() or [""]
    return bool(arguments and _TAKES_A_PASSWORD.fullmatch(name))


def name_of(command: str) -> str:
    """As much of a command as may be shown. Any plugin's command could hold a password."""
    return "/" + command.split()[0].removeprefix("/")


class Passwords:
    """The passwords that one bot has been given. While it lives, no record of hodman's log holds them."""

    def __init__(self, commands: Iterable[str] = ()) -> None:
        self._words: set[str] = set()
        for command in commands:
            self.note(command)
        _in_use.add(self)
        _guard_the_log()

    def note(self, command: str) -> None:
        if takes_a_password(command):
            self._words.update(command.split()[1:])

    def hide(self, text: str) -> str:
        for word in sorted(self._words, key=len, reverse=True):
            text = re.sub(rf"(?<![^\W_]){re.escape(word)}(?![^\W_])", HIDDEN, text, flags=re.IGNORECASE)
        return text

    def may_be_in(self, text: str) -> bool:
        """For text that is mixed with other bytes, where a word's ends cannot be told."""
        return any(word.lower() in text.lower() for word in self._words) or bool(
            re.search(r"(?:cmd|login|register|changepassword)\s+[^\s<]", text, re.IGNORECASE)
        )


_in_use: WeakSet[Passwords] = WeakSet()


def without_passwords(text: str) -> str:
    for passwords in list(_in_use):
        text = passwords.hide(text)
    return _SLIP.sub(rf"\1{HIDDEN}", _ORDER.sub(rf"\1{HIDDEN}", text))


@cache
def _guard_the_log() -> None:
    """Where records are made, as a filter would miss a plugin's logger and a program's own handlers."""
    make = logging.getLogRecordFactory()

    def make_safe(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make(*arguments, **options)
        if (record.name or "").startswith("hodman"):
            if isinstance(record.args, tuple):
                # What is quoted goes first, or the words that follow it would be hidden too.
                record.args = tuple(
                    without_passwords(each) if type(each) is str else each for each in record.args
                )
            # A message that does not fit its arguments is the handler's to report.
            with suppress(TypeError, ValueError, KeyError):
                if (safe := without_passwords(message := record.getMessage())) != message:
                    record.msg, record.args = safe, ()
            if record.exc_info:
                record.exc_text = without_passwords(logging.Formatter().formatException(record.exc_info))
        return record

    logging.setLogRecordFactory(make_safe)
