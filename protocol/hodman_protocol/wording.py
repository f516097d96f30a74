"""Numbers, and what a user typed, in sentences."""

import difflib
from collections.abc import Iterable


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 block" and "2,048 blocks". Give `plural` unless it is the noun with an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    near = difflib.get_close_matches(word.lower()[:64], list(known), 1, 0.7)
    return f" Did you mean {near[0]}?" if near else ""


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'
