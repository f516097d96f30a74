"""Makes the bot's news fit for a service that others may read."""

import re

from hodman.config import without_passwords
from hodman_protocol.wording import without_coordinates

# Services mention people by @name, <@id>, <!channel> and [name](link). These look alike and do nothing.
_HARMLESS = str.maketrans(
    {
        "@": "\N{FULLWIDTH COMMERCIAL AT}",
        "<": "\N{SINGLE LEFT-POINTING ANGLE QUOTATION MARK}",
        ">": "\N{SINGLE RIGHT-POINTING ANGLE QUOTATION MARK}",
        "[": "\N{FULLWIDTH LEFT SQUARE BRACKET}",
        "]": "\N{FULLWIDTH RIGHT SQUARE BRACKET}",
    }
)
# Discord takes 2,000 characters.
_LONGEST = 1500


def without_counts(wait: str) -> str:
    """To lack 28 lanterns is the same wait as to lack 30. Before the colon is the job's number."""
    job, _, reason = wait.partition(":")
    return job + re.sub(r"[\d,]+", "", reason)


def fit_to_send(text: str, *, coordinates: bool) -> str:
    """A file's name, a kick's reason and a death's cause are all other people's words."""
    text = without_passwords(" ".join(text.split()))
    return (text if coordinates else without_coordinates(text)).translate(_HARMLESS)[:_LONGEST]
