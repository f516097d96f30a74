"""Tells one watcher of changes: at once while they are few, and in digests when they are many."""

from __future__ import annotations

from hodman import BlockPos
from hodman_features.multiblock import wording
from hodman_features.multiblock.events import MultiblockChanged, MultiblockFormed

_BURST = 5.0
_SECONDS_A_LINE = 4.0
_MOST_TOLD_SINGLY = 3
# An explosion reaches the bot in several packets, and a chunk's scan takes several ticks.
_LULL_SECONDS = 0.12
_LONGEST_GATHERING_SECONDS = 0.5


class NewsQueue:
    def __init__(self) -> None:
        self._events: list[MultiblockChanged] = []
        self._first_at = self._last_at = 0.0
        self._allowance = _BURST
        self._counted_at = 0.0

    def add(self, event: MultiblockChanged, now: float) -> None:
        if not self._events:
            self._first_at = now
        self._last_at = now
        self._events.append(event)

    def take_lines(self, now: float) -> list[str]:
        due = min(self._last_at + _LULL_SECONDS, self._first_at + _LONGEST_GATHERING_SECONDS)
        if not self._events or now < due:
            return []
        self._allowance = min(_BURST, self._allowance + (now - self._counted_at) / _SECONDS_A_LINE)
        self._counted_at = now
        if self._allowance < 1:
            return []
        stories = _stories(self._events)
        if sum(map(len, stories)) <= min(_MOST_TOLD_SINGLY, self._allowance):
            lines = [wording.news(event) for story in stories for event in story]
        else:
            # A digest puts damage first, which would misorder a story that ends in it.
            ends = [story if isinstance(story[-1], MultiblockFormed) else story[-1:] for story in stories]
            lines = [wording.digest([event for story in ends for event in story])]
        self._allowance -= len(lines)
        self._events = []
        return lines


def _stories(events: list[MultiblockChanged]) -> list[list[MultiblockChanged]]:
    """The last two changes of each structure, whose tiers count as one."""
    stories: dict[tuple[str, str, BlockPos], list[MultiblockChanged]] = {}
    for event in events:
        story = stories.setdefault((wording.family_of(event.name), event.dimension, event.position), [])
        if story and type(story[-1]) is type(event):
            # The highest tier that it has gained, or the lowest that it has lost.
            choose = max if isinstance(event, MultiblockFormed) else min
            story[-1] = choose(story[-1], event, key=lambda each: each.box.volume)
        else:
            story[:] = [*story[-1:], event]
    return list(stories.values())
