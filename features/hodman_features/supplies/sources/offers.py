"""What a source of items is: the built-in ones for gathering and handiwork, and those that plugins add."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from hodman import Body


@dataclass(frozen=True)
class Offer:
    item: str
    count: int
    # Roughly, in seconds for each item.
    cost: float
    # For the whole count. The bot carries them when the offer is taken.
    inputs: Mapping[str, int] = field(default_factory=dict)
    # These are not used up. The bot carries each of them, or a better one of its kind.
    tools: Sequence[str] = ()
    # Tools that it can do without, and that are worth making for so many.
    quicker_with: Sequence[str] = ()


class Source(Protocol):
    def offer(self, item: str, count: int) -> Offer | None:
        """As many of `count` as it could get. It is asked often, and changes nothing."""

    async def take(self, body: Body, offer: Offer) -> None:
        """Leave the bot carrying them."""
