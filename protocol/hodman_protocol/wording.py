"""Numbers, and what a user typed, in sentences."""

import difflib
import re
from collections import Counter
from collections.abc import Iterable, Mapping

_COORDINATES = re.compile(r"-?\d+(?:\.\d+)?(?:,? -?\d+(?:\.\d+)?){2,}")


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 block" and "2,048 blocks". Give `plural` unless it is the noun with an s."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def list_items(counts: Mapping[str, int], most: int = 6) -> str:
    """Such as "38 spruce_stairs, 4 lantern"."""
    ranked = Counter(counts).most_common()
    listed = ", ".join(f"{count:,} {name}" for name, count in ranked[:most])
    return f"{listed} and {len(ranked) - most} more" if len(ranked) > most else listed


def suggestion(word: str, known: Iterable[str]) -> str:
    """A sentence to append, or nothing."""
    word, names = word.lower()[:64], list(known)
    begun = [name for name in names if word and name.startswith(word)]
    near = difflib.get_close_matches(word, names, 1, 0.7) or begun * (len(begun) == 1)
    return f" Did you mean {near[0]}?" if near else ""


def quoted(text: str) -> str:
    return f'"{text}"' if len(text) <= 40 else f'"{text[:37]}..."'


def without_coordinates(text: str) -> str:
    return _COORDINATES.sub("(...)", text)


def with_article(kind: str) -> str:
    """An entity's kind in words, such as "an item frame"."""
    noun = kind.replace("_", " ") or "mob"
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
