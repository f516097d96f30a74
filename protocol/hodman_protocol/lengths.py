"""The length of text as the game counts it, in UTF-16 units: an emoji is two."""

import re

# A server drops a client that sends a longer one.
LONGEST_SIGN_LINE = 384
_UNWRITABLE = re.compile("§.?|[\x00-\x1f\x7f\ud800-\udfff]")


def text_units(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def clipped(text: str, most_units: int) -> str:
    """An emoji that the limit cuts in half is left out."""
    return text.encode("utf-16-le")[: 2 * most_units].decode("utf-16-le", "ignore")


def writable(line: str) -> str:
    """As much of a sign's line as a client may send."""
    return clipped(_UNWRITABLE.sub("", line), LONGEST_SIGN_LINE)
