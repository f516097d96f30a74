"""What a network's proxy or a login plugin tells a player, in their stock English."""

from __future__ import annotations

import re
from collections.abc import Iterable

from hodman_protocol.connection.ending import Ending, EndingKind

# Only a plugin's tag may come first. A player's name there makes it chat, in which anything can be said.
_START = r"(?:\[\w+\]|[^\w\[<])*"
_WRONG_PASSWORD = re.compile(
    rf"{_START}(?:(?:wrong|incorrect|invalid) password|(?:this user isn't|you are not) registered)", re.I
)
_ALREADY_THERE = re.compile(rf"{_START}you(?: are|'re) already (?:connected|on this)", re.I)
_TURNED_AWAY = re.compile(
    rf"{_START}(?:(?:unable to|could not|can't) connect|kicked whilst connecting|the specified server"
    r"|you don't have permission to access this server)[^:]*:?(?P<reason>.*)",
    re.I | re.S,
)
_THROWN_OUT = re.compile(rf"{_START}you were kicked from [^:]+:(?P<reason>.*)", re.I | re.S)
_ABOUT_LOGGING_IN = re.compile(r"\blog ?in\b|password|authenticat|regist|captcha", re.I)


def wrong_password(lines: Iterable[str]) -> str | None:
    return next(filter(_WRONG_PASSWORD.match, lines), None)


def is_already_there(lines: Iterable[str]) -> bool:
    return any(map(_ALREADY_THERE.match, lines))


def refusal(lines: Iterable[str]) -> Ending | None:
    """Why the network did not move the bot to the server that it asked for."""
    return _ending(EndingKind.REFUSED, _TURNED_AWAY, lines)


def kick(lines: Iterable[str]) -> Ending | None:
    """A kick by one of a network's servers, which leaves a player in the lobby."""
    return _ending(EndingKind.KICKED, _THROWN_OUT, lines)


def is_for_not_logging_in(ending: Ending) -> bool:
    return ending.kind is EndingKind.KICKED and bool(_ABOUT_LOGGING_IN.search(ending.text))


def _ending(kind: EndingKind, pattern: re.Pattern[str], lines: Iterable[str]) -> Ending | None:
    found = next(filter(None, map(pattern.match, lines)), None)
    return None if found is None else Ending.from_reason(kind, found["reason"].strip() or found[0])
