"""Text that a server will take without a kick."""

from __future__ import annotations

import re

from hodman_protocol.lengths import clipped

MAX_CHAT_UNITS = 256

_BREAKS = re.compile("[\t\n\v\f\r\x85\u2028\u2029]+")
_ILLEGAL = re.compile("§[0-9a-fk-orxA-FK-ORX]?|[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def clean_text(text: str) -> str:
    """One line, without colour codes or control characters."""
    return _ILLEGAL.sub("", _BREAKS.sub(" ", text)).strip()


def split_text(text: str, limit: int = MAX_CHAT_UNITS) -> list[str]:
    """Clean pieces of 1 to `limit` units. Each line starts a piece, and words stay whole if they fit."""
    if limit < 2:
        raise ValueError(f"A limit of {limit} leaves no room for text.")
    pieces = []
    for line in map(clean_text, text.splitlines()):
        start = 0
        while start < len(line):
            end = _end_of_piece(line, start, limit)
            pieces.append(line[start:end].strip())
            start = end
    return [piece for piece in pieces if piece]


def _end_of_piece(line: str, start: int, limit: int) -> int:
    start += line[start] == " "
    end = start + len(clipped(line[start : start + limit], limit))
    space = line.rfind(" ", start + 1, end + 1)
    return end if end == len(line) or space < 0 else space
